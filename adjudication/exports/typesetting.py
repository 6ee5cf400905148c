"""The one module that calls Typst."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import cast

from adjudication.exports.pictures import Picture

_PICTURES = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#for it in json(bytes(sys.inputs.data)) {
  page(image(bytes(it.svg), format: "svg", width: it.width * 1pt))
}
"""
_PIXELS_AN_INCH = 300


def typeset_pdf(data: str) -> bytes:
    import typst  # Not at the top: it would slow every start.

    template = Path(__file__).with_name("report.typ").read_bytes()
    return typst.compile(template, sys_inputs={"data": data})


def as_png(pictures: Sequence[Picture]) -> list[bytes]:
    import typst

    if not pictures:
        return []
    inputs = {"data": json.dumps([asdict(picture) for picture in pictures])}
    pages = typst.compile(_PICTURES, format="png", ppi=_PIXELS_AN_INCH, sys_inputs=inputs)
    return [pages] if isinstance(pages, bytes) else cast(list[bytes], pages)
