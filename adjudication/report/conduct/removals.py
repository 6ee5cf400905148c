"""The words that normalising took out of each system's answers."""

from collections import defaultdict
from dataclasses import dataclass

from adjudication.snapshot.tables import AnswerRow, Snapshot


@dataclass(frozen=True)
class WordsRemoved:
    system: str
    answers: int
    answers_shortened: int
    words: int
    words_removed: int


def words_removed(snapshot: Snapshot) -> tuple[WordsRemoved, ...]:
    systems = snapshot.systems_by_answer
    answers: dict[str, list[AnswerRow]] = defaultdict(list)
    for row in snapshot.answers:
        if row.answer in systems:
            answers[systems[row.answer]].append(row)
    return tuple(
        WordsRemoved(
            system=system,
            answers=len(rows),
            answers_shortened=sum(row.words_removed > 0 for row in rows),
            words=sum(row.words for row in rows),
            words_removed=sum(row.words_removed for row in rows),
        )
        for system, rows in sorted(answers.items())
    )
