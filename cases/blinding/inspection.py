"""What a key holder reads to check the blinding. All of it can give a source away."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from annotate.errors import or_not_found
from cases import access, key
from cases.blinding.markers import undecided_markers
from cases.blinding.runs import newest_run, percent_done
from cases.lineage.showing import note_shown
from cases.material.parts import running_text, stored_parts
from cases.material.transcript import write_transcript
from cases.models import Answer, BlindedText, BlindingRule, BlindingRun, Case, CaseImage, Member
from cases.normalise.study_rules import check_rule, rule_pattern
from cases.normalise.values import Rule
from cases.studies.changes import record

_TOKEN = re.compile(r"\w+\s*|[^\w\s]\s*|\s+")
_EXACT_UP_TO = 3_000  # tokens; beyond that, matching every common word takes too long


@dataclass(frozen=True)
class Span:
    text: str
    changed: bool


def mark_changes(original: str, blinded: str) -> tuple[list[Span], list[Span]]:
    """An original and its blinded text, with what differs marked."""
    old, new = _TOKEN.findall(original), _TOKEN.findall(blinded)
    matcher = SequenceMatcher(
        a=[token.strip() for token in old],
        b=[token.strip() for token in new],
        autojunk=len(old) > _EXACT_UP_TO,
    )
    steps = matcher.get_opcodes()
    return (
        [Span("".join(old[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j],
        [Span("".join(new[i:j]), step != "equal") for step, _, _, i, j in steps if i < j],
    )


@dataclass(frozen=True)
class BlindingCheck:
    run: BlindingRun
    percent: int
    answers: dict[str, int]  # by state
    rules: list[BlindingRule]
    markers: list[dict[str, str]]  # that hold answers back, each with its finding


@dataclass(frozen=True)
class RulePreview:
    answers: int
    examples: list[tuple[str, str, str]]  # the phrase, between what precedes and follows it


@dataclass(frozen=True)
class SideBySide:
    answer: Answer
    text: BlindedText
    editable: str
    is_transcript: bool
    original: list[Span]
    blinded: list[Span]


def check_blinding(actor: Member) -> BlindingCheck:
    study = actor.study
    access.require(actor, access.holds_key, study)
    run = newest_run(study)
    markers = [{"marker": text, "finding": finding} for text, finding in undecided_markers(study)]
    if run.leak_audit or markers:
        record(study, actor, "key.leak_audit_shown", run=run.pk)
    states = Counter(Answer.objects.filter(case__study=study).values_list("state", flat=True))
    return BlindingCheck(
        run, percent_done(run), dict(states), list(study.blinding_rules.all()), markers
    )


def preview_rule(actor: Member, phrase: str, replacement: str) -> RulePreview:
    check_rule(Rule(phrase, replacement))
    record(actor.study, actor, "key.rule_previewed")
    search = rule_pattern(phrase).search
    hits = [
        (case, hit)
        for case, parts in _answers(actor).values_list("case", "latest__parts")
        if (hit := search(running_text(stored_parts(parts))))
    ]
    note_shown(actor, *Case.objects.filter(pk__in=[case for case, _ in hits[:10]]))
    examples = [
        (hit.string[: hit.start()][-80:], hit[0], hit.string[hit.end() :][:80])
        for _, hit in hits[:10]
    ]
    return RulePreview(len(hits), examples)


def list_answers(actor: Member, *, held_only: bool = False, search: str = "") -> QuerySet[Answer]:
    answers = _answers(actor).filter(state=Answer.State.HELD) if held_only else _answers(actor)
    if search:
        found = Q(case__label__icontains=search) | Q(case__question__icontains=search)
        if ids := _saying(answers, search):
            # Written out, since SQLite by default takes at most 32,766 parameters.
            found |= Q(pk__in=RawSQL(",".join(f"{pk:d}" for pk in ids), ()))
        answers = answers.filter(found)
    record(actor.study, actor, "key.answers_listed")
    return answers.select_related("case", "latest").order_by("case__label", "pk")


def _saying(answers: QuerySet[Answer], words: str) -> list[int]:
    """In the blinded text. That is stored as JSON, whose keys and escapes SQL would match too."""
    wanted = re.compile(r"\s+".join(map(re.escape, _as_read(words).split())))
    texts = answers.values_list("pk", "latest__parts").iterator()
    return [pk for pk, parts in texts if wanted.search(_as_read(running_text(stored_parts(parts))))]


def _as_read(markdown: str) -> str:
    return markdown.replace("\\", "").replace("*", "").casefold()


def answer_for(actor: Member, answer_id: int) -> Answer:
    return or_not_found(_answers(actor).filter(pk=answer_id).first())


def image_for(actor: Member, answer_id: int, number: int) -> CaseImage:
    case = answer_for(actor, answer_id).case
    image = or_not_found(case.images.filter(number=number).first())
    note_shown(actor, case)
    return image


def side_by_side(actor: Member, answer_id: int) -> SideBySide:
    answer = answer_for(actor, answer_id)
    text = BlindedText.objects.get(pk=answer.latest_id or 0)
    is_transcript = key.is_in_parts(answer)
    whole = write_transcript(stored_parts(text.parts)) if is_transcript else _one_text(text)
    original = key.disclose_original(actor, answer)
    note_shown(actor, answer.case)
    return SideBySide(answer, text, whole, is_transcript, *mark_changes(original, whole))


def _one_text(text: BlindedText) -> str:
    reasoning, final = text.markdown("reasoning"), text.markdown("final")
    return f"<think>\n{reasoning}\n</think>\n\n{final}" if reasoning else final


def _answers(actor: Member) -> QuerySet[Answer]:
    access.require(actor, access.holds_key, actor.study)
    return Answer.objects.filter(case__study=actor.study).exclude(latest=None)
