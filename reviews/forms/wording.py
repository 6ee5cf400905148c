"""A form's words in the reviewer's language, without Django."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cases.protocol import Prose, Section


def N_(text: str) -> str:
    """Marks our own text for the catalogues. It is translated where it is shown."""
    return text


class Translation(Section):
    """Found by its whole `text`, so a changed question never keeps an outdated translation."""

    text: Prose
    en: Prose = ""
    es: Prose = ""
    pt: Prose = ""


@dataclass(frozen=True, eq=False)
class Wording:
    ours: Callable[[str], str] = str
    table: Mapping[str, str] = field(default_factory=dict)

    def theirs(self, text: str) -> str:
        """A study's own text changes only as its protocol says."""
        return self.table.get(text) or text


AS_WRITTEN = Wording()
