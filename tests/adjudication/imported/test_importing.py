import csv
import shlex
from math import log

import pytest
from django.core.management import call_command

from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.exports.ratings_csv import rating_lines
from adjudication.external.imported.importing import import_ratings
from adjudication.external.imported.values import read_value, with_its_range
from adjudication.models import Dispute
from adjudication.monitoring.progress import progress_of
from adjudication.monitoring.quality.assess import assess_reviewers
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import NotFound, Refusal
from cases.blinding.runs import newest_run, normalise_answers
from cases.importing.ratings import RatingColumns
from cases.membership.links import issue_link
from cases.tables.problems import each_problem
from frontend.management.serving import link_lines
from reviews.batches.creation import create_batch
from reviews.forms.questions import Question
from reviews.models import Assignment, Guess, Item, Rating, Review
from reviews.objections.raising import raise_objection
from reviews.queue.next_step import next_step
from reviews.queue.steps import Wait
from reviews.setup.drafting import copy_study
from reviews.setup.launch import Team, draft_study
from tests.frontend.pages.importing.ratings_page import RatingsPage
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    join,
    key_holder,
    open_study,
    prefer,
    protocol_file,
    sign_in,
    sweep,
    take_next,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db

ZEBRA, OKAPI, TAPIR = SYSTEMS
VOTES = """case,system_a,system_b,rater,winner
#0,@Z,@O,Ana,A
#0,@O,@Z,Ben,B
#1,@O,@Z,Ana,@Z
#1,@O,@Z,Ben,left
#2,@Z,@O,Ana,Both bad
#2,@Z,@O,Ben,both_bad
"""


def spelt_out(text):
    for short, name in {"#": "CASE-CANARY-", "@Z": ZEBRA, "@O": OKAPI, "@T": TAPIR}.items():
        text = text.replace(short, name)
    return text


@pytest.fixture
def bring(tmp_path):
    def bring(study, text, actor=None, **columns):
        (path := tmp_path / "ratings.csv").write_text(spelt_out(text))
        return import_ratings(study, actor, path, RatingColumns(**columns))

    return bring


def waiting_study(template="pairwise", team=None, systems=SYSTEMS[:2], **sections):
    sections["planning"] = {"first_reviews": "imported"}
    return open_study(answer_file(4, systems), template, team or Team(1), **sections)


def expert_of(study):
    return study.members.get(adjudicates=True)


def exported(study):
    close(study)
    text = "".join(rating_lines([take_snapshot(study, None)]))
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


def test_votes_are_adjudicated_reported_and_marked(bring):
    study = waiting_study(guess={"when": "end"})
    imported = bring(study, VOTES, key_holder(study))
    assert (imported.reviews, imported.items, imported.raters, imported.disputes) == (6, 3, 2, 1)
    assert len(work(expert_of(study), prefer(OKAPI))) == 1
    assert progress_of(study).unfinished == {"Cases not yet released": 1}
    assert not Guess.objects.exists()

    rows = exported(study)
    said = sorted((r["case"][-1], r["imported"], r["chosen_system"] or r["value"]) for r in rows)
    assert said == [
        *[("0", "yes", ZEBRA)] * 2,
        *[("1", "no", OKAPI), ("1", "yes", OKAPI), ("1", "yes", ZEBRA)],
        *[("2", "yes", "both_bad")] * 2,
    ]
    for row in rows:
        timed = [row[name] for name in ("left", "side", "submitted_at", "seconds")]
        assert not any(timed) if row["imported"] == "yes" else all(timed)
    snapshot = take_snapshot(study, None)
    report = compute_report(snapshot)
    # Three wins, one loss and two ties are 4 points to 2, and the strengths sum to zero.
    assert report.question("preference").results.system(ZEBRA).strength.value == pytest.approx(
        log(2) / 2
    )
    assert report.question("preference").left_share.total == 0
    assert (report.fatigue, report.panel.invited, report.panel.imported) == ((), 1, 2)
    methods = " ".join(report.methods.values())
    assert "Of 6 first reviews, 6 were collected elsewhere and imported" in methods
    for claim in ("Reviewers were not told", "random order", "independent review"):
        assert claim not in methods
    raters = [row.reviewer for row in snapshot.reviewers if row.imported]
    quality = assess_reviewers(snapshot)[raters[0]]
    assert (quality.pace.value, quality.left_share.value) == (None, None)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("case,system,rater,question,value\n#0,@Z,Ana,accuracy,4.0\n#0,@Z,Ben,Accuracy,2", {}),
        ("Case ID;Model;Question;Rater 1;Rater 2\n#0;@Z;accuracy;Minor slips only;2", {}),
        ("case,question,system,rater,accuracy\n#0,Why?,@Z,Ana,4\n#0,Why?,@Z,Ben,major errors", {}),
        (
            "n,system,question,Ana,Ben,Cy\n#0,@Z,How accurate is the answer?,4,2,NA",
            {"raters": ("ana", "Ben", "Cy"), "named": {"case": "n"}},
        ),
    ],
)
def test_each_layout_gives_the_same_ratings(bring, text, columns):
    study = waiting_study("rubric")
    imported = bring(study, text, **columns)
    assert "Without a value for harm, which counts as blank: 2 reviews." in imported.notes
    found = sorted((row["system"], row["question"], row["value"]) for row in exported(study))
    assert found == [(ZEBRA, "accuracy", "2"), (ZEBRA, "accuracy", "4")]


def test_ratings_within_a_pair_stay_with_their_answers(bring):
    study = waiting_study("physician-vs-ai", systems=SYSTEMS)
    rows = [f"#{n},@T,@Z,Ana,5,1,A\n#{n},@Z,@T,Ben,1,5,B\n" for n in range(4)]
    bring(study, "case,system_a,system_b,rater,quality A,quality B,preference\n" + "".join(rows))
    found = {
        (r["system"], r["value"]) if r["system"] else r["chosen_system"] for r in exported(study)
    }
    assert found == {(TAPIR, "5"), (ZEBRA, "1"), TAPIR}


def test_all_problems_come_together_and_nothing_is_stored(bring):
    study = waiting_study("rubric", Team(3))
    create_batch(study, None, 1)
    sweep("reviews")
    planned = Item.objects.first().case.label
    free = study.cases.exclude(label=planned).first().label
    rows = [
        f"{free},@Z,Ana,accuracy,4",
        "#9,@Z,Ana,accuracy,4",
        f"{free},@T,Ana,accuracy,4",
        f"{free},@Z,Ana,tone,4",
        f"{free},@Z,Ana,completeness,6",
        f"{free},@Z,Ana,accuracy,3",
        f"{free},@Z,,accuracy,3",
        f"{free},@Z,Ana,harm_likelihood,1",
        f"{planned},@Z,Ana,accuracy,4",
        *(f"{free},@O,R{n},accuracy,4" for n in range(6)),
    ]
    with pytest.raises(Refusal) as refusal:
        bring(study, "\n".join(["case,system,rater,question,value", *rows]))
    causes = {
        3: "no case",
        4: "no answer by",
        5: "no question",
        6: "not a value of completeness",
        7: "another value for accuracy on row 2",
        8: "is empty",
        9: "asked only where harm",
        10: "gone to the panel, in batch 1",
        16: "at most 5 raters",
    }
    for (row, cause), problem in zip(causes.items(), each_problem(refusal.value), strict=True):
        assert f"row {row}: " in problem
        assert cause in problem
    assert not Review.objects.exists()
    assert not study.members.filter(imported=True).exists()


def test_a_winner_that_could_be_a_side_or_a_name_is_refused(bring):
    study = waiting_study(systems=("A", "B"))
    with pytest.raises(Refusal, match="a side or a system's name"):
        bring(study, "case,system_a,system_b,rater,winner\n#0,B,A,Ana,A")


def test_a_graded_winner_needs_its_margin(bring):
    question = {"name": "preference", "label": "Which?", "type": "preference", "graded": True}
    study = waiting_study(form={"questions": [question]})
    with pytest.raises(Refusal, match=r"must give preference\.margin"):
        bring(study, "case,rater,winner\n#0,Ana,@Z")
    bring(study, "case,rater,preference,preference.margin\n#0,Ana,@Z,By far\n#1,Ana,tie,")
    assert compute_report(take_snapshot(study, None)).progress.settled == 2


def test_the_same_file_adds_nothing_and_a_changed_one_overwrites_nothing(bring):
    study = waiting_study()
    bring(study, VOTES)
    again = bring(study, VOTES.replace("Ana", "ANA"))
    assert (again.reviews, again.known, Review.objects.count()) == (0, 6, 6)
    with pytest.raises(Refusal, match=r"row 2: .*Withdraw that import first"):
        bring(study, VOTES.replace("Ana,A", "Ana,B"))


def test_each_rater_may_have_a_file_until_a_third_expert_has_the_item(bring):
    study = waiting_study()
    header, *rows = VOTES.splitlines()
    bring(study, "\n".join([header, *rows[::2]]))
    assert bring(study, "\n".join([header, *rows[1::2]])).disputes == 1
    assert (Item.objects.count(), study.batches.count(), progress_of(study).settled) == (3, 1, 2)
    take_next(expert_of(study))
    with pytest.raises(Refusal, match="a third expert has had this item"):
        bring(study, f"{header}\n#1,@O,@Z,Cy,A")


def test_nobody_settles_a_dispute_over_their_own_imported_rating(bring):
    study = waiting_study(team=team_of("Dr Ana Ruiz"))
    bring(study, VOTES)
    assert take_next(expert_of(study)) is None
    assert take_next(join(study, "Cy")).item == Dispute.objects.get().item


def test_the_third_expert_reads_no_imported_words(bring):
    study = waiting_study()
    bring(study, "case,rater,winner,reason\n#0,Ana,@Z,@Z is right\n#0,Ben,@O,@O is right")
    expert = expert_of(study)
    client = sign_in(expert)
    work(expert, click("tie"), limit=1)
    page = client.get(f"/review/{next_step(expert).token}/decide/").text
    assert "Review 2" in page
    assert "CANARY" not in page
    assert "sides swapped" not in page


def test_imported_raters_get_no_link_work_or_place_in_a_copy(bring):
    study = waiting_study(team=Team(3))
    bring(study, VOTES)
    rater = study.members.filter(imported=True).first()
    with pytest.raises(Refusal, match="cannot sign in"):
        issue_link(rater)
    assert len(link_lines(study, "http://localhost/")) == 4
    create_batch(study, None, 1)
    sweep("reviews")
    assert not Assignment.objects.to_do().filter(reviewer__imported=True).exists()
    assert copy_study(study, None).study.members.filter(reviews=True).count() == 3
    exclude_reviewer(rater, None, "Not a clinician.")
    assert compute_report(take_snapshot(study, None)).progress.imported == 3


def test_a_blind_coordinator_cannot_import(bring):
    study = waiting_study(team=Team(1, blind_coordinator=True))
    with pytest.raises(NotFound):
        bring(study, VOTES, coordinator(study))


def test_from_a_draft_to_the_report_by_pages():
    study = draft_study(answer_file(4), protocol_file(), Team(3))
    normalise_answers(newest_run(study), lambda done, total: None)
    study.members.filter(name__in=["Reviewer 2", "Reviewer 3"]).delete()
    client, home = sign_in(coordinator(study)), f"/studies/{study.slug}/"
    assert "Invite 2 more" in client.post(f"{home}launch/").text
    address = client.post(f"{home}launch/", {"for_import": "on"}).url
    assert not study.batches.exists()

    def upload(text):
        return page.upload({"votes.csv": spelt_out(text)})

    page = RatingsPage(client, address)
    assert "votes.csv, row 2: the study has no case" in upload(VOTES.replace("#0", "#7"))
    shown = upload(VOTES)
    assert "&quot;left&quot; is a win for system A (1)" in shown
    assert not Review.objects.exists()
    assert "Imported 6 reviews of 3 items, by 2 raters." in page.press(action="go")
    withdrawal = {"number": 1, "reason": "Sides were swapped."}
    assert "Withdrew 6 reviews" in client.post(f"{home}imports/", withdrawal, follow=True).text
    upload(VOTES.replace("winner", "best"))
    assert "Import it" not in page.choose(best="ignore")
    page.choose(best="rating")
    assert "For a third expert: 1." in page.press(action="go")
    rater = study.members.filter(imported=True).first()
    for page in ("panel/", f"panel/{rater.pk}/", "batches/1/", "items/", "quality/", "planner/"):
        assert client.get(home + page).status_code == 200
    assert "6 of 6 first reviews were collected elsewhere" in client.get(f"{home}report/").text


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("frontend.management.study_command.open_data_folder", lambda: None)
    study = waiting_study()
    (path := tmp_path / "votes.csv").write_text(spelt_out(VOTES.replace("winner", "best")))
    call_command("import-ratings", study.slug, str(path), "--value-column", "best")
    assert capsys.readouterr().out.startswith("Imported 6 reviews of 3 items")


@pytest.mark.parametrize(
    ("options", "typed", "place"),
    [
        (["0 - None", "1 - Minor", "2 - Major"], "1", 2),
        (["3: Good", "2: Fair", "1: Poor"], "1.0", 3),
        (["−1", "0", "+1"], "1", 3),
        (["Poor", "Fair", "Good"], "1", 1),
        (["None", "1-2 errors", "3 or more"], "1", None),
        (["0 to 1", "2 to 3", "4 to 5"], "2", None),
    ],
)
def test_a_number_is_an_options_own_before_it_is_a_place(options, typed, place):
    question = Question(name="q", label="Q", type="scale", options=options)
    if place:
        assert read_value(question, typed) == place
    else:
        with pytest.raises(Refusal, match="is not a value"):
            read_value(question, typed)


def test_a_sheets_own_labels_and_range_must_fit_the_form():
    question = Question(name="tone", label="Q", type="scale", options=["Rude", "Flat", "Kind"])
    assert [read_value(question, typed) for typed in ("1 - Poor", "Kind (3)")] == [1, 3]
    for typed in ("1 - Kind", "3 = Not applicable", "4 - Best"):
        with pytest.raises(Refusal, match="is not a value"):
            read_value(question, typed)
    found = [with_its_range(f"Tone ({span})", {"tone": question}) for span in ("1-3", "0-2", "1-5")]
    assert found == [question, None, None]


def test_a_rater_whose_file_comes_later_loses_the_seat_of_third_expert(bring):
    study, header = waiting_study(team=team_of("Ana Ruiz")), "case,system_a,system_b,rater,winner\n"
    bring(study, header + "#0,@Z,@O,Ben,A\n#0,@Z,@O,Cy,B")
    sweep("reviews")
    assert expert_of(study).assignments.to_do().count() == 1
    bring(study, header + "#0,@Z,@O,Ana Ruiz,tie")
    sweep("reviews")
    assert work(expert_of(study), click("tie")) == []


def test_a_rater_does_not_rule_on_an_objection_to_their_item_if_another_can(bring):
    study = waiting_study(team=team_of("Ana", "Cy"))
    bring(study, VOTES)
    sweep("reviews")
    raise_objection(take_next(study.members.get(name="Cy")), "item", "It is cut off.")
    join(study, "Di")
    assert isinstance(next_step(study.members.get(name="Ana")), Wait)


def test_a_study_that_waits_for_its_ratings_says_so_before_it_offers_a_batch():
    [blocker] = progress_of(waiting_study()).blockers
    assert blocker.what.startswith("No ratings have been imported for 4 cases.")


@pytest.mark.parametrize(
    "files",
    [
        {"Ana": "case,system,harm\n#0,@Z,0\n#1,@Z,1", "Ben": "case,system,harm\n#0,@Z,0\n#1,@Z,4"},
        {"form": "Timestamp,Name,system,harm [#0],harm [#1]\n1,Ana,@Z,0,1\n2,Ben,@Z,0,4"},
        {"merged": ",,Ana,,Ben,\ncase,system,harm,notes,harm,notes\n#0,@Z,0,,0,\n#1,@Z,1,,4,"},
        {"turned": "rater,system,question,#0,#1\nAna,@Z,harm,0,1\nBen,@Z,harm,0,4"},
    ],
)
def test_the_shapes_of_survey_tools(tmp_path, files):
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(spelt_out(text))
    study, told = waiting_study("rubric"), []
    paths = sorted(tmp_path.glob("*.csv"))
    import_ratings(
        study, None, paths, tell=lambda r: told.append((r.counts, Review.objects.count()))
    )
    assert told == [({"case": 2, "item": 2, "rater": 2, "question": 1, "rating": 4}, 0)]
    stored = Rating.objects.values_list(
        "review__assignment__reviewer__name", "review__assignment__item__case__label", "value"
    )
    assert sorted((who.split()[0], case[-1], value) for who, case, value in stored) == [
        ("Ana", "0", 0),
        ("Ana", "1", 1),
        ("Ben", "0", 0),
        ("Ben", "1", 4),
    ]


def test_a_misspelt_rater_is_asked_about(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("frontend.management.study_command.open_data_folder", lambda: None)
    study, path = waiting_study(), tmp_path / "our votes.csv"
    path.write_text(spelt_out(VOTES.replace("Ana,Both", "Ana.,Both").replace("Ben", "<b>Ben\tLi")))
    with pytest.raises(SystemExit):
        call_command("import-ratings", study.slug, str(path))
    *said, hint = capsys.readouterr().err.splitlines()
    assert '"Ana." looks like a misspelling of "Ana"' in said[0]
    assert not Review.objects.exists()
    call_command(*shlex.split(hint)[1:])
    names = study.members.filter(imported=True).values_list("name", flat=True)
    assert sorted(names) == [f"{name} (imported)" for name in ("<b>Ben Li", "Ana", "Ana.")]
