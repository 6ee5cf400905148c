"""Each of a report's plots as a picture that stands alone."""

from collections.abc import Iterable, Iterator

from adjudication.document import blocks as b
from adjudication.document.tables import Plot, Table
from adjudication.exports.forest import Forest
from adjudication.exports.pictures import figure_titled
from adjudication.exports.typesetting import as_png

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
Drawn = b.Flow | b.Chart | Forest


def plots_in(blocks: b.Blocks) -> Iterator[Drawn]:
    """In the order of the page."""
    for block in blocks:
        match block:
            case b.Section() | b.Fold():
                yield from plots_in(block.blocks)
            case b.Flow() | b.Chart():
                yield block
            case Table(columns):
                yield from (Forest(block, n) for n, c in enumerate(columns) if isinstance(c, Plot))


def plot_files(plots: Iterable[Drawn], extension: str, *, simulated: bool) -> list[bytes]:
    pictures = [figure_titled(plot, simulated=simulated) for plot in plots]
    return [each.svg.encode() for each in pictures] if extension == "svg" else as_png(pictures)
