"""Gathers a file's faults into one message."""

from collections.abc import Sequence

from annotate.errors import Refusal

_LISTED = 10


class Problems:
    def __init__(self, source: str) -> None:
        self._source = source
        self._listed: list[str] = []
        self._count = 0

    def add(self, place: str, cause: str) -> None:
        self._count += 1
        if len(self._listed) < _LISTED:
            self._listed.append(f"{place}: {cause}")

    def refuse_if_any(self) -> None:
        if self._count == 1:
            raise Refusal(f"{self._source}, {self._listed[0]}")
        if self._count:
            lines = [f"{self._source} has {self._count:,} problems:", *self._listed]
            if self._count > _LISTED:
                lines.append(f"and {self._count - _LISTED:,} more.")
            raise Refusal("\n  ".join(lines))


def quoted(text: str) -> str:
    """Text from the file, made short and safe to print on a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:60])
    return f'"{shown}..."' if len(text) > 60 else f'"{shown}"'


def listed(names: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
