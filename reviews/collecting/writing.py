"""A clinician writing an answer. They see the case as a model gets it, and no other answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from django.utils import timezone

from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal, or_not_found
from annotate.jobs.nudging import nudge
from cases import access
from cases.lineage.showing import note_shown
from cases.models import CaseChart, CaseImage, Member, Study
from cases.normalise.rendering import render
from cases.studies.changes import UNLOCKED, changing, record
from reviews.collecting.settings import WritingSettings
from reviews.collecting.steering import TASK
from reviews.collecting.writers import cases_to_write, deal, pass_on
from reviews.forms.wording import N_
from reviews.models.collecting import Collection, Script
from reviews.models.respondent_kinds import Kind
from reviews.panel.profiles import has_consented, profile_of
from reviews.protocol.document import Protocol
from reviews.showing.blinded import BlindedCase, blinded_case

LONGEST = 20_000
_AWAY_SECONDS = 30 * 60  # Looking something up is part of the work, and a night is not.
_CHANGING = ("text", "resources", "seconds", "seen_at", "submitted_at", "call")
CLOSED = N_("This case is no longer yours to answer, so this was not stored.")


@dataclass(frozen=True)
class Sheet:
    token: str
    case: BlindedCase
    instructions_html: str
    permitted: tuple[str, ...]
    text: str
    used: list[str]
    done: int


def asked_to_write(member: Member, *, or_paused: bool = False) -> Collection | None:
    if member.study.state != Study.State.DRAFT or member.study.archived_at:
        return None
    states = [Collection.State.RUNNING, *[Collection.State.PAUSED] * or_paused]
    asking = Collection.objects.filter(kind=Kind.PEOPLE, state__in=states, is_stopped=False)
    collection = asking.filter(study=member.study_id).first()
    return collection if collection and member.pk in collection.writers else None


def is_work_up(script: Script) -> bool:
    return CaseChart.objects.filter(case=script.case_id).exists()


def must_consent(writer: Member) -> bool:
    return not has_consented(profile_of(writer), Protocol.stored(writer.study.protocol))


def next_script(writer: Member) -> str | None:
    """Its token."""
    with access.acting(writer, access.reviews, writer.study) as writer.study:
        collection = None if must_consent(writer) else asked_to_write(writer)
        script = collection and deal(collection, writer)
    return script.token if script else None


def written_by(writer: Member) -> int:
    return Script.objects.filter(writer=writer).exclude(submitted_at=None).count()


def script_for(user: User, token: str) -> Script:
    own = Script.objects.filter(token=token, writer__in=access.memberships(user))
    return or_not_found(own.select_related("writer__study", "case").first())


def open_sheet(script: Script) -> Sheet | None:
    """None if it is no longer theirs to write."""
    with in_hand(script, is_work=False) as is_open:
        if not is_open:
            return None
        note_shown(script.writer, script.case)
    asked, form = _asked(script), Protocol.stored(script.writer.study.protocol).form
    case = blinded_case(script.case, form.model_copy(update={"case_fields": ()}))
    return Sheet(
        script.token,
        replace(case, guideline_html=""),
        render(asked.instructions),
        asked.resources,
        script.text,
        script.resources,
        written_by(script.writer),
    )


def image_of(script: Script, number: int) -> CaseImage:
    image = script.case.images.filter(number=number).first()
    if not (image and script.seen_at and script.writer.study.state in UNLOCKED):
        raise NotFound
    note_shown(script.writer, script.case)
    return image


def keep_draft(script: Script, text: str | None, used: Sequence[str] | None) -> bool:
    """None leaves that part as it is."""
    with in_hand(script) as is_open:
        if is_open:
            _enter(script, text, used)
    return is_open


def submit(
    script: Script, text: str, used: Sequence[str], also: Callable[[str], object] = str
) -> None:
    """Sending the same twice stores it once. After that it cannot be changed."""
    with in_hand(script) as is_open:
        if not is_open:
            if script.submitted_at and script.text in ("", _tidy(text)):  # blank once it is sealed
                return
            raise Refusal(CLOSED)
        _enter(script, checked(text), used)
        also(script.text)
        script.submitted_at, study = timezone.now(), script.writer.study
        record(study, script.writer, "writing.submitted")
        others = script.collection.scripts.exclude(submitted_at=None).count()
        if others + 1 >= len(cases_to_write(study)):
            complete = Collection.objects.filter(pk=script.collection_id)
            complete.update(state=Collection.State.SEALING, is_stopped=True, paused_because="")
            nudge(TASK)


def checked(text: str) -> str:
    if not _tidy(text):
        raise Refusal(N_("Write something here."))
    if len(_tidy(text)) > LONGEST:
        raise Refusal(N_("Shorten this to 20,000 characters or fewer."))
    return _tidy(text)


def give_up(script: Script) -> None:
    """With the rest of its group. It goes to another writer."""
    with in_hand(script) as is_open:
        if is_open:
            own = script.collection.scripts.filter(writer=script.writer, submitted_at=None)
            pass_on(own.filter(case__group=script.case.group))
            record(script.writer.study, script.writer, "writing.skipped")


@contextmanager
def in_hand(script: Script, *, is_work: bool = True) -> Iterator[bool]:
    """Counts the time since they were last heard from, and saves the script afterwards."""
    with changing(script.writer.study_id) as script.writer.study:
        script.refresh_from_db(fields=[*_CHANGING, "given_up"])
        # The cap or the patient's endpoint may pause it, and that must cost them nothing.
        collection = asked_to_write(script.writer, or_paused=is_work_up(script))
        is_asked = collection and collection.pk == script.collection_id
        if script.submitted_at or script.given_up or not is_asked:
            yield False
            return
        now = timezone.now()
        gap = (now - (script.seen_at or now)).total_seconds()
        if not (script.call and script.call.is_awaited):  # Nor is a model timed while it waits.
            script.seconds += gap if gap <= _AWAY_SECONDS else _AWAY_SECONDS * is_work
        script.seen_at = now
        yield True
        script.save(update_fields=_CHANGING)


def _enter(script: Script, text: str | None, used: Sequence[str] | None) -> None:
    if text is not None:
        script.text = _storable(text)[: 10 * LONGEST]  # as typed, or an autosave would eat a space
    if used is not None:
        script.resources = [name for name in _asked(script).resources if name in used]


def _asked(script: Script) -> WritingSettings:
    assert script.collection.respondent
    return WritingSettings.stored(script.collection.respondent.settings)


def _storable(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "")


def _tidy(text: str) -> str:
    return _storable(text).strip()
