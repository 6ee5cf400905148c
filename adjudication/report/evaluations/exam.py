"""An exam: scores by its own rule, breakdowns, and each question."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import compress

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import (
    SYSTEM,
    Cell,
    Column,
    Evaluation,
    FigureTable,
    Row,
)
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.sitting import Sitting
from adjudication.report.results.ranks import rank_family
from adjudication.report.results.scores import ScoreResults, SystemScore, paired_comparisons
from adjudication.stats.estimate import Floats, divide
from adjudication.stats.means import is_binary
from annotate.grouping import grouped
from annotate.wording import counted

_ACCURACY = Column("accuracy", "Accuracy", "percent", plotted=True)
_QUESTIONS = Column("questions", "Questions", "count")
_MARKS = ("Right", "Wrong", "Blank", "Score", "Net")
_WAYS = {
    "plain": "Option was plain",
    "read": "Read by a reviewer",
    "unread": "Unclear and unread",
    "missing": "No answer",
}
_MOST_VALUES = 40
_NO_IMAGE = re.compile(r"|-|0(\.0)?|n|no|n[aã]o|none|fals[eo]|n/?a|nan|null|\[\]", re.IGNORECASE)


def describe(rated: Rated) -> Evaluation | None:
    if not (rated.snapshot.exam and rated.systems):
        return None
    sitting = Sitting(rated)
    rule, keyed = sitting.exam.rule, len(sitting.keyed)
    missing, reserves = len(sitting.missing), keyed - len(sitting.scored)
    annulled = len(sitting.keys) - keyed - missing
    right, wrong, blank = (f"{rule[k]:g}".replace("-", "−") for k in ("right", "wrong", "blank"))
    lead = (
        f"Of {counted(len(sitting.keys), 'question')}: {len(sitting.scored):,} scored"
        + f", {annulled:,} annulled" * bool(annulled)
        + f", {missing:,} left out since a system’s answer was not collected" * bool(missing)
        + f", {counted(reserves, 'reserve')} not needed" * bool(reserves)
        + f". A right answer scores {right}, a wrong one {wrong} and a blank {blank}."
    )
    apart = [_apart(sitting)] if sitting.apart else []
    results = _ranked(sitting)
    tables = _leaderboard(sitting, results), *apart, _reading(sitting), *_breakdowns(sitting)
    return Evaluation("exam", "The exam", lead, (*tables, _explorer(sitting)), results)


def _leaderboard(sitting: Sitting, results: ScoreResults) -> FigureTable:
    rule = sitting.exam.rule
    rows: list[Row] = []
    for system in results.systems:
        given = ((sitting.chosen(case, system.name), case) for case in sitting.scored)
        cases = grouped((own == sitting.keys[case] if own else None, case) for own, case in given)
        counts = [Traced.of(cases[is_right]) for is_right in (True, False, None)]
        marks = exam_result(counts, (rule["right"], rule["wrong"], rule["blank"]))
        rows.append((system.name, results.rank_in_words(system), system.score, *counts, *marks))
    numbers = (Column(heading.lower(), heading, "count") for heading in _MARKS)
    columns = SYSTEM, Column("rank", "Rank"), _ACCURACY, *numbers
    note = (
        "Blanks stay in accuracy’s denominator. Net is the score in units of one right answer. A "
        "rank gives every place that paired tests of accuracy leave open, with Holm’s correction."
    )
    return FigureTable.of_rows("leaderboard", "Leaderboard", columns, rows, note)


def _apart(sitting: Sitting) -> FigureTable:
    alone = {system: Sitting(sitting.rated, alone=system) for system in sitting.apart}
    rows = [(s, own.accuracy(own.scored)[s], Traced.of(own.scored)) for s, own in alone.items()]
    caption = "Systems that sat only part of the exam"
    note = "Each is scored on the questions that it answered, so these figures do not compare."
    return FigureTable.of_rows("apart", caption, (SYSTEM, _ACCURACY, _QUESTIONS), rows, note)


def _ranked(sitting: Sitting) -> ScoreResults:
    """By accuracy, the best first."""
    right, asked = sitting.by_group(scored := sitting.scored)
    shares, accuracy = right / np.maximum(asked, 1), sitting.accuracy(scored)
    order = sorted(sitting.systems, key=lambda name: -(accuracy[name].value or 0))
    questions = Traced.of(scored)
    results = ScoreResults(
        systems=tuple(
            SystemScore(name=s, cases=questions, score=accuracy[s], first_ratings_score=accuracy[s])
            for s in order
        ),
        comparisons=paired_comparisons(
            {s: shares[:, sitting.systems.index(s)] for s in order}, binary=is_binary(shares)
        ),
        favourable="high",
        cases=questions,
        late=sitting.rated.snapshot.late_systems.names,
        rated=len(scored) * len(order),
        adjudicated=0,
    )
    return rank_family([results], may_name_winner=True)[0]


def _reading(sitting: Sitting) -> FigureTable:
    def how(answer: str | None) -> str:
        if answer in sitting.exam.chosen:
            return "plain"
        return "missing" if not answer else "read" if answer in sitting.rated.chosen else "unread"

    keyed, systems = sitting.keyed, sitting.systems
    ways = [grouped((how(sitting.answers.get((c, s))), c) for c in keyed) for s in systems]
    right = Column("right", f"Right, of {len(keyed):,}", "count")
    totals = (Traced.of(compress(keyed, own)) for own in sitting.correct(keyed).T)
    read = {
        Column(way, said, "count"): [Traced.of(own[way]) for own in ways]
        for way, said in _WAYS.items()
    }
    caption = "Every question with a key, reserves included"
    note = (
        "No option is ever guessed. An answer that is missing, unread or chooses none is a blank."
    )
    return FigureTable.of_columns("counts", caption, {SYSTEM: systems, right: totals, **read}, note)


def _breakdowns(sitting: Sitting) -> Iterator[FigureTable]:
    def field(*names: str) -> Callable[[str], str]:
        given = sitting.rated.fields_of
        return lambda case: next(filter(None, map(given.get(case, {}).get, names)), "")

    images = set(sitting.exam.with_images)
    noted, day = field("hasimage", "imagerefs", "imageref"), field("examdate")

    def image(case: str, _: str) -> str:
        has_one = case in images or not _NO_IMAGE.fullmatch(noted(case))
        return "With an image" if has_one else "Without"

    cutoffs = {row.name: row.cutoff for row in sitting.rated.snapshot.systems}
    ways: dict[str, Callable[[str, str], str]] = {
        "specialty": lambda case, _: field("specialty")(case),
        "question type": lambda case, _: field("questiontype", "type")(case),
        "image": image,
        "exam date": lambda case, system: _against(day(case), cutoffs.get(system)),
    }
    for name, value_of in ways.items():
        parts = grouped(((value_of(c, s), s), c) for s in sitting.systems for c in sitting.scored)
        values = {value for value, _ in parts} - {""}
        if (name != "exam date") < len(values) <= _MOST_VALUES:
            unknown = "Date or cut-off not known" if name == "exam date" else "Not stated"
            found = {cases: sitting.accuracy([*cases]) for cases in set(map(tuple, parts.values()))}
            rows: list[dict[str, Cell]] = [
                {
                    "value": value or unknown,
                    "system": system,
                    "questions": Traced.of(cases),
                    "accuracy": found[tuple(cases)][system],
                }
                for (value, system), cases in sorted(parts.items())
            ]
            columns = (Column("value", name.capitalize()), SYSTEM, _ACCURACY, _QUESTIONS)
            yield FigureTable(name.replace(" ", "_"), f"By {name}", columns, rows)


def _against(day: str, cutoff: date | None) -> str:
    """A year or a month alone is placed only if all of it lies on one side."""
    found = re.match(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?![\d/])", day)
    if not (found and cutoff):
        return ""
    known = tuple(int(part) for part in found.groups() if part)
    limit = (cutoff.year, cutoff.month, cutoff.day)[: len(known)]
    if known == limit and len(known) < 3:
        return ""
    return "After its training cut-off" if known > limit else "Before its training cut-off"


def _explorer(sitting: Sitting) -> FigureTable:
    keyed, doubted = sitting.keyed, sitting.doubted()
    correlations = _discriminations(correct := sitting.correct(keyed))
    told: list[Cell] = ["no variation" if np.isnan(r) else float(r) for r in correlations]
    rejected = [f"They choose {doubted[case]}" if case in doubted else "" for case in keyed]
    right = Column("right", f"Systems right, of {len(sitting.systems)}", "count")
    table = FigureTable.of_columns(
        "questions",
        "The questions, doubted and hardest first",
        {
            Column("question", "Question"): keyed,
            Column("key", "Key"): (sitting.keys[case] for case in keyed),
            right: (Traced.of([c] * int(own.sum())) for c, own in zip(keyed, correct, strict=True)),
            Column("difficulty", "Difficulty", "count"): map(float, 1 - correct.mean(axis=1)),
            Column("discrimination", "Discrimination", "count"): told,
            Column("doubted", "Strongest systems reject the key"): rejected,
        },
        "Difficulty is the share of systems that missed a question. Discrimination is its "
        "correlation with their scores on the rest. Both describe these systems alone, and with "
        "few systems are rough. Options are numbered from 1, so A is 1.",
    )
    table.rows.sort(key=lambda row: (not row["doubted"], row["right"]))
    return replace(table, most_shown=50)


def _discriminations(correct: Floats) -> Floats:
    """For questions × candidates: each question's correlation with the score on all the others."""
    rest = correct.sum(axis=0) - correct
    own, rest = (table - table.mean(axis=1, keepdims=True) for table in (correct, rest))
    return divide((own * rest).sum(axis=1), np.sqrt((own**2).sum(axis=1) * (rest**2).sum(axis=1)))


def exam_result(counts: Sequence[int], marks: Sequence[float]) -> tuple[float, float]:
    """The score, and the same in units of one right answer. Right, wrong and blank, in order."""
    score = sum(count * mark for count, mark in zip(counts, marks, strict=True))
    return score, score / marks[0]
