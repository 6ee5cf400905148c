import re

import pytest

from adjudication.exports import marks_csv, ratings_csv, time_sheet
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("heading", "file"),
    [
        ("The ratings CSV", ratings_csv),
        ("The marks CSV", marks_csv),
        ("The time sheet", time_sheet),
    ],
)
def test_the_data_dictionary_lists_every_column_in_order(heading, file):
    sections = (ROOT / "docs" / "exports.md").read_text(encoding="utf-8").split("\n## ")
    [section] = [section for section in sections if section.startswith(heading)]
    assert tuple(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == file.COLUMNS
