"""What people are shown of the key. Each disclosure goes in the audit trail."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import QuerySet

from annotate.audit.models import AuditEntry
from annotate.errors import NotFound, Refusal
from cases import access
from cases.key.reading import in_order, sealed_systems, sources_of
from cases.material.answer_file import AnswerRow, Origin
from cases.material.parts import Part, stored_parts
from cases.models import Answer, Member, Study
from cases.models.sealed import Opening, Source, System
from cases.protocol import CasesProtocol, SystemFacts
from cases.studies.changes import changing, record, stated


def disclose_system_names(actor: Member) -> dict[int, str]:
    """Without their codes, so that it says nothing of who wrote what."""
    access.require(actor, access.holds_key, actor.study)
    record(actor.study, actor, "key.systems_listed")
    return dict(System.objects.filter(study=actor.study).order_by("name").values_list("pk", "name"))


def disclose_system_facts(actor: Member) -> dict[str, SystemFacts]:
    access.require(actor, access.holds_key, actor.study)
    record(actor.study, actor, "key.systems_listed")
    return dict(sorted(sealed_systems(actor.study).items()))


def _require_key_to(answer: Answer, actor: Member) -> None:
    if answer.case.study_id != actor.study_id:
        raise NotFound
    access.require(actor, access.holds_key, actor.study)


def disclose_original(actor: Member, answer: Answer) -> str:
    """The sealed text, without the name of its system."""
    _require_key_to(answer, actor)
    record(actor.study, actor, "key.original_shown", answer=answer.pk)
    return Source.objects.get(answer=answer).original


def disclose_in_emergency(actor: Member, answer: Answer, reason: str) -> str:
    """Name one answer's system. The report lists the disclosure and its reason."""
    _require_key_to(answer, actor)
    reason = stated(reason, "the disclosure")
    with changing(actor.study_id) as study:
        earlier = AuditEntry.objects.filter(
            study_id=study.pk, action="key.emergency", details__answer=answer.pk
        )
        # A reload of the page is no second disclosure, and after unblinding there is none.
        is_known = earlier.exists() or study.state == Study.State.UNBLINDED
        action = "key.emergency_shown_again" if is_known else "key.emergency"
        record(study, actor, action, answer=answer.pk, reason=reason)
        return Source.objects.get(answer=answer).system.name


@dataclass(frozen=True)
class Disclosure:
    """One audited look at the key. It reads only what is asked for, so an export can stream."""

    shown: Literal["none", "codes", "names"]
    _study: Study

    def systems(self, answers: QuerySet[Answer]) -> dict[int, str]:
        if self.shown == "none":
            return {}
        return self._by_answer(answers, f"system__{'name' if self.shown == 'names' else 'code'}")

    def measures(self, answers: QuerySet[Answer]) -> dict[int, dict[str, float]]:
        return self._by_answer(answers, "measures") if self.shown == "names" else {}

    def origins(self, answers: QuerySet[Answer]) -> dict[int, dict[str, Any]]:
        return self._by_answer(answers, "origin") if self.shown == "names" else {}

    def originals(self, answers: QuerySet[Answer]) -> dict[int, tuple[str, tuple[Part, ...]]]:
        """Each one's text, and its parts if it has several."""
        if self.shown != "names":
            return {}
        texts, parts = self._by_answer(answers, "original"), self._by_answer(answers, "parts")
        return {answer: (text, stored_parts(parts[answer])) for answer, text in texts.items()}

    def facts(self) -> dict[str, SystemFacts]:
        return sealed_systems(self._study) if self.shown == "names" else {}

    def openings(self) -> dict[int, str]:
        """By the number of their record."""
        own = Opening.objects.filter(study=self._study).order_by("record")
        return dict(own.values_list("record", "text")) if self.shown == "names" else {}

    def launched(self) -> set[str]:
        """The systems in the registration's commitment. No page may tell their codes apart."""
        if self.shown == "none":
            return set()
        names = json.loads(Opening.objects.get(study=self._study, record=1).text)["systems"]
        systems = System.objects.filter(study=self._study).values_list("name", "code")
        return {name if self.shown == "names" else code for name, code in systems if name in names}

    def systems_in_order(self) -> list[str]:
        column = "name" if self.shown == "names" else "code"
        return (
            [] if self.shown == "none" else [*in_order(self._study).values_list(column, flat=True)]
        )

    def guess_options(self) -> list[str]:
        if self.shown != "names":
            return []
        used = sources_of(self._study).values_list("system__guess_option", flat=True).distinct()
        return sorted(used, key=str.casefold)

    def _by_answer(self, answers: QuerySet[Answer], column: str) -> dict[int, Any]:
        rows = Source.objects.filter(answer__in=answers)
        # Not in the query, where it makes SQLite read all of the study's answers each time.
        return {
            answer: value
            for answer, value, study in rows.values_list("answer", column, "system__study")
            if study == self._study.pk
        }


def carry_over(
    study: Study, actor: Member | None, name: str
) -> tuple[SystemFacts, tuple[AnswerRow, ...], dict[str, str]]:
    """One system of an unblinded study, for the next round: with its answers, and edits by case."""
    if disclose_for_results(study, actor).shown != "names":
        raise Refusal("Only an unblinded study can give a round its baseline.")
    own = sources_of(study).filter(system__name=name).exclude(answer__state=Answer.State.EXCLUDED)
    columns = "answer__case__label", "original", "author", "parts", "measures", "origin"
    answers = tuple(
        AnswerRow(
            *(case, name, text, author, stored_parts(parts), tuple(measures.items())),
            Origin.stored(origin) if origin else None,
        )
        for case, text, author, parts, measures, origin in own.values_list(*columns).iterator()
    )
    edits = dict(own.exclude(edit="").values_list("answer__case__label", "edit"))
    return sealed_systems(study)[name], answers, edits


def disclose_for_a_look(study: Study) -> Disclosure:
    """To the task that makes it, which shows nobody more than whether the study goes on."""
    record(study, None, "key.read_for_a_look")
    return Disclosure("codes", study)


def disclose_for_results(
    study: Study, actor: Member | None, interim_reason: str | None = None
) -> Disclosure:
    """As much of the key as results may show: nothing, then codes once locked, then names."""
    access.require(actor, access.reads_reports, study)
    if study.state == Study.State.UNBLINDED:
        record(study, actor, "key.names_shown")
        return Disclosure("names", study)
    if study.state == Study.State.LOCKED:
        record(study, actor, "key.codes_shown")
    elif interim_reason is None:
        return Disclosure("none", study)
    elif CasesProtocol.stored(study.protocol).blinding.interim_looks:
        reason = stated(interim_reason, "the interim look")
        record(study, actor, "key.interim_look", reason=reason)
    else:
        raise Refusal("The protocol allows no look at the results before the study is locked.")
    return Disclosure("codes", study)
