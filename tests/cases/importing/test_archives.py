"""What archives may unpack to, and the names of the systems in them."""

import io
import zipfile

import pytest

from annotate.errors import Refusal
from cases.tables import limits
from tests.cases.importing.files import LONG, WIDE, as_csv, as_json_lines, as_workbook
from tests.cases.importing.test_several_tables import zipped


def one_answer(case):
    return [["case_id", "question", "answer"], [case, f"Why {case}?", "Rest, and drink plenty."]]


def given(file):
    return sorted((answer.system, answer.case) for answer in file.answers)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("suffix", [".zip", ".xlsx", ".ods", ".eval"])
def test_only_compression_that_stops_at_the_declared_size_is_read(folder, method, suffix):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.csv", as_csv(WIDE))
    assert "compressed in a way that" in folder.refusal(out.getvalue(), suffix)


def test_the_archives_of_one_import_share_the_limit(folder, monkeypatch):
    monkeypatch.setattr(limits, "FILE_MEGABYTES", 1)
    half = zipped({"a.csv": as_csv(WIDE), "scan.png": bytes(limits.MEGABYTE - 2_000)})
    assert len(folder.read_all({"a.zip": half}).answers) == 4
    for name, content in (("b.zip", half), ("b.xlsx", as_workbook(Data=LONG))):
        with pytest.raises(Refusal, match=f"{name}: unpacked, it and the files before it"):
            folder.read_all({"a.zip": half, name: content})


def test_files_of_one_name_in_one_folder_are_one_system(folder):
    files = {"Aster.csv": one_answer(1), "Aster.jsonl": as_json_lines(one_answer(2))}
    files["more.zip"] = zipped({"Aster.csv": as_csv(one_answer(3))})
    assert given(folder.read_all(files)) == [("Aster", "1"), ("Aster", "2"), ("Aster", "3")]


def test_if_folders_are_systems_all_of_them_are(folder):
    cases = {"Aster/heart": 1, "Birch/heart": 1, "Aster/renal": 2, "Cedar/skin": 3, "Dahlia": 1}
    packed = zipped({f"{name}.csv": as_csv(one_answer(case)) for name, case in cases.items()})
    assert given(folder.read_all({"all.zip": packed, "Elm.csv": one_answer(1)})) == [
        ("Aster", "1"),
        ("Aster", "2"),
        ("Birch", "1"),
        ("Cedar", "3"),
        ("Dahlia", "1"),
        ("Elm", "1"),
    ]
