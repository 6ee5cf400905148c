"""How the answers were handled: who could have seen their sources, and what was taken out."""

from dataclasses import dataclass

from adjudication.document.counts import Traced
from adjudication.snapshot.tables import Snapshot
from annotate.grouping import grouped
from annotate.wording import counted


@dataclass(frozen=True)
class Handling:
    untouched: bool  # Every answer was collected, and nobody has looked at them or at the key.
    says: str
    disputes_read: int  # items that a coordinator read, blinded, while the study was open


@dataclass(frozen=True)
class WordsRemoved:
    system: str
    answers: int
    answers_shortened: int
    words: int
    words_removed: int


def describe_handling(snapshot: Snapshot) -> Handling:
    study, opened = snapshot.study, snapshot.history.originals_opened
    collected = study.answers_collected
    from_files = study.answers_imported - collected
    when = "before unblinding" if study.unblinded_at else "so far"
    looks = f"A key holder opened {counted(opened, 'original')} {when}."
    if not opened:
        looks = f"Nobody opened an original {'in Annotate ' * bool(from_files)}{when}."
    if browsed := bool(collected) and snapshot.history.answers_browsed:
        looks += (
            " A key holder saw the leak audit or the blinded answers, which can hint at sources."
        )
    if dropped := snapshot.history.replies_dropped:
        looks += f" Answers or verdicts that were collected and then discarded: {dropped:,}."
    if read := snapshot.history.disputes_read:
        looks += (
            f" While the study was open, a coordinator read {counted(read, 'disputed item')}, "
            "blinded, with the reviewers’ reasons."
        )
    all_of = "all " * (not from_files)
    origin = f"Annotate itself collected {all_of}{counted(collected, 'answer')}. "
    files = f" Whoever prepared the files could have seen {counted(from_files, 'answer')}."
    named = any(row.kind == "emergency" for row in snapshot.disclosures)
    if is_round := bool(snapshot.design and snapshot.design.round):
        looks += " Whoever read the earlier study could know the baseline’s answers."
    return Handling(
        bool(collected) and not (from_files or opened or browsed or named or read or is_round),
        origin * bool(collected) + looks + files * bool(from_files),
        read,
    )


def words_removed(snapshot: Snapshot) -> tuple[WordsRemoved, ...]:
    systems = snapshot.systems_by_answer
    answers = grouped((systems[r.answer], r) for r in snapshot.answers if r.answer in systems)
    return tuple(
        WordsRemoved(
            system=system,
            answers=Traced.of(row.case for row in rows),
            answers_shortened=Traced.of(row.case for row in rows if row.words_removed),
            words=sum(row.words for row in rows),
            words_removed=sum(row.words_removed for row in rows),
        )
        for system, rows in sorted(answers.items())
    )
