import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from adjudication.disputes.completion import complete_review
from adjudication.disputes.second_stage import decide
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.pipeline import read_answers, reading_files
from cases.material.answer_file import Columns
from frontend.reporting.downloads import write_download
from reviews.forms.icd10 import read_code, search
from reviews.models import Assignment
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToDecide, ToReview
from reviews.setup.checklist import checklist_of
from reviews.setup.drafting import change_settings
from reviews.setup.launch import Team, draft_study
from reviews.setup.templates import example_file
from tests.adjudication.evaluations.running import answering, figures, opened, report_after
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.support.studies import (
    close,
    coordinator,
    protocol_file,
    reviewers,
    sign_in,
    sweep,
    take_next,
)

THIRD = 6
# By case and slot: the answer, its alternatives, and its code.
WRITTEN = {
    "cough": {1: ("Pneumonia", "", "j189"), 2: ("pneumonia.", "", "")},
    "flank": {
        1: ("Pyelonephritis", "Upper UTI\nKidney infection", "N10"),
        2: ("Pyelonephritis", "kidney infection\nUpper  UTI", "N10"),
    },
    "headache": {
        1: ("Giant cell arteritis", "", "M31.6"),
        2: ("Migraine", "", "G43"),
        THIRD: ("Giant cell arteritis", "", "M31.5"),
    },
    "tired": {1: ("HIV+", "", ""), 2: ("HIV-", "", ""), THIRD: ("Unknown", "", "")},
}
FINAL = {
    "headache": {
        "a-answer": ["Giant cell arteritis"],
        "a-alternatives": ["Temporal arteritis\ngiant cell arteritis"],
    },
    "tired": None,
}


def write(case, system, slot):
    answer, alternatives, code = WRITTEN[case][slot]
    said = {"answer": answer, "alternatives": alternatives, "code": code}
    return said | {"evidence": f"Evidence {slot}.", "enough": "yes"}


def draft():
    file = read_answers(example_file("reference"), Columns(questions_only=True))
    return draft_study(file, protocol_file("reference"), Team(), seed="test")


@pytest.fixture
def finished(db):
    study = opened(draft())
    for reviewer in reviewers(study) * 3:
        while isinstance(step := next_step(reviewer), ToReview | ToDecide):
            assignment = Assignment.objects.get(token=step.token)
            if isinstance(step, ToReview):
                complete_review(assignment, answering(write)(assignment))
            else:
                decide(assignment, FINAL[assignment.item.case.label], "As I have written.")
    close(study)
    assert_evidence_holds(study)
    return study


def test_differences_go_to_a_third_specialist_and_are_kept(finished):
    section = compute_report(take_snapshot(finished, None)).evaluation("reference")
    answers = {row["case"]: row for row in section.table("answers").rows}
    assert {case: row["settled_by"] for case, row in answers.items()} == {
        "cough": "Agreement",
        "flank": "Agreement",
        "headache": "Third expert",  # although their blind opinion made a majority
        "tired": "Declared unanswerable",
    }
    assert answers["cough"]["codes"] == "J18.9 Pneumonia, unspecified"
    assert answers["headache"]["alternatives"] == "Temporal arteritis"
    assert [code[:5] for code in answers["headache"]["codes"].split("; ")] == ["M31.5", "M31.6"]
    kept = [(row["case"], row["answer"]) for row in section.table("differences").rows]
    assert len(kept) == 6
    assert ("headache", "Migraine") in kept
    assert list(figures(section.table("agreement"), "share", "measure").values()) == [2 / 4, 2 / 3]
    page = sign_in(coordinator(finished)).get(f"/studies/{finished.slug}/report/").text
    assert "ICD-10 (WHO, 2019)" in page
    assert "Blank" not in page


def test_a_later_study_shows_the_acceptable_answers_and_names_their_version(finished, tmp_path):
    write_download("reference", finished.pk, None, standard := tmp_path / "reference.csv")
    version = compute_report(take_snapshot(finished, None)).evaluation("reference").lead.split()[1]
    answers = tmp_path / "answers.csv"
    answers.write_text("case,system,answer\nheadache,Model,It is temporal arteritis.\n")
    with reading_files([standard, answers]) as reading:
        hidden = draft_study(reading.result(), protocol_file("judge"), Team(), seed="test")
        assert "reference answers are hidden" in checklist_of(hidden)[2].says
        protocol = protocol_file("judge", form={"show_reference": True})
        later = opened(draft_study(reading.result(), protocol, Team(), seed="test"))
    assignment = next(filter(None, map(take_next, reviewers(later))))
    page = sign_in(assignment.reviewer).get(f"/review/{assignment.token}/").text
    assert "<li>Temporal arteritis" in page
    assert "Migraine" not in page
    report = report_after(later, answering(lambda *_: {"acceptable": "yes"}))
    assert report.evaluation("reference").table("versions").rows == [
        {"version": version, "cases": 1}
    ]


def test_the_page_shows_a_case_alone_and_there_is_no_standard_until_the_end(db, tmp_path):
    study = draft()
    with pytest.raises(Refusal, match="a key question, unless the form shows a case alone"):
        change_settings(study, None, {"form": {"case_alone": False}})
    assignment = take_next(reviewers(study := opened(study))[0])
    page = sign_in(assignment.reviewer).get(f"/review/{assignment.token}/").text
    assert "Your diagnosis or plan" in page
    assert "reviewers will write this" not in page
    with pytest.raises(Refusal, match="final once"):
        write_download("reference", study.pk, None, tmp_path / "reference.csv")
    found = sign_in(assignment.reviewer).post("/icd-10/", {"words": "arteritis giant"}).text
    assert "M31.6 Other giant cell arteritis" in found
    skip = sign_in(assignment.reviewer).get(f"/review/{assignment.token}/skip/").text
    assert "who wrote" not in skip
    assert Client().get("/icd-10/").status_code == 302


def test_setting_up_speaks_of_no_system_and_counts_no_answer(db):
    client, home = sign_in(coordinator(study := draft())), f"/studies/{study.slug}/"
    file = SimpleUploadedFile("more.csv", b"case,question\nrash,A child has a rash.\n")
    upload = client.post(f"{home}import/", {"files": file}).url
    sweep("reviews")
    for address in (f"{home}import/", upload, f"{home}plan/", f"{home}lock/", f"{home}unblind/"):
        assert "system" not in client.get(address).text.casefold(), address
    client.post(upload, {"action": "import", "use_0": "case", "use_1": "question"})
    sweep("reviews")
    assert "Imported 1 case." in client.get(upload, follow=True).text


@pytest.mark.parametrize("typed", ["J18.9", "j189", "J18.9 pneumonia, unspecified"])
def test_a_code_is_stored_with_its_title(typed):
    assert read_code(typed) == "J18.9 Pneumonia, unspecified"


@pytest.mark.parametrize("typed", ["E11.65", "pneumonia", "J18.9 J15.9", "J09-J18", "X"])
def test_what_is_not_one_code_of_the_edition_is_refused(typed):
    with pytest.raises(Refusal, match="one code"):
        read_code(typed)


def test_a_code_is_found_by_its_beginning():
    assert set(search("g43.")) == {"G43.0", "G43.1", "G43.2", "G43.3", "G43.8", "G43.9"}
    assert list(search("j189")) == ["J18.9"]


def test_titles_that_begin_with_the_word_come_first():
    assert "J18.9" in list(search("pneumonia"))[:3]
