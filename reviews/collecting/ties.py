"""What the rest of a study's life must know of collecting."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotate.errors import Refusal
from cases import key
from cases.changes import record
from cases.importing.splits import HIDDEN
from cases.importing.table import folded
from cases.models import Member, Study
from reviews.collecting.kinds import Kind
from reviews.models import Bar
from reviews.models.collecting import Call, Collection, Respondent, Script

_ENDED = (Collection.State.FINISHED, Collection.State.DISCARDED)


def unfinished(study: Study) -> QuerySet[Collection]:
    return Collection.objects.filter(study=study).exclude(state__in=_ENDED)


def calls_of(study: Study) -> QuerySet[Call]:
    return Call.objects.filter(collection__study=study)


def count_hidden_sent(study: Study) -> int:
    """Also those that a later file hid. A call that failed may have arrived."""
    made = calls_of(study).exclude(outcome="", fault="").exclude(fault=Call.NOT_SENT)
    return made.filter(case__split=HIDDEN).values("case").distinct().count()


def is_collecting_answers(study: Study, *, paused: bool = False) -> bool:
    found = unfinished(study).exclude(kind=Kind.JUDGES)
    return (found.filter(state=Collection.State.PAUSED) if paused else found).exists()


def has_judges(study: Study) -> bool:
    return Respondent.objects.filter(study=study, kind=Kind.JUDGES).exists()


def refuse_listed_names(study: Study, names: Iterable[str]) -> None:
    """A file's answers must not pass for collected ones, or keep those from being sealed."""
    listed = Respondent.objects.filter(study=study).exclude(kind=Kind.JUDGES)
    if clash := set(map(folded, names)) & {folded(each.name) for each in listed}:
        name = next(each.name for each in listed if folded(each.name) in clash)
        raise Refusal(f"The study asks {name} itself. Give the file's system another name.")


def forget_collections(study: Study, actor: Member | None) -> None:
    """Before a draft's cases go. The listed models stay. The caller holds the study's lock."""
    if unfinished(study).exists():
        raise Refusal("Answers are being collected. Finish or discard that first.")
    if replies := key.count_collected(study):
        record(study, actor, "collection.replies_dropped", replies=replies)
    Collection.objects.filter(study=study).delete()
    Respondent.objects.filter(study=study, kind=Kind.PEOPLE).delete()


def bar_writers(study: Study) -> None:
    """From every case of a group that they were shown, later runs and variants included."""
    shown = Script.objects.filter(collection__study=study).exclude(seen_at=None)
    writers: dict[str, set[int]] = {}
    for group, writer in shown.values_list("case__group", "writer"):
        writers.setdefault(group, set()).add(writer)
    if not writers:
        return
    bars = Bar.objects.filter(case__study=study, why=Bar.Why.ANSWERED)
    known = set(bars.values_list("case", "member"))
    Bar.objects.bulk_create(
        Bar(case_id=case, member_id=writer, why=Bar.Why.ANSWERED)
        for case, group in study.cases.values_list("pk", "group")
        for writer in writers.get(group, ())
        if (case, writer) not in known
    )
