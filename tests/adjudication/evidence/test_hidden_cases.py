"""A hidden case counts in every figure. Its views are logged, and its text stays in."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from zipfile import ZipFile

import pytest

from adjudication.evidence.verifying import verify
from adjudication.lifecycle.closing import lock_study, unlock_study
from adjudication.monitoring.dashboard.items import find_items
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases.blinding.decisions import add_rule
from cases.blinding.runs import finish_run, newest_run
from cases.importing.pipeline import read_answers
from cases.key import disclose_in_emergency
from cases.lineage.publication import choose_publication, set_hidden_exports
from cases.models import Answer
from frontend.reporting.downloads import DOWNLOADS, write_download
from frontend.reporting.reports import as_page
from reviews.models import Assignment
from reviews.setup.launch import Team, draft_study
from reviews.setup.templates import example_file
from tests.adjudication.evaluations.running import opened
from tests.adjudication.evidence.bundles import assert_evidence_holds, sha256
from tests.adjudication.exports.file_text import text_in
from tests.adjudication.report.test_plan import page_of
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    amend_with,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    key_holder,
    open_study,
    protocol_file,
    reviewers,
    sign_in,
    take_next,
    team_of,
)

pytestmark = pytest.mark.django_db
SECRET = "complaint 0|SECRET-ANSWER|COMMENT-ON-0"
SPLITS = {0: {"split": "hidden"}, 1: {"split": "validation"}, 2: {"split": "development"}}


def harmful(assignment):
    """The two first reviewers differ on harm, so a third expert gives a reason too."""
    said = f"COMMENT-ON-{assignment.item.case.label[-1]}"
    return FINE_RUBRIC | {"a-harm": ["3" if assignment.slot > 1 else "0"], "a-comment": [said]}


@pytest.fixture
def study():
    texts = {(0, 0): "SECRET-ANSWER one.", (0, 1): "SECRET-ANSWER two.", (1, 0): "<b>Raw</b> *it*"}
    team = team_of("Ana NAME-CANARY", "Bo NAME-CANARY", "Cy NAME-CANARY")
    return open_study(answer_file(3, texts=texts, fields=SPLITS), "rubric", team)


def exported(study, name, tmp_path):
    write_download(name, study.pk, None, path := tmp_path / name, full=True)
    return path


def unpacked(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


def test_each_view_is_logged_and_no_other_case_is(study):
    views = AuditEntry.objects.filter(action="case.hidden_shown")
    reviewer, holder = reviewers(study)[0], key_holder(study)
    client, seen = sign_in(reviewer), 0
    while assignment := take_next(reviewer):
        seen += "complaint 0" in client.get(f"/review/{assignment.token}/").text
        assert views.filter(member_id=reviewer.pk).count() == seen
        client.post(f"/review/{assignment.token}/", FINE_RUBRIC)
        assert Assignment.objects.get(pk=assignment.pk).submitted_at
    assert seen
    client = sign_in(holder)
    for answer in Answer.objects.all():
        client.get(f"/studies/{study.slug}/blinding/answers/{answer.pk}/")
    assert views.filter(member_id=holder.pk).count() == 2
    assert f"{holder.name} (2 views)" in client.get(f"/studies/{study.slug}/lineage/").text


def test_the_list_of_items_neither_shows_nor_searches_its_text(study):
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/items/"
    assert re.findall(r"complaint \d", client.get(address).text).count("complaint 1") == 2
    assert "complaint 0" not in client.get(address).text
    assert not find_items(study, None, search="complaint 0").exists()


def test_its_comments_cannot_be_guessed_and_a_site_names_nobody_by_the_way(study, tmp_path):
    add_rule(key_holder(study), "Dr RULE-CANARY", "")
    finish_run(newest_run(study).pk)
    disclose_in_emergency(key_holder(study), Answer.objects.first(), "Patient EMERGENCY-CANARY")
    finish(study, harmful)
    close(study)
    files = unpacked(exported(study, "bundle", tmp_path))
    salts = set(re.findall('"([0-9a-f]{32})"', "".join(files.values())))

    def is_guessed(text):
        return any(sha256(salt + text) in files["reviews.jsonl"] for salt in salts)

    assert (is_guessed("COMMENT-ON-1"), is_guessed("COMMENT-ON-0")) == (True, False)
    site = "".join(unpacked(exported(study, "site", tmp_path)).values())
    for canary in ("RULE-CANARY", "EMERGENCY-CANARY"):
        assert (canary in files["report.html"], canary in site) == (True, False)


def test_no_export_has_its_text_until_the_key_holder_says_so(study, tmp_path):
    finish(study, harmful)
    close(study)

    def with_secret():
        names = (name for name in DOWNLOADS if name != "reference")
        texts = {name: text_in(exported(study, name, tmp_path).read_bytes()) for name in names}
        assert "COMMENT-ON-1" in texts["csv"]
        assert list(verify(tmp_path / "bundle", as_page))
        return {name for name, text in texts.items() if re.search(SECRET, text)}

    def severe():
        [harm] = (
            q for q in compute_report(take_snapshot(study, None)).questions if q.type == "harm"
        )
        return harm.results.severe_cases

    assert (with_secret(), severe()) == (set(), 3)
    set_hidden_exports(key_holder(study), True, "The editor asked.")
    assert (with_secret(), severe()) == (
        {"csv", "answers", "bundle", "xlsx", "json", "html", "pdf", "docx"},
        3,
    )
    set_hidden_exports(key_holder(study), False, "The editor has seen it.")
    assert not re.search(SECRET, exported(study, "html", tmp_path).read_text("utf-8"))


def test_a_hidden_reference_standard_is_withheld_and_still_verifies(tmp_path):
    file = read_answers(example_file("reference"))
    first, *rest = file.cases
    file = replace(file, cases=(replace(first, fields={"split": "hidden"}), *rest))
    study = opened(draft_study(file, protocol_file("reference"), Team(), seed="test"))

    def respond(assignment):
        label = assignment.item.case.label
        answer = f"Dx {label} {assignment.slot * (label == first.label)}"
        return {"a-answer": [answer], "a-evidence": ["Because."], "a-enough": ["yes"]}

    finish(study, respond)
    close(study)
    assert_evidence_holds(study)
    texts = " ".join(unpacked(exported(study, "bundle", tmp_path)).values())
    standard = exported(study, "reference", tmp_path).read_text("utf-8")
    for text in (texts, standard):
        assert f"Dx {rest[0].label} " in text
        assert f"Dx {first.label} " not in text


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.targets, self.ids = [], {""}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.targets += filter(None, (given.get("href"), given.get("src")))
        self.ids.add(given.get("id"))


def test_the_site_has_the_permitted_cases_alone_and_nothing_of_a_reviewer(study, tmp_path):
    finish(study, harmful)
    with pytest.raises(Refusal, match="locked and unblinded first"):
        exported(study, "site", tmp_path)
    close(study)
    assert "complaint" not in " ".join(unpacked(exported(study, "site", tmp_path)).values())
    with pytest.raises(Refusal, match="Only these splits"):
        choose_publication(key_holder(study), ["hidden"], [], [])
    choose_publication(key_holder(study), ["validation", "none"], [], [])
    set_hidden_exports(key_holder(study), True, "It changes nothing here.")
    files = unpacked(exported(study, "site", tmp_path))

    everything = " ".join(files.values())
    assert not re.search(
        f"{SECRET}|complaint 2|CASE-CANARY-[02]|NAME-CANARY|COMMENT-ON", everything
    )
    assert "complaint 1" in files["case-1.html"]
    assert "<b>Raw" not in everything
    assert all(system in files["index.html"] + files["case-1.html"] for system in SYSTEMS[:2])
    assert SYSTEMS[0] in files["system-2.html"]
    assert SYSTEMS[1] not in files["system-2.html"]
    rows = [line.split(",") for line in files["ratings.csv"].splitlines()[1:]]
    assert {row[2] for row in rows} == {"CASE-CANARY-1", "unpublished-3"}
    assert not re.search(r"\d\d:\d\d", files["ratings.csv"])
    pages = {name: Links(text) for name, text in files.items() if name.endswith(".html")}
    for name, page in pages.items():
        for file, _, place in (target.partition("#") for target in page.targets):
            assert (file or name) in files
            assert not place or place in pages[file or name].ids, (name, place)


def test_the_site_prints_only_the_columns_and_words_that_the_key_holder_chose(tmp_path):
    columns = ("patient", "attending", "case_source", "ward")
    fields = {n: {name: f"{name}-CANARY-{n % 2}" for name in columns} for n in range(4)}
    study = open_study(
        answer_file(4, fields={n: own | {"split": "hidden"} for n, own in fields.items()}),
        analysis={"subgroups": ["ward"]},
        systems={SYSTEMS[0]: {"prompt": "prompt-CANARY"}},
    )
    amend_with(study, "reason-CANARY", breaks={"break_minutes": 5})
    finish(study, click("a"))
    lock_study(study, None)
    unlock_study(study, None, "unlock-CANARY")
    close(study)

    def printed():
        everything = " ".join(unpacked(exported(study, "site", tmp_path)).values())
        return set(re.findall(r"([a-z_]+)-CANARY", everything))

    assert printed() == {"ward"}
    client, page = sign_in(key_holder(study)), f"/studies/{study.slug}/publishing/"
    shown = set(re.findall(r"([a-z_]+)-CANARY", client.get(page).text))
    assert shown == {*columns, "prompt", "reason", "unlock"}
    client.post(page, {"fields": ["attending", "case_source"], "texts": ["reasons"]})
    assert printed() == {"attending", "case_source", "reason", "unlock"}
    client.post(page, {"texts": ["prompts"]})
    assert printed() == {"prompt"}


def test_an_exam_s_site_gives_away_no_hidden_key(tmp_path):
    file = read_answers(example_file("exam"))
    first, *rest = file.cases
    file = replace(file, cases=(replace(first, fields=first.fields | {"split": "hidden"}), *rest))
    study = opened(draft_study(file, protocol_file("exam"), Team(), seed="test"))
    close(study)
    choose_publication(key_holder(study), ["none"], [], [])
    files = unpacked(exported(study, "site", tmp_path))
    [exam] = (
        each for each in json.loads(files["report.json"])["evaluations"] if each["name"] == "exam"
    )
    listed = {row["question"] for row in exam["tables"][-1]["rows"]}
    assert listed
    assert listed <= {case.label for case in rest}
    assert "Accuracy" in files["index.html"]


def test_overlaps_are_counted_for_a_blind_coordinator_and_named_for_the_key_holder():
    file = answer_file(3, fields=SPLITS)
    file = replace(file, cases=tuple(replace(case, patient="P1") for case in file.cases))
    study = draft_study(file, protocol_file(), Team(blind_coordinator=True), seed="test")
    finish_run(newest_run(study).pk)
    for page in ("", "launch/"):
        text = sign_in(coordinator(study)).get(f"/studies/{study.slug}/{page}").text
        assert "In more than one split: 1 patient." in text
        assert "CASE-CANARY" not in text
    listed = sign_in(key_holder(study)).get(f"/studies/{study.slug}/lineage/").text
    assert "The same patient: CASE-CANARY-0 (hidden), CASE-CANARY-1 (validation)" in listed
    finish(study := opened(study), lambda _: {"pair-preference": ["tie"]})
    close(study)
    page = page_of(compute_report(take_snapshot(study, None)))
    assert re.search("The splits overlap.{,200}In more than one split: 1 patient", page)
    assert_evidence_holds(study)
