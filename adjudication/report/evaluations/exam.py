"""An exam: scores by its own rule, breakdowns, and each question."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date

import numpy as np

from adjudication.report.evaluations.figures import SYSTEM, Cell, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.sitting import Sitting
from adjudication.report.results.ranks import Results, SystemResult, rank_family
from adjudication.report.results.scores import paired_comparisons
from adjudication.stats.estimate import Floats, divide
from adjudication.stats.means import is_binary
from adjudication.stats.points import exam_result
from annotate.wording import counted

_ACCURACY = Column("accuracy", "Accuracy", "percent", plotted=True)
_QUESTIONS = Column("questions", "Questions", "count")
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
    scores = (_leaderboard(sitting), *_apart(sitting), _reading(sitting))
    return Evaluation(
        "exam", "The exam", lead, (*scores, *_breakdowns(sitting), _explorer(sitting))
    )


def _leaderboard(sitting: Sitting) -> FigureTable:
    rule, scored = sitting.exam.rule, sitting.scored
    accuracy, ranks = sitting.accuracy(scored), _ranks(sitting)
    rows: list[dict[str, Cell]] = []
    for system in sorted(sitting.systems, key=lambda name: -(accuracy[name].value or 0)):
        chosen = [(sitting.chosen(case, system), sitting.keys[case]) for case in scored]
        right, blank = sum(a == key for a, key in chosen), sum(not a for a, _ in chosen)
        wrong = len(scored) - right - blank
        result = exam_result((right, wrong, blank), (rule["right"], rule["wrong"], rule["blank"]))
        rows.append(
            {
                "system": system,
                "rank": ranks[system],
                "accuracy": accuracy[system],
                "right": right,
                "wrong": wrong,
                "blank": blank,
                **vars(result),
            }
        )
    counts = (Column(name, name.capitalize(), "count") for name in ("right", "wrong", "blank"))
    columns = (SYSTEM, Column("rank", "Rank"), _ACCURACY, *counts)
    return FigureTable(
        "leaderboard",
        "Leaderboard",
        (*columns, Column("score", "Score", "count"), Column("net", "Net", "count")),
        rows,
        "Blanks stay in accuracy’s denominator. Net is the score in units of one right answer. A "
        "rank gives every place that paired tests of accuracy leave open, with Holm’s correction.",
    )


def _apart(sitting: Sitting) -> Iterator[FigureTable]:
    rows: list[dict[str, Cell]] = []
    for system in sitting.apart:
        own = Sitting(sitting.rated, alone=system)
        accuracy = own.accuracy(own.scored)[system]
        rows.append({"system": system, "accuracy": accuracy, "questions": len(own.scored)})
    if rows:
        note = "Each is scored on the questions that it answered, so these figures do not compare."
        columns = (SYSTEM, _ACCURACY, _QUESTIONS)
        yield FigureTable("apart", "Systems that sat only part of the exam", columns, rows, note)


def _ranks(sitting: Sitting) -> dict[str, str]:
    right, asked = sitting.by_group(sitting.scored)
    shares = right / np.maximum(asked, 1)
    results = Results(
        systems=tuple(SystemResult(name=name, cases=len(shares)) for name in sitting.systems),
        comparisons=paired_comparisons(
            dict(zip(sitting.systems, shares.T, strict=True)), binary=is_binary(shares)
        ),
        favourable="high",
        cases=len(shares),
        late=sitting.rated.snapshot.late_systems.names,
    )
    [ranked] = rank_family([results])
    return {row.name: ranked.rank_in_words(row) for row in ranked.systems}


def _reading(sitting: Sitting) -> FigureTable:
    def how(answer: str | None) -> str:
        if answer in sitting.exam.chosen:
            return "plain"
        return "missing" if not answer else "read" if answer in sitting.rated.chosen else "unread"

    totals = sitting.correct(sitting.keyed).sum(axis=0)
    headings = {
        "right": f"Right, of {len(sitting.keyed):,}",
        "plain": "Option was plain",
        "read": "Read by a reviewer",
        "unread": "Unclear and unread",
        "missing": "No answer",
    }
    rows: list[dict[str, Cell]] = []
    for system, right in zip(sitting.systems, totals, strict=True):
        ways = Counter(how(sitting.answers.get((case, system))) for case in sitting.keyed)
        rows.append({"system": system} | dict.fromkeys(headings, 0) | ways | {"right": int(right)})
    columns = (SYSTEM, *(Column(name, heading, "count") for name, heading in headings.items()))
    note = (
        "No option is ever guessed. An answer that is missing, unread or chooses none is a blank."
    )
    return FigureTable(
        "counts", "Every question with a key, reserves included", columns, rows, note
    )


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
        parts = defaultdict(list)
        for system in sitting.systems:
            for case in sitting.scored:
                parts[value_of(case, system), system].append(case)
        values = {value for value, _ in parts} - {""}
        if (name != "exam date") < len(values) <= _MOST_VALUES:
            unknown = "Date or cut-off not known" if name == "exam date" else "Not stated"
            found = {cases: sitting.accuracy([*cases]) for cases in set(map(tuple, parts.values()))}
            rows: list[dict[str, Cell]] = [
                {
                    "value": value or unknown,
                    "system": system,
                    "questions": len(cases),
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
    correct, doubted = sitting.correct(sitting.keyed), sitting.doubted()
    rows: list[dict[str, Cell]] = [
        {
            "question": case,
            "key": sitting.keys[case],
            "right": int(right.sum()),
            "difficulty": float(1 - right.mean()),
            "discrimination": "no variation" if np.isnan(told) else float(told),
            "doubted": f"They choose {doubted[case]}" if case in doubted else "",
        }
        for case, right, told in zip(sitting.keyed, correct, discriminations(correct), strict=True)
    ]
    columns = (
        *(Column("question", "Question"), Column("key", "Key")),
        Column("right", f"Systems right, of {len(sitting.systems)}", "count"),
        Column("difficulty", "Difficulty", "count"),
        Column("discrimination", "Discrimination", "count"),
        Column("doubted", "Strongest systems reject the key"),
    )
    return FigureTable(
        "questions",
        "The questions, doubted and hardest first",
        columns,
        sorted(rows, key=lambda row: (not row["doubted"], row["right"])),
        "Difficulty is the share of systems that missed a question. Discrimination is its "
        "correlation with their scores on the rest. Both describe these systems alone, and with "
        "few systems are rough. Options are numbered from 1, so A is 1.",
        most_shown=50,
    )


def discriminations(correct: Floats) -> Floats:
    """For questions × candidates: each question's correlation with the score on all the others."""
    rest = correct.sum(axis=0) - correct
    own, rest = (table - table.mean(axis=1, keepdims=True) for table in (correct, rest))
    return divide((own * rest).sum(axis=1), np.sqrt((own**2).sum(axis=1) * (rest**2).sum(axis=1)))
