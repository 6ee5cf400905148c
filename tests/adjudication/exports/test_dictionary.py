import re

import pytest

from adjudication.exports import marks_csv, ratings_csv
from adjudication.exports.dictionary import RATING_COLUMNS
from adjudication.monitoring import hours
from tests.adjudication.report.studies import PREFERENCE, Study
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("heading", "file"),
    [
        ("The ratings CSV", ratings_csv),
        ("The marks CSV", marks_csv),
        ("The time sheet", hours),
    ],
)
def test_the_data_dictionary_lists_every_column_in_order(heading, file):
    sections = (ROOT / "docs/reference/results.md").read_text(encoding="utf-8").split("\n## ")
    [section] = [section for section in sections if section.startswith(heading)]
    assert tuple(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == file.COLUMNS


def test_the_ratings_dictionary_describes_just_what_a_row_holds():
    study = Study(PREFERENCE)
    study.rate(study.item("case", "A", "B"), "preference", "tie")
    [row] = ratings_csv.rating_rows([study.snapshot()])
    assert list(row) == list(RATING_COLUMNS)


def test_the_docs_say_what_the_ratings_dictionary_says():
    docs = (ROOT / "docs/reference/results.md").read_text(encoding="utf-8")
    unmarked = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", docs).replace("`", "")
    for column, holds in RATING_COLUMNS.items():
        assert f"| {column} | {holds} |" in unmarked
