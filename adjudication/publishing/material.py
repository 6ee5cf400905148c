"""What a site could show, for the key holder to read first; and the cases that they permitted."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from adjudication.publishing.figures import PROMPTS, REASONS
from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from cases import access, key
from cases.lineage.publication import NO_SPLIT
from cases.models import Answer, Case, CaseImage, Member, Study
from reviews.protocol.document import Protocol
from reviews.showing.blinded import BlindedCase, BlindedPart, answer_parts, blinded_case

_WITH_A_REASON = (
    "protocol.amended",
    "key.interim_look",
    "study.locked",
    "study.unlocked",
    "ratings.withdrawn",
    "judge.withdrawn",
)


@dataclass(frozen=True)
class PublishedCase:
    label: str
    case: BlindedCase
    images: list[CaseImage]
    answers: list[tuple[str, list[BlindedPart]]]  # by system, as reviewers saw them


@dataclass(frozen=True)
class Candidates:
    fields: dict[str, list[str]]  # each one's values, the commonest first
    texts: dict[str, list[str]]  # by kind


def require_publishable(study: Study, actor: Member | None) -> None:
    access.require(actor, access.reads_reports, study)
    if study.state != Study.State.UNBLINDED:
        raise Refusal("A site names the systems, so the study must be locked and unblinded first.")
    if Protocol.stored(study.protocol).form.case_alone:
        raise Refusal("This study compares no systems. Export its reference standard instead.")


def permitted_cases(study: Study) -> QuerySet[Case]:
    splits = ["" if split == NO_SPLIT else split for split in study.published_splits]
    return study.cases.filter(split__in=splits).order_by("label")


def published_cases(study: Study, actor: Member | None) -> Iterator[PublishedCase]:
    cases, form = permitted_cases(study), Protocol.stored(study.protocol).form
    answers = Answer.objects.filter(case__in=cases, state=Answer.State.READY)
    systems = key.disclose_for_results(study, actor).systems(answers)
    for case in cases.prefetch_related("answers__released", "images").iterator(100):
        yield PublishedCase(
            case.label,
            blinded_case(case, form),
            sorted(case.images.all(), key=lambda image: image.number),
            sorted(
                (systems[answer.pk], answer_parts(answer.released.parts, form))
                for answer in case.answers.all()
                if answer.released and answer.pk in systems
            ),
        )


def candidates_for(actor: Member) -> Candidates:
    access.require(actor, access.holds_key, study := actor.study)
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for fields in study.cases.values_list("fields", flat=True).iterator():
        for name, value in fields.items():
            values[name][value] += 1
    entries = trail_of(study.pk).filter(action__in=_WITH_A_REASON)
    texts = {
        REASONS: [details["reason"] for details in entries.values_list("details", flat=True)],
        PROMPTS: [
            *(facts.prompt for facts in key.disclose_system_facts(actor).values()),
            *study.judges.values_list("prompt", flat=True),
        ],
    }
    return Candidates(
        {name: [value for value, _ in values[name].most_common()] for name in sorted(values)},
        {kind: [*dict.fromkeys(filter(None, typed))] for kind, typed in texts.items()},
    )
