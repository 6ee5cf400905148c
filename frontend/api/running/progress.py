"""Watching a study. Nothing here says anything of a system."""

from typing import get_args

from rest_framework import serializers as s

from adjudication.monitoring.dashboard import agreement, items
from adjudication.monitoring.dashboard.status import progress_for
from annotate.accounts.models import Scope
from cases import access
from cases.models import Study
from frontend.api.operations import Call, operation
from frontend.api.shapes import Paging, Reply, optional_text, whole_number


class BatchProgress(Reply):
    number = s.IntegerField()
    deadline = s.DateField(allow_null=True)
    paused = s.BooleanField()
    overdue = s.BooleanField()
    pending = s.CharField(help_text="The state of a plan that is not yet released, or empty.")
    cases = s.IntegerField()
    items = s.IntegerField()
    settled = s.IntegerField()


class ReviewerProgress(Reply):
    name = s.CharField(help_text="A pseudonym, for anyone but a coordinator.")
    done = s.IntegerField()
    left = s.IntegerField()
    last_review = s.DateTimeField(allow_null=True)
    stuck = s.CharField(help_text="Why they are not doing their work, or empty.")


class Blocker(Reply):
    what = s.CharField()
    remedy = s.CharField()


class Forecast(Reply):
    number = s.IntegerField()
    reviews_left = s.IntegerField()
    expected = s.DateField(allow_null=True)
    on_time = s.BooleanField(allow_null=True)


class Schedule(Reply):
    reviews_a_day = s.FloatField()
    on_time = s.BooleanField(allow_null=True)
    batches = Forecast(many=True)


class Counts(Reply):
    items = s.IntegerField()
    settled = s.IntegerField(help_text="Items with a verdict.")
    reviews_done = s.IntegerField()
    reviews_left = s.IntegerField()
    disputes = s.IntegerField()
    disputes_open = s.IntegerField()
    harm_flags = s.IntegerField()
    objections_open = s.IntegerField()
    guesses_made = s.IntegerField()
    guesses_left = s.IntegerField()


class Looks(Reply):
    made = s.IntegerField()
    planned = s.IntegerField()
    stopped = s.BooleanField()
    systems_remaining = s.IntegerField()
    hours_left = s.FloatField()
    says = s.CharField()


class Progress(Reply):
    state = s.ChoiceField(Study.State.values)
    simulated = s.BooleanField()
    counts = Counts()
    cases_ready = s.IntegerField(help_text="For the next batch.")
    cases_held = s.IntegerField(help_text="For the key holder.")
    cases_being_blinded = s.IntegerField()
    looks = Looks(allow_null=True, help_text="Of a launched study with an aim.")
    unfinished = s.DictField(child=s.IntegerField(), help_text="What a lock would cut short.")
    blockers = Blocker(many=True)
    schedule = Schedule(allow_null=True, help_text="While the study is open.")
    batches = BatchProgress(many=True)
    reviewers = ReviewerProgress(many=True)


class Estimate(Reply):
    value = s.FloatField(allow_null=True)
    ci = s.ListField(child=s.FloatField(), allow_null=True)
    reason = s.CharField(allow_null=True)
    ci_reason = s.CharField(allow_null=True)


class QuestionAgreement(Reply):
    question = s.CharField(source="label")
    advice = s.ChoiceField(get_args(agreement.Advice))
    alpha = Estimate(source="agreement.alpha")
    percent_agreement = Estimate(source="agreement.percent_agreement", help_text="From 0 to 1.")
    cases = s.IntegerField(source="agreement.cases")
    pairable_items = s.IntegerField(source="agreement.pairable_items")
    unpaired_items = s.IntegerField(source="agreement.unpaired_items", help_text="Left out.")


class Opinion(Reply):
    member = s.IntegerField(source="reviewer.pk", allow_null=True)
    name = s.CharField(source="reviewer.name", allow_null=True, help_text="Null if you are blind.")
    is_third = s.BooleanField()
    is_done = s.BooleanField()


class ItemLine(Reply):
    batch = s.IntegerField()
    case = s.CharField(help_text="Empty for a blind coordinator, like the question.")
    question = s.CharField()
    status = s.ChoiceField(items.STATUSES)
    harm = s.BooleanField()
    opinions = Opinion(many=True)


class DisputeFilters(Paging):
    batch = whole_number(required=False)
    search = optional_text(help_text="In the cases and reviewers' names, if you see them.")


class ItemFilters(DisputeFilters):
    status = s.ChoiceField(items.STATUSES, required=False)


def _items(call: Call, status: str) -> object:
    batch, search = call.given.get("batch"), call.given["search"]
    found = items.find_items(call.study, call.member, status=status, batch=batch, search=search)
    with_case = items.sees_cases(call.study, call.member)
    return call.page(found, lambda item: items.line_of(item, with_case=with_case))


@operation(Scope.READ, access.reads_reports, gives=Progress)
def get_progress(call: Call) -> object:
    """Are we on time, and who is stuck?"""
    return progress_for(call.study, call.member)


@operation(Scope.READ, access.reads_reports, lists=QuestionAgreement)
def list_agreement(call: Call) -> object:
    """Is agreement good enough to go on?

    On the key and primary questions, over the 5,000 items that were reviewed last.
    """
    return call.page(agreement.latest_agreement(call.study, call.member))


@operation(Scope.READ, access.coordinates, takes=ItemFilters, lists=ItemLine)
def list_items(call: Call) -> object:
    """The released items, without their answers"""
    return _items(call, call.given.get("status", ""))


@operation(Scope.READ, access.coordinates, takes=DisputeFilters, lists=ItemLine)
def list_disputes(call: Call) -> object:
    """The items that wait for a third expert"""
    return _items(call, "disputed")
