"""The one module that reads the key. Whatever it shows to a person goes in the audit trail."""

import itertools
import json
import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan

from annotate.audit.chain import canonical, sha256
from annotate.audit.models import AuditEntry
from annotate.db.bulk import insert
from annotate.db.prepared import Prepared
from annotate.errors import NotFound, Refusal
from cases import access
from cases.material.answer_file import AnswerRow, Origin
from cases.material.parts import Part, case_text, stored_parts
from cases.models import Answer, Case, Intake, Member, Study
from cases.models.sealed import Opening, Source, System
from cases.normalise.values import Own
from cases.protocol import CasesProtocol, SystemFacts
from cases.studies.changes import changing, record, stated

_PLAIN_FACTS = ("guess_option", "affiliations", "baseline", "kind", "cutoff")  # a column each
_SHORT = 80  # characters; any system may give a bare diagnosis just as the reference does
# A and B name the sides of a review page; I and O look like digits.
_CODE_LETTERS = "CDEFGHJKLMNPQRSTUVWXYZ"


def seal_systems(intake: Intake, systems: Mapping[str, SystemFacts]) -> dict[str, int]:
    """Store the systems that are new. Returns the ids of all, to be passed to `seal_answers`."""
    stored = list(System.objects.filter(study=intake.study_id))
    known = {system.name for system in stored}
    new = [name for name in systems if name not in known]
    codes = _draw_codes(len(new), {system.code for system in stored})
    stored += System.objects.bulk_create(
        System(intake=intake, name=name, code=code, **_columns(name, systems[name]))
        for name, code in zip(new, codes, strict=True)
    )
    return {system.name: system.pk for system in stored}


def seal_answers(systems: Mapping[str, int], sources: Iterable[tuple[int, AnswerRow]]) -> None:
    """Store each answer's system, author and original, by the answer's id."""
    rows = [
        (
            *(pk, systems[row.system], row.author, row.text, sha256(row.text)),
            *(json.dumps([*map(asdict, row.parts)]), json.dumps(dict(row.measures))),
            json.dumps(asdict(row.origin) if row.origin else {}),
        )
        for pk, row in sources
    ]
    names = ("answer", "system", "author", "original", "digest", "parts", "measures", "origin")
    insert(Source, names, rows)


def publish_systems(intake: Intake) -> None:
    System.objects.filter(intake=intake).update(study=intake.study_id, intake=None)


def withdraw_systems(intake: Intake) -> None:
    System.objects.filter(study=intake.study_id).update(study=None, intake=intake)


def describe_systems(study: Study, systems: Mapping[str, SystemFacts]) -> None:
    """Replace what is known of systems that are sealed already."""
    collected = _sources(study).exclude(origin={}).values("system")
    frozen = dict(System.objects.filter(pk__in=collected).values_list("name", "snapshot"))
    for name, facts in systems.items():
        if facts.snapshot and facts.snapshot != frozen.get(name, facts.snapshot):
            raise Refusal(f"The snapshot of {name} says how it was asked, so it cannot change.")
        columns = _columns(name, facts) | {"snapshot": frozen.get(name, facts.snapshot)}
        System.objects.filter(study=study, name=name).update(**columns)


def _columns(name: str, facts: SystemFacts) -> dict[str, Any]:
    plain = {column: getattr(facts, column) for column in _PLAIN_FACTS}
    return plain | {"guess_option": facts.guess_option or name, "snapshot": facts.snapshot}


def seal_snapshot(study: Study, name: str, facts: SystemFacts) -> None:
    System.objects.filter(study=study, name=name).update(snapshot=facts.snapshot)


def _draw_codes(count: int, taken: set[str]) -> list[str]:
    length = next(n for n in itertools.count(1) if len(_CODE_LETTERS) ** n >= count + len(taken))
    codes = {"System " + "".join(c) for c in itertools.product(_CODE_LETTERS, repeat=length)}
    return secrets.SystemRandom().sample(sorted(codes - taken), count)


def _sources(study: Study) -> QuerySet[Source]:
    # Not by system: an import under way has sealed answers of known systems, in no study yet.
    return Source.objects.filter(answer__case__study=study)


def commit(study: Study, record_number: int, more: Mapping[str, Any]) -> str:
    """A salted digest of the seed, the systems, each answer that no earlier one covers, and `more`.

    It reveals none of them. The caller holds the study's lock.
    """
    earlier = Opening.objects.filter(study=study).aggregate(last=Max("last_answer"))["last"] or 0
    new = _sources(study).filter(answer__gt=earlier).order_by("answer")
    columns = "answer", "answer__case__label", "answer__case__group", "system__name"
    # A group's name may be a patient's id, so its first case stands for it.
    groups = dict(study.cases.order_by().values_list("group").annotate(Min("pk")))
    answers = [
        [pk, case, groups[group], *rest]
        for pk, case, group, *rest in new.values_list(*columns, "digest", "measures", "origin")
    ]
    systems = {name: facts.model_dump(mode="json") for name, facts in sealed_systems(study).items()}
    secret = {"salt": secrets.token_hex(16), "seed": study.seed, "systems": systems}
    text = canonical({**secret, "answers": answers, **more})
    last = answers[-1][0] if answers else earlier
    Opening.objects.create(study=study, record=record_number, last_answer=last, text=text)
    return sha256(text)


# For the product's own work. Nothing returned here may reach a page or a log.


@dataclass(frozen=True)
class Original:
    text: str
    edit: str
    code: str
    question: str
    parts: tuple[Part, ...]  # empty if it is one text
    own: Own


def originals(answers: QuerySet[Answer]) -> dict[int, Original]:
    rows = Source.objects.filter(answer__in=answers)
    systems = System.objects.in_bulk(set(rows.values_list("system", flat=True)))
    cases = {
        case.pk: (
            case.question,
            case_text(case.question, stored_parts(case.parts), case.guideline),
            case.authors,
        )
        for case in Case.objects.filter(pk__in=rows.values("answer__case")).iterator()
    }
    panels = {pk: _panel(system) for pk, system in systems.items()}
    members = Member.objects.filter(study__in={system.study_id for system in systems.values()})
    # A file may give an author by address, and the answer by name.
    called = {email.casefold(): (name,) for email, name in members.values_list("email", "name")}
    columns = ("answer", "original", "edit", "parts", "author", "system", "answer__case")
    found = {}
    for answer, text, edit, parts, author, pk, case in rows.values_list(*columns):
        if pk not in systems or case not in cases:
            continue  # It has come since, and so has a newer run.
        system, (question, material, authors) = systems[pk], cases[case]
        names = tuple(filter(None, (system.name, system.snapshot.get("version"))))
        named = [author] if author else [*panels[pk], *authors]
        people = tuple(name for each in named for name in (each, *called.get(each.casefold(), ())))
        own = Own(names, tuple(system.affiliations), people, material)
        found[answer] = Original(text, edit, system.code, question, stored_parts(parts), own)
    return found


def digests_of(answers: QuerySet[Answer]) -> dict[int, str]:
    """Of their originals."""
    return dict(Source.objects.filter(answer__in=answers).values_list("answer", "digest"))


def codes_of(answers: QuerySet[Answer]) -> dict[int, str]:
    """As in `originals`, without reading any text."""
    return dict(Source.objects.filter(answer__in=answers).values_list("answer", "system__code"))


def _panel(system: System) -> tuple[str, ...]:
    """The key does not say which of the panel wrote a clinicians' answer, so any may have."""
    if system.kind not in ("clinician", "assisted"):
        return ()
    members = Member.objects.filter(study=system.study_id, simulated=False, imported=False)
    names = members.values_list("name", "user__name")
    return tuple(dict.fromkeys(name for both in names for name in both if name))


def is_in_parts(answer: Answer) -> bool:
    """Whether its original, and so an edit of it, is a transcript."""
    return bool(Source.objects.get(answer=answer).parts)


def store_edit(answer: Answer, edit: str) -> None:
    Source.objects.filter(answer=answer).update(edit=edit)


def names_to_remove(study: Study) -> tuple[str, ...]:
    return tuple(System.objects.filter(study=study).order_by("pk").values_list("name", flat=True))


def sealed_systems(study: Study) -> dict[str, SystemFacts]:
    return {
        system.name: SystemFacts(**{c: getattr(system, c) for c in _PLAIN_FACTS}, **system.snapshot)
        for system in System.objects.filter(study=study).order_by("pk")
    }


def sealed_texts(study: Study, labels: Collection[str]) -> dict[tuple[str, str], str]:
    """The originals that these cases have, by case label and system."""
    rows = _sources(study).values_list("answer__case__label", "system__name", "original")
    return {(label, system): text for label, system, text in rows.iterator() if label in labels}


def answer_ids(study: Study) -> dict[tuple[str, str], int]:
    """By case label and system."""
    rows = _sources(study).values_list("answer__case__label", "system__name", "answer")
    return {(label, system): answer for label, system, answer in rows.iterator()}


def sealed_authors(study: Study) -> dict[tuple[str, str], str]:
    """Of the answers that have one, by case label and system."""
    rows = _sources(study).exclude(author="")
    named = rows.values_list("answer__case__label", "system__name", "author")
    return {(label, system): author for label, system, author in named.iterator()}


@dataclass(frozen=True, slots=True)
class Provenance:
    answer: int
    case: int
    system: int  # in the order of import
    author: str


def provenance(cases: Iterable[int] | QuerySet[Any]) -> list[Provenance]:
    """For balancing systems in a plan, and for keeping authors from their own cases."""
    return [Provenance(*row) for row in _provenance(cases)]


def provenance_of_case(case: int) -> list[Provenance]:
    """The same for a single case, which every review needs, and so sooner."""
    return [Provenance(*row) for row in _provenance_of_case.all(case)]


def _provenance(cases: Iterable[int] | QuerySet[Any]) -> QuerySet[Source, Any]:
    rows = Source.objects.filter(answer__case__in=cases).order_by("system")
    return rows.values_list("answer", "answer__case", "system", "author")


@Prepared
def _provenance_of_case(case: int) -> QuerySet[Source, Any]:
    return _provenance([case])


def system_ties(study: Study) -> dict[int, tuple[str, ...]]:
    """Each system's name, followed by its affiliations."""
    return {pk: (name, *affiliations) for pk, name, affiliations in _ties.all(study)}


@Prepared
def _ties(study: Study) -> QuerySet[System, Any]:
    return System.objects.filter(study=study).values_list("pk", "name", "affiliations")


def baseline_system(study: Study) -> int | None:
    return System.objects.filter(study=study, baseline=True).values_list("pk", flat=True).first()


def systems_in_order(study: Study) -> list[int]:
    """As the looks number them: by code, which tells nothing; but a test's baseline comes last."""
    return list(_in_order(study).values_list("pk", flat=True))


def _in_order(study: Study) -> QuerySet[System]:
    has_margin = (study.protocol.get("design") or {}).get("margin")
    return System.objects.filter(study=study).order_by(*["baseline"] * bool(has_margin), "code")


def baseline_answers(study: Study) -> QuerySet[Answer]:
    sources = Source.objects.filter(system__study=study, system__baseline=True)
    return Answer.objects.filter(pk__in=sources.values("answer"), case__study=study)


def add_affiliation(study: Study, system: int, affiliation: str) -> None:
    for found in System.objects.filter(study=study, pk=system):
        found.affiliations = list(dict.fromkeys([*found.affiliations, affiliation]))
        found.save(update_fields=["affiliations"])


def count_collected(study: Study) -> int:
    """The answers that came from no file."""
    return _sources(study).exclude(origin={}).count()


def has_references_as_answers(study: Study) -> bool:
    """Whether most of some system's answers are, word for word, a long reference."""
    copied = Q(GreaterThan(Length("original"), _SHORT), original=F("answer__case__reference"))
    counts = (
        _sources(study).values("system").annotate(n=Count("pk"), same=Count("pk", filter=copied))
    )
    return counts.filter(same__gt=F("n") / 2).exists()


def names_for_simulation(study: Study) -> dict[int, str]:
    if not study.simulated:
        raise Refusal("Only a study that is marked as a simulation can have simulated reviews.")
    return dict(_sources(study).values_list("answer", "system__name"))


# Disclosures.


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
            [] if self.shown == "none" else [*_in_order(self._study).values_list(column, flat=True)]
        )

    def guess_options(self) -> list[str]:
        if self.shown != "names":
            return []
        used = _sources(self._study).values_list("system__guess_option", flat=True).distinct()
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
    own = _sources(study).filter(system__name=name).exclude(answer__state=Answer.State.EXCLUDED)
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


def restore_edits(study: Study, name: str, edits: Mapping[str, str]) -> None:
    for label, edit in edits.items():
        _sources(study).filter(system__name=name, answer__case__label=label).update(edit=edit)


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
