from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotate.errors import Refusal

_LISTED = 10  # in one message
_KEPT = 500  # for a page
BEGIN_AGAIN = (
    "To replace a draft’s cases, first choose “Remove the cases and answers” on its upload page."
)


class Faults(Refusal):
    """Its message lists the first few. `each` has them one by one, with file and place."""

    def __init__(self, message: str, each: Sequence[str]) -> None:
        super().__init__(message)
        self.each = list(each)


class Unclear(Refusal):
    """A choice would settle it: the field of `Columns` that `choice` names."""

    def __init__(self, message: str, choice: str, suggested: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choice, self.suggested = choice, tuple(suggested)


class Problems:
    def __init__(self, source: str) -> None:
        self._source = source
        self._kept: list[str] = []
        self._count = 0

    def add(self, place: str, cause: str, column: str = "") -> None:
        self._count += 1
        if len(self._kept) < _KEPT:
            place += f", column {quoted(column)}" if column else ""
            self._kept.append(f"{place}: {cause}")

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """A refusal inside is noted, and the reading goes on with the next row."""
        try:
            yield
        except Refusal as cause:
            self.add(place, str(cause))

    def refuse_if_any(self) -> None:
        each = [f"{self._source}, {problem}" for problem in self._kept]
        if self._count == 1:
            raise Faults(each[0], each)
        if self._count:
            lines = [f"{self._source} has {self._count:,} problems:", *self._kept[:_LISTED]]
            if self._count > _LISTED:
                lines.append(f"and {self._count - _LISTED:,} more.")
            if self._count > _KEPT:
                each.append(f"{self._source} has {self._count - _KEPT:,} more problems.")
            raise Faults("\n  ".join(lines), each)


def each_problem(refusal: Refusal) -> list[str]:
    return refusal.each if isinstance(refusal, Faults) else [str(refusal)]


def refuse_together(refusals: Sequence[Refusal]) -> None:
    if len(refusals) == 1:
        raise refusals[0]
    if refusals:
        lines = [str(refusal) for refusal in refusals[:_LISTED]]
        if len(refusals) > _LISTED:
            lines.append(f"and {len(refusals) - _LISTED:,} more.")
        each = [problem for refusal in refusals for problem in each_problem(refusal)]
        if len(each) > _KEPT + 1:
            each[_KEPT:] = ["There are more problems than can be listed."]
        raise Faults("\n".join(lines), each) from refusals[0]


def printable(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    shown = printable(text[:60])
    return f'"{shown}..."' if len(text) > 60 else f'"{shown}"'


def listed(names: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
