"""From a file of answers to an open study, in steps that a later run can take up again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db import transaction
from django.utils import timezone

from annotate.accounts.models import User
from annotate.errors import Refusal
from cases import access, key
from cases.blinding.runs import Progress, newest_run, normalise_answers
from cases.importing.people.rows import PersonRow
from cases.material.answer_file import AnswerFile
from cases.membership.members import Role, add_member
from cases.models import Member, Record, Study
from cases.records import make_record
from cases.storing.new_study import create_study, digest_of
from cases.studies.changes import changing, record
from reviews.batches.creation import MAX_PLAN_ITEMS, create_batch
from reviews.batches.lots import order_first_lot
from reviews.batches.stock import is_blinded_for_launch, stock_of
from reviews.panel.invitations import MAX_REVIEWERS, invite
from reviews.panel.unblinded_reviewer import unseat_unless_pilot
from reviews.protocol.document import Protocol, ProtocolFile
from reviews.setup.aims import fix_design, put_in_order, sized
from reviews.setup.amendments import launched_with
from reviews.setup.case_alone import file_for
from reviews.setup.checklist import refuse_if_blocked
from reviews.setup.rounds import fix_round

_DOUBLINGS = 3  # of the answers blinded, after which it is quicker to do them all on several cores


@dataclass(frozen=True)
class Team:
    reviewers: int = 3  # who get numbers for names, and may all adjudicate
    blind_coordinator: bool = False  # Someone else then holds the key.
    simulated: bool = False
    coordinator_account: User | None = None  # By default, their first link makes one.
    people: Sequence[PersonRow] = ()  # the panel, in place of numbered reviewers

    def panel(self) -> Sequence[PersonRow]:
        if not 0 <= self.reviewers <= MAX_REVIEWERS:
            raise Refusal(f"A panel has from 1 to {MAX_REVIEWERS:,} reviewers.")
        title = "Simulated reviewer" if self.simulated else "Reviewer"
        return self.people or [PersonRow(f"{title} {n + 1}") for n in range(self.reviewers)]


def earlier_study(file: AnswerFile, wanted: ProtocolFile | None = None) -> Study | None:
    """The newest study on these very answers: with this protocol, or with any."""
    file = file_for(wanted.protocol.form, file) if wanted else file
    studies = Study.objects.filter(simulated=False, archived_at=None).order_by("-pk")
    for study in studies.filter(source_digest=digest_of(file)) if studies.exists() else ():
        if wanted is None:
            return study
        launched = launched_with(study)
        if wanted.protocol.styled_like(launched) == launched and _sealed_alike(study, wanted, file):
            return study
    return None


def _sealed_alike(study: Study, wanted: ProtocolFile, file: AnswerFile) -> bool:
    sealed = key.sealed_systems(study)
    own = {"guess_option", "affiliations"}  # The first has a default, and the second can grow.
    return all(
        (facts.guess_option or name) == sealed[name].guess_option
        and facts.model_dump(exclude=own) == sealed[name].model_dump(exclude=own)
        for name, facts in wanted.facts_of(file.systems).items()
    )


def draft_study(
    file: AnswerFile,
    protocol_file: ProtocolFile,
    team: Team,
    *,
    slug: str | None = None,
    seed: str | None = None,
) -> Study:
    """Import the file and seat the team, or do nothing at all."""
    protocol, people = protocol_file.protocol, team.panel()
    file = file_for(protocol.form, file)
    with transaction.atomic():
        study = create_study(
            protocol.model_dump(mode="json"),
            file,
            protocol_file.facts_of(file.systems),
            slug=slug,
            simulated=team.simulated,
            seed=seed,
        )
        roles = (
            [Role.COORDINATOR] if team.blind_coordinator else [Role.COORDINATOR, Role.KEY_HOLDER]
        )
        add_member(study, "Coordinator", *roles, user=team.coordinator_account)
        if team.blind_coordinator:
            add_member(study, "Key holder", Role.KEY_HOLDER)
        invite(study, None, people, simulated=team.simulated)
        refuse_if_blocked(study, apart_from="blinding")
    return study


def blind_for_launch(study: Study, progress: Progress, *, rest_behind: bool) -> None:
    """For a command, which cannot count on a worker."""
    if study.protocol.get("design"):
        with changing(study.pk, Study.State.DRAFT) as study:
            put_in_order(study)
    for step in range(_DOUBLINGS if rest_behind else 0):
        if is_blinded_for_launch(study):
            return
        normalise_answers(newest_run(study), progress, samples=2**step)
    normalise_answers(newest_run(study), progress)


def launch(
    study: Study,
    progress: Progress = lambda done, total: None,
    *,
    actor: Member | None = None,
    preview: bool = False,
    deadline: date | None = None,
    for_import: bool = False,
    rest_behind: bool = False,
) -> Study:
    """Register the draft's protocol, open it and have the first batch planned.

    With `preview`, reviewers get nothing until the coordinator has seen the plan and released it.
    `for_import` first sets planning.first_reviews to "imported", with which there is no batch.
    With `rest_behind`, a command blinds what the first batch needs, and a worker the rest.
    """
    access.require(actor, access.coordinates, study)
    if actor is None:
        blind_for_launch(study, progress, rest_behind=rest_behind)
    if study.protocol.get("design"):
        if for_import:
            raise Refusal("A study with an aim has its own panel give the first reviews.")
        sized(study)  # The simulation is remembered, and so does not hold the lock.
    with changing(study.pk, Study.State.DRAFT) as study:
        if for_import:
            study.protocol["planning"]["first_reviews"] = "imported"
        protocol = Protocol.stored(study.protocol)
        refuse_if_blocked(study)
        unseat_unless_pilot(study)
        study.forms.create(version=1, document=protocol.form.model_dump(mode="json"))
        study.state, study.launched_at = Study.State.OPEN, timezone.now()
        study.save(update_fields=["state", "launched_at", "protocol"])
        record(study, actor, "study.launched")
        registered = {"protocol": study.protocol, "bootstrap_seed": study.bootstrap_seed}
        if protocol.design and (found := sized(study)):
            registered |= fix_design(study, found)
        of_the_round, sealed = fix_round(study)
        make_record(study, actor, Record.Kind.REGISTRATION, registered | of_the_round, sealed)
        if protocol.design:
            order_first_lot(study, actor, preview=preview, deadline=deadline)
        elif protocol.planning.first_reviews == "panel" and (ready := stock_of(study).ready):
            cases = min(len(ready), protocol.planning.batch_cases)
            if protocol.planning.pairs != "sample":
                cases = min(cases, MAX_PLAN_ITEMS // max(ready.values()))
            create_batch(study, actor, cases, preview=preview, deadline=deadline)
    return study
