"""What a key holder can do about the blinding: set rules, and release, edit or exclude answers."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotate.errors import Refusal
from cases import access, key
from cases.blinding.inspection import answer_for
from cases.blinding.markers import marker_holds, undecided_markers
from cases.blinding.runs import request_run
from cases.blinding.versions import blind, options_for, store_version
from cases.models import Answer, BlindingRule, Member
from cases.normalise.study_rules import check_rule
from cases.normalise.values import Rule
from cases.studies.changes import UNLOCKED, changing, record, stated


def add_rule(actor: Member, phrase: str, replacement: str = "") -> None:
    access.require(actor, access.holds_key, actor.study)
    check_rule(Rule(phrase, replacement))
    with changing(actor.study_id, *UNLOCKED) as study:
        _add_rule(actor, BlindingRule(study=study, phrase=phrase, replacement=replacement))


def _add_rule(actor: Member, rule: BlindingRule) -> None:
    study = rule.study
    if options_for(study).style == "verbatim":
        raise Refusal("This study shows its answers verbatim, so no rule can apply to them.")
    if study.blinding_rules.filter(phrase__iexact=rule.phrase).exists():
        raise Refusal("The study already has a rule for this phrase.")
    rule.save()
    record(study, actor, "rule.added", rule=rule.pk)
    request_run(study)


def decide_on_marker(actor: Member, marker: str, *, remove: bool) -> None:
    """Have a rule take it out of every answer, or release the answers with it."""
    with access.acting(actor, access.holds_key, actor.study, *UNLOCKED) as study:
        if marker not in dict(undecided_markers(study)):
            raise Refusal("No answer is held for this marker.")
        if remove:
            _add_rule(actor, BlindingRule(study=study, phrase=marker, is_marker=True))
        else:
            study.markers.filter(text=marker).update(accepted=True)
            record(study, actor, "marker.accepted", marker=study.markers.get(text=marker).pk)
            request_run(study)


def remove_rule(actor: Member, rule_id: int) -> None:
    with access.acting(actor, access.holds_key, actor.study, *UNLOCKED) as study:
        if study.blinding_rules.filter(pk=rule_id).delete()[0]:
            record(study, actor, "rule.removed", rule=rule_id)
            request_run(study)


def release_answer(actor: Member, answer_id: int, version: int) -> None:
    with _deciding(actor, answer_id, version) as answer:
        answer.change(state=Answer.State.READY, released=answer.latest, recalled=False)
        record(actor.study, actor, "answer.released", answer=answer.pk, version=version)


def edit_answer(actor: Member, answer_id: int, version: int, text: str, reason: str) -> None:
    """The edit is normalised like any answer, so it keeps the house style and may be held too."""
    if not text.strip():
        raise Refusal("The edited answer is empty.")
    reason = stated(reason, "the edit")
    with _deciding(actor, answer_id, version) as answer:
        key.store_edit(answer, text)
        originals = key.originals(Answer.objects.filter(pk=answer.pk))
        [blinded] = blind(originals.values(), options_for(actor.study))
        case = originals[answer.pk].own.case
        blinded = marker_holds(actor.study)(blinded, case)
        store_version(answer, blinded, edited=True)
        record(
            actor.study,
            actor,
            "answer.edited",
            answer=answer.pk,
            version=answer.latest_id,
            reason=reason,
        )
        request_run(actor.study)


def exclude_answer(actor: Member, answer_id: int, version: int, reason: str) -> None:
    reason = stated(reason, "leaving the answer out")
    with _deciding(actor, answer_id, version) as answer:
        if answer.released:
            raise Refusal("Reviewers may have seen this answer, so it cannot be left out. Edit it.")
        answer.change(state=Answer.State.EXCLUDED)
        record(actor.study, actor, "answer.excluded", answer=answer.pk, reason=reason)


@contextmanager
def _deciding(actor: Member, answer_id: int, version: int) -> Iterator[Answer]:
    """A decision is about the version that the key holder read, and no other."""
    with changing(actor.study_id, *UNLOCKED):
        answer = answer_for(actor, answer_id)
        if answer.state == Answer.State.EXCLUDED:
            raise Refusal("This answer has been left out of the study.")
        if answer.latest_id != version:
            raise Refusal("The blinded text changed while you were reading it. Read it again.")
        yield answer
