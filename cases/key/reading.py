"""The key for the product's own work. Nothing returned here may reach a page or a log."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan

from annotate.db.prepared import Prepared
from annotate.errors import Refusal
from cases.material.parts import Part, case_text, stored_parts
from cases.models import Answer, Case, Member, Study
from cases.models.sealed import Source, System
from cases.normalise.values import Own
from cases.protocol import SystemFacts

PLAIN_FACTS = ("guess_option", "affiliations", "baseline", "kind", "cutoff")  # a column each
_SHORT = 80  # characters; any system may give a bare diagnosis just as the reference does


def sources_of(study: Study) -> QuerySet[Source]:
    # Not by system: an import under way has sealed answers of known systems, in no study yet.
    return Source.objects.filter(answer__case__study=study)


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


def names_to_remove(study: Study) -> tuple[str, ...]:
    return tuple(System.objects.filter(study=study).order_by("pk").values_list("name", flat=True))


def sealed_systems(study: Study) -> dict[str, SystemFacts]:
    return {
        system.name: SystemFacts(**{c: getattr(system, c) for c in PLAIN_FACTS}, **system.snapshot)
        for system in System.objects.filter(study=study).order_by("pk")
    }


def sealed_texts(study: Study, labels: Collection[str]) -> dict[tuple[str, str], str]:
    """The originals that these cases have, by case label and system."""
    rows = sources_of(study).values_list("answer__case__label", "system__name", "original")
    return {(label, system): text for label, system, text in rows.iterator() if label in labels}


def answer_ids(study: Study) -> dict[tuple[str, str], int]:
    """By case label and system."""
    rows = sources_of(study).values_list("answer__case__label", "system__name", "answer")
    return {(label, system): answer for label, system, answer in rows.iterator()}


def sealed_authors(study: Study) -> dict[tuple[str, str], str]:
    """Of the answers that have one, by case label and system."""
    rows = sources_of(study).exclude(author="")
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
    return list(in_order(study).values_list("pk", flat=True))


def in_order(study: Study) -> QuerySet[System]:
    has_margin = (study.protocol.get("design") or {}).get("margin")
    return System.objects.filter(study=study).order_by(*["baseline"] * bool(has_margin), "code")


def baseline_answers(study: Study) -> QuerySet[Answer]:
    sources = Source.objects.filter(system__study=study, system__baseline=True)
    return Answer.objects.filter(pk__in=sources.values("answer"), case__study=study)


def count_collected(study: Study) -> int:
    """The answers that came from no file."""
    return sources_of(study).exclude(origin={}).count()


def count_unmeasured(study: Study, measure: str) -> int:
    """The answers, other than the baseline's, that came without it."""
    return (
        sources_of(study).filter(system__baseline=False).exclude(measures__has_key=measure).count()
    )


def has_references_as_answers(study: Study) -> bool:
    """Whether most of some system's answers are, word for word, a long reference."""
    copied = Q(GreaterThan(Length("original"), _SHORT), original=F("answer__case__reference"))
    counts = (
        sources_of(study).values("system").annotate(n=Count("pk"), same=Count("pk", filter=copied))
    )
    return counts.filter(same__gt=F("n") / 2).exists()


def names_for_simulation(study: Study) -> dict[int, str]:
    if not study.simulated:
        raise Refusal("Only a study that is marked as a simulation can have simulated reviews.")
    return dict(sources_of(study).values_list("answer", "system__name"))
