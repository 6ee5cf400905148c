import json
import re
from dataclasses import replace
from io import StringIO
from urllib.parse import urljoin

import pytest
from django.core.management import call_command

from adjudication.evidence.checks.looks import check_looks
from adjudication.evidence.package import Differs
from adjudication.evidence.verifying import verify
from adjudication.evidence.writing import gather_evidence
from adjudication.exports.report_json import json_of
from adjudication.publishing.figures import PublicFigures
from adjudication.report.compute import compute_report
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.tables import CANNOT_JUDGE
from frontend.reporting.downloads import write_download
from frontend.reporting.reports import as_page
from frontend.tasks import sweep_reports
from reviews.setup.launch import launch
from tests.support.rounds import (
    CASES,
    first_round,
    next_draft,
    old_text,
    rating,
    review_to_the_end,
    text,
)
from tests.support.studies import close, coordinator, reviewers, sign_in

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("data_folder")]


def accept(study, *options):
    said = StringIO()
    with pytest.raises(SystemExit) as stopped:
        call_command("accept", study.slug, *options, stdout=said, stderr=said)
    return stopped.value.code, said.getvalue()


def finished(changed, kindness=0, **options):
    study = launch(next_draft(first_round(), changed, **options))
    assert accept(study) == (
        2,
        f"{study.slug} is not unblinded yet, so its verdict is still sealed.\n",
    )
    review_to_the_end(study, rating(kindness))
    close(study)
    return study


def test_page_1_has_each_term_and_a_new_severe_harm(tmp_path):
    reworded = {f"c{n}": old_text(f"c{n}").replace("Rest", "Sleep") for n in range(5, CASES, 3)}
    watched = {
        "c0": text(3),  # It did harm, and does no more.
        "c1": text(3, harmful=True, remedy="Sleep"),
        "c3": text(1, harmful=True),  # It is pinned, and was a 3.
    }
    terms = {"margin": 1, "max_seconds": 5, "max_cost": 0.02}
    measures = (("seconds", 4.0), ("cost", 0.02))
    study = finished(reworded | watched, 1, terms=terms, pinned=["c3", "c4"], measures=measures)

    code, said = accept(study, "--json")
    found, of_round = json.loads(said), json.loads(said)["changes"]["round"]
    assert (code, found["verdict"]) == (0, "accepted")
    assert [(t["name"], t["verdict"]) for t in found["terms"]] == [
        (name, "accepted") for name in ("margin", "seconds", "cost")
    ]
    assert {each["case"]: each["status"] for each in of_round["watched"]} == {
        "c0": "fixed",
        "c1": "still_failing",
        "c2": "still_failing",
        "c3": "newly_failing",
        "c4": "still_sound",
    }
    assert [found["changes"][name] for name in ("worse", "better", "new_harm")] == [1, 1, ["c3"]]
    assert [of_round[name] for name in ("changed", "unchanged", "unanswered")] == [17, 28, 0]
    assert of_round["drift"]["value"] == 1

    browser = sign_in(coordinator(study))
    assert "The new version" not in browser.get("/").text  # No request builds a report for it.
    sweep_reports()
    verdict = "The new version is accepted. It did new severe harm in 1 case."
    assert all(verdict in browser.get(at).text for at in ("/", f"/studies/{study.slug}/"))
    assert "The new version" not in sign_in(reviewers(study)[0]).get("/").text
    page = browser.get(f"/studies/{study.slug}/report/").text
    first = page[page.index('id="findings"') : page.index('id="flow"')]
    for words in ("New is accepted in place of Old.", "did new severe harm in", ">c3</a>"):
        assert words in first
    worse = first.partition(" got worse")[0].rpartition('href="')[2].partition('"')[0]
    listed = browser.get(urljoin(f"/studies/{study.slug}/report/", worse)).text
    assert [n for n in range(CASES) if f"complaint {n}?" in listed] == [3]
    for count, size in re.findall(r'href="([^"]*count=[^"]*)"[^>]*>(\d+) cases<', first):
        listed = browser.get(urljoin(f"/studies/{study.slug}/report/", count)).text
        assert f"<strong>{size} cases</strong>, counting" in listed

    write_download("bundle", study.pk, None, tmp_path / "b.zip")
    lock = study.round.earlier.records.last().digest
    assert any(lock in line for line in verify(tmp_path / "b.zip", as_page))

    assert ("no fair sample" in first, "The study is small" in first) == (True, False)

    snapshot = take_snapshot(study, None)
    public = PublicFigures(snapshot, {"c0"}, (), ()).report()
    shown = json_of(public) + as_page(public)
    assert {*re.findall(r"\bc\d+\b", shown)} == {"c0"}

    def verdicts(change):
        measures = filter(None, (change(n, row) for n, row in enumerate(snapshot.measures)))
        acceptance = compute_report(replace(snapshot, measures=tuple(measures))).acceptance
        return acceptance.verdict, *(term.verdict for term in acceptance.terms[1:])

    assert verdicts(lambda n, row: replace(row, value=row.value * 1.3)) == ("rejected",) * 3
    assert verdicts(lambda n, row: n % 5 and row) == ("not_shown",) * 3


def test_a_worse_version_is_rejected_though_a_kinder_panel_rates_it_as_the_old_one_was():
    worse = {f"c{n}": text(n % 2, harmful=n < 3) for n in range(CASES)}
    code, said = accept(finished(worse, kindness=2, terms={"margin": 0.5}))
    assert (code, said.partition(".")[0]) == (1, "New is rejected")
    assert "Rejected. “How good is it?”: at most 0.50 points worse. A lead of −2.00" in said


def test_too_few_cases_show_nothing_though_no_answer_has_changed():
    code, said = accept(finished({}, terms={"margin": 0.1}))
    assert (code, "That does not show that it is worse." in said) == (3, True)


def test_a_version_cannot_pass_by_not_answering():
    study = finished({f"c{n}": None for n in range(0, CASES, 3)})
    code, said = accept(study, "--json")
    margin, answers, watched = json.loads(said)["terms"]
    assert json.loads(said)["changes"]["round"]["unanswered"] == 15
    assert (code, margin["verdict"], answers["verdict"]) == (3, "accepted", "not_shown")
    # A third of the cases could each be 4 points worse.
    least = 2 / 3 * margin["found"]["ci"][0] - 4 / 3
    assert (answers["cases"], answers["found"]["value"]) == (15, pytest.approx(least))
    assert (watched["verdict"], watched["cases"]) == ("not_shown", 1)

    evidence = gather_evidence(study, None)
    assert list(check_looks(evidence))
    kept = tuple(row for row in evidence.snapshot.other_answers if row.case != "c3")
    forged = replace(evidence, snapshot=replace(evidence.snapshot, other_answers=kept))
    with pytest.raises(Differs, match="lacks an answer"):
        list(check_looks(forged))


def test_nor_by_answers_that_nobody_can_judge():
    refusals = {f"c{n}": text(0, remedy="Wait") for n in range(3, CASES, 4)}
    reworded = {f"c{n}": old_text(f"c{n}").replace("Rest", "Sleep") for n in range(CASES)}
    study = launch(next_draft(first_round(), reworded | refusals, terms={"margin": 1.2}))

    def respond(assignment):
        given = rating()(assignment)
        return given | {"a-quality": [CANNOT_JUDGE]} if given["a-quality"] == ["0"] else given

    review_to_the_end(study, respond)
    close(study)
    code, said = accept(study, "--json")
    verdicts = [(term["name"], term["verdict"]) for term in json.loads(said)["terms"]]
    assert (code, verdicts) == (3, [("margin", "accepted"), ("answers", "not_shown")])
