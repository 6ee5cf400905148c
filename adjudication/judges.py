"""Importing a model judge's verdicts. No reviewer's page can reach them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from adjudication.models import JudgeVerdict
from annotate.errors import Refusal
from annotate.wording import counted
from cases import access, key
from cases.bulk import insert
from cases.changes import UNLOCKED, changing, record
from cases.importing.judge_verdicts import UNREADABLE, read_judge_verdicts
from cases.models import Member, Study
from cases.protocol import Label, Prose, Section
from reviews.protocol import Protocol


class JudgeFacts(Section):
    name: Label
    version: Label
    prompt: Annotated[Prose, StringConstraints(min_length=1)]
    temperature: Annotated[float, Field(ge=0, le=10)]
    rubric_version: Label
    own_system: str = ""  # the system that is this model, or of its family
    pass_from: float | None = None  # where its verdicts are scores


def import_judge(study: Study, actor: Member | None, path: Path, facts: JudgeFacts) -> str:
    """Before the lock, so that no judge is chosen by the results. Returns what was done."""
    access.require(actor, access.holds_key, study)
    protocol, answers = Protocol.stored(study.protocol), key.answer_ids(study)
    if not any(q.type == "preference" for q in protocol.form.questions) and protocol.pairwise:
        raise Refusal("A judge of pairs needs a form with a preference question.")
    if not (protocol.pairwise or protocol.analysis.passes):
        raise Refusal(
            "First say in the protocol, with analysis.passes, which answers experts pass."
        )
    if facts.own_system and facts.own_system not in {system for _, system in answers}:
        raise Refusal(f"The study has no system named {facts.own_system}.")
    rows = read_judge_verdicts(path, answers, pairwise=protocol.pairwise, pass_from=facts.pass_from)
    with changing(study.pk, *UNLOCKED) as study:
        if study.judges.filter(name=facts.name, version=facts.version).exists():
            raise Refusal(
                f"The verdicts of {facts.name} {facts.version} are frozen. "
                "Import others as another version."
            )
        if not answers.items() <= key.answer_ids(study).items():
            raise Refusal("The study's answers were changed meanwhile. Nothing was imported.")
        judge = study.judges.create(**facts.model_dump())
        values = [(judge.pk, row.answer_1, row.answer_2, row.value) for row in rows]
        insert(JudgeVerdict, ("judge", "answer_1", "answer_2", "value"), values)
        record(study, actor, "judge.imported", judge=judge.pk, verdicts=len(rows))
    unread = sum(row.value == UNREADABLE for row in rows)
    return f"Imported {counted(len(rows), 'verdict')}, of which {unread:,} cannot be read."
