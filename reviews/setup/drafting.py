"""Beginning a study with nothing in it, and changing it freely until the launch."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotate.accounts.models import User
from annotate.audit.models import AuditEntry
from annotate.errors import NotFound, Refusal
from cases import access, key
from cases.blinding.runs import bears_on_blinding, request_run
from cases.importing.people.rows import PersonRow
from cases.material.answer_file import AnswerFile
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from cases.models import Member, Study
from cases.protocol import SystemFacts, validate
from cases.storing.new_study import create_study
from cases.studies.changes import changing, record
from reviews.panel.invitations import invite
from reviews.protocol.design import without_chosen
from reviews.protocol.document import Protocol, ProtocolFile, read_protocol
from reviews.setup.aims import check_hours
from reviews.setup.purposes import protocol_to_inherit
from reviews.staffing.roster import profiles_of

_NOTHING = AnswerFile((), (), (), ())


def new_study(user: User | None, protocol: Protocol, title: str = "") -> Member:
    """Its first member, who coordinates it and holds its key. A command's has no account yet."""
    if user and not user.creates_studies:
        raise NotFound
    document = protocol.model_dump(mode="json")
    if title.strip():
        document["study"]["title"] = title
    document = validate(Protocol, document, "The study").model_dump(mode="json")
    with transaction.atomic():
        study = create_study(document, _NOTHING, {})
        name = user.name if user else "Coordinator"
        return add_member(study, name, Role.COORDINATOR, Role.KEY_HOLDER, user=user)


def copy_study(study: Study, actor: Member | None, title: str = "") -> Member:
    """Today's protocol and panel, with none of the cases or reviews."""
    access.require(actor, access.coordinates, study)
    with transaction.atomic():
        founder = with_the_panel_of(study, actor, protocol_to_inherit(study), title)
        record(founder.study, founder, "study.copied", source=study.pk)
    return founder


def with_the_panel_of(
    study: Study, actor: Member | None, protocol: Protocol, title: str = ""
) -> Member:
    people = [
        PersonRow(
            name=profile.member.name,
            email=profile.member.email,
            profession=profile.profession,
            specialties=tuple(profile.specialties),
            years_in_practice=profile.years_in_practice,
            country=profile.country,
            languages=tuple(profile.languages),
            conflicts=tuple(profile.conflicts),
            capacity=profile.capacity,
            adjudicates=profile.member.adjudicates,
        )
        for profile in profiles_of(study)
        if profile.member != actor
        and not (profile.has_left or profile.member.simulated or profile.member.holds_key)
    ]
    with transaction.atomic():
        founder = new_study(actor.user if actor else None, protocol, title)
        invite(founder.study, founder, people)
    return founder


def replace_protocol(study: Study, actor: Member | None, text: str) -> None:
    """With a whole TOML document. Its [systems], if it has any, are sealed."""
    access.require(actor, access.coordinates, study)
    file = read_protocol(text, "The protocol")
    with changing(study.pk, Study.State.DRAFT) as study:
        _store(study, actor, file.protocol.styled_like(Protocol.stored(study.protocol)))
        if file.systems:
            if actor and not actor.holds_key:
                raise Refusal("Only a key holder can describe the [systems].")
            describe_systems(study, actor, file.systems)


def change_settings(
    study: Study, actor: Member | None, sections: Mapping[str, Mapping[str, Any] | None]
) -> None:
    """Set these settings, by section, and keep the rest."""
    with access.acting(actor, access.coordinates, study, Study.State.DRAFT) as study:
        _store(study, actor, with_settings(study, sections))


def with_settings(study: Study, sections: Mapping[str, Mapping[str, Any] | None]) -> Protocol:
    """[design] is replaced whole, since its settings exclude each other. None takes it out."""
    before = study.protocol
    if sections.get("design"):
        before = before | {"planning": without_chosen(before["planning"])}
    changed = {
        name: new if new is None or name == "design" else {**(before.get(name) or {}), **new}
        for name, new in sections.items()
    }
    return validate(Protocol, before | changed, "The protocol")


def describe_systems(
    study: Study, actor: Member | None, systems: Mapping[str, SystemFacts]
) -> None:
    with access.acting(actor, access.holds_key, study, Study.State.DRAFT) as study:
        if not (names := key.names_to_remove(study)):
            raise Refusal("Import the answers first, and then describe their [systems].")
        described = ProtocolFile(Protocol.stored(study.protocol), dict(systems))
        before = _other_names(study)
        key.describe_systems(study, described.facts_of(names))
        if _other_names(study) != before:
            request_run(study)
        record(study, actor, "systems.described")


def mark_baseline(study: Study, actor: Member | None, name: str) -> None:
    access.require(actor, access.holds_key, study)
    if name not in (sealed := key.sealed_systems(study)):
        raise Refusal(f"{study.slug} has no system named {name}.")
    marked = {
        own: facts.model_copy(update={"baseline": own == name}) for own, facts in sealed.items()
    }
    describe_systems(study, actor, marked)


def _other_names(study: Study) -> list[tuple[str, ...]]:
    """By which an answer could give its system away."""
    return [(facts.version, *facts.affiliations) for facts in key.sealed_systems(study).values()]


def hand_over_key(actor: Member, name: str) -> tuple[Member, str]:
    """Make the coordinator blind. Returns the new key holder, and the token of their link."""
    access.require(actor, access.coordinates, actor.study)
    with access.acting(actor, access.holds_key, actor.study, Study.State.DRAFT) as study:
        actor.refresh_from_db()
        if not may_hand_over_key(actor):
            raise Refusal("You have had the answers, or are to rate them, so you cannot be blind.")
        holder = add_member(study, name, Role.KEY_HOLDER, actor=actor)
        actor.change(holds_key=False)
        record(study, actor, "key.handed_over", member=holder.pk)
        return holder, issue_link(holder)


def may_hand_over_key(actor: Member) -> bool:
    """Not once they may have read a file, even one that was then removed, or mean to rate."""
    seen = AuditEntry.objects.filter(
        study_id=actor.study_id, action__in=["upload.received", "answers.added"]
    )
    has_read = actor.study.cases.exists() or seen.exists()
    return actor.coordinates and actor.holds_key and not (has_read or actor.rates_unblinded)


def _store(study: Study, actor: Member | None, protocol: Protocol) -> None:
    if protocol.form.case_alone != study.protocol["form"]["case_alone"] and study.cases.exists():
        raise Refusal("form.case_alone decides how files are read, so remove the cases first.")
    before, study.protocol = study.protocol, protocol.model_dump(mode="json")
    if before.get("design") != study.protocol["design"]:
        check_hours(study, protocol)
    study.save(update_fields=["protocol"])
    if bears_on_blinding(before, study.protocol):
        request_run(study)
    record(study, actor, "protocol.drafted")
