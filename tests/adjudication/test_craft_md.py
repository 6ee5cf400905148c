"""Two dermatologists' published ratings, replayed through the dispute rule."""

from python_calamine import CalamineWorkbook

from adjudication.disputes.rules import grounds_for_dispute
from reviews.forms.definition import FormDefinition

QUESTIONS = ("q1", "q2", "q3")


def reviews(folder, expert):
    """By model and case. The header is on row 6, and the responses are in columns G to I."""
    [path] = folder.glob(f"*_{expert}.xlsx")
    with CalamineWorkbook.from_path(path) as book:
        return {
            (sheet, row[0]): {
                (name, "answer_1"): cell.strip().lower()
                for name, cell in zip(QUESTIONS, row[6:9], strict=True)
            }
            for sheet in book.sheet_names
            for row in book.get_sheet_by_name(sheet).to_python()[6:]
            if row[0]
        }


def test_the_same_19_of_60_conversations_go_to_the_third_expert(shared):
    folder = shared / "data" / "ratings" / "craft-md"
    one, two, third = (reviews(folder, expert) for expert in ("d1", "d2", "d3"))
    questions = [{"name": name, "label": name, "type": "yes_no", "key": True} for name in QUESTIONS]
    form = FormDefinition(kind="rubric", questions=questions)
    both = one.keys() & two.keys()
    sent = {key for key in both if grounds_for_dispute(form, [one[key], two[key]])}
    assert (len(both), len(sent)) == (60, 19)
    assert sent == third.keys()
