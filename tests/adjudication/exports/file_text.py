"""The text inside a download, whatever its format."""

import html
import io
import re
import zipfile
import zlib
from contextlib import suppress
from functools import cache

_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f"}
_STRING = rb"(?:\\.|[^\\()])*"
for _ in range(6):  # Brackets that balance are not escaped.
    _STRING = rb"(?:\\.|[^\\()]|\(%b\))*" % _STRING
_TOKENS = re.compile(rb"(?s)/(f\d+) [\d.]+ Tf|\((%b)\)|<([0-9A-F]+)>|(EMC)" % _STRING)


@cache
def text_in(file: bytes) -> str:
    if file.startswith(b"%PDF"):
        return _pdf_text(file)
    if file.startswith(b"PK"):
        return _zipped_text(file)
    if file.startswith(b"\x89PNG"):  # Its pixels can spell anything.
        file = re.sub(rb"(?s)IDAT.*IEND", b"", file)
    return file.decode("utf-8", "replace")


def _zipped_text(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        if "[Content_Types].xml" not in archive.namelist():  # a bundle or a site
            return "\n".join(text_in(archive.read(name)) for name in archive.namelist())
        # Every part but Word's stock of styles, which is large and holds nothing of a study.
        names = [name for name in archive.namelist() if re.search(r"(?<!Effects)\.xml$", name)]
        xml = "".join(archive.read(name).decode() for name in names if name != "word/styles.xml")
    labels = re.findall(r' (?:descr|name)="(.*?)"', xml)
    text = re.sub("<.*?>", "", re.sub("</w:p>|<w:br/>|</c>", "\n", xml))
    return html.unescape("\n".join([text, *labels]))


def _pdf_text(file):
    """Pages hold the numbers of glyphs, which each font's own table turns back into text."""
    objects = dict(re.findall(rb"(?s)\b(\d+) 0 obj(.*?)endobj", file))
    streams = {}
    for number, body in objects.items():
        head, _, rest = body.partition(b"stream\n")
        with suppress(zlib.error):
            streams[number] = zlib.decompressobj().decompress(rest) if b"Flate" in head else rest
    shown = []
    for page in (body for body in objects.values() if re.search(rb"/Type\s*/Page\b", body)):
        if resources := re.search(rb"/Resources (\d+) 0 R", page):
            page += objects[resources[1]]
        fonts = {
            name: _glyphs(streams[re.search(rb"/ToUnicode (\d+)", objects[number])[1]])
            for name, number in re.findall(rb"/(f\d+) (\d+) 0 R", page)
        }
        content = streams[re.search(rb"/Contents (\d+)", page)[1]]
        glyphs = {}
        for font, literal, digits, end in _TOKENS.findall(content):
            glyphs = fonts.get(font, glyphs)
            codes = re.sub(rb"(?s)\\([0-7]{3}|.)", _unescaped, literal).hex().upper().encode()
            shown += [glyphs.get(code, "") for code in re.findall(b"....", codes or digits)]
            shown += " " * bool(end)
    outline = re.findall(rb"/(?:Title|Alt)\s*\((.*?)\)", file)
    text = "".join(shown) + " " + b" ".join(outline).decode("latin-1")
    return re.sub(r"\s+", " ", re.sub(r"\u200b\s*", "", text))


@cache
def _glyphs(table):
    pairs = re.findall(rb"<(\w{4})> <(\w+)>", table.partition(b"endcodespacerange")[2])
    return {glyph: bytes.fromhex(text.decode()).decode("utf-16-be") for glyph, text in pairs}


def _unescaped(match):
    return bytes([int(match[1], 8)]) if len(match[1]) == 3 else _ESCAPES.get(match[1], match[1])
