"""The cases that the key holder has permitted, with each system's answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotate.errors import Refusal
from cases import access, key
from cases.lineage.publication import NO_SPLIT
from cases.models import Answer, Case, CaseImage, Member, Study
from reviews.protocol.document import Protocol
from reviews.showing.blinded import BlindedCase, BlindedPart, answer_parts, blinded_case


@dataclass(frozen=True)
class PublishedCase:
    label: str
    case: BlindedCase
    images: list[CaseImage]
    answers: list[tuple[str, list[BlindedPart]]]  # by system, as reviewers saw them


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
