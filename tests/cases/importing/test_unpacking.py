"""Small files that stand for a great deal."""

import io
import tracemalloc
import zlib
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from annotate.errors import Refusal
from cases.importing.people import read_people
from cases.tables import limits
from tests.cases.importing.files import as_workbook


def zipped(members):
    with ZipFile(out := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def with_rows(rows, text):
    """A workbook whose only shared string is this text."""
    with ZipFile(io.BytesIO(as_workbook(Data=[[text]]))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet, end = "xl/worksheets/sheet1.xml", b"</sheetData>"
    return zipped(members | {sheet: members[sheet].replace(end, rows + end)})


def test_one_text_in_many_cells_cannot_fill_the_memory(folder, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_MEMORY_MEGABYTES", 150)
    row = b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    content = with_rows(row * 1000, "x" * 32_000)  # 3.2 GB, written out
    assert len(content) < 50_000
    assert "over the limit of 500 MB" in folder.refusal(content, ".xlsx")
    with pytest.raises(Refusal, match="over the limit of 500 MB"):
        read_people(folder.path / "answers.xlsx")


def test_text_that_fits_the_reader_s_memory_still_has_the_file_s_limit(folder, monkeypatch):
    monkeypatch.setattr(limits, "FILE_MEGABYTES", 1)
    content = with_rows(b'<row><c t="s"><v>0</v></c></row>' * 40, "x" * 32_000)
    assert "written out, over the limit of 1 MB" in folder.refusal(content, ".xlsx")


def test_the_folders_that_names_imply_count_as_files(folder):
    assert "more than 64 deep" in folder.refusal(zipped({"a/" * 65 + "x.csv": ""}), ".zip")
    many = {f"{n}/" + "a/" * 60 + "x.png": "" for n in range(1000)}
    assert "over 50,000 files" in folder.refusal(zipped(many), ".zip")


def test_a_member_that_understates_its_size_is_not_unpacked_beyond_it(folder):
    with ZipFile(out := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("header.json", b"{}" + bytes(30 * limits.MEGABYTE))
        entry = archive.getinfo("header.json")
        entry.file_size, entry.CRC = 2, zlib.crc32(b"{}")
    tracemalloc.start()
    try:
        folder.refusal(out.getvalue(), ".eval")
        assert tracemalloc.get_traced_memory()[1] < 10 * limits.MEGABYTE
    finally:
        tracemalloc.stop()
