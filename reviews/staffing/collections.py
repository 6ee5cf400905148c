"""What the rest of a study's life must know of collecting."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from django.db.models import Q, QuerySet

from annotate.errors import Refusal
from cases import key
from cases.importing.splits import HIDDEN
from cases.material.answer_file import CaseRow
from cases.models import Case, Member, Study
from cases.storing.copying import copy_with_cases
from cases.studies.changes import record
from cases.tables.table import folded
from reviews.models import Bar
from reviews.models.collecting import (
    Call,
    Collection,
    EncounterRules,
    RemovedCase,
    Respondent,
    Script,
    SettledOrder,
)
from reviews.models.respondent_kinds import Kind

_ENDED = (Collection.State.FINISHED, Collection.State.DISCARDED)
_UNTOUCHED = Q(outcome="", fault="") | Q(fault=Call.NOT_SENT)


def unfinished(study: Study) -> QuerySet[Collection]:
    return Collection.objects.filter(study=study).exclude(state__in=_ENDED)


def calls_of(study: Study) -> QuerySet[Call]:
    return Call.objects.filter(collection__study=study)


def with_a_reply(calls: QuerySet[Call]) -> QuerySet[Call]:
    """One that is kept, if only to an encounter's first turn."""
    kept = calls.exclude(collection__state=Collection.State.DISCARDED)
    under_way = Q(outcome="", encounter__isnull=False) & ~Q(collection__state__in=_ENDED)
    return kept.filter(under_way | ~Q(outcome__in=["", Call.Outcome.FAILED]))


def count_hidden_sent(study: Study) -> int:
    """Also those that a later file hid, and those that were removed from the draft since."""
    hidden = study.cases.filter(split=HIDDEN)
    sent = set(_sent(study).filter(case__split=HIDDEN).values_list("case", flat=True))
    gone = set()
    for removed, cases in _returned(RemovedCase.objects.filter(study=study, sent=True), hidden):
        if cases and sent.isdisjoint(cases):
            sent.add(min(cases))
        elif removed.hidden and not cases:
            gone.add((removed.likeness["text"], removed.likeness["images"]))
    return len(sent) + len(gone)


def _sent(study: Study) -> QuerySet[Call]:
    """A call that failed may have arrived."""
    return calls_of(study).exclude(_UNTOUCHED, encounter__isnull=True)


def _returned(
    removed: QuerySet[RemovedCase], cases: QuerySet[Case]
) -> Iterator[tuple[RemovedCase, list[int]]]:
    """Each removed case, with those of today that are the same."""
    if rows := list(removed):
        from cases.lineage.likeness import Likeness, likenesses, same_cases  # It loads NumPy.

        earlier = [Likeness(**row.likeness) for row in rows]
        yield from zip(rows, same_cases(earlier, likenesses(cases)), strict=True)


def is_collecting_answers(study: Study, *, paused: bool = False) -> bool:
    found = unfinished(study).exclude(kind=Kind.JUDGES)
    return (found.filter(state=Collection.State.PAUSED) if paused else found).exists()


def has_judges(study: Study) -> bool:
    return Respondent.objects.filter(study=study, kind=Kind.JUDGES).exists()


def copy_encounter(earlier: Study, study: Study, cases: Mapping[int, int]) -> None:
    """A new version meets the patient, the limits and the results that its baseline met."""
    for rules in EncounterRules.objects.filter(study=earlier).values(
        "settings", "prices", "replied"
    ):
        EncounterRules.objects.create(study=study, is_inherited=True, **rules)
    copy_with_cases(SettledOrder.objects.filter(case__study=earlier), cases)


def refuse_listed_names(study: Study, names: Iterable[str]) -> None:
    """A file's answers must not pass for collected ones, or keep those from being sealed."""
    listed = Respondent.objects.filter(study=study).exclude(kind=Kind.JUDGES)
    if clash := set(map(folded, names)) & {folded(each.name) for each in listed}:
        name = next(each.name for each in listed if folded(each.name) in clash)
        raise Refusal(f"The study asks {name} itself. Give the file's system another name.")


def refuse_new_charts(study: Study, cases: Iterable[CaseRow]) -> None:
    """Writers are dealt new cases at once, and nobody has agreed to send these to a model."""
    has_charts = any(case.chart and not case.variant_of for case in cases)
    if has_charts and unfinished(study).filter(kind=Kind.PEOPLE).exists():
        raise Refusal("Clinicians are writing. Add cases to work up when that is finished.")


def forget_collections(study: Study, actor: Member | None) -> None:
    """Before a draft's cases go. The listed models stay. The caller holds the study's lock."""
    if unfinished(study).exists():
        raise Refusal("Answers are being collected. Finish or discard that first.")
    if replies := key.count_collected(study):
        record(study, actor, "collection.replies_dropped", replies=replies)
    _remember_cases(study)
    Collection.objects.filter(study=study).delete()
    Respondent.objects.filter(study=study, kind=Kind.PEOPLE).delete()


def _remember_cases(study: Study) -> None:
    from cases.lineage.likeness import likenesses  # NumPy would slow every command.

    writers, sent = _writers_by_group(study), set(_sent(study).values_list("case", flat=True))
    authors = _authors_by_case(study)
    if not (writers or sent or authors):
        return
    known = likenesses(study.cases.all())
    RemovedCase.objects.bulk_create(
        RemovedCase(
            study=study,
            likeness=asdict(known[case]),
            writers=sorted(writers.get(group, ())),
            authors=sorted(authors.get(case, ())),
            sent=case in sent,
            hidden=split == HIDDEN,
        )
        for case, group, split in study.cases.values_list("pk", "group", "split")
        if group in writers or case in sent or case in authors
    )


def _authors_by_case(study: Study) -> dict[int, set[str]]:
    """By name, since they may join the panel only later. A column may be headed with one, too."""
    members = {folded(name) for both in study.members.values_list("name", "email") for name in both}
    authors = {case: set(names) for case, names in study.cases.values_list("pk", "authors")}
    cases = dict(study.cases.values_list("label", "pk"))
    for (label, _), author in key.sealed_authors(study).items():
        authors[cases[label]].add(author)
    for label, system in key.answer_ids(study):
        if folded(system) in members:
            authors[cases[label]].add(system)
    return {case: names for case, names in authors.items() if names}


def restore_authors(study: Study) -> None:
    """To the cases that have come back, perhaps in a file without that column."""
    removed = RemovedCase.objects.filter(study=study).exclude(authors=[])
    authors: dict[int, set[str]] = {}
    for earlier, returned in _returned(removed, study.cases.all()):
        for pk in returned:
            authors.setdefault(pk, set()).update(earlier.authors)
    cases = Case.objects.only("authors").in_bulk(authors).values()
    for case in cases:
        case.authors += sorted(authors[case.pk] - set(case.authors))
    Case.objects.bulk_update(cases, ["authors"], batch_size=500)


def _writers_by_group(study: Study) -> dict[str, set[int]]:
    shown = Script.objects.filter(collection__study=study).exclude(seen_at=None)
    writers: dict[str, set[int]] = {}
    for group, writer in shown.values_list("case__group", "writer"):
        writers.setdefault(group, set()).add(writer)
    return writers


def bar_writers(study: Study) -> None:
    """From every case of a group that they were shown, also in an upload that was removed."""
    writers = _writers_by_group(study)
    removed = RemovedCase.objects.filter(study=study).exclude(writers=[])
    if not (writers or removed.exists()):
        return
    groups = dict(study.cases.values_list("pk", "group"))
    for earlier, cases in _returned(removed, study.cases.all()):
        for case in cases:
            writers.setdefault(groups[case], set()).update(earlier.writers)
    members = set(study.members.values_list("pk", flat=True))
    bars = Bar.objects.filter(case__study=study, why=Bar.Why.ANSWERED)
    known = set(bars.values_list("case", "member"))
    Bar.objects.bulk_create(
        Bar(case_id=case, member_id=writer, why=Bar.Why.ANSWERED)
        for case, group in groups.items()
        for writer in writers.get(group, set()) & members
        if (case, writer) not in known
    )
