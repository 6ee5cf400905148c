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
from cases.importing import AnswerFile
from cases.members import Role, add_member
from cases.models import Study
from cases.studies import create_study, digest_of
from reviews.batches import MAX_BATCH_ITEMS, create_batch, items_kept_apart, panel_of, stock_of
from reviews.planning.items import count_items
from reviews.planning.staffing import Panelist, check_staffing
from reviews.protocol import Protocol, ProtocolFile

MAX_REVIEWERS = 1_000


@dataclass(frozen=True)
class Team:
    reviewers: int = 3  # all of whom may adjudicate
    blind_coordinator: bool = False  # Someone else then holds the key.
    simulated: bool = False
    coordinator_account: User | None = None  # By default, their first link makes one.


def earlier_study(file: AnswerFile, wanted: ProtocolFile | None = None) -> Study | None:
    """The newest study on these very answers: with this protocol, or with any."""
    studies = Study.objects.filter(source_digest=digest_of(file), simulated=False).order_by("-pk")
    for study in studies:
        if wanted is None or (
            wanted.protocol == Protocol(**study.protocol)
            and key.has_guess_options(study, wanted.right_guesses(file.systems))
        ):
            return study
    return None


def draft_study(
    file: AnswerFile,
    protocol_file: ProtocolFile,
    team: Team,
    *,
    slug: str | None = None,
    seed: str | None = None,
) -> Study:
    """Import the file and seat the team, or do nothing at all."""
    protocol = protocol_file.protocol
    if not 0 <= team.reviewers <= MAX_REVIEWERS:
        raise Refusal(f"A panel has at most {MAX_REVIEWERS:,} reviewers, and at least three.")
    answers_a_case = Counter(answer.case for answer in file.answers).values()
    _check_launch(
        protocol, list(answers_a_case), [Panelist(n, True) for n in range(team.reviewers)]
    )
    with transaction.atomic():
        study = create_study(
            protocol.model_dump(mode="json"),
            file,
            protocol_file.right_guesses(file.systems),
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
        title = "Simulated reviewer" if team.simulated else "Reviewer"
        for number in range(1, team.reviewers + 1):
            add_member(study, f"{title} {number}", Role.ADJUDICATOR, simulated=team.simulated)
    return study


def launch(study: Study, progress: Callable[[int, int], None] = lambda done, total: None) -> Study:
    """Normalise the draft's answers, freeze its form, open it and release the first batch."""
    normalise_answers(newest_run(study), progress)
    with changing(study.pk, Study.State.DRAFT) as study:
        protocol = Protocol(**study.protocol)
        check_staffing(panel_of(study))
        study.forms.create(version=1, document=protocol.form.model_dump(mode="json"))
        study.state, study.launched_at = Study.State.OPEN, timezone.now()
        study.save(update_fields=["state", "launched_at"])
        record(study, None, "study.launched")
        if ready := stock_of(study).ready:
            fitting = MAX_BATCH_ITEMS // max(ready.values())
            create_batch(study, None, min(len(ready), protocol.planning.batch_cases, fitting))
    return study


def _check_launch(protocol: Protocol, answers_a_case: Sequence[int], panel: list[Panelist]) -> None:
    pairwise = protocol.form.kind == "pairwise"
    items_a_case = [count_items(answers, pairwise=pairwise) for answers in answers_a_case]
    if not any(items_a_case):
        raise Refusal(
            "No case has two answers, so there is nothing to compare. "
            "To rate single answers, use a rubric form (--form rubric)."
        )
    if max(items_a_case) > MAX_BATCH_ITEMS:
        raise Refusal(
            f"One case makes {max(items_a_case):,} pairs, "
            f"and the limit is {MAX_BATCH_ITEMS:,} items a batch."
        )
    check_staffing(panel, items_kept_apart(protocol, items_a_case))
