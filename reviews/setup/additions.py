"""Cases and answers joining a draft or an open study, and leaving a draft."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from annotate.errors import Refusal
from annotate.jobs.nudging import nudge
from cases import access, key
from cases.blinding.runs import request_run
from cases.importing.preview import identifier_kinds
from cases.material.answer_file import AnswerFile
from cases.models import Member, Record, Study, Upload
from cases.protocol import SystemFacts, validate
from cases.records import make_record
from cases.storing import intakes
from cases.storing.later_files import store_additions
from cases.storing.new_study import digest_of
from cases.storing.novelty import unknown_part
from cases.studies.changes import UNLOCKED, changing, record
from cases.tables import limits
from reviews.batches.creation import refuse_if_aimed, refuse_while_planning
from reviews.guessing.guess_options import declared_options
from reviews.models import Item, Profile
from reviews.protocol.case_needs import check_cases
from reviews.protocol.document import Protocol
from reviews.setup.case_alone import file_for, without_blanks
from reviews.setup.giveaways import refuse_giveaways
from reviews.setup.rounds import NO_WAY_BACK, refuse_a_second_version, round_of
from reviews.staffing.collections import (
    bar_writers,
    forget_collections,
    refuse_listed_names,
    refuse_new_charts,
    restore_authors,
)
from reviews.staffing.slots import search_again


def add_answers(
    study: Study,
    actor: Member | None,
    file: AnswerFile,
    *,
    guess_option: str | None = None,
    affiliations: Sequence[str] = (),
    described: Mapping[str, SystemFacts] | None = None,
) -> AnswerFile:
    """Seal what the study lacks of this file, all or nothing, and return that part.

    It joins the next batch. The guess option and the affiliations are those of the file's new
    systems, unless each is `described`.
    """
    access.require(actor, access.holds_key, study)
    with changing(study.pk, *UNLOCKED) as study:
        refuse_if_aimed(study)
        refuse_while_planning(study)
    with intakes.taking_in(study) as intake:
        form = Protocol.stored(study.protocol).form
        new = unknown_part(study, file_for(form, file))
        if not (new.cases or new.answers or new.additions):
            return new
        systems = facts_of_new_systems(study, new.systems, guess_option, affiliations, described)
        intakes.fill(intake, new, systems)
        # An open study keeps the digest of its launch, by which `annotate start` resumes it.
        digest = digest_of(new, study.source_digest) if study.state == Study.State.DRAFT else ""
        added = without_blanks(form, new)
        counts: dict[str, Any] = {"cases": len(added.cases), "answers": len(added.answers)}
        if study.state == Study.State.DRAFT and (kinds := identifier_kinds(new)):
            counts["identifiers"] = kinds  # for the checklist
        if new.additions:
            counts["completed_cases"] = len(new.additions)
        with changing(study.pk, *UNLOCKED) as study:
            refuse_if_aimed(study)
            refuse_while_planning(study)
            refuse_listed_names(study, {row.system for row in new.answers if not row.origin})
            refuse_new_charts(study, new.cases)
            intakes.publish(intake)
            store_additions(study, new.additions)
            check_cases(study, Protocol.stored(study.protocol))
            if study.state == Study.State.OPEN and systems:  # A draft has its checklist.
                refuse_giveaways(study, Protocol.stored(study.protocol))
            bar_writers(study)
            restore_authors(study)
            if study.state == Study.State.DRAFT:
                Study.objects.filter(pk=study.pk).update(source_digest=digest)
            request_run(study)
            # A reviewer may have written one of the new answers, or be a case's new author.
            Profile.objects.filter(member__study=study).update(needs_recheck=True)
            search_again(study)
            record(study, actor, "answers.added", **counts)
            if study.state == Study.State.OPEN:
                make_record(study, actor, Record.Kind.IMPORT, counts)
    return added


def clear_draft(study: Study, actor: Member | None) -> None:
    """Remove every case, answer and system, to begin again with other files."""
    access.require(actor, access.holds_key, study)
    with changing(study.pk, Study.State.DRAFT) as study:
        if round_of(study):
            raise Refusal(NO_WAY_BACK)
        if Item.objects.filter(plan__batch__study=study).exists():
            raise Refusal("These answers have ratings, so they cannot be removed.")
        if study.uploads.filter(state=Upload.State.STORING).exists():
            raise Refusal("An import is under way. Try again when it has finished.")
        forget_collections(study, actor)
        record(study, actor, "answers.removed", cases=study.cases.count())
        intakes.withdraw_all(study)
        Study.objects.filter(pk=study.pk).update(source_digest="")
        request_run(study)
        nudge("cases.tasks.sweep")


def facts_of_new_systems(
    study: Study,
    names: Collection[str],
    guess_option: str | None,
    affiliations: Sequence[str],
    described: Mapping[str, SystemFacts] | None = None,
) -> dict[str, SystemFacts]:
    refuse_a_second_version(study, names)
    known = key.sealed_systems(study)
    given = {"guess_option": guess_option or None, "affiliations": tuple(affiliations)}
    facts = validate(SystemFacts, given, "The new systems")
    systems = {name: described[name] if described else facts for name in names if name not in known}
    if len(known) + len(systems) > limits.SYSTEMS:
        raise Refusal(f"The study would be over the limit of {limits.SYSTEMS:,} systems.")
    if systems and not (guess_option or described) and (options := declared_options(known)):
        raise Refusal(
            "Give the new system a guess option: a new one, or one of those so far, which are: "
            f"{', '.join(options)}."
        )
    return systems
