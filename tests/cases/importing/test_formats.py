"""What evaluation tools write: their real files, and made-up ones where none may be shared."""

import json

import pytest

from cases.normalise.pipeline import normalise
from cases.normalise.values import Options
from tests.cases.importing.files import ASK, DOSE, FEVER, MILD, ONE, YES, read_together

LM_EVAL_MODEL = "RylanSchaeffer/mem_Qwen3-93M_minerva_math_rep_0_sbst_1.0000_epch_1_ot_1"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def said(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def answers(file):
    return [(answer.case, answer.system, answer.text) for answer in file.answers]


@pytest.fixture
def read(shared):
    return lambda pattern, **columns: read_together(
        sorted((shared / "data").glob(pattern)), **columns
    )


@pytest.mark.parametrize(
    ("pattern", "count", "system", "label", "question", "answer"),
    [
        ("inspect/*arc*", 5, "anthropic/claude-sonnet-4-0", "arc_easy-1", "(A) Sunlight", "I need"),
        ("inspect/*pubmed*", 2, "openai/azure/gpt-4o-mini", "pubmedqa-12377809", "(B) no", "ANSW"),
        ("inspect/mmlu*", 1, "openai/gpt-4o", "mmlu_0_shot-1", "(B) 6.8 eV", "ANSWER: C"),
        ("inspect/popularity*", 10, "openai/gpt-4o-mini", "popularity-5", "would say", "Yes"),
        ("lm-eval/*", 10, LM_EVAL_MODEL, "math_perturbed_full-0", "asymptotes", "1. The graph"),
        ("openai-batch/*", 3, "llama-3.1-8b-instant", "request-2", "Hello, how", '"Hola, ¿cómo'),
    ],
)
def test_logs_import_as_they_are(read, pattern, count, system, label, question, answer):
    file = read(f"formats/{pattern}")
    assert (len(file.cases), len(file.answers), file.systems) == (count, count, (system,))
    assert question in next(case.question for case in file.cases if case.label == label)
    assert next(a.text for a in file.answers if a.case == label).startswith(answer)


def test_medqa_has_options_and_a_key_but_no_system(read):
    file = read("exams/medqa*")
    assert (len(file.cases), file.answers) == (40, ())
    assert file.cases[0].question.endswith("(D) Refuse to dictate the operative report")
    assert file.cases[0].fields["reference"].startswith("(B) Tell the attending")


def test_pubmedqa_shows_the_abstract_and_withholds_its_conclusion(read):
    first, *others = read("exams/pubmedqa*").cases
    assert (first.label, len(others), first.fields["year"]) == ("21645374", 29, "2011")
    assert [part.label for part in first.parts] == ["Background", "Results"]
    assert first.fields["reference"].startswith("yes\n\nResults depicted")


def test_label_studio(read):
    file = read("formats/label-studio/medexpert*", answer="response")
    assert (len(file.cases), len(file.answers), file.duplicates) == (10, 10, 1)
    assert file.answers[1].text.startswith("Answer: Yes, your behavior")
    assert not any(case.fields for case in file.cases)  # Its titles name the models.
    file = read("formats/label-studio/sdk*", question="title", questions_only=True)
    assert [case.question for case in file.cases] == ["TAN BAI"]


@pytest.mark.parametrize("choice", [{"answer": "resposta_bruta"}, {"systems": ("resposta_bruta",)}])
def test_a_real_file_for_each_system(read, choice):
    file = read("exams/pt-br-true-false/*", **choice)
    assert (len(file.cases), len(file.answers), len(file.systems)) == (100, 400, 4)
    assert file.cases[0].fields["reference"] == "Verdadeiro"
    assert "pred" not in file.cases[0].fields


def test_real_questions_and_answers_in_two_files(read, shared):
    columns = {"case": "slug", "question": "text", "system": "name", "answer": "result"}
    file = read("ratings/llmfao/*.jsonl", **columns, ignored=("prompt", "stop"))
    assert file.cases[0].question.startswith("Argue for and against the use of kubernetes")
    assert answers(file)[0][:2] == ("k8s", "Airoboros L2 70B")
    results = (shared / "data/ratings/llmfao/results.jsonl").read_text("utf-8").splitlines()
    assert set(file.systems) == {json.loads(line)["name"].strip() for line in results}


def test_kqa_questions(read):
    file = read("formats/kqa*")
    assert (len(file.cases), len(file.answers)) == (50, 50)
    assert file.answers[0].text.startswith("Escitalopram, sold under")


def test_chat_messages_blind_every_reply(folder):
    hidden = {"role": "system", "content": "You are Aster."}
    file = folder.read(
        lines(
            {"model": "Aster", "messages": [hidden, *said(FEVER, "Since when?", "Monday.", YES)]},
            {"model": "Birch", "messages": said(FEVER, MILD)},
        ),
        ".jsonl",
    )
    assert [(case.question, case.parts) for case in file.cases] == [(FEVER, ())]
    assert [part.markdown for part in file.answers[0].parts] == ["Since when?", "Monday.", YES]
    assert answers(file)[1] == ("1", "Birch", MILD)


def test_inspect_epochs_attachments_tools_and_failures(folder):
    call = {"id": "c1", "function": "troponin", "arguments": {"when": "now"}}
    made = {"role": "assistant", "source": "generate"}
    work_up = [
        made | {"content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "function": "troponin", "content": "52 ng/L"},
        made | {"content": "attachment://a1"},
    ]
    sample = {"id": 1, "input": FEVER, "attachments": {"a1": YES}, "messages": work_up}
    samples = [sample | {"epoch": 1}, sample | {"epoch": 2}, sample | {"epoch": 3, "error": "429"}]
    log = {"eval": {"task": "fever", "model": "Aster"}, "samples": samples}
    file = folder.read(json.dumps(log), ".json")
    assert [answer.case for answer in file.answers] == ["fever-1", "fever-1 (run 2)"]
    assert [part.label for part in file.answers[0].parts] == ["troponin", "troponin", ""]
    assert file.answers[0].parts[-1].markdown == YES
    del samples[1]["input"]
    assert "('input' is missing)" in folder.refusal(json.dumps(log), ".json")


def test_promptfoo_tells_prompts_apart_and_orders_the_tests(folder):
    def result(test, column, label, question, output):
        return {
            "provider": {"id": "vendor:aster", "label": label},
            "prompt": {"raw": f"Style {column}. {question}", "label": f"Style {column}"},
            "vars": {"ask": question},
            "response": {"output": output},
            "testIdx": test,
            "promptIdx": column,
        }

    rows = [result(1, 0, "", DOSE, ONE), result(0, 1, "", FEVER, MILD)]
    rows += [result(0, 0, "", FEVER, YES), result(1, 2, "Birch", DOSE, ASK)]
    file = folder.read(json.dumps({"results": {"version": 3, "results": rows}}), ".json")
    assert [case.question for case in file.cases] == [FEVER, DOSE]
    assert answers(file) == [
        ("1", "vendor:aster (prompt 1)", YES),
        ("1", "vendor:aster (prompt 2)", MILD),
        ("2", "vendor:aster (prompt 1)", ONE),
        ("2", "Birch", ASK),
    ]


@pytest.mark.parametrize(
    ("output", "final"),
    [
        ("Thinking: A cold.\n\nRest.", "Rest."),
        ("Thinking: A cold.\n\nOr flu.\n\n\nRest.\n\nDrink.", "Rest. Drink."),
        (f"Thinking: A cold.\n\nFlu.\nSignature: {'Eu4B' * 9}\n\nRest.\n\nDrink.", "Rest. Drink."),
        (f"Redacted Thinking: {'Eu4B' * 9}\n\nRest.", "Rest."),
        ("Thinking: A cold.\n\nOr flu.\n\nRest.", None),
    ],
)
def test_promptfoos_thinking_is_split_off_or_held(folder, output, final):
    row = {"provider": {"id": "Birch"}, "vars": {"ask": FEVER}, "response": {"output": output}}
    rows = [row | {"testIdx": 0, "promptIdx": 0}]
    [answer] = folder.read(json.dumps({"results": {"results": rows}}), ".json").answers
    blinded = normalise(answer.text, Options())
    assert (None if blinded.holds else blinded.parts[-1].markdown) == final


def test_healthbench(folder):
    content = lines(
        {
            "prompt_id": "p1",
            "prompt": said("I feel hot.", "How hot?", FEVER),
            "example_tags": ["theme:emergency"],
            "rubrics": [{"criterion": "Alarms", "points": -5, "tags": []}],
            "ideal_completions_data": {
                "ideal_completion": YES,
                "ideal_completions_ref_completions": [MILD],
            },
        }
    )
    [case] = folder.read(content, ".jsonl").cases
    assert (case.label, case.question, len(case.parts)) == ("p1", FEVER, 2)
    assert case.fields == {"reference": YES, "theme": "emergency"}
    assert [(c.text, c.points) for c in case.criteria] == [("Alarms", -5)]
    file = folder.read(content, ".jsonl", systems=("ideal_completion", "model completion 1"))
    assert [answer.text for answer in file.answers] == [YES, MILD]
    assert file.cases[0].fields == {"theme": "emergency"}


def test_healthbench_meta_evaluation(folder):
    line = {"prompt": said(FEVER), "completion": YES, "binary_labels": [True]}
    file = folder.read(lines(line | {"rubric": "Calm"}, line | {"rubric": "Brief"}), ".jsonl")
    assert [criterion.text for criterion in file.cases[0].criteria] == ["Calm", "Brief"]
    assert [answer.text for answer in file.answers] == [YES]


def test_likelihoods_are_no_answers(folder):
    sample = {"doc_id": 0, "doc": {}, "resps": [[["-1.2", "False"]], [["-0.3", "True"]]]}
    assert "scored likelihoods" in folder.refusal(lines(sample), ".jsonl")
