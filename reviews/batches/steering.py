from collections import Counter
from collections.abc import Collection
from datetime import date
from math import ceil

from django.utils import timezone

from cases import access
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.batches.creation import all_but, check_deadline, check_panel, panel_of
from reviews.models import Assignment, Batch, Profile
from reviews.protocol.document import Protocol
from reviews.staffing.restaffing import in_lots
from reviews.staffing.slots import search_again, vacate
from reviews.staffing.takeover import count_takeable, stalled_work


def pause_batch(batch: Batch, actor: Member | None, *, paused: bool) -> None:
    """An item that is in someone's hands can still be submitted."""
    with access.acting(actor, access.coordinates, batch.study, Study.State.OPEN) as study:
        changing_batch = study.batches.filter(pk=batch.pk, paused=not paused)
        if changing_batch.update(paused=paused, resumed_at=timezone.now()):
            record(study, actor, "batch.paused" if paused else "batch.resumed", batch=batch.pk)


def set_deadline(batch: Batch, actor: Member | None, deadline: date | None) -> None:
    access.require(actor, access.coordinates, batch.study)
    check_deadline(deadline)
    with changing(batch.study_id, Study.State.OPEN) as study:
        study.batches.filter(pk=batch.pk).update(deadline=deadline)
        record(study, actor, "batch.deadline_set", batch=batch.pk, deadline=str(deadline))


def reassign_batch(batch: Batch, actor: Member | None, reviewers: Collection[int]) -> None:
    """Share the first reviews that nobody has begun among these, moving as few as possible.

    What an absent or paused reviewer has begun moves too, if one of these may take it.
    """
    access.require(actor, access.coordinates, batch.study)
    unbegun = Assignment.objects.filter(item__plan__batch=batch).firsts().unbegun()
    with changing(batch.study_id, Study.State.OPEN) as study:
        left_out = all_but(study, reviewers)
        panel = panel_of(study, left_out)
        check_panel(Protocol.stored(study.protocol), panel, [])
        study.batches.filter(pk=batch.pk).update(left_out=left_out)
        record(study, actor, "batch.reassigned", batch=batch.pk, left_out=left_out)
        # Should we die below, the sweep still takes the work from those left out.
        Profile.objects.filter(pk__in=left_out).update(needs_recheck=True)
    held = list(unbegun.order_by("position").values_list("pk", "reviewer"))
    share = ceil(len(held) / sum(panelist.in_batch for panelist in panel))
    kept: Counter[int] = Counter()
    moving = []
    for assignment, member in held:
        kept[member] += 1
        if member in left_out or kept[member] > share:
            moving.append(assignment)
    for lot in in_lots(moving):
        with changing(batch.study_id, Study.State.OPEN) as study:
            vacate(study, list(unbegun.filter(pk__in=lot).select_related("item")))
    with changing(batch.study_id) as study:
        _free_the_begun(study, batch)
        search_again(study)


def _free_the_begun(study: Study, batch: Batch) -> None:
    stalled = stalled_work(study).filter(item__plan__batch=batch, purpose=Assignment.Purpose.FIRST)
    for assignment in stalled.exclude(opened_at=None).select_related("item__plan__batch"):
        if count_takeable(study, [assignment]):
            vacate(study, [assignment])
