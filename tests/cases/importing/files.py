"""Small answer files, and ways to save them."""

import csv
import io
import json

import pytest
import xlsxwriter

from annotate.errors import Refusal
from cases.importing.pipeline import read_answers, reading_files
from cases.material.answer_file import Columns

FEVER = "Is 38.5 °C a fever, señor?"
DOSE = 'Can I take "two"; or one?'
YES = "Yes, it is a fever; rest and drink plenty of water.\n\n- Don’t worry."
MILD = "It is a mild one, and it should pass within three days."
ONE = "Take one, with food, and no more than 5 µg in a day."
ASK = "Ask your pharmacist, who knows your other medicines."

LONG = [
    ["case_id", "question", "specialty", "system", "answer"],
    [11, FEVER, "General", "Aster", YES],
    [11, FEVER, "General", "Birch", MILD],
    [12, DOSE, "Renal", "Aster", ONE],
    [12, DOSE, "Renal", "Birch", ASK],
]
WIDE = [
    ["case_id", "question", "specialty", "Aster", "Birch"],
    [11, FEVER, "General", YES, MILD],
    [12, DOSE, "Renal", ONE, ASK],
]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def as_json_lines(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])


def as_workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def with_column(rows, header, *values):
    return [[*row, value] for row, value in zip(rows, [header, *values], strict=True)]


class Folder:
    """Saves rows, text or bytes as a file, and reads that."""

    def __init__(self, path):
        self.path = path

    def read(self, content, suffix=".csv", **columns):
        if isinstance(content, list):
            save = {".jsonl": as_json_lines, ".xlsx": lambda rows: as_workbook(Data=rows)}
            content = save.get(suffix, as_csv)(content)
        file = self.path / f"answers{suffix}"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_answers(file, Columns(**columns))

    def refusal(self, content, suffix=".csv", **columns):
        with pytest.raises(Refusal) as refused:
            self.read(content, suffix, **columns)
        assert str(refused.value).startswith(f"answers{suffix}")
        return str(refused.value)

    def read_all(self, files, known=(), **columns):
        for name, content in files.items():
            content = as_csv(content) if isinstance(content, list) else content
            (self.path / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return read_together([self.path / name for name in files], known, **columns)


def read_together(paths, known=(), **columns):
    with reading_files(list(paths), Columns(**columns), known) as reading:
        return reading.result()
