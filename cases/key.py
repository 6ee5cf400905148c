"""The one module that reads the key. Whatever it shows to a person, it enters in the audit log."""

import itertools
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import access
from cases.changes import changing, record, stated
from cases.models import Answer, Member, Study
from cases.models.sealed import Source, System
from cases.protocol import CasesProtocol

# A and B name the sides of a review page; I and O look like digits.
_CODE_LETTERS = "CDEFGHJKLMNPQRSTUVWXYZ"


def seal(
    study: Study, guess_options: Mapping[str, str], sources: Iterable[tuple[Answer, str, str]]
) -> None:
    """Store each system's name with its right guess, and each answer's system and original."""
    codes = _draw_codes(len(guess_options))
    systems = {
        name: System.objects.create(study=study, name=name, code=code, guess_option=option)
        for (name, option), code in zip(guess_options.items(), codes, strict=True)
    }
    Source.objects.bulk_create(
        (
            Source(answer=answer, system=systems[name], original=text)
            for answer, name, text in sources
        ),
        batch_size=500,
    )


def _draw_codes(count: int) -> list[str]:
    length = next(n for n in itertools.count(1) if len(_CODE_LETTERS) ** n >= count)
    codes = ["System " + "".join(c) for c in itertools.product(_CODE_LETTERS, repeat=length)]
    return secrets.SystemRandom().sample(codes, count)


def _sources(study: Study) -> QuerySet[Source]:
    return Source.objects.filter(system__study=study)


# For the product's own work. Nothing returned here may reach a page or a log.


@dataclass(frozen=True)
class Original:
    text: str
    edit: str
    code: str
    question: str


def originals(answers: QuerySet[Answer]) -> dict[int, Original]:
    rows = Source.objects.filter(answer__in=answers)
    columns = ("answer", "original", "edit", "system__code", "answer__case__question")
    return {answer: Original(*rest) for answer, *rest in rows.values_list(*columns)}


def store_edit(answer: Answer, edit: str) -> None:
    Source.objects.filter(answer=answer).update(edit=edit)


def names_to_remove(study: Study) -> tuple[str, ...]:
    return tuple(System.objects.filter(study=study).order_by("pk").values_list("name", flat=True))


def system_numbers(study: Study) -> dict[int, int]:
    """Each answer's system as a number in the order of import, so that plans can balance them."""
    order = System.objects.filter(study=study).order_by("pk").values_list("pk", flat=True)
    numbers = {system: number for number, system in enumerate(order)}
    return {a: numbers[system] for a, system in _sources(study).values_list("answer", "system")}


def has_guess_options(study: Study, options: Mapping[str, str]) -> bool:
    stored = dict(System.objects.filter(study=study).values_list("name", "guess_option"))
    return options.items() <= stored.items()


def count_guess_options(study: Study) -> int:
    return System.objects.filter(study=study).values("guess_option").distinct().count()


def names_for_simulation(study: Study) -> dict[int, str]:
    if not study.simulated:
        raise Refusal("Only a study that is marked as a simulation can have simulated reviews.")
    return dict(_sources(study).values_list("answer", "system__name"))


# Disclosures.


def disclose_guess_options(reviewer: Member) -> list[str]:
    """The same list for every item, in an order that says nothing."""
    systems = System.objects.filter(study=reviewer.study)
    record(reviewer.study, reviewer, "key.guess_options_shown")
    return sorted(set(systems.values_list("guess_option", flat=True)), key=str.casefold)


def disclose_original(actor: Member, answer: Answer) -> str:
    """The sealed text, without the name of its system."""
    access.require(actor, access.holds_key, answer.case.study)
    record(actor.study, actor, "key.original_shown", answer=answer.pk)
    return Source.objects.get(answer=answer).original


def disclose_in_emergency(actor: Member, answer: Answer, reason: str) -> str:
    """Name one answer's system. The report lists the disclosure and its reason."""
    access.require(actor, access.holds_key, answer.case.study)
    reason = stated(reason, "the disclosure")
    with changing(actor.study_id) as study:
        earlier = AuditEntry.objects.filter(
            study_id=study.pk, action="key.emergency", details__answer=answer.pk
        )
        # A reload of the page is no second disclosure.
        action = "key.emergency_shown_again" if earlier.exists() else "key.emergency"
        record(study, actor, action, answer=answer.pk, reason=reason)
        return Source.objects.get(answer=answer).system.name


@dataclass(frozen=True)
class Disclosure:
    shown: Literal["none", "codes", "names"]
    systems: dict[int, str]  # by answer
    right_guesses: dict[int, str]  # by answer


def disclose_for_results(
    study: Study, actor: Member | None, interim_reason: str | None = None
) -> Disclosure:
    """As much of the key as results may show: nothing, then codes once locked, then names."""
    access.require(actor, access.reads_reports, study)
    if study.state == Study.State.UNBLINDED:
        record(study, actor, "key.names_shown")
        return Disclosure(
            "names",
            dict(_sources(study).values_list("answer", "system__name")),
            dict(_sources(study).values_list("answer", "system__guess_option")),
        )
    if study.state == Study.State.LOCKED:
        record(study, actor, "key.codes_shown")
    elif interim_reason is None:
        return Disclosure("none", {}, {})
    elif CasesProtocol(**study.protocol).blinding.interim_looks:
        reason = stated(interim_reason, "the interim look")
        record(study, actor, "key.interim_look", reason=reason)
    else:
        raise Refusal("The protocol allows no look at the results before the study is locked.")
    return Disclosure("codes", dict(_sources(study).values_list("answer", "system__code")), {})
