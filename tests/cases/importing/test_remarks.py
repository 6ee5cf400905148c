"""A column of remarks on the answers is asked about, and never taken for a system."""

import pytest

from cases.importing.pipeline import read_answers, reading_files
from cases.tables.problems import Unclear
from tests.cases.importing.files import ASK, DOSE, FEVER, MILD, ONE, YES, as_csv


def written(tmp_path, systems, texts, header="PI impression"):
    rows = [["id", "question", *systems, header], [1, FEVER, YES, MILD], [2, DOSE, ONE, ASK]]
    rows[1:] = [[*row[: 2 + len(systems)], text] for row, text in zip(rows[1:], texts, strict=True)]
    (path := tmp_path / "answers.csv").write_text(as_csv(rows), "utf-8")
    return path


OTHER = "There is little to tell the two apart on this one."


@pytest.mark.parametrize(
    ("systems", "remark"),
    [
        (("Physician", "Model A"), "The physician chose paracetamol and is better than Model A"),
        (("Physician", "AI"), "The physician missed the red flags in this child entirely"),
        (("claude-3-5-sonnet", "gpt-4o"), "Claude goes on for far too long about the fluids"),
        (("claude-3-5-sonnet", "gpt-4o"), "gpt4o goes on for far too long about the fluids"),
        (("Zyntra Health", "Birch answer"), "I would hand Zyntra to a patient, on the whole"),
        (("Model A", "Model B"), "I think that B is better here, since it gives the dose"),
        (("Médico", "Modelo 1"), "La respuesta del médico es mejor, porque indica la dosis"),
        (("Aster", "Birch"), "aster rambles on for ages here, to my mind at least"),
        (("Aster", "Birch"), "Both answers miss the red flags, which worries me"),
        (("Aster", "Birch"), "The first answer is too vague to be of any use"),
        (("Aster", "Birch"), "我觉得Aster的回答更好，也更完整，剂量也写得很清楚，可以给患者看"),
        (("小荷", "华医"), "我觉得小荷的回答更好，也更完整，剂量也写得很清楚，可以给患者看"),
        (("Айболит", "Пилюлькин"), "Ответ Айболита здесь гораздо лучше, на мой взгляд"),
        (("Aster", "Birch"), "No geral, Birch explica a dose com muito mais cuidado"),
    ],
)
def test_remarks_are_asked_about(tmp_path, systems, remark):
    with pytest.raises(Unclear, match='"PI impression" names other columns'):
        read_answers(written(tmp_path, systems, (remark, OTHER)))


@pytest.mark.parametrize(
    "answer",
    [
        "If it is no better in three days, see a physician about it.",
        "Your physician is the best person to choose the right dose.",
        "The physician will work out the correct dose from her weight.",
        "Physician review is needed if the fever lasts beyond five days.",
        "A cool room helps, and so does keeping the fever under control.",
    ],
)
@pytest.mark.parametrize("rival", ["Model A", "control"])
def test_an_answer_that_mentions_a_physician_is_no_remark(tmp_path, answer, rival):
    path = written(tmp_path, ("Physician", rival), (answer, answer + " Rest."), "Cedar")
    assert read_answers(path).systems == ("Physician", rival, "Cedar")


def test_a_header_that_is_a_common_word_makes_no_remark_of_an_answer(tmp_path):
    answers = ("Take paracetamol for three days, and drink plenty.", OTHER)
    assert "Cedar" in read_answers(written(tmp_path, ("Aster", "take"), answers, "Cedar")).systems


def test_a_later_file_s_remarks_may_name_the_study_s_systems(tmp_path):
    path = written(tmp_path, ["Cedar"], ("This is rather more careful than Aster was", OTHER))
    with reading_files([path], systems=["Aster", "Birch"]) as reading:
        assert [refusal.suggested for refusal in reading.refusals] == [("PI impression",)]
        assert reading.tables[0]["columns"][-1]["use"] == ""
