from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from adjudication.monitoring.progress import progress_of
from annotate.accounts.models import Scope
from annotate.errors import Refusal
from cases import access
from cases.models import Study
from frontend.api.jobs import planning_job
from frontend.api.operations import Call, operation
from frontend.api.running.progress import BatchProgress
from frontend.api.running.setup import Release
from frontend.api.shapes import Given, Reply, whole_number
from reviews.batches import creation, release, steering
from reviews.batches.preview import batch_workload, plan_workload
from reviews.models import Batch, Plan
from reviews.panel.invitations import MAX_REVIEWERS


def _reviewers(*, required: bool) -> s.ListField:
    return s.ListField(
        child=whole_number(most=2**53),
        required=required,
        min_length=1,
        max_length=MAX_REVIEWERS,
        help_text="The ids of the members who give the first reviews.",
    )


class Share(Reply):
    member = s.IntegerField(source="member.pk")
    name = s.CharField(source="member.name")
    firsts = s.IntegerField()
    repeats = s.IntegerField()
    done = s.IntegerField()
    hours = s.FloatField()


class Gap(Reply):
    slots = s.IntegerField()
    remedy = s.CharField(help_text="Empty while a reviewer is being looked for.")


class Workload(Reply):
    items = s.IntegerField()
    shares = Share(many=True)
    gaps = Gap(many=True)


class BatchDetail(Reply):
    number = s.IntegerField()
    deadline = s.DateField(allow_null=True)
    paused = s.BooleanField()
    released = Workload()
    planned = Workload(allow_null=True, help_text="A plan that waits for your release.")


class NewBatch(Release):
    cases = whole_number()
    reviewers = _reviewers(required=False)
    number = whole_number(required=False, help_text="Give it, and asking twice makes one batch.")


class MoreCases(Given):
    cases = whole_number()
    preview = s.BooleanField(default=False)


class Steering(Given):
    deadline = s.DateField(allow_null=True, required=False)
    paused = s.BooleanField(required=False)


class Reassignment(Given):
    reviewers = _reviewers(required=True)


def _batch(study: Study, number: int) -> Batch:
    return get_object_or_404(study.batches, number=number)


def _pending(batch: Batch) -> Plan | None:
    plan = creation.pending_plan(batch.study)
    return plan if plan and plan.batch_id == batch.pk else None


def _detail(study: Study, number: int) -> dict[str, Any]:
    plan = _pending(batch := _batch(study, number))
    planned = plan_workload(plan) if plan and plan.state == Plan.State.READY else None
    return vars(batch) | {"released": batch_workload(batch), "planned": planned}


@operation(Scope.READ, access.reads_reports, lists=BatchProgress)
def list_batches(call: Call) -> object:
    """The batches, and how far each has come"""
    return call.page(progress_of(call.study).batches)


@operation(Scope.MANAGE, access.coordinates, takes=NewBatch, may_wait=True)
def create_batch(call: Call) -> object:
    """Have the next cases planned, for these reviewers or for the whole panel"""
    creation.create_batch(call.study, call.member, **call.given)
    return planning_job(call.study)


@operation(Scope.READ, access.coordinates, gives=BatchDetail)
def get_batch(call: Call, number: int) -> object:
    """Who has what in a batch, and what cannot be staffed"""
    return _detail(call.study, number)


@operation(Scope.MANAGE, access.coordinates, takes=Steering, gives=BatchDetail)
def steer_batch(call: Call, number: int) -> object:
    """Move the deadline, pause or resume"""
    batch = _batch(call.study, number)
    with transaction.atomic():
        if "deadline" in call.given:
            steering.set_deadline(batch, call.member, call.given["deadline"])
        if "paused" in call.given:
            steering.pause_batch(batch, call.member, paused=call.given["paused"])
    return _detail(call.study, number)


@operation(Scope.MANAGE, access.coordinates, takes=MoreCases, may_wait=True)
def add_to_batch(call: Call, number: int) -> object:
    """Have more cases planned for this batch"""
    creation.add_to_batch(_batch(call.study, number), call.member, **call.given)
    return planning_job(call.study)


@operation(Scope.MANAGE, access.coordinates, takes=Reassignment, gives=BatchDetail)
def reassign_batch(call: Call, number: int) -> object:
    """Share the work that nobody has begun among these reviewers"""
    steering.reassign_batch(_batch(call.study, number), call.member, **call.given)
    return _detail(call.study, number)


@operation(Scope.MANAGE, access.coordinates, gives=BatchDetail)
def release_plan(call: Call, number: int) -> object:
    """Give reviewers the plan that was held for a preview"""
    if plan := _pending(_batch(call.study, number)):
        release.release_plan(plan, call.member)
    return _detail(call.study, number)


@operation(Scope.MANAGE, access.coordinates)
def discard_plan(call: Call, number: int) -> None:
    """Discard the plan that is not yet released. Its cases can go into a new one"""
    if not (plan := _pending(_batch(call.study, number))):
        raise Refusal("Every plan of this batch has been released.")
    release.discard_plan(plan, call.member)
