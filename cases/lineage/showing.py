from django.db.models import Count

from annotate.audit.models import AuditEntry
from cases import access
from cases.importing.splits import HIDDEN
from cases.models import Case, Member
from cases.studies.changes import changing, record

SHOWN = "case.hidden_shown"


def note_shown(viewer: Member, *cases: Case) -> None:
    """Call it wherever a case's text, answers or images go to a person. Others cost no query."""
    if hidden := dict.fromkeys(case.pk for case in cases if case.split == HIDDEN):
        with changing(viewer.study_id) as study:
            for case in hidden:
                record(study, viewer, SHOWN, case=case)


def views_by_member(actor: Member) -> list[tuple[str, int]]:
    """Each viewer's name, and how often they were shown a hidden case."""
    access.require(actor, access.holds_key, actor.study)
    entries = AuditEntry.objects.filter(study_id=actor.study_id, action=SHOWN).order_by()
    views = dict(entries.values_list("member_id").annotate(Count("pk")))
    return [(each.name, views[each.pk]) for each in actor.study.members.all() if each.pk in views]
