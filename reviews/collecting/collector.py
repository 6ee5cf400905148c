"""Makes the calls that are owed, a few at a time, and stores each reply as it comes."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial, reduce
from operator import or_
from queue import Empty, SimpleQueue
from threading import Thread

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.jobs.job import Job
from annotate.jobs.leases import as_holder
from cases.importing.splits import HIDDEN
from cases.models import Upload
from cases.studies.changes import changing
from reviews.batches.creation import plans_of
from reviews.collecting.calls import Attempt, reserve, resting, settle
from reviews.collecting.clinic import Clinic
from reviews.collecting.endpoint import Endpoint, Request, ask
from reviews.collecting.replies import Fault, Reply
from reviews.collecting.requests import costs_of, request_for, settings_of
from reviews.collecting.settings import CallSettings
from reviews.collecting.steering import halt
from reviews.models import Plan
from reviews.models.collecting import Call, Collection, Respondent
from reviews.models.respondent_kinds import Kind

State, Next = Collection.State, Call.Next
Seal = Callable[[Collection], None]

COLLECTING = Job("collecting")  # One collector in an installation, whose subject is 0.
TURN_SECONDS = 120  # after which no call is begun, so that other tasks get the worker
_IDLE_SECONDS = 3  # with nothing to wait for but time, after which the sweep takes over
_TICK_SECONDS = 0.2
_MET_AN_ERROR = "Annotate met an error, which is in its log. Nothing was lost."

logger = logging.getLogger(__name__)


def active(study_id: int | None = None) -> QuerySet[Collection]:
    """Those with something for a worker to do."""
    awaited = Call.objects.filter(collection=OuterRef("pk"), outcome="").exclude(next=Next.PERSON)
    calling = Q(state=State.RUNNING) & (~Q(kind=Kind.PEOPLE) | Exists(awaited))
    found = Collection.objects.filter(calling | Q(state=State.SEALING)).select_related("study")
    return (found.filter(study=study_id) if study_id else found).order_by("pk")


def _is_ripe(collection: Collection) -> bool:
    """With nothing left to ask, and no plan or import under way that sealing would upset."""
    is_open_ended = collection.kind == Kind.PEOPLE
    if collection.state == State.RUNNING and (
        is_open_ended or collection.calls.filter(outcome="").exists()
    ):
        return False
    study = collection.study
    planning = plans_of(study).filter(state=Plan.State.PLANNING)
    return not (planning.exists() or study.uploads.filter(state=Upload.State.STORING).exists())


@contextmanager
def _halting(collection: Collection) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        halt(collection.study, Kind(collection.kind), str(refusal))
    except Exception:  # One study's fault must not cost another its replies.
        logger.exception("A collection raised an error.")
        halt(collection.study, Kind(collection.kind), _MET_AN_ERROR)


class Collector:
    """Only its own thread uses the database. A process that ends abandons the others."""

    def __init__(self, seal: Seal, study_id: int | None, tick: Callable[[], object]) -> None:
        self._seal, self._study_id, self._tick = seal, study_id, tick
        self._ran_out_of_time = False
        self._flying: dict[int, Attempt] = {}
        # Some services think, and bill it, beyond the limit on tokens.
        self._dearest: dict[CallSettings, float] = {}
        self._clinics: dict[int, Clinic] = {}  # by collection, until that pauses
        self._results: SimpleQueue[tuple[int, Reply | Fault]] = SimpleQueue()

    def take_a_turn(self) -> bool:
        """Whether it stopped only because its time was up. Safe to run twice, even at once."""
        return COLLECTING.run(0, lambda _: self._collect()) and self._ran_out_of_time

    def _collect(self) -> None:
        began = busy_at = time.monotonic()
        while True:
            in_time = time.monotonic() - began < TURN_SECONDS
            collections = list(active(self._study_id))
            self._clinics = {
                c.pk: self._clinics[c.pk] for c in collections if c.pk in self._clinics
            }
            if not in_time:  # It may be a call that hangs which keeps this turn from ending.
                collections = [each for each in collections if each.is_stopped and self._flying]
            # Sealing is long, so it waits for the calls under way, unless it was told to finish.
            ripe = [collection for collection in collections if _is_ripe(collection)]
            for collection in ripe or collections:
                self._advance(collection, seal=bool(ripe))
            self._tick()
            if self._flying or ripe:
                busy_at = time.monotonic()
            elif not collections or time.monotonic() - busy_at > _IDLE_SECONDS:
                self._ran_out_of_time = not in_time
                return
            self._receive()

    def _advance(self, collection: Collection, *, seal: bool) -> None:
        study = collection.study
        with _halting(collection):
            if study.archived_at:
                raise Refusal("The study was archived.")
            if not seal:
                self._begin_calls(collection)
            elif collection.is_stopped or not self._flying:
                self._give_up_on(collection)
                with changing(study.pk):
                    still = active().filter(pk=collection.pk).update(state=State.SEALING)
                if still:
                    self._seal(collection)

    def _give_up_on(self, collection: Collection) -> None:
        """Its calls under way may be billed, so what was set aside for them stays spent."""
        self._flying = {
            pk: each
            for pk, each in self._flying.items()
            if each.call.collection_id != collection.pk
        }

    def _begin_calls(self, collection: Collection) -> None:
        if collection.state != State.RUNNING:
            return
        if collection.pk not in self._clinics:
            self._clinics[collection.pk] = Clinic(collection.study)
        asked = Respondent.objects.filter(study=collection.study, kind=collection.kind)
        respondents = {each.pk: each for each in asked}
        turns = [
            (settings_of(each).endpoint, Q(next=Next.RESPONDENT, respondent=each))
            for each in respondents.values()
            if each.kind != Kind.PEOPLE
        ]
        if collection.kind != Kind.JUDGES:
            models = self._clinics[collection.pk].settings.models
            turns += [(given.endpoint, Q(next=role)) for role, given in models.items()]
        by_endpoint = grouped(turns)
        due = collection.calls.filter(outcome="").exclude(not_before__gt=timezone.now())
        for endpoint in by_endpoint.keys() - resting().keys():
            taken = sum(each.endpoint == endpoint for each in self._flying.values())
            own = due.filter(reduce(or_, by_endpoint[endpoint])).exclude(pk__in=self._flying)
            room = max(settings.CALLS_AT_ONCE - taken, 0)
            for call in own.select_related("case").order_by("pk")[:room]:
                call.respondent = respondents[call.respondent_id]
                if not self._begin(collection, call, endpoint):
                    return

    def _begin(self, collection: Collection, call: Call, name: str) -> bool:
        if name not in settings.ENDPOINTS:
            raise Refusal(f"This server no longer lists the endpoint {name}.")
        if call.case.split == HIDDEN and not collection.with_hidden:  # by a later file
            with as_holder():
                call.change(outcome=Call.Outcome.FAILED, fault=Call.NOT_SENT)
            return True
        clinic, hear = self._clinics[collection.pk], None
        if collection.kind == Kind.JUDGES or not (held := clinic.consultation(call.case_id)):
            request, given = request_for(call), settings_of(call.respondent)
        elif step := clinic.next_step(call, held):
            request, given, hear = step.request, step.settings, partial(clinic.hear, call, step)
        else:
            return True
        most = max(costs_of(request, given)[1], self._dearest.get(given, 0))
        if not reserve(collection, most):
            # A call under way may yet cost less than was set aside for it.
            waits = any(each.call.collection_id == collection.pk for each in self._flying.values())
            if not waits and active().filter(pk=collection.pk, state=State.RUNNING):
                raise Refusal("The next call could pass the spending cap.")
            return False
        self._flying[call.pk] = Attempt(call, given, most, hear)
        key = settings.ENDPOINT_KEYS.get(name, "")
        endpoint = Endpoint(settings.ENDPOINTS[name], key, settings.CALL_SECONDS)
        Thread(target=self._ask, args=(call.pk, endpoint, request), daemon=True).start()
        return True

    def _ask(self, call_id: int, endpoint: Endpoint, request: Request) -> None:
        result: Reply | Fault = Fault("could not be asked", "retry", may_be_billed=True)
        try:
            result = ask(endpoint, request)
        except Exception:  # Or the collector would wait for this call for ever.
            logger.exception("A call to an endpoint raised an error.")
        self._results.put((call_id, result))

    def _receive(self) -> None:
        """All that have come, so that no call begins after its endpoint has asked for a rest."""
        with suppress(Empty):
            call_id, result = self._results.get(timeout=_TICK_SECONDS)
            while True:
                if attempt := self._flying.pop(call_id, None):
                    self._settle(attempt, result)
                call_id, result = self._results.get_nowait()

    def _settle(self, attempt: Attempt, result: Reply | Fault) -> None:
        """An encounter's reply that cannot be taken would be asked for, and paid for, for ever."""
        with _halting(attempt.call.collection) if attempt.hear else nullcontext():
            if (cost := settle(attempt, result)) > attempt.reserved:
                self._dearest[attempt.settings] = cost
