"""The casebook that is stored between looks, so that a page reads only the cases that it shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from adjudication.casebook.faults import gravity
from adjudication.casebook.filters import (
    DISPUTES,
    EXAM_OUTCOMES,
    HARMS,
    OUTCOMES,
    SORTS,
    tags_of,
    words_in,
)
from adjudication.casebook.judging import Judged, judge_cases
from adjudication.casebook.material import Written, excerpt_of, question_of, with_answers
from adjudication.casebook.shapes import JudgedCase, Quote
from adjudication.kept_reports.reports import has_changed_since
from adjudication.models import Casebook, CaseEntry
from adjudication.report.evaluations.sitting import naturally
from adjudication.snapshot.build import take_snapshot
from adjudication.stats.economy import collector_paused
from annotate.audit.trail import head_of
from annotate.db.bulk import insert, lots_to_delete
from annotate.errors import Refusal
from annotate.jobs.leases import giving_way
from cases import access, key
from cases.importing.splits import HIDDEN
from cases.models import Case, Member, Study
from cases.studies.changes import changing

_STORED = TypeAdapter(JudgedCase)
_COLUMNS = "book case label place label_place severity disagreement tags words judged"
_EXAMPLES, _QUOTES_AN_EXAMPLE = 4, 3


def require_unblinded(study: Study, actor: Member | None) -> None:
    access.require(actor, access.reads_reports, study)
    if study.state != Study.State.UNBLINDED:
        raise Refusal("The cases name the systems, so the study must be unblinded first.")


def current_book(study: Study, edition: str) -> Casebook | None:
    """Never one that is out of date: it could quote a case that has since been withheld."""
    books = Casebook.objects.filter(study=study, edition=edition, is_whole=True)
    book = books.defer("faults").order_by("pk").last()
    return book if book and not has_changed_since(study, book.trail_length) else None


def judged_in(entry: CaseEntry) -> JudgedCase:
    return _STORED.validate_json(entry.judged)


@collector_paused()
def build_book(study: Study, edition: str) -> None:
    """Out of sight and in short transactions. Then it takes the place of those before it."""
    # Read first: a change in between then makes the book look older than it is, not newer.
    trail_length = head_of(study.pk)[0]
    snapshot = take_snapshot(study, None)
    if snapshot.study.systems_shown != "names":
        return
    numbers = dict(study.cases.values_list("label", "number"))
    hidden = set(study.cases.filter(split=HIDDEN).values_list("label", flat=True))
    judged = judge_cases(snapshot, numbers)
    faults = _faults(study, judged, hidden)
    with changing(study.pk):
        book = Casebook.objects.create(
            study=study,
            edition=edition,
            trail_length=trail_length,
            leader=judged.leader,
            decided_by=judged.decided_by,
            choices=_choices(judged, faults),
            faults=faults,
        )
    own = Casebook.objects.filter(pk=book.pk)
    for rows in _rows(study, book, judged):
        with giving_way(), changing(study.pk):
            if not own.exists():
                return  # A later build has finished first.
            insert(CaseEntry, _COLUMNS.split(), rows)
    with changing(study.pk):
        own.update(is_whole=True)
    earlier = Casebook.objects.filter(study=study, pk__lt=book.pk)
    for lot in lots_to_delete(CaseEntry.objects.filter(book__in=earlier), 200):
        with giving_way():
            lot.delete()
    with changing(study.pk):
        earlier.delete()


def _rows(study: Study, book: Casebook, judged: Judged) -> Iterator[list[tuple[Any, ...]]]:
    by_label = {case.label: (place, case) for place, case in enumerate(judged.cases)}
    label_places = {label: n for n, label in enumerate(sorted(by_label, key=naturally))}

    def row(case: Case, answers: list[Written]) -> tuple[Any, ...]:
        place, own = by_label[case.label]
        order = place, label_places[case.label], own.severity, own.disagreement
        words = " ".join(words_in(_searched(case, answers, own)))
        stored = _STORED.dump_json(own, exclude_defaults=True).decode()
        return book.pk, case.pk, case.label, *order, tags_of(own), words, stored

    cases = study.cases.order_by("number")
    for lot in with_answers(cases, key.disclose_for_results(study, None)):
        yield [row(case, answers) for case, answers in lot if case.label in by_label]


def _searched(case: Case, answers: list[Written], judged: JudgedCase) -> Iterator[str]:
    yield case.label
    if case.split == HIDDEN:
        return
    yield question_of(case)
    for written in answers:
        yield from (written.original, written.blinded)
    findings = [finding for item in judged.items for finding in item.findings]
    for answer in judged.answers.values():
        findings += answer.findings
        yield from (passage.comment for passage in answer.passages)
    yield from (said.value for each in findings if each.is_text for said in each.opinions)
    yield from (item.reason for item in judged.items)


def _choices(judged: Judged, faults: list[dict[str, Any]]) -> list[Any]:
    """Each filter that has any use here, with its values and their labels. Lists keep an order."""
    answers = [answer for case in judged.cases for answer in case.answers.values()]
    outcomes = {answer.outcome for answer in answers}
    batches = sorted({item.batch for case in judged.cases for item in case.items})
    kinds = dict.fromkeys(kind["kind"] for system in faults for kind in system["kinds"])
    choices = {
        "system": {name: name for name in judged.systems},
        "outcome": EXAM_OUTCOMES if outcomes & EXAM_OUTCOMES.keys() else OUTCOMES,
        "harm": HARMS,
        "dispute": DISPUTES,
        "fault": {kind: kind for kind in sorted(kinds, key=gravity)},
        "subgroup": {name: name for name in judged.subgroups},
        "batch": {str(number): str(number) for number in batches},
        "sort": SORTS,
    }
    idle = {
        "system": len(judged.systems) < 2,
        "outcome": outcomes <= {""},
        "harm": all(answer.severity is None for answer in answers),
        "dispute": not any(case.disputed for case in judged.cases),
        "batch": len(batches) < 2,
    }
    return [
        [name, [*own.items()], bool(own) and not idle.get(name)] for name, own in choices.items()
    ]


def _faults(study: Study, judged: Judged, hidden: set[str]) -> list[dict[str, Any]]:
    """For each system: its cases by kind of fault, and the most telling that can be quoted."""
    answered: Counter[str] = Counter()
    found: dict[str, dict[str, list[JudgedCase]]] = defaultdict(lambda: defaultdict(list))
    for case in (case for case in judged.cases if case.is_judged):
        answered.update(case.answers.keys())
        for system, answer in case.answers.items():
            for kind in answer.faults:
                found[system][kind].append(case)

    def kinds_of(system: str) -> Iterator[dict[str, Any]]:
        """Nothing is quoted twice, so a kind passes over what a graver one has shown."""
        own, shown = found[system], defaultdict[str, list[Quote]](list)
        for kind in sorted(own, key=lambda kind: (gravity(kind), -len(own[kind]), kind)):
            examples, is_above = [], False
            for case in (case for case in own[kind] if case.label not in hidden):
                quotes = case.answers[system].faults[kind]
                if new := [each for each in quotes if each not in shown[case.label]]:
                    shown[case.label] += new[:_QUOTES_AN_EXAMPLE]
                    examples.append(_example(study, case, new[:_QUOTES_AN_EXAMPLE]))
                is_above |= len(new) < len(quotes)
                if len(examples) == _EXAMPLES:
                    break
            yield {"kind": kind, "cases": len(own[kind]), "examples": examples, "above": is_above}

    return [
        {"system": system, "cases": answered[system], "kinds": [*kinds_of(system)]}
        for system in judged.systems
    ]


def _example(study: Study, judged: JudgedCase, quotes: list[Quote]) -> dict[str, Any]:
    case = study.cases.get(label=judged.label)
    return {
        "case": case.label,
        "number": case.number,
        "question": excerpt_of(case, is_exam=judged.key is not None),
        "quotes": [*map(asdict, quotes)],
    }
