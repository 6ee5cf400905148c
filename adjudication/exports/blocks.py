"""The report as neutral blocks, which the PDF, the DOCX and the XLSX are all made from."""

from dataclasses import dataclass

from cases.normalise import direction

# Background and ink of each level of a heat map, as in report.css.
HEAT = (
    ("#f4fafb", "#102528"),
    ("#d8ecef", "#102528"),
    ("#b0d7dd", "#102528"),
    ("#7fbcc6", "#102528"),
    ("#1f707c", "#ffffff"),
)


@dataclass(frozen=True)
class Run:
    text: str  # A "\n" starts a new line.
    bold: bool = False
    italic: bool = False
    small: bool = False


Text = tuple[Run, ...]


def plain(text: Text) -> str:
    return "".join(run.text for run in text)


def is_rtl(text: Text) -> bool:
    return direction(plain(text)) == "rtl"


@dataclass(frozen=True)
class Picture:
    svg: str
    width: float  # in points
    height: float
    description: str = ""


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the title
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: str = "body"  # or "notice", "label" (of what follows) or "caption" (of a picture)
    depth: int = 0  # of the list that it is in
    marker: str = ""  # "•" or "3.", if it begins an item


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    text: Text
    rows: int = 1
    columns: int = 1
    header: bool = False
    align: str = "left"
    heat: int | None = None
    plot: Picture | None = None


@dataclass(frozen=True)
class TableBlock:
    """Its cells cover the grid exactly, and are in reading order."""

    caption: Text
    cells: tuple[Cell, ...]
    header_rows: int

    @property
    def rows(self) -> int:
        return max(cell.row + cell.rows for cell in self.cells)

    @property
    def columns(self) -> int:
        return max(cell.column + cell.columns for cell in self.cells)


Block = Heading | Paragraph | TableBlock | Picture


def title_of(blocks: list[Block]) -> str:
    return next((plain(block.text) for block in blocks if isinstance(block, Heading)), "Report")
