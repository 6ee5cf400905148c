"""From a file of answers to an open study, in steps that a later run can take up again."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from annotate.accounts.models import User
from annotate.errors import Refusal
from cases import key
from cases.blinding.runs import newest_run, normalise_answers
from cases.changes import changing, record
from cases.importing import AnswerFile, PersonRow
from cases.members import Role, add_member
from cases.models import Study
from cases.studies import create_study, digest_of
from reviews.amendments import launched_with
from reviews.batches.creation import MAX_PLAN_ITEMS, check_panel, create_batch, panel_of
from reviews.batches.stock import stock_of
from reviews.criteria import check_criteria
from reviews.panel.invitations import MAX_REVIEWERS, invite
from reviews.planning.items import check_budget, count_items
from reviews.planning.staffing import Panelist
from reviews.protocol import Protocol, ProtocolFile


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
    studies = Study.objects.filter(source_digest=digest_of(file), simulated=False).order_by("-pk")
    for study in studies:
        if wanted is None or (
            wanted.protocol == launched_with(study) and _sealed_alike(study, wanted, file)
        ):
            return study
    return None


def _sealed_alike(study: Study, wanted: ProtocolFile, file: AnswerFile) -> bool:
    sealed = key.sealed_systems(study)
    return all(
        (facts.guess_option or name, facts.baseline)
        == (sealed[name].guess_option, sealed[name].baseline)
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
    _check_launch(protocol_file, file, people)
    with transaction.atomic():
        study = create_study(
            protocol.model_dump(mode="json"),
            file,
            protocol_file.facts_of(file.systems),
            slug=slug,
            simulated=team.simulated,
            seed=seed,
        )
        check_criteria(study, protocol)
        roles = (
            [Role.COORDINATOR] if team.blind_coordinator else [Role.COORDINATOR, Role.KEY_HOLDER]
        )
        add_member(study, "Coordinator", *roles, user=team.coordinator_account)
        if team.blind_coordinator:
            add_member(study, "Key holder", Role.KEY_HOLDER)
        invite(study, None, people, simulated=team.simulated)
    return study


def launch(
    study: Study,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    preview: bool = False,
) -> Study:
    """Normalise the draft's answers, freeze its form, open it and have the first batch planned.

    With `preview`, reviewers get nothing until the coordinator has seen the plan and released it.
    """
    normalise_answers(newest_run(study), progress)
    with changing(study.pk, Study.State.DRAFT) as study:
        protocol = Protocol.stored(study.protocol)
        check_panel(protocol, panel_of(study), [])
        study.forms.create(version=1, document=protocol.form.model_dump(mode="json"))
        study.state, study.launched_at = Study.State.OPEN, timezone.now()
        study.save(update_fields=["state", "launched_at"])
        record(study, None, "study.launched")
        if ready := stock_of(study).ready:
            cases = min(len(ready), protocol.planning.batch_cases)
            if protocol.planning.pairs != "sample":
                cases = min(cases, MAX_PLAN_ITEMS // max(ready.values()))
            create_batch(study, None, cases, preview=preview)
    return study


def _check_launch(
    protocol_file: ProtocolFile, file: AnswerFile, people: Sequence[PersonRow]
) -> None:
    protocol, planning = protocol_file.protocol, protocol_file.protocol.planning
    systems = protocol_file.facts_of(file.systems)
    with_baseline = {answer.case for answer in file.answers if systems[answer.system].baseline}

    def items_of(case: str, answers: int) -> int:
        if planning.pairs == "baseline":
            return answers - 1 if case in with_baseline else 0
        return count_items(answers, 0, pairwise=protocol.pairwise)

    items_a_case = [items_of(*row) for row in Counter(a.case for a in file.answers).items()]
    if not any(items_a_case):
        raise Refusal(
            "No case has two answers, so there is nothing to compare. "
            "To rate single answers, use a rubric form (--form rubric)."
        )
    if planning.review_budget is not None:
        check_budget(len(systems), planning.review_budget, planning)
        if planning.review_budget < (needed := planning.most_reviews * len(items_a_case)):
            raise Refusal(
                f"A review budget of {planning.review_budget:,} leaves cases without a pair. "
                f"Raise it to at least {needed:,}, or use fewer cases."
            )
    elif max(items_a_case) > MAX_PLAN_ITEMS:
        raise Refusal(
            f"One case makes {max(items_a_case):,} pairs, and the limit is {MAX_PLAN_ITEMS:,} "
            'items at a time. Compare a sample of them, with planning.pairs = "sample".'
        )
    panel = [Panelist(n, person.adjudicates is not False) for n, person in enumerate(people)]
    check_panel(protocol, panel, items_a_case)
