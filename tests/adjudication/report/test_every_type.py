"""From simulated reviews in the database to the rendered report and the ratings file."""

import pytest
from django.utils.html import strip_tags

from adjudication.monitoring.quality.assess import assess_reviewers
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.questions import Questions
from frontend.reporting.downloads import DOWNLOADS
from reviews.models import Rating
from tests.adjudication.exports.reading import read_back
from tests.support.studies import SYSTEMS, amend_with, close

from .every_type import CRITERIA, QUESTIONS, open_with_every_type, review_all

pytestmark = pytest.mark.django_db


def test_every_type_of_question_reaches_the_report_and_the_ratings_file(tmp_path):
    def exported(name):
        DOWNLOADS[name].write(study, None, tmp_path / name)
        return (tmp_path / name).read_bytes().decode()

    study = open_with_every_type(18)
    review_all(study)
    for name in ("csv", "marks", "json", "html"):  # The other formats are made from these.
        assert CRITERIA[1] not in exported(name)
    close(study)
    snapshot = take_snapshot(study, None)
    report = compute_report(snapshot)
    assert len(assess_reviewers(snapshot)) == 4

    firsts = Rating.objects.filter(review__assignment__purpose="first")
    stored = list(firsts.values_list("question", "value"))
    minutes, gravity, met = map(report.question, ("minutes", "gravity", "met"))
    assert minutes.cannot_judge == stored.count(("minutes", "cannot_judge")) > 0
    assert minutes.verdicts["unrated"] == minutes.cannot_judge / 2
    assert minutes.results.system(SYSTEMS[0]).rank == (1, 1)
    assert all(system.score.ci for system in minutes.results.systems)
    assert gravity.not_asked == stored.count(("omission", "no")) > 0
    assert gravity.results.winner is None
    assert met.agreement.pairable_items == sum(met.verdicts.values()) == 2 * 6 * (1 + 2 + 3)
    assert not any(question.blanks for question in report.questions)

    text = " ".join(strip_tags(exported("html")).split())
    assert "Asked only after Yes on Is anything missing?" in text
    assert f"Left out: {minutes.cannot_judge} responses of “cannot judge”" in text
    assert "winner and margin together" in text

    rows = read_back(exported("csv"))
    assert len(rows) == Rating.objects.count()
    assert {row["label"] for row in rows if row["value"] == "cannot_judge"} == {"Cannot judge"}
    assert {(r["criterion"], r["criterion_text"]) for r in rows if r["question"] == "met"} == {
        ("1", CRITERIA[0]),
        ("2", CRITERIA[1]),
        ("3", CRITERIA[2]),
    }
    agreed = [r for r in rows if r["criterion"] and r["verdict_method"] == "agreement"]
    assert {r["value"] == r["verdict"] for r in agreed if r["purpose"] == "first"} == {True}
    margins = [row for row in rows if row["question"] == "preference.margin"]
    assert {(row["chosen_system"] in SYSTEMS, row["verdict"]) for row in margins} == {(True, "")}


@pytest.mark.parametrize(
    ("name", "change", "new_rows"),
    [
        ("minutes", {"unit": "hours"}, {"minutes@3"}),
        ("minutes", {"cannot_judge": False}, {"minutes@3"}),
        ("omission", {"label": "Is much missing?"}, {"omission@3", "gravity@3"}),
        ("preference", {"favourable": "low"}, {"preference@3", "preference.margin@3"}),
        ("met", {"key": True}, set()),
    ],
)
def test_an_amendment_that_changes_a_meaning_starts_a_new_question(name, change, new_rows):
    study = open_with_every_type(2)
    amend_with(
        study, form={"questions": [q | change if q["name"] == name else q for q in QUESTIONS]}
    )
    questions = Questions(form.definition for form in study.forms.order_by("version"))
    assert {row.name for row in questions.rows if row.form_versions == (3,)} == new_rows
    margin, _ = questions.find(3, "preference.margin")
    assert margin.margin_of == questions.find(3, "preference")[0].name
