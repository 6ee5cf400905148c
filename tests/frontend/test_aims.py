"""An aim, by way of pages, commands, the API and mail."""

import re

import pytest

from adjudication.lifecycle.closing import lock_study
from annotate.errors import Refusal
from cases.membership.members import Role, add_member
from cases.models import Study
from reviews.batches.creation import create_batch
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team, draft_study
from tests.adjudication.looks.studies import BEST, NAMES, SECOND, aimed_study, take_turns, voting
from tests.frontend.api.calls import Program, operations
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


def numbers_on(page):
    return dict(
        re.findall(r'type="number" name="(difference|hours|max_cases)" value="(.*?)"', page)
    )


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
        (lambda: add_answers(study, None, answer_file(4, NAMES[:3])), "a new round"),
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
    assert (
        "Choose “Only a description”"
        in client.post("/new-study/", {"aim": "best", "template": "exam"}).text
    )
    designs = []
    for aim in ("best", "non-inferior", ""):
        client.post("/new-study/", {"aim": aim, "template": "lay"})
        design = Study.objects.latest("pk").protocol["design"]
        designs.append(design and (design["aim"], design["margin"]))
    assert designs == [("best", None), ("non-inferior", 0.25), None]


def test_on_the_plan_one_number_moves_the_others():
    study = draft(400, design={"aim": "best", "minutes": 3})
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/plan/"

    def moved(shown, **change):
        given = shown | change | {"action": "aim", "aim": "best"}
        return numbers_on(client.post(address, given, follow=True).text)

    first = numbers_on(client.get(address).text)
    finer = moved(first, difference=58)
    assert float(finer["difference"]) == 58
    assert float(finer["hours"]) > 2 * float(first["hours"])
    cheaper = moved(finer, hours=8)
    assert float(cheaper["difference"]) > 60
    assert cheaper["max_cases"] == "60"  # (60 + 50 second reviews + 50 third) * 3 minutes
    moved(cheaper, difference=52)
    assert "The cases are too few for the aim." in client.get(address).text
    assert "The cases are too few for the aim." in client.get(f"/studies/{study.slug}/launch/").text


def test_a_command_previews_before_the_launch_and_takes_a_pilots_variance(tmp_path):
    pilot = open_study(answer_file(10))
    finish(pilot, at_random(options=("a", "b")))
    slug = run("create", "--aim", "best")
    run("add", slug, write_csv(tmp_path / "answers.csv", wide_rows(40, systems=2)))
    run("invite", slug, "Ana", "Ben", "Cleo")
    said = run("launch", slug, "--preview", "--pilot", pilot.slug)
    assert re.search(
        r"Expect about [\d.]+ hours .* at most [\d.]+\. Reviewing everything twice", said
    )
    assert "The cases are too few for the aim." in said
    study = Study.objects.get(slug=slug)
    assert (study.state, study.protocol["design"]["sd"]) == ("draft", 1)  # Nobody there tied.
    assert "needs a margin" in refusal("launch", slug, "--aim", "non-inferior")
    assert "30 cases" in run("launch", slug)
    assert "Before look 1 of 3: 2 systems" in run("status", slug)
    assert "go with an aim" in refusal("create", "--max-cases", 9)


def test_the_api_takes_an_aim_and_gives_the_forecast():
    study = draft(60)
    program, base = Program(coordinator(study)), f"/api/v1/studies/{study.slug}"
    assert program.send("get", f"{base}/checklist").json()["forecast"] is None
    program.send("patch", f"{base}/protocol", {"design": {"aim": "best", "max_cases": 50}})
    forecast = program.send("get", f"{base}/checklist").json()["forecast"]
    assert forecast["max_cases"] == 50
    assert 0 < forecast["expected_hours"] <= forecast["most_hours"]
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
    assert "has its answer" in mail.get_content()
    assert "CANARY" not in mail.as_string()
    assert "The study has its answer." in sign_in(coordinator(study)).get("/").text


@pytest.mark.usefixtures("typeset_once")
def test_no_route_tells_more_of_a_look_than_how_many_systems_remain():
    study = aimed_study(60, design={"difference": 0.9}, team=Team(blind_coordinator=True))
    take_turns(study, voting({BEST: 1, SECOND: 1}), until=study.looks.exists)
    [frozen] = study.looks.values_list("frozen", flat=True)
    figures = [f"{abs(pair['z']):.4f}"[:-1] for pair in frozen["look"]["pairs"] if pair["z"]]
    secrets = "|".join([*NAMES, CODES, frozen["salt"], *map(re.escape, figures), "did better"])
    values = {"slug": [study.slug], "number": [1], "extension": ["json", "html", "csv", "xlsx"]}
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
