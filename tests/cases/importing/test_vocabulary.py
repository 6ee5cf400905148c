import pytest

from annotate.errors import Refusal
from cases.tables.table import FileTable
from cases.tables.vocabulary import Vocabulary

KNOWN = Vocabulary({"rater": ("rater", "judge revisor"), "case": "numerocaso question"})


def column(role, *headers):
    return KNOWN.column_for(role, FileTable("votes.csv", headers, []), ())


def test_spelling_does_not_matter_but_initials_do():
    assert column("case", "Notes", "Número del caso") == "Número del caso"
    assert column("rater", "Rater DA", "Rater JB") is None


def test_the_best_fit_is_taken_and_equals_are_refused():
    assert column("rater", "Judge", " RATER") == " RATER"
    assert column("case", "Question #", "Question") == "Question"
    with pytest.raises(Refusal, match=r"could hold the rater\. Choose with --rater-column"):
        column("rater", "Judge", "Revisor")
