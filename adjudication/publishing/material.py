"""What a site could show, for the key holder to read first; and the cases that they permitted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from adjudication.casebook.filters import Filters
from adjudication.casebook.listing import Line, line_of
from adjudication.casebook.material import with_answers
from adjudication.casebook.reading import ShownCase, shown_case
from adjudication.casebook.shapes import JudgedCase
from adjudication.publishing.figures import PROMPTS, REASONS
from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from cases import access, key
from cases.lineage.publication import NO_SPLIT
from cases.models import Answer, Case, CaseImage, Member, Study
from reviews.protocol.document import Protocol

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
    line: Line
    shown: ShownCase
    images: list[CaseImage]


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


def published_cases(
    study: Study, actor: Member | None, judged: Mapping[str, JudgedCase]
) -> Iterator[PublishedCase]:
    """With the answers as reviewers saw them, and without a reference or a guideline."""
    form = Protocol.stored(study.protocol).form
    for lot in with_answers(permitted_cases(study), key.disclose_for_results(study, actor)):
        for case, written in lot:
            own = judged[case.label]
            ready = [each for each in written if each.state == Answer.State.READY]
            shown = shown_case(case, own, ready, form)
            asked = shown.case and replace(shown.case, reference_html="", guideline_html="")
            images = list(case.images.order_by("number"))
            yield PublishedCase(line_of(case, own, Filters()), replace(shown, case=asked), images)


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
