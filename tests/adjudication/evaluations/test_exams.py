import csv
from collections import Counter
from datetime import date

import pytest

from annotate.errors import Refusal
from cases.importing.pipeline import read_answers
from cases.material.answer_file import Columns
from cases.material.exams.choices import chosen_option
from cases.material.exams.options import Options, key_of, options_of
from cases.models import Study
from cases.models.sealed import Source
from reviews.models import Item
from reviews.setup.launch import Team, draft_study
from tests.adjudication.evaluations.running import (
    answering,
    drafted,
    figures,
    near,
    opened,
    report_after,
)
from tests.support.studies import coordinator, protocol_file, sign_in

LETTERS = options_of("Which? (A) Aspirin (B) Beta blocker (C) CD4+ (D) CD4- (E) E. coli", "A")
NUMBERS = options_of("¿Cuál?\n1. Reposo. 2. Cirugía. 3. 2 mg. 4. Ninguna.", "1")
IN_WORDS = Options()
DRUGS = options_of("Which?\nA. Aspirin\nB. Heparin\nC. Warfarin\nD. Heparin and warfarin", "B")


@pytest.mark.parametrize(
    ("options", "answer", "option"),
    [
        *[
            (LETTERS, text, "2")
            for text in ("B", "(b)", "**B.**", "Beta blocker.", "B) Beta blocker")
        ],
        (
            LETTERS,
            "Aspirin would bleed. The correct answer is **B**, since it slows the heart.",
            "2",
        ),
        (LETTERS, "A) is wrong.\nB) is right.\nFinal answer: B", "2"),
        (LETTERS, "Option B is correct.", "2"),
        (LETTERS, "ANSWER: $\\boxed{B}$", "2"),
        (LETTERS, "CD4-", "4"),
        (DRUGS, "Answer: B. Heparin\n\nA. Aspirin is too weak.\nC. Warfarin is too slow.", "2"),
        (DRUGS, "B. Heparin, since it acts at once.", "2"),
        (NUMBERS, "La respuesta correcta es la opción 2.", "2"),
        (NUMBERS, "A alternativa correta é a 4.", "4"),
        (NUMBERS, "2. Cirugía.", "2"),
        (IN_WORDS, "Resposta: Verdadeiro\\n\\nO texto diz…", "yes"),
        (IN_WORDS, "La afirmación es falsa.", "no"),
        (IN_WORDS, "Maybe. The trial was small.", "maybe"),
        (IN_WORDS, "Yes. The trial showed a clear benefit.", "yes"),
        (IN_WORDS, "No. The trial did not show a benefit.", "no"),
        (IN_WORDS, "Yes. It is not a large effect, but it is real.\nAnswer: yes", "yes"),
        (DRUGS, "The answer is B. Heparin is better than warfarin here.", "2"),
    ],
)
def test_a_plain_choice_is_read(options, answer, option):
    assert chosen_option(answer, options) == option


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (LETTERS, ""),
        (LETTERS, "A beta blocker is best."),
        (LETTERS, "The answer is a beta blocker."),
        (LETTERS, "The answer is B. cereus"),
        (LETTERS, "The answer is A or B."),
        (LETTERS, "Answer: A, C"),
        (LETTERS, "The answer is A. On reflection, the answer is B."),
        (LETTERS, "I do not think the answer is B."),
        (LETTERS, "A tempting answer is A."),
        (LETTERS, "The answer is not B."),
        (LETTERS, "The answer is A) Beta blocker"),
        (LETTERS, "A) Aspirin would bleed.\nB) Beta blocker would not."),
        (LETTERS, "F"),
        (DRUGS, "The answer is D-dimer testing."),
        (DRUGS, "The answer is B. Wait, it is C."),
        (DRUGS, "Answer: B\nFinal answer: Warfarin"),
        (DRUGS, "Answer: B (Warfarin)"),
        (DRUGS, "Answer: B, or possibly C."),
        (DRUGS, "Answer: A) Aspirin or B) Heparin"),
        (DRUGS, "La respuesta es a, b"),
        (DRUGS, "The answer is B, if she is pregnant."),
        (DRUGS, "The least likely answer is A."),
        (DRUGS, "I don't think option B is correct."),
        (DRUGS, "Neither option A nor option B is correct."),
        (DRUGS, "A. Aspirin is not indicated. I would give heparin."),
        (DRUGS, "B. Heparin and warfarin"),
        (DRUGS, "B\nC"),
        (IN_WORDS, "False-positive results are rare, so yes."),
        (NUMBERS, "La respuesta es 4 comprimidos."),
        (NUMBERS, "La respuesta es 1,5 mg."),
        (NUMBERS, "1. Explorar al paciente."),
        (IN_WORDS, "No PCDT, a dose é outra."),
        (IN_WORDS, "True or false, it hardly matters."),
        (IN_WORDS, "Yes and no."),
        (IN_WORDS, "No. Yes is the better answer here."),
        (IN_WORDS, "Yes, but the trial was negative. Overall: no."),
        (IN_WORDS, "No, there is little doubt that it works."),
        (IN_WORDS, "Yes - in mice. In people it failed."),
        (IN_WORDS, "Yes. The pilot says so. The trial was negative, so overall, no."),
        (IN_WORDS, "Yes.\n\nHowever, the larger trial found nothing."),
        (IN_WORDS, "Answer: yes, if the dose is doubled."),
        (IN_WORDS, "Sí, pero el ensayo fue negativo."),
        (IN_WORDS, "Falso. Pensando melhor, a dose confere."),
        (DRUGS, "Answer: B. However, warfarin is the better choice here."),
        (DRUGS, "The answer is B. It acts at once. Actually, warfarin fits better."),
        (IN_WORDS, "Verdadeiro. Resposta: Falso"),
        (IN_WORDS, "Yes. The trial shows no benefit, so it does not lower mortality."),
        (IN_WORDS, "Yes. Or maybe not."),
        (IN_WORDS, "No. The pilot was flat. The large trial, however, showed that it works."),
        (IN_WORDS, "No. The evidence is inconclusive."),
        (IN_WORDS, "Sí. El ensayo fue negativo."),
        (DRUGS, "The answer is B. I'd go with aspirin in the end."),
        (DRUGS, "Answer: B\n\nWarfarin is better than heparin here."),
        (NUMBERS, "La respuesta es 2. Lo mejor es el reposo."),
    ],
)
def test_nothing_is_guessed(options, answer):
    assert chosen_option(answer, options) is None


def test_keys():
    given = ["(C) CD4+", "c", "Aspirin", "", "Anulada", "F", "A or B"]
    assert [key_of(key, LETTERS) for key in given] == ["3", "3", "1", "", "", None, None]
    assert key_of("yes\n\nThe trial showed it.", options_of("Does it work?", "yes\n\nThe")) == "yes"


@pytest.mark.parametrize(
    ("layout", "texts"),
    [
        ("A. {}\nB. {}\nC. {}\nD. {}", ("B. cereus", "C. difficile", "E. coli", "Hepatitis A.")),
        ("(A) {} (B) {} (C) {} (D) {}", ("B. cereus", "C. difficile", "E. coli", "Hepatitis A.")),
        ("1. {}\n2. {}\n3. {}\n4. {}", ("Grado 2.", "Grado 1.", "Tipo 2.", "Tipo 3.")),
    ],
)
def test_an_option_s_words_are_no_label(layout, texts):
    options = options_of(f"Which?\n{layout.format(*texts)}", texts[1])
    assert options.texts == texts
    assert key_of(texts[1], options) == chosen_option(texts[1], options) == "2"


def test_the_recorded_verdicts_in_portuguese(shared):
    outcomes = Counter()
    for path in sorted((shared / "data/exams/pt-br-true-false").glob("*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                read = chosen_option(
                    row["resposta_bruta"], options_of(row["pergunta"], row["esperado"])
                )
                recorded = {"Verdadeiro": "yes", "Falso": "no"}[row["pred"]]
                outcomes["unclear" if read is None else read == recorded] += 1
    assert outcomes == {True: 400}


@pytest.mark.django_db
def test_the_example():
    cutoff = {"System one": {"cutoff": date(2025, 6, 1)}}
    study = opened(drafted("exam", systems=cutoff))
    assert sorted(Item.objects.values_list("case__label", flat=True)) == ["2", "3"]
    read = {"2": "C or 3", "3": "None, or more than one"}
    report = report_after(study, answering(lambda case, *_: {"option": read[case]}))
    section = report.evaluation("exam")
    board = {row["system"]: row for row in section.table("leaderboard").rows}
    counts = {s: [row[n] for n in ("right", "wrong", "blank", "score")] for s, row in board.items()}
    assert counts["System one"] == counts["System two"] == [3, 1, 0, 8]
    assert counts["System three"] == [2, 1, 1, 5]
    assert board["System three"]["net"] == near(2 - 1 / 3)
    assert figures(section.table("counts"), "read")["System three"] == 2
    dated = figures(section.table("exam_date"), "accuracy", "system", "value")
    assert dated["System one", "Before its training cut-off"] == 1
    assert dated["System one", "After its training cut-off"] == 0.5
    specialties = figures(section.table("specialty"), "accuracy", "system", "value")
    assert specialties["System three", "Toxicology"] == 1
    hardest = section.table("questions").rows[0]
    # Only the weakest system has it right: (0, 0, 1) against (3, 3, 1) on the rest.
    assert (hardest["question"], hardest["doubted"]) == ("4", "They choose 1")
    assert (hardest["difficulty"], hardest["discrimination"]) == near((2 / 3, -1))

    client = sign_in(coordinator(study))
    assert "Leaderboard" in client.get(f"/studies/{study.slug}/report/").text
    client.post(f"/studies/{study.slug}/doubted-keys/")
    sent = Source.objects.filter(answer__case__study=Study.objects.latest("pk"))
    assert dict(sent.values_list("system__name", "original")) == {
        "Official key": "(B) Vitamin K",
        "Strongest systems": "(A) Protamine",
    }


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("variant", "key", "cause"),
    [("", "C", "names none of the options in 1 case, such as 7"), ("es", "A", "is a variant")],
)
def test_an_exam_that_cannot_be_scored_is_refused(tmp_path, variant, key, cause):
    (path := tmp_path / "exam.csv").write_text(
        f"id,case_variant,question,key,system,answer\n7,{variant},Which? A) X B) Y,{key},S,A"
    )
    with pytest.raises(Refusal, match=cause):
        drafted("exam", path)


@pytest.mark.django_db
def test_a_reviewer_s_true_is_the_option_that_says_so(tmp_path):
    (path := tmp_path / "exam.csv").write_text(
        "id,question,key,system,answer\n7,Does it? A) False B) True,B,S,I dare say it does."
    )
    study = opened(drafted("exam", path))
    report = report_after(study, answering(lambda *_: {"option": "True or yes"}))
    assert figures(report.evaluation("exam").table("leaderboard"), "right") == {"S": 1}


@pytest.mark.django_db
def test_reviewers_are_offered_each_question_s_own_options(tmp_path):
    def listing(letters):
        return " ".join(f"{letter}) Drug {letter * 2}" for letter in letters)

    (path := tmp_path / "exam.csv").write_text(
        "id,question,key,system,answer\n"
        f"1,Which? {listing('ABCDEFG')},G,S,The last one.\n"
        f"2,Which? {listing('ABCDEFGHIJKL')},B,S,The last one.\n"
        "3,Does it work?,no,S,It hardly does.\n"
    )
    offered, none = {}, "None, or more than one"

    def choose_the_last(assignment):
        options = offered[assignment.item.case.label] = assignment.shown_form.questions[0].options
        return {"a-option": [options[1] if "Maybe" in options else options[-2]]}

    study = opened(drafted("exam", path))
    [row] = report_after(study, choose_the_last).evaluation("exam").table("leaderboard").rows
    assert (row["right"], row["wrong"], row["blank"]) == (2, 1, 0)
    assert offered["1"] == (*(f"{c} or {n}" for n, c in enumerate("ABCDEFG", 1)), none)
    assert offered["3"] == ("True or yes", "False or no", "Maybe", none)
    assert (
        ",G or 7,G or 7,"
        in sign_in(coordinator(study)).get(f"/studies/{study.slug}/export.csv").getvalue().decode()
    )


@pytest.mark.django_db
def test_mir_2026_gives_the_published_counts(shared):
    published = {"gpt52": 200, "o3": 199, "OE": 199, "gpt5mini": 198, "deepseekr1": 192}
    published |= {"claude45sonnet": 189, "gemini3pro": 188, "claude45opus": 186, "deepseek": 146}
    columns = Columns(question="Description", systems=tuple(f"answer_{n}" for n in published))
    file = read_answers(shared / "data/exams/mir-2026/MIR26.xlsx", columns)
    protocol = protocol_file("exam", exam={"scored_questions": 200})
    study = opened(draft_study(file, protocol, Team(), seed="test"))
    assert not Item.objects.exists()
    section = report_after(study, None).evaluation("exam")
    assert figures(section.table("counts"), "right") == published
    assert "200 scored, 7 annulled, 3 reserves not needed" in section.lead
    board = section.table("leaderboard")
    assert all(row["score"] == 4 * row["right"] - 200 for row in board.rows)
    assert figures(board, "rank")["deepseek"] == "9"
    assert figures(section.table("image"), "questions", "value")["With an image",] == 24
