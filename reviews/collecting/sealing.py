"""A collection's answers join the study at once and shuffled, like those of a file."""

from collections.abc import Iterator
from dataclasses import replace

from cases import key
from cases.importing import runs
from cases.material.answer_file import AnswerFile, AnswerRow, Origin
from cases.material.parts import NO_ANSWER, Part
from cases.material.transcript import write_transcript
from cases.protocol import SystemFacts
from cases.storing.novelty import known_cases
from cases.studies.changes import changing, record
from reviews.collecting.calls import cost_of
from reviews.collecting.clinic import rules_of
from reviews.collecting.encounter_rules import in_words
from reviews.collecting.judge_form import closed_fields, read_ratings, verdict_of
from reviews.collecting.replies import Reply
from reviews.collecting.requests import judged_form, settings_of
from reviews.collecting.settings import ModelSettings, WritingSettings
from reviews.collecting.steering import end
from reviews.encounters.turns import Encounter
from reviews.forms.questions import Ratings
from reviews.models.collecting import Call, Collection, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers

_LONGEST_TOOLS = 1000


def seal_answers(collection: Collection) -> None:
    """Safe to stop, and to run twice: an answer that the study has is not added again."""
    study, known = collection.study, key.answer_ids(collection.study)
    given = _written(collection) if collection.kind == Kind.PEOPLE else _replied(collection)
    cases, rows, answers = {case.label: case for case in known_cases(study)}, {}, []
    for label, run, answer in given:
        if (answer.case, answer.system) not in known:
            rows[answer.case] = runs.variant(cases[label], run)
            answers.append(answer)
    if answers:
        asked = Respondent.objects.filter(study=study, kind=collection.kind)
        names = {answer.system for answer in answers}
        described = {each.name: _facts(each, collection) for each in asked if each.name in names}
        file = AnswerFile(tuple(rows.values()), tuple(answers), tuple(described), ())
        add_answers(study, None, file, described=described)
    with changing(study.pk):
        close(collection)


def close(collection: Collection) -> None:
    """The caller holds the study's lock."""
    end(collection, Collection.State.FINISHED)
    record(collection.study, None, "collection.finished", kind=collection.kind)


def _replies(collection: Collection) -> Iterator[tuple[Call, Reply]]:
    calls = collection.calls.filter(reply__isnull=False).order_by("pk")
    for call in calls.select_related("case", "respondent", "text_1", "text_2").iterator(200):
        yield call, Reply(**call.reply)


def _replied(collection: Collection) -> Iterator[tuple[str, int, AnswerRow]]:
    for call, reply in _replies(collection):
        text, cost = reply.text or NO_ANSWER, cost_of(settings_of(call.respondent), reply)
        parts = (Part("reasoning", reply.reasoning), Part("final", text)) * bool(reply.reasoning)
        measures = {"seconds": reply.seconds}
        if cost is not None:
            measures |= {"tokens": (reply.tokens_in or 0) + (reply.tokens_out or 0), "cost": cost}
        answer = AnswerRow(
            runs.label_for(call.case.label, call.run),
            call.respondent.name,
            write_transcript(parts) if parts else text,
            parts=parts,
            measures=tuple(measures.items()),
            origin=Origin(
                reply.outcome, reply.version, reply.finish_reason, reply.tokens_in, reply.tokens_out
            ),
        )
        yield call.case.label, call.run, _as_worked_up(answer, call)


def _as_worked_up(answer: AnswerRow, call: Call | None) -> AnswerRow:
    """The one form of an encounter, whether a model or a person led it."""
    if not (call and call.encounter and answer.origin):
        return answer
    encounter = Encounter.stored(call.encounter)
    parts = tuple(encounter.transcript())
    origin = replace(answer.origin, encounter=encounter.conduct())
    return replace(answer, text=write_transcript(parts), parts=parts, origin=origin)


def _written(collection: Collection) -> Iterator[tuple[str, int, AnswerRow]]:
    """With no author: bars keep the writers away, and an erasure then has no name to find."""
    assert collection.respondent
    for script in collection.scripts.exclude(submitted_at=None).select_related("case", "call"):
        answer = AnswerRow(
            script.case.label,
            collection.respondent.name,
            script.text,
            measures=(("seconds", round(script.seconds, 1)),),
            origin=Origin(Call.Outcome.ANSWERED.value, resources=tuple(script.resources)),
        )
        yield script.case.label, 1, _as_worked_up(answer, script.call)


def _facts(respondent: Respondent, collection: Collection) -> SystemFacts:
    date, rules = collection.started_at.date(), rules_of(collection.study)
    encounter = in_words(rules) if rules.pk else ""
    if respondent.kind == Kind.PEOPLE:
        asked = WritingSettings.stored(respondent.settings)
        return SystemFacts(
            kind="assisted" if asked.assisted else "clinician",
            guess_option=asked.guess_option,
            prompt=asked.instructions,
            tools=f"{encounter} {'; '.join(asked.resources)}".strip()[:_LONGEST_TOOLS] or "None",
            date=date,
        )
    given = ModelSettings.stored(respondent.settings)
    return SystemFacts(
        kind="model",
        guess_option=given.guess_option,
        affiliations=given.affiliations,
        version=given.model,
        prompt=given.prompt,
        temperature=given.temperature,
        tools=f"{encounter or 'None.'} Replies were limited to {given.token_limit:,} tokens.",
        date=date,
    )


def verdicts_in(collection: Collection) -> Iterator[tuple[Call, Reply, str, Ratings]]:
    """Of judges. A reply that was refused or cut off is unreadable, whatever it holds."""
    for call, reply in _replies(collection):
        form, analysis = judged_form(call), Protocol.stored(call.respondent.protocol).analysis
        is_whole = reply.outcome == Call.Outcome.ANSWERED
        ratings = read_ratings(closed_fields(form), reply.text) if is_whole else None
        yield call, reply, verdict_of(form, analysis, ratings), ratings or {}
