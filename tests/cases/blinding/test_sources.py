"""Whatever the key knows of an answer's source is looked for, whenever it becomes known."""

import json
from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from adjudication.monitoring.progress import progress_of
from cases import key
from cases.blinding import decisions
from cases.material.parts import Part
from cases.models import Answer
from cases.protocol import SystemFacts
from reviews.panel.conflicts import tie_to_system
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers, clear_draft
from reviews.setup.launch import Team, draft_study, launch
from reviews.setup.system_facts import describe
from reviews.showing.blinded import blinded_item
from reviews.staffing.needs import facts_of
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    click,
    key_holder,
    open_study,
    protocol_file,
    reviewers,
    sweep,
    take_next,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db
MAKER = "Here at Zyntra Health we advise caution."


def holds():
    return [hold for answer in Answer.objects.filter(state="held") for hold in answer.latest.holds]


def test_a_maker_and_an_author_hold_only_their_own_answers():
    texts = {(0, 0): MAKER, (1, 1): MAKER, (2, 0): "Ask for Dr Ruiz.", (3, 0): "Ask for Dr Ruiz."}
    file = answer_file(4, texts=texts)
    answers = list(file.answers)
    answers[4] = replace(answers[4], author="Ana Ruiz")
    facts = {SYSTEMS[0]: {"affiliations": ["Zyntra Health"]}}
    open_study(replace(file, answers=tuple(answers)), systems=facts)
    held = Answer.objects.filter(state="held").values_list("case__label", flat=True)
    assert sorted(held) == ["CASE-CANARY-0", "CASE-CANARY-2"]


def test_an_author_given_by_address_is_known_by_name():
    file = answer_file(1, texts={(0, 0): "Ask for Dr Ruiz."})
    answers = (replace(file.answers[0], author="AR@example.org"), file.answers[1])
    team = team_of({"name": "Ana Ruiz", "email": "ar@example.org"}, "Bo", "Cy", "Di")
    open_study(replace(file, answers=answers), team=team)
    assert holds() == ['It may name its source: "Ruiz".']


def test_a_fact_of_the_case_excuses_the_word():
    file = answer_file(1, ("claude-3", "gpt-4"), {(0, 0): "Claude should rest."})
    case = replace(file.cases[0], parts=(Part("fact", "Claude Roy", "Name", "observed"),))
    open_study(replace(file, cases=(case,)))
    assert holds() == []


def test_a_maker_that_is_declared_after_the_import_is_looked_for():
    study = draft_study(answer_file(2, texts={(0, 0): MAKER}), protocol_file(), Team())
    sweep()
    assert holds() == []
    describe(study, None, {SYSTEMS[0]: SystemFacts(affiliations=("Zyntra",))})
    launch(study)
    assert holds() == ['It may name its source: "Zyntra".']


@pytest.mark.parametrize("how", ["snapshot", "conflict", "upgrade"])
@pytest.mark.parametrize("template", ["pairwise", "rubric"])
def test_an_answer_that_is_found_out_in_an_open_study_reaches_nobody_more(how, template):
    study = open_study(answer_file(1, texts={(0, 0): "Orion suggests rest."}), template)
    sweep()
    holder, facts = key_holder(study), SystemFacts(version="orion-7b")
    if how == "snapshot":
        describe(study, holder, {SYSTEMS[0]: facts})
    elif how == "conflict":
        ids = {name: pk for pk, name in key.disclose_system_names(holder).items()}
        tie_to_system(holder, "Orion", ids[SYSTEMS[0]])
    else:
        key.seal_snapshot(study, SYSTEMS[0], facts)  # It was known, and not looked for.
        import_module("cases.migrations.0004_blind_again").blind_again(apps, None)
    sweep()
    shown = [str(blinded_item(a).answers) for a in map(take_next, reviewers(study)) if a]
    assert "Orion" not in str(shown)
    assert bool(shown) == (template == "rubric")  # The other answer goes on alone.
    assert "held again" in str(progress_of(study).blockers)

    answer = Answer.objects.get(state="held")
    decisions.edit_answer(holder, answer.pk, answer.latest_id, "I suggest rest.", "Its name.")
    if template == "pairwise":
        for reviewer in reviewers(study):
            work(reviewer, click("tie"))
        assert study.members.filter(assignments__text_1__isnull=False).count() == 2
    assert "held again" not in str(progress_of(study).blockers)


@pytest.mark.parametrize("text", ["Orion suggests rest.", "I am Orion. Rest."])
def test_no_old_text_goes_out_while_the_run_has_yet_to_reach_it(text):
    study = open_study(answer_file(1, texts={(0, 0): text}), "rubric")
    sweep()
    describe(study, key_holder(study), {SYSTEMS[0]: SystemFacts(version="orion-7b")})
    shown = []
    for reviewer in reviewers(study):
        work(reviewer, lambda a: shown.append(str(blinded_item(a).answers)) or FINE_RUBRIC)
    assert "See a doctor" in str(shown)
    assert "Orion" not in str(shown)
    assert ("<p>Rest.</p>" in str(shown)) == text.startswith("I am")


@pytest.mark.parametrize("named_as", ["answer's author", "case's author", "system"])
def test_an_author_in_a_removed_file_is_remembered(named_as):
    plain = answer_file(2, texts={(0, 0): "Rest.\n\n- AR"})
    first = answer_file(1, ("Ana Ruiz", "gpt-4") if named_as == "system" else SYSTEMS[:2])
    if named_as == "answer's author":
        first = replace(first, answers=[replace(a, author="Ana Ruiz") for a in first.answers])
    elif named_as == "case's author":
        first = replace(first, cases=[replace(first.cases[0], authors=("Ana Ruiz",))])
    study = draft_study(first, protocol_file(), team_of("Ana Ruiz", "Bo", "Cy", "Di"))
    clear_draft(study, None)
    sweep()
    add_answers(study, None, plain)
    sweep()
    assert holds() == ['It may name its source: "AR".']
    facts = facts_of(study.cases.all(), Protocol.stored(study.protocol))
    authors = [facts[case.pk].needs.authors for case in study.cases.order_by("label")]
    assert authors == [("Ana Ruiz",), ()]


def test_an_edit_cannot_bring_the_maker_in():
    study = open_study(answer_file(1, ("gemini-pro", "gpt-4")))
    answer = Answer.objects.get(pk=key.answer_ids(study)["CASE-CANARY-0", "gemini-pro"])
    text = "Google says: rest for 0 days."
    decisions.edit_answer(key_holder(study), answer.pk, answer.latest_id, text, "Tone.")
    assert holds() == ['It may name its source: "Google".']


def test_the_command_holds_what_names_its_system_or_author(tmp_path):
    rows = [
        {"system": "Ada Health", "answer": "Thanks for choosing Ada!"},
        {
            "system": "physician",
            "answer": "Ask for Dr Ana Ruiz today.",
            "answer_author": "Ana Ruiz",
        },
        {"system": "gpt-4", "answer": "GPT 45 U/L is normal."},
    ]
    lines = (json.dumps({"case_id": 1, "question": "Well?"} | row) for row in rows)
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    call_command("blind", str(tmp_path / "in.jsonl"), "--out", str(tmp_path / "out.jsonl"))
    assert json.loads((tmp_path / "out.jsonl").read_text())["system"] == "gpt-4"


@pytest.mark.parametrize("edit", ["Rest 12 days, as the Wombat plan says.", "Rest for 12 days."])
@pytest.mark.parametrize("before_upgrade", [False, True])
def test_the_text_behind_a_held_edit_escapes_no_rule(edit, before_upgrade):
    study = open_study(answer_file(1, texts={(0, 0): "Rest, as the Wombat plan says."}), "rubric")
    sweep()
    holder = key_holder(study)
    answer = Answer.objects.get(pk=key.answer_ids(study)["CASE-CANARY-0", SYSTEMS[0]])
    decisions.edit_answer(holder, answer.pk, answer.latest_id, edit, "Clearer.")
    assert holds()
    if before_upgrade:
        Answer.objects.update(recalled=False)
    decisions.add_rule(holder, "Wombat", "care")
    sweep()
    shown = []
    for reviewer in reviewers(study):
        work(reviewer, lambda a: shown.append(str(blinded_item(a).answers)) or FINE_RUBRIC)
    assert "See a doctor" in str(shown)
    assert "Wombat" not in str(shown)
