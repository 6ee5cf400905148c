"""Beginning a round: a draft with an earlier study's cases, form and panel, and one system."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from cases import access, key
from cases.blinding.runs import request_run
from cases.material.answer_file import AnswerFile
from cases.membership.members import Role, add_member, roles_of
from cases.models import Member, Record, Study
from cases.protocol import validate
from cases.storing.copying import copy_cases
from cases.storing.new_study import create_study
from cases.studies.changes import changing, record
from cases.studies.discarding import discard
from reviews.models import Bar, Profile, Round, RoundCase
from reviews.panel.readers import bar_readers
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers
from reviews.setup.aims import with_design
from reviews.setup.purposes import protocol_to_inherit
from reviews.staffing.collections import copy_encounter

_BACKGROUND = (
    *("profession", "specialties", "years_in_practice", "country", "languages"),
    *("conflicts", "time_zone", "capacity"),
)
_LONGEST_TITLE = 200
_DOUBLE_CLICK = timedelta(seconds=5)
_QUALIFIED = (Profile.Training.PASSED, Profile.Training.DONE)


class Earlier(NamedTuple):
    """What the earlier study found of the baseline's answer to a case."""

    earlier_score: float | None = None
    did_harm: bool = False
    was_quoted: bool = False
    pinned: bool = False


def draft_round(
    earlier: Study,
    actor: Member | None,
    baseline: str,
    design: Mapping[str, Any],
    found: Mapping[str, Earlier],
    title: str = "",
    *,
    by_a_click: bool = False,
) -> Study:
    """`found` is by the case's label. Everyone keeps their roles and their account."""
    protocol = _protocol_after(protocol_to_inherit(earlier), design, title)
    facts, answers, edits = key.carry_over(earlier, actor, baseline)
    described = {baseline: facts.model_copy(update={"baseline": True})}
    lock = earlier.records.filter(kind=Record.Kind.LOCK).latest("number")
    with changing(earlier.pk):
        if by_a_click and (begun := _just_begun(earlier)):
            return begun
        empty = AnswerFile((), (), (), ())
        study = create_study(protocol, empty, {}, simulated=earlier.simulated)
        members = _seat_everyone(earlier, study)
        Round.objects.create(
            study=study, earlier=earlier, earlier_slug=earlier.slug, earlier_digest=lock.digest
        )
    with _discarded_on_failure(study):
        cases = copy_cases(earlier, study)
        add_answers(study, None, AnswerFile((), answers, (baseline,), ()), described=described)
        with changing(study.pk) as study:
            key.restore_edits(study, baseline, edits)
            request_run(study)
            copy_encounter(earlier, study, cases)
            _keep_bars(earlier, members, cases)
            ids = dict(study.cases.values_list("label", "pk"))
            RoundCase.objects.bulk_create(
                RoundCase(case_id=ids[answer.case], **found.get(answer.case, Earlier())._asdict())
                for answer in answers
            )
            bar_readers(study)
            record(study, actor and members.get(actor.pk), "round.begun", follows=lock.digest)
    return study


def _just_begun(earlier: Study) -> Study | None:
    """The second half of a double click leads to the draft of the first."""
    drafts = Study.objects.filter(round__earlier=earlier, deleted_at=None)
    return drafts.filter(created_at__gt=timezone.now() - _DOUBLE_CLICK).first()


@contextmanager
def _discarded_on_failure(draft: Study) -> Iterator[None]:
    """One transaction would keep every other writer waiting while a large study is copied."""
    try:
        yield
    except BaseException:
        with changing(draft.pk) as draft:
            discard(draft, None)
        raise


def title_after(title: str) -> str:
    """Reviewers, and readers of the map, tell studies apart by their titles alone."""
    numbered = re.fullmatch(r"(.*), round ([0-9]{1,4})", title)
    stem, number = (numbered[1], int(numbered[2])) if numbered else (title, 1)
    ending = f", round {number + 1}"
    return stem[: _LONGEST_TITLE - len(ending)] + ending


def _protocol_after(before: Protocol, design: Mapping[str, Any], title: str) -> dict[str, Any]:
    """Without what was settled for that study alone, or what an aim settles itself."""
    document = before.model_dump(mode="json")
    document["study"] |= {"title": title.strip() or title_after(before.study.title), "pilot": False}
    document["blinding"]["interim_looks"] = False
    document["analysis"]["margins"].pop(design["question"], None)
    document["registration"] = {}
    document["design"] = None
    return with_design(validate(Protocol, document, "The round"), design).model_dump(mode="json")


def _seat_everyone(earlier: Study, study: Study) -> dict[int, Member]:
    """By their ids in the earlier study. Each must consent again, and need not train again."""
    profiles, seated = Profile.objects.filter(member__study=earlier).in_bulk(), {}
    for member in earlier.members.filter(removed_at=None, imported=False):
        profile = profiles.get(member.pk)
        reviews = bool(profile and not (profile.has_left or member.holds_key))
        reviewing = (Role.REVIEWER, Role.ADJUDICATOR)
        if not (roles := [role for role in roles_of(member) if reviews or role not in reviewing]):
            continue
        kept = {name: getattr(member, name) for name in ("email", "user", "simulated")}
        # Links are their only way in, and nobody may make one to an account in two studies.
        if member.user and not (member.user.can_sign_in_again or access.runs(member)):
            kept["user"] = None
        seated[member.pk] = new = add_member(study, member.name, *roles, **kept)
        if profile and reviews:
            background = {name: getattr(profile, name) for name in _BACKGROUND}
            if profile.training in _QUALIFIED:
                background["training"] = profile.training
            Profile.objects.create(member=new, **background)
    return seated


def _keep_bars(earlier: Study, members: Mapping[int, Member], cases: Mapping[int, int]) -> None:
    """Whoever answered a case, or knew an answer's source, is still kept from it."""
    lasting = Bar.objects.filter(case__study=earlier, item=None, member__in=members)
    lasting = lasting.filter(why__in=(Bar.Why.ANSWERED, Bar.Why.SKIPPED, Bar.Why.READ_NAMED))
    Bar.objects.bulk_create(
        Bar(member=members[member], case_id=cases[case], why=why)
        for member, case, why in set(lasting.values_list("member", "case", "why"))
    )
