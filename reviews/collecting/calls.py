"""The books of one call: its cost is set aside before it is made, and put right after."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q
from django.utils import timezone

from annotate.jobs.leases import as_holder
from reviews.collecting.replies import Fault, Reply
from reviews.collecting.settings import CallSettings
from reviews.collecting.steering import halt
from reviews.models.collecting import Call, Collection, Rest
from reviews.models.respondent_kinds import Kind

MOST_ATTEMPTS = 4
MOST_RESTS = 8  # with no reply between them; at the usual 10 seconds, over a minute
_RESTS_TO_SIT_OUT = 4
FIRST_WAIT = 2.0  # seconds before a second attempt; it doubles each time


@dataclass(frozen=True)
class Attempt:
    call: Call
    settings: CallSettings
    reserved: float
    # In an encounter, this takes the reply. It may find that to be of no use.
    hear: Callable[[Reply], Fault | None] | None = None

    @property
    def endpoint(self) -> str:
        return self.settings.endpoint

    def blames(self, fault: Fault) -> str:
        role = self.call.next
        return f"The {role}’s endpoint {fault.says}." if role else f"The endpoint {fault.says}."


def reserve(collection: Collection, cost: float) -> bool:
    """False if that could pass the cap, or if the collection has been paused."""
    within = Q(cap=None) | Q(cap__gte=F("spent") + cost)
    running = Collection.objects.filter(within, pk=collection.pk, state=Collection.State.RUNNING)
    with as_holder():
        return bool(running.update(spent=F("spent") + cost))


def cost_of(given: CallSettings, reply: Reply) -> float | None:
    """None if the endpoint did not count the tokens."""
    if reply.tokens_in is None or reply.tokens_out is None:
        return None
    return given.cost_of(reply.tokens_in, reply.tokens_out)


def settle(attempt: Attempt, result: Reply | Fault) -> float:
    """Returns what it counts against the cap."""
    call, changes = attempt.call, dict[str, Any]()
    with as_holder():
        if isinstance(result, Reply):
            cost, fault = cost_of(attempt.settings, result), _keep(attempt, result)
            changes["rests"] = 0
        else:
            cost, fault = None if result.may_be_billed else 0, result
        stop = fault and _note_fault(attempt, fault)
        if cost is not None:
            changes["spent"] = F("spent") + (cost - attempt.reserved)
        Collection.objects.filter(pk=call.collection_id).update(**changes)
    if stop and fault:
        often = f", {MOST_RESTS} times in a row. Check its limits" * (fault.remedy == "wait")
        asked = f"the {call.next}" if call.next else call.respondent.name
        because = f"For {asked}, the endpoint {attempt.endpoint} {fault.says}{often}."
        halt(call.collection.study, Kind(call.collection.kind), because)
    return attempt.reserved if cost is None else cost


def _keep(attempt: Attempt, reply: Reply) -> Fault | None:
    if attempt.hear:
        return attempt.hear(reply)
    alone = replace(reply, calls=(), to_return={})  # It was offered no tools.
    Call.owed(attempt.call.pk).update(outcome=reply.outcome, reply=asdict(alone), fault="")
    return None


def _note_fault(attempt: Attempt, fault: Fault) -> bool:
    """Whether every other call would meet it too."""
    call, was_resting = attempt.call, attempt.endpoint in resting()
    if fault.wait:
        _rest(attempt.endpoint, fault.wait)
    if fault.remedy == "wait":
        # A call that is too large for the limit always gets this, and must let the others by.
        says = attempt.blames(fault)
        later = timezone.now() + timedelta(seconds=fault.wait * _RESTS_TO_SIT_OUT)
        Call.objects.filter(pk=call.pk, outcome="").update(
            fault=says, not_before=later if call.fault == says else None
        )
        collection = Collection.objects.filter(pk=call.collection_id)
        collection.update(rests=F("rests") + int(not was_resting))  # Calls at once share one.
        return collection.filter(rests__gte=MOST_RESTS).exists()
    if fault.remedy == "pause":
        return True
    failures = call.failures + 1
    is_last = fault.remedy == "give_up" or failures >= MOST_ATTEMPTS
    backoff = FIRST_WAIT * 2**call.failures
    if fault.remedy == "unreachable":
        _rest(attempt.endpoint, 0 if is_last else backoff)
        backoff = 0  # So the same few calls come up again, and not each of a thousand once.
    Call.objects.filter(pk=call.pk, outcome="").update(
        outcome=Call.Outcome.FAILED if is_last and fault.remedy != "unreachable" else "",
        failures=failures,
        not_before=timezone.now() + timedelta(seconds=backoff),
        fault=attempt.blames(fault),
    )
    return is_last and fault.remedy == "unreachable"


def _rest(endpoint: str, seconds: float) -> None:
    """The rests that endpoints ask for are rows, so they outlive a restart."""
    until = timezone.now() + timedelta(seconds=seconds)
    Rest.objects.get_or_create(name=endpoint)
    Rest.objects.filter(name=endpoint, until__lt=until).update(until=until)


def resting() -> dict[str, datetime]:
    return dict(Rest.objects.filter(until__gt=timezone.now()).values_list("name", "until"))
