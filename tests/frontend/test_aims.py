"""An aim, by way of pages, commands, the API and mail."""

import re

import pytest

from adjudication.lifecycle.closing import lock_study
from annotate.errors import Refusal
from cases import key
from cases.membership.members import Role, add_member
from cases.models import Study
from reviews.batches.creation import create_batch
from reviews.setup.additions import add_answers
from reviews.setup.drafting import change_settings
from reviews.setup.launch import Team, draft_study
from tests.adjudication.looks.studies import BEST, NAMES, SECOND, aimed_study, take_turns, voting
from tests.frontend.api.calls import Program, operations
from tests.frontend.pages.setup.drafts import Draft, fields_in
from tests.frontend.routes import addresses, routes
from tests.frontend.test_leaks import CODES, everything_sent, typeset_once, without_tokens  # noqa: F401
from tests.frontend.test_mail import inbox  # noqa: F401
from tests.frontend.test_study_commands import refusal, run
from tests.support.studies import (
    amend_with,
    answer_file,
    at_random,
    coordinator,
    finish,
    open_study,
    protocol_file,
    reviewers,
    sign_in,
    sweep,
)
from tests.whole.files import wide_rows, write_csv

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("data_folder")]


def draft(cases=150, systems=2, template="pairwise", **sections):
    file = answer_file(cases, NAMES[:systems])
    return draft_study(file, protocol_file(template, **sections), Team())


def planned(cases=60, systems=2, template="pairwise", **design):
    page = Draft(template).fill(answer_file(cases, NAMES[:systems]))
    change_settings(page.study, None, {"design": {"aim": "best", "minutes": 3} | design})
    return page


def design_of(study):
    study.refresh_from_db()
    return {name: value for name, value in study.protocol["design"].items() if value}


@pytest.mark.parametrize(
    ("template", "sections", "cause"),
    [
        ("exam", {"design": {"aim": "best"}}, "an aim needs a primary question"),
        ("harm", {"design": {"aim": "best"}}, "cannot rest on the harm question"),
        (
            "pairwise",
            {"design": {"aim": "best", "question": "reason"}},
            "no primary question named",
        ),
        ("rubric", {"design": {"aim": "non-inferior"}}, "needs a margin"),
        ("rubric", {"design": {"aim": "non-inferior", "margin": 4}}, "'accuracy' spans 4"),
        ("pairwise", {"design": {"aim": "best", "difference": 65}}, "write 0.3 for 65%"),
        ("rubric", {"design": {"aim": "best", "margin": 1}}, "only non-inferiority"),
        (
            "rubric",
            {"design": {"aim": "best", "hours": 9, "difference": 1}},
            "each decides the other",
        ),
        (
            "rubric",
            {"design": {"aim": "best"}, "planning": {"reviews_per_item": 3}},
            "an aim chooses",
        ),
        (
            "rubric",
            {"design": {"aim": "best"}, "blinding": {"interim_looks": True}},
            "its own looks",
        ),
    ],
)
def test_a_protocol_whose_aim_cannot_be_met_is_refused_with_the_cause(template, sections, cause):
    with pytest.raises(ValueError, match=cause):
        protocol_file(template, **sections)


@pytest.mark.parametrize(
    ("systems", "cause"), [(2, "needs a baseline"), (3, "compares two systems")]
)
def test_non_inferiority_needs_two_systems_and_a_baseline(systems, cause):
    with pytest.raises(Refusal, match=cause):
        draft(4, systems, design={"aim": "non-inferior", "margin": 0.2})


def test_what_was_registered_cannot_change_but_the_rest_can():
    study = aimed_study(4, NAMES[:2])
    reworded = {"name": "preference", "type": "preference", "primary": True, "label": "Kinder?"}
    for change, cause in (
        (lambda: amend_with(study, design={"aim": "ranking"}), "the aim cannot be amended"),
        (lambda: amend_with(open_study(), design={"aim": "best"}), "the aim cannot be amended"),
        (lambda: amend_with(study, form={"questions": [reworded]}), "The aim rests on"),
        (lambda: add_answers(study, None, answer_file(4, NAMES[:3])), "the next round"),
        (lambda: create_batch(study, None, 1), "releases its cases itself"),
    ):
        with pytest.raises(Refusal, match=cause):
            change()
    amend_with(study, study={"title": "Another title"})
    assert study.title == "Another title"


def test_new_study_asks_for_the_aim_first():
    client = sign_in(member := coordinator(open_study()))
    member.user.creates_studies = True
    member.user.save()
    page = client.get("/new-study/").text
    assert page.index("What do you want to find out?") < page.index("What kind of study is it?")
    designs = []
    for aim, template in [
        *((aim, "lay") for aim in ("best", "non-inferior", "")),
        *(("best", template) for template in ("exam", "reference", "harm", "pilot")),
    ]:
        assert client.post("/new-study/", {"aim": aim, "template": template}).status_code == 302
        design = Study.objects.latest("pk").protocol["design"]
        designs.append(design and (design["aim"], design["margin"]))
    assert designs == [("best", None), ("non-inferior", 0.25), *[None] * 5]


def test_on_the_plan_one_number_moves_the_others():
    page = planned(400)

    def moved(**change):
        return fields_in(page.resend("plan/", **change).text)

    first, finer = moved(), moved(difference=58)
    assert float(finer["difference"]) == 58
    assert float(finer["hours"]) > 2 * float(first["hours"])
    cheaper = moved(hours=8)
    assert float(cheaper["difference"]) > 60
    assert cheaper["max_cases"] == "50"  # ((50 + 50 second) * 1.1 with repeats + 50 third) * 3 min
    assert "too few" not in page.get("plan/").text
    assert "Allow at least 4.8." in page.resend("plan/", hours=1).text  # the same for 30
    assert "Change this or the difference" in page.resend("plan/", hours=9, difference=70).text
    assert "from 50.1 to 99" in page.resend("plan/", difference=0.6).text
    assert design_of(page.study) == {"aim": "best", "hours": 8, "minutes": 3}
    moved(difference=52)
    assert "The cases are too few for the aim." in page.get("plan/").text
    assert "The cases are too few for the aim." in page.get("launch/").text


def test_one_button_saves_all_of_the_plan_or_keeps_all_that_was_typed():
    page = planned(systems=3)
    typed = {"aim": "ranking", "difference": "75", "breaks__items_a_day": "77"}
    refused = page.resend("plan/", breaks__items_a_sitting=0, **typed)
    assert typed.items() <= fields_in(refused.text).items()
    assert design_of(page.study)["aim"] == "best"
    saved = page.resend("plan/", refused, breaks__items_a_sitting=9).text
    assert design_of(page.study) == {"aim": "ranking", "difference": 0.5, "minutes": 3}
    assert page.study.protocol["breaks"]["items_a_day"] == 77
    assert "the gap from each system to the next" in saved
    assert "Reviewers see 1 of the 3 pairs of each case." in saved
    assert ('aria-current="page">Plan<' in saved, "Planner" in saved) == (True, False)

    page.resend("plan/", aim="")
    both = page.resend("plan/", aim="best", planning__reviews_per_item=3)
    assert "An aim chooses this itself." in both.text
    page.resend("plan/", both, planning__reviews_per_item=2)
    assert design_of(page.study) == {"aim": "best"}


def test_non_inferiority_asks_for_its_margin_and_leads_to_the_baseline():
    page = planned(difference=0.3)
    asked = page.resend("plan/", aim="non-inferior")
    assert ("needs one" in asked.text, fields_in(asked.text)["margin"]) == (True, "")
    assert (
        f'{page.address}systems/">Mark the baseline' in page.resend("plan/", asked, margin=55).text
    )
    assert design_of(page.study) == {"aim": "non-inferior", "margin": 0.1, "minutes": 3}
    slug = page.study.slug
    assert "--baseline SYSTEM" in refusal("launch", slug)
    assert "no system named" in refusal("launch", slug, "--baseline", "Nobody")
    said = run("launch", slug, "--baseline", BEST, "--hours", 5, "--preview")
    assert "The hours are too few for the aim." in said
    assert key.baseline_system(page.study) is None
    run("launch", slug, "--baseline", BEST)
    assert key.sealed_systems(page.study)[BEST].baseline


@pytest.mark.parametrize(
    ("template", "typed", "stored", "wrong", "hint"),
    [("pairwise", 60, 0.2, 0.6, "60 is 60% against 40%"), ("rubric", 0.5, 0.5, 65, "below 4")],
)
def test_a_command_takes_a_difference_as_the_page_does(template, typed, stored, wrong, hint):
    create = ("create", "--form", template, "--aim", "best", "--difference")
    assert design_of(Study.objects.get(slug=run(*create, typed)))["difference"] == stored
    assert hint in refusal(*create, wrong)


def test_a_command_previews_before_the_launch_and_takes_a_pilots_variance(tmp_path):
    pilot = open_study(answer_file(10))
    finish(pilot, at_random(options=("a", "b")))
    slug = run("create", "--aim", "best")
    run("add", slug, write_csv(tmp_path / "answers.csv", wide_rows(40, systems=2)))
    run("invite", slug, "Ana", "Ben")
    assert "Some items need two reviewers" in refusal("launch", slug)
    run("invite", slug, "Cleo")
    said = run("launch", slug, "--preview", "--pilot", pilot.slug)
    assert re.search(
        r"Expect about [\d.]+ hours .* at most [\d.]+\. Reviewing everything twice", said
    )
    assert "The cases are too few for the aim." in said
    # Nobody there tied.
    assert f"deviation of 1. That was measured in {pilot.slug}. Its reviews were too" in said
    assert "Allow at least" in refusal("launch", slug, "--hours", 0.1)
    assert "needs a margin" in refusal("launch", slug, "--aim", "non-inferior")
    study = Study.objects.get(slug=slug)
    assert (study.state, design_of(study)) == ("draft", {"aim": "best"})
    assert "32 cases" in run("launch", slug, "--pilot", pilot.slug)
    assert design_of(study) == {"aim": "best", "sd": 1, "measured_in": pilot.slug}
    assert "Before look 1 of 2: 2 systems" in run("status", slug)
    assert "go with an aim" in refusal("create", "--max-cases", 9)


def test_the_api_takes_an_aim_and_gives_the_forecast():
    study = draft(60)
    program, base = Program(coordinator(study)), f"/api/v1/studies/{study.slug}"
    assert program.send("get", f"{base}/checklist").json()["forecast"] is None
    program.send("patch", f"{base}/protocol", {"design": {"aim": "best", "max_cases": 50}})
    forecast = program.send("get", f"{base}/checklist").json()["forecast"]
    assert forecast["max_cases"] == 50
    assert 0 < forecast["expected_hours"] <= forecast["most_hours"]
    for design in ({"aim": "best", "difference": 0.4}, {"aim": "ranking", "hours": 20}):
        stored = program.send("patch", f"{base}/protocol", {"design": design}).json()["settings"]
        assert {name: value for name, value in stored["design"].items() if value} == design
    assert (
        program.send("patch", f"{base}/protocol", {"design": None}).json()["settings"]["design"]
        is None
    )
    program.user.creates_studies = True
    program.user.save()
    new = {"template": "rubric", "aim": "non-inferior"}
    assert "needs a margin" in program.send("post", "/api/v1/studies", new).text
    assert program.send("post", "/api/v1/studies", new | {"margin": 0.5}).status_code == 201


def test_the_coordinator_is_told_once_that_it_has_stopped_and_nothing_more(inbox):  # noqa: F811
    study = aimed_study(40, NAMES[:2])
    study.members.filter(coordinates=True).update(email="lead@example.org")
    take_turns(study, voting({BEST: 1}))
    sweep("frontend.tasks.sweep")
    sweep("frontend.tasks.sweep")
    [mail] = inbox
    assert "has stopped" in mail.get_content()
    assert "CANARY" not in mail.as_string()
    assert "the study has stopped." in sign_in(coordinator(study)).get("/").text
    progress = sign_in(coordinator(study)).get(f"/studies/{study.slug}/").text
    assert not re.search("next batch|go on|Planner", progress)


@pytest.mark.usefixtures("typeset_once")
def test_no_route_tells_more_of_a_look_than_how_many_systems_remain():
    study = aimed_study(60, design={"difference": 0.9}, team=Team(blind_coordinator=True))
    take_turns(study, voting({BEST: 1, SECOND: 1}), until=study.looks.exists)
    [frozen] = study.looks.values_list("frozen", flat=True)
    figures = [f"{abs(pair['z']):.4f}"[:-1] for pair in frozen["look"]["pairs"] if pair["z"]]
    secrets = "|".join([*NAMES, CODES, frozen["salt"], *map(re.escape, figures), "did better"])
    values = {
        "slug": [study.slug],
        "number": [1],
        "picture": ["svg"],
        "extension": ["json", "html", "csv", "xlsx"],
    }
    own = [(r, v) for r, v in routes() if set(re.findall(r"<(?:\w+:)?(\w+)>", r)) <= values.keys()]
    members = coordinator(study), add_member(study, "Observer", Role.OBSERVER), reviewers(study)[0]
    seen = dict.fromkeys(members, "")
    for member in members:
        client, program = sign_in(member), Program(member)
        for route, view in own:
            for address in addresses(route, values):
                if "get" in operations(view):
                    seen[member] += program.send("get", address).getvalue().decode("latin-1")
                elif not operations(view):
                    seen[member] += everything_sent(client, "get", address)[1]
        assert not re.search(secrets, without_tokens(seen[member])), member.name
    assert ["2 systems remain" in seen[member] for member in members] == [True, True, False]
    lock_study(study, None, "Enough.")
    report = sign_in(members[0]).get(f"/studies/{study.slug}/report/").text
    assert ("did better" in report, "CANARY" in report) == (True, False)
