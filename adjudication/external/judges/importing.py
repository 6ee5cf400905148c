"""A model judge's verdicts, from a file or from its endpoint. No reviewer's page can reach them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from django.db import transaction
from pydantic import Field, StringConstraints

from adjudication.external.imported.values import Readings
from adjudication.models import Judge, JudgeVerdict
from annotate.db.bulk import insert
from annotate.errors import Refusal
from annotate.wording import counted
from cases import access, key
from cases.importing.judge_verdicts import UNREADABLE, read_judge_verdicts
from cases.models import Member, Study
from cases.protocol import Label, Prose, Section
from cases.studies.changes import UNLOCKED, changing, record
from reviews.collecting.listing import check_judgeable
from reviews.collecting.sealing import close, verdicts_in
from reviews.collecting.settings import JudgeSettings
from reviews.models.collecting import Collection, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol

_MEANINGS = {
    "answer_1": "a win for system A",
    "answer_2": "a win for system B",
    UNREADABLE: "unreadable",
}


@dataclass(frozen=True)
class ImportedJudge:
    summary: str
    readings: tuple[str, ...]


class JudgeFacts(Section):
    name: Label
    version: Label
    prompt: Annotated[Prose, StringConstraints(min_length=1)]
    temperature: Annotated[float, Field(ge=0, le=10)]
    rubric_version: Label
    own_system: str = ""  # the system that is this model, or of its family
    pass_from: float | None = None  # where its verdicts are scores


def import_judge(
    study: Study, actor: Member | None, path: Path, facts: JudgeFacts, *, preview: bool = False
) -> ImportedJudge:
    """Before the lock, so that no judge is chosen by the results."""
    access.require(actor, access.holds_key, study)
    protocol, answers = Protocol.stored(study.protocol), key.answer_ids(study)
    check_judgeable(study, protocol, facts.own_system)
    notes: list[str] = []
    rows = read_judge_verdicts(
        path, answers, pairwise=protocol.pairwise, pass_from=facts.pass_from, tell=notes.append
    )
    with changing(study.pk, *UNLOCKED) as study:
        if study.judges.filter(name=facts.name, version=facts.version).exists():
            raise Refusal(
                f"The verdicts of {facts.name} {facts.version} are frozen. "
                "Import others as another version, or withdraw that import."
            )
        if Respondent.objects.filter(study=study, kind=Kind.JUDGES, name=facts.name).exists():
            raise Refusal(f"The study asks a judge named {facts.name} itself. Use another name.")
        if not answers.items() <= key.answer_ids(study).items():
            raise Refusal("The study's answers were changed meanwhile. Nothing was imported.")
        judge = study.judges.create(**facts.model_dump())
        values = [(judge.pk, row.answer_1, row.answer_2, row.value) for row in rows]
        insert(JudgeVerdict, ("judge", "answer_1", "answer_2", "value"), values)
        record(study, actor, "judge.imported", judge=judge.pk, verdicts=len(rows))
        transaction.set_rollback(preview)
    readings = Readings()
    for row in rows:
        readings.note("verdict", row.typed, _MEANINGS.get(row.value, row.value))
    unread = sum(row.value == UNREADABLE for row in rows)
    done = "It would import" if preview else "Imported"
    summary = f"{done} {counted(len(rows), 'verdict')}, of which {unread:,} cannot be read."
    return ImportedJudge(summary, (*notes, *readings.lines()))


def imported_judges(study: Study) -> list[Judge]:
    asked = Respondent.objects.filter(study=study, kind=Kind.JUDGES).values("name")
    return list(study.judges.exclude(name__in=asked))


def store_collected(collection: Collection) -> None:
    """A later collection adds to the same judge."""
    by_judge = defaultdict(list)
    for call, reply, value, ratings in verdicts_in(collection):
        shown = (text and text.answer_id for text in (call.text_1, call.text_2))
        listed = json.dumps([[*place, given] for place, given in ratings.items()])
        by_judge[call.respondent].append((*shown, value, listed, reply.version))
    with changing(collection.study_id, *UNLOCKED) as study:
        collection.refresh_from_db()
        if collection.state != Collection.State.SEALING:
            return
        for asked, rows in by_judge.items():
            given = JudgeSettings.stored(asked.settings)
            form = next(f for f in study.forms.all() if f.document == asked.protocol["form"])
            frozen = given.model_dump(include={"prompt", "temperature", "own_system"})
            frozen["rubric_version"] = f"The study’s form, version {form.version}"
            judge, _ = study.judges.get_or_create(
                name=asked.name, version=given.model, defaults=frozen
            )
            names = ("judge", "answer_1", "answer_2", "value", "ratings", "version")
            insert(JudgeVerdict, names, [(judge.pk, *row) for row in rows])
            record(study, None, "judge.imported", judge=judge.pk, verdicts=len(rows))
        unreadable = sum(row[2] == UNREADABLE for rows in by_judge.values() for row in rows)
        collection.change(unreadable=unreadable)
        close(collection)
