"""Late cases, and late systems, joining an open study."""

from collections.abc import Sequence

from annotate.errors import Refusal
from cases import access, key
from cases.changes import UNLOCKED, changing, record
from cases.importing import AnswerFile
from cases.models import Member, Study
from cases.protocol import SystemFacts
from cases.studies import store_material, unknown_part
from reviews.batches.creation import refuse_while_planning
from reviews.criteria import check_criteria
from reviews.models import Guess, Profile
from reviews.protocol import Protocol
from reviews.staffing.slots import search_again


def add_answers(
    study: Study,
    actor: Member | None,
    file: AnswerFile,
    *,
    guess_option: str | None = None,
    affiliations: Sequence[str] = (),
) -> AnswerFile:
    """Seal what the study lacks of this file, and return that part. It joins the next batch.

    The guess option and the affiliations are those of the file's new systems.
    """
    access.require(actor, access.holds_key, study)
    with changing(study.pk, *UNLOCKED) as study:
        refuse_while_planning(study)
        new = unknown_part(study, file)
        if not new.answers:
            raise Refusal("The study already has every answer in this file.")
        known = key.sealed_systems(study)
        facts = SystemFacts(guess_option=guess_option, affiliations=tuple(affiliations))
        systems = {name: facts for name in file.systems if name not in known}
        _check_guess_options(study, known, {guess_option or name for name in systems}, guess_option)
        store_material(study, new, systems)
        check_criteria(study, Protocol.stored(study.protocol))
        # A reviewer may have written one of the new answers.
        Profile.objects.filter(member__study=study).update(needs_recheck=True)
        search_again(study)
        record(study, actor, "answers.added", cases=len(new.cases), answers=len(new.answers))
    return new


def _check_guess_options(
    study: Study, known: dict[str, SystemFacts], wanted: set[str], given: str | None
) -> None:
    options = {str(facts.guess_option) for facts in known.values()}
    listed = ", ".join(sorted(options))
    if wanted - options and Guess.objects.filter(reviewer__study=study).exists():
        raise Refusal(
            "Reviewers have been asked to guess, so the guess options cannot change. "
            f"Give the new system one of them, with --guess-option: {listed}."
        )
    if wanted and not given and options != known.keys():
        raise Refusal(f"Give the new system a guess option, with --guess-option. So far: {listed}.")
