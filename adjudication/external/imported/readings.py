"""How a file's cells were read, so that a wrong coding shows before it is stored."""

from collections import Counter, defaultdict

from cases.tables.problems import quoted

_MOST_SHOWN = 20  # spellings of one question


class Readings:
    def __init__(self) -> None:
        self._found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def note(self, question: str, typed: str, meaning: str) -> None:
        self._found[question][typed, meaning] += 1

    def lines(self) -> tuple[str, ...]:
        return tuple(f"{question}: {_told(found)}." for question, found in self._found.items())


def _told(found: Counter[tuple[str, str]]) -> str:
    shown = sorted(found.most_common(_MOST_SHOWN))
    told = [f"{quoted(typed)} is {meaning} ({count:,})" for (typed, meaning), count in shown]
    more = len(found) - len(shown)
    return "; ".join(told + [f"and {more:,} more"] * bool(more))
