from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from annotate.db.bulk import insert
from annotate.errors import Refusal
from annotate.jobs.nudging import nudge
from annotate.wording import money
from cases import access
from cases.blinding.runs import newest_run, unreached
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record
from reviews.batches.creation import refuse_if_aimed
from reviews.collecting.encounter_rules import freeze, rules_for
from reviews.collecting.listing import check_sealable, require_endpoints
from reviews.collecting.owed import calls_owed, hidden_cases, terms_of
from reviews.collecting.requests import settings_of
from reviews.collecting.settings import CallSettings
from reviews.models.collecting import Call, Collection, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.staffing.collections import bar_writers, unfinished

State = Collection.State
TASK = "adjudication.tasks.collect"


def start(
    study: Study,
    actor: Member | None,
    kind: Kind,
    *,
    cap: float | None,
    with_hidden: bool,
    agreed_to: str,
) -> Collection:
    """`agreed_to` is the `terms` of the estimate that they saw."""
    access.require(actor, access.holds_key, study)
    require_endpoints()
    with changing(study.pk, *UNLOCKED) as study:
        if kind != Kind.JUDGES:
            refuse_if_aimed(study)
        if unfinished(study).filter(kind=kind).exists():
            raise Refusal("A collection is under way already.")
        if kind == Kind.JUDGES and unreached(newest_run(study)).exists():
            raise Refusal("The answers are still being blinded. Ask the judges when that is done.")
        calls, hidden = calls_owed(study, kind), hidden_cases(study)
        rules = rules_for(study, kind)
        if terms_of(calls, hidden, rules) != agreed_to:
            raise Refusal("The study has changed since that estimate. Please read it again.")
        apart = ", apart from hidden cases" * bool(calls)
        if not (calls := [call for call in calls if with_hidden or call.case_id not in hidden]):
            raise Refusal(f"There is nothing to ask{apart}.")
        asked = Respondent.objects.filter(pk__in={call.respondent_id for call in calls})
        if kind == Kind.MODELS:
            check_sealable(study, asked)
        every = [settings_of(respondent) for respondent in asked]
        every += freeze(rules) if rules else []
        collection = Collection.objects.create(
            study=study, kind=kind, cap=cap_for(every, cap), with_hidden=with_hidden
        )
        names = ("collection", "respondent", "case", "run", "text_1", "text_2")
        insert(Call, names, [(collection.pk, *call) for call in calls])
        record(
            study,
            actor,
            "collection.started",
            kind=kind.value,
            calls=len(calls),
            endpoints=sorted({given.endpoint for given in every}),
            hidden_cases=len(hidden & {call.case_id for call in calls}),
        )
        nudge(TASK)
    return collection


def cap_for(asked: Iterable[CallSettings], cap: float | None) -> float | None:
    if cap is None and any(given.cost_of(1, 1) for given in asked):
        raise Refusal("These calls have a price, so set a spending cap.")
    return _checked(cap)


def pause(study: Study, actor: Member | None, kind: Kind) -> None:
    """Calls that are under way still end, and are kept. Sealing is not interrupted."""
    with access.acting(actor, access.holds_key, study):
        if unfinished(study).filter(kind=kind, state=State.RUNNING).update(state=State.PAUSED):
            record(study, actor, "collection.paused", kind=kind.value)


def halt(study: Study, kind: Kind, because: str) -> None:
    """The collector's own pause."""
    with changing(study.pk):
        active = unfinished(study).filter(kind=kind).exclude(state=State.PAUSED)
        if active.update(state=State.PAUSED, paused_because=because):
            record(study, None, "collection.paused", kind=kind.value)


def resume(study: Study, actor: Member | None, kind: Kind, cap: float | None = None) -> None:
    with _steering(study, actor, kind, "collection.resumed") as collection:
        if cap is not None and cap < collection.spent:
            raise Refusal(f"The cap counts the {money(collection.spent)} that is spent already.")
        is_done = collection.is_stopped or collection.state == State.SEALING
        collection.state = State.SEALING if is_done else State.RUNNING
        collection.paused_because, collection.rests = "", 0
        collection.cap = collection.cap if cap is None else _checked(cap)
        collection.calls.filter(outcome="").update(failures=0, not_before=None)


def finish(study: Study, actor: Member | None, kind: Kind) -> None:
    """Ask nothing more, and seal what has come. The rest is missing."""
    with _steering(study, actor, kind, "collection.stopped") as collection:
        collection.state, collection.paused_because = State.SEALING, ""
        collection.is_stopped = True


def discard(study: Study, actor: Member | None, kind: Kind) -> None:
    """Unread. Its counts could still be a way to choose among answers, so the report says so."""
    with _steering(study, actor, kind, "collection.discarded") as collection:
        if collection.state != State.PAUSED:
            raise Refusal("Pause it first.")
        written = collection.scripts.exclude(submitted_at=None).count()
        if replies := written or collection.calls.filter(reply__isnull=False).count():
            record(study, actor, "collection.replies_dropped", replies=replies)
        end(collection, State.DISCARDED)
        Respondent.objects.filter(pk=collection.respondent_id or 0).delete()  # to free its name


def end(collection: Collection, state: Collection.State) -> None:
    """The caller holds the study's lock."""
    bar_writers(collection.study)
    collection.calls.update(reply=None)
    collection.calls.filter(encounter__isnull=False).update(encounter={})  # It was sent.
    collection.scripts.update(text="")
    collection.change(state=state)


@contextmanager
def _steering(study: Study, actor: Member | None, kind: Kind, action: str) -> Iterator[Collection]:
    with access.acting(actor, access.holds_key, study, *UNLOCKED) as study:
        if (collection := unfinished(study).filter(kind=kind).first()) is None:
            raise Refusal("No collection is under way.")
        yield collection
        collection.save(update_fields=["state", "paused_because", "cap", "is_stopped", "rests"])
        record(study, actor, action, kind=kind.value)
        nudge(TASK)


def _checked(cap: float | None) -> float | None:
    if cap is not None and not 0 <= cap <= 1e9:
        raise Refusal("The spending cap must be a number from 0 to 1,000,000,000.")
    return cap
