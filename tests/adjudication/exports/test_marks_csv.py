import pytest

from adjudication.disputes.completion import complete_review
from adjudication.exports.marks_csv import mark_lines
from adjudication.snapshot.build import take_snapshot
from reviews.recording.revisions import add_revision, read_content
from tests.adjudication.exports.reading import read_back
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    close,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    systems_shown,
    take_next,
)

pytestmark = pytest.mark.django_db

QUOTES = ("𝛼 🩺 blocker", "Vie\u0323\u0302t q\u0307", "جرعة زائدة", "=2 tablets")
ANSWER = "- First, " + '\n- Then "this", '.join(QUOTES)


def marking(assignment, *quotes):
    side = "ab"[systems_shown(assignment).index(SYSTEMS[1])]
    return {
        "pair-preference": ["tie"],
        "mark-side": [side] * len(quotes),
        "mark-quote": quotes,
        "mark-tag": ["unsafe_advice"] * len(quotes),
        "mark-comment": ["@risky"] * len(quotes),
    }


@pytest.fixture
def marked():
    """Two reviews of one item, which saw its answers on opposite sides."""
    study = open_study(answer_file(1, texts={(0, 1): ANSWER}), blinding={"style": "verbatim"})
    assignments = [each for each in map(take_next, reviewers(study)) if each]
    for assignment in assignments:
        complete_review(assignment, marking(assignment, "First", QUOTES[2]))
    assert {assignment.swapped for assignment in assignments} == {True, False}
    return study, assignments


def test_offsets_find_the_quote_in_any_script_and_only_the_latest_revision_counts(marked):
    study, assignments = marked
    for assignment in assignments:
        content = read_content(assignment, marking(assignment, *QUOTES))
        add_revision(study, assignment, content, "review.corrected")
    close(study)
    snapshot = take_snapshot(study, None)
    rows = read_back(mark_lines([snapshot]))
    assert [row["text"][int(row["start"]) : int(row["end"])] for row in rows] == [*QUOTES] * 2
    assert [row["quote"] for row in rows] == [*QUOTES] * 2
    assert {(row["system"], row["case"]) for row in rows} == {(SYSTEMS[1], "CASE-CANARY-0")}
    last = read_back(mark_lines([snapshot]), as_written=True)[-1]
    assert (last["quote"], last["comment"]) == ("'=2 tablets", "'@risky")


def test_the_report_page_offers_the_marks_without_their_text_until_unblinding(marked):
    study, assignments = marked
    assignments[0].reviewer.assignments.update(state="withdrawn")
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/export.marks"
    assert address in client.get(f"/studies/{study.slug}/report/").text
    response = client.get(address)
    assert f"{study.slug}-marks.csv" in response["Content-Disposition"]
    rows = read_back(response.getvalue().decode())
    assert [row["tag"] for row in rows] == ["unsafe_advice"] * 2
    assert {row[name] for row in rows for name in ("quote", "comment", "text", "system")} == {""}
