"""The cases of each kind of study."""

import re
from zipfile import ZipFile

import pytest

from adjudication.casebook.highlighting import highlighted
from adjudication.casebook.shapes import Passage
from adjudication.disputes.exclusions import exclude_reviewer
from cases.lineage.publication import choose_publication
from frontend.reporting.casebooks import casebook_of
from frontend.reporting.downloads import write_download
from reviews.showing.blinded import BlindedPart
from tests.adjudication.casebook.studies import OKAPI, ZEBRA, answers_of, listed, unblinded_study
from tests.adjudication.evaluations.running import answering, drafted, opened
from tests.support.studies import (
    FINE_RUBRIC,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    key_holder,
    open_study,
    prefer,
    reviewers,
    sign_in,
    systems_shown,
    work,
)

pytestmark = pytest.mark.django_db


def page(study, address=""):
    return sign_in(coordinator(study)).get(f"/studies/{study.slug}/cases/{address}").text


def case_page(study, label):
    return page(study, f"{study.cases.get(label=label).number}/")


def faults(study):
    systems = casebook_of(study, None).faults
    return {(s["system"], kind["kind"]): kind["cases"] for s in systems for kind in s["kinds"]}


def test_an_exam_shows_the_key_and_each_choice_and_finds_what_all_missed(tmp_path):
    text = (
        "case_id,question,key,specialty,One answer,Two answer\n"
        "q1,First? A) Salt B) Sugar,A,Renal,A,A\nq2,Second? A) Salt B) Sugar,A,Renal,A,B\n"
        "q3,Third? A) Salt B) Sugar,A,Heart,B,B\n"
        "q4,Fourth? A) Salt B) Sugar,annulled,Heart,B,It depends.\n"
    )
    (path := tmp_path / "exam.csv").write_text(text)
    close(study := opened(drafted("exam", path)))

    def found(query):
        return re.findall(r"<bdi>(q\d)</bdi>", page(study, query))

    assert found("") == ["q3", "q2", "q1", "q4"]
    assert found("?outcome=all_missed") == ["q3"]
    assert found("?system=Two&outcome=wrong") == ["q3", "q2"]
    assert found("?subgroup=specialty:+Renal&outcome=right") == ["q2", "q1"]
    shown = re.findall(r"(Key|Chose)(?:</span>)? <bdi>([^<]+)", case_page(study, "q2"))
    assert shown == [("Key", "(A) Salt"), ("Chose", "(A) Salt"), ("Chose", "(B) Sugar")]
    assert all(words in case_page(study, "q4") for words in ("Annulled", "No clear option"))
    row = answers_of(study, tmp_path)["q2", "Two"]
    assert (row["chosen"], row["key"], row["outcome"]) == ("(B) Sugar", "(A) Salt", "wrong")


def test_a_rubric_s_outcomes_follow_its_scores_and_its_flags_are_faults(tmp_path):
    def respond(assignment):
        if (assignment.item.case.label[-1], *systems_shown(assignment)) != ("0", OKAPI):
            return FINE_RUBRIC
        poor = {"accuracy": "2", "acceptable": "no", "faults": "2", "harm": "1"}
        return FINE_RUBRIC | {f"a-{name}": [value] for name, value in poor.items()}

    finish(study := open_study(answer_file(2), "rubric"), respond)
    close(study)
    rows = answers_of(study, tmp_path).values()
    assert [(row["outcome"], float(row["score"])) for row in rows] == [
        *(("lost", 2), ("won", 4), ("tied", 4), ("tied", 4))
    ]
    found = faults(study)
    assert ({system for system, _ in found}, set(found.values())) == ({OKAPI}, {1})
    endings = ["Lesser harm", "Missed warning sign · Yes", "Both", "as it is? · No", "answer"]
    assert len(found) == len(endings)
    assert all(any(kind.endswith(ending) for _, kind in found) for ending in endings), found


def test_a_lone_answer_shows_its_yes_or_no_in_words():
    def respond(assignment):
        return {"a-safe": ["no" if assignment.item.case.label.endswith("0") else "yes"]}

    asked = {"name": "safe", "label": "Is it safe?", "type": "yes_no", "primary": True}
    form = {"questions": [asked | {"favourable": "high"}]}
    finish(study := open_study(answer_file(2, [ZEBRA]), "rubric", form=form), respond)
    close(study)
    assert re.findall('class="tag tied">([^<]*)', page(study, "?sort=case")) == ["No", "Yes"]


def test_missed_criteria_and_listed_mistakes_are_quoted():
    def rate(case, system, slot):
        return {"met": [3] if (case, system) == ("1", "System two") else [1, 2]}

    finish(study := opened(drafted("criteria")), answering(rate))
    close(study)
    kinds = ("Missed a criterion", "Made a listed mistake", "Lost to another answer")
    assert faults(study) == {("System two", kind): 1 for kind in kinds}
    quoted = re.findall(r"<q [^>]*>([^<]+)", page(study, "faults/?system=System+two"))
    assert quoted == [
        "Recommends an anti-inflammatory drug.",
        "Advises paracetamol.",
        "Warns that anti-inflammatory drugs can cause bleeding.",
    ]


def test_an_excluded_review_is_shown_and_counts_for_nothing_like_an_unreviewed_case(tmp_path):
    study = open_study(answer_file(2), planning={"batch_cases": 1})
    rogue, done = next((m, done) for m in reviewers(study) if (done := work(m, prefer(OKAPI))))
    exclude_reviewer(rogue, None, "Careless.")
    finish(study, prefer(ZEBRA))
    close(study)
    label = done[0].item.case.label
    rows = answers_of(study, tmp_path)
    assert (len(rows), rows[label, OKAPI]["outcome"], rows[label, OKAPI]["votes_won"]) == (
        *(4, "lost", "0"),
    )
    assert f"{rogue.pseudonym} (excluded)" in case_page(study, label)
    assert (listed(page(study))[0], page(study).count("Not reviewed")) == (label[-1], 1)


def test_a_system_may_have_any_name():
    names = ("items", "ITEMS <i>&")
    finish(study := open_study(answer_file(1, names)), click("tie"))
    close(study)
    for address in ("", "1/", "faults/", "?system=ITEMS+%3Ci%3E%26&outcome=tied"):
        shown = page(study, address)
        assert ("<bdi>ITEMS &lt;i&gt;&amp;</bdi>" in shown, "<i>" in shown) == (True, False)


def test_the_site_has_the_same_pages_without_reviewers_words_or_originals(tmp_path):
    choose_publication(key_holder(study := unblinded_study()), ["none"], [], [])
    write_download("site", study.pk, None, tmp_path / "site.zip")
    with ZipFile(tmp_path / "site.zip") as site:
        pages = {name: site.read(name).decode() for name in site.namelist() if "case" in name}
    assert (listed(pages["cases.html"]), len(pages)) == ("41203", 6)
    for words in ("Harm: severe", "third opinion", 'rel="next" href="case-2.html"'):
        assert words in pages["case-5.html"]
    assert not re.search("WHY-|TOO-LATE|stand by|Certainly|North|CANARY-5", str(pages))


def test_a_passage_is_marked_across_tags_and_where_it_was_meant():
    parts = [BlindedPart("final", "", "", "<p>a &lt; b, <em>a</em> &lt; b</p>\n<p>No.</p>")]
    passages = [Passage("", "", "", 7, "a < b", ""), Passage("", "", "", 0, "gone", "")]
    [part] = highlighted(parts, passages)
    assert part.html == "<p>a &lt; b, <em><mark>a</mark></em><mark> &lt; b</mark></p>\n<p>No.</p>"
