import json

import pytest

from cases.material.parts import Part

QUESTION = "I have chest pain."
WORK_UP = (
    Part("clinician", "I will test your blood."),
    Part("test", "- hours: 3\n- test name: troponin", "order_lab"),
    Part("result", "- troponin: 52 ng/L", "order_lab", "observed"),
    Part("final", "This is a heart attack."),
)
SYSTEM = {"role": "system", "content": "You are Aster."}
ARGUMENTS = {"test_name": "troponin", "hours": 3}
RETURNED = {"troponin": "52 ng/L"}
SAYS, CONCLUDES = WORK_UP[0].markdown, WORK_UP[-1].markdown
# Each after its vendor's API reference.
VENDORS = {
    "OpenAI chat": [
        SYSTEM,
        {"role": "user", "content": QUESTION},
        {
            "role": "assistant",
            "content": SAYS,
            "refusal": None,
            "tool_calls": [
                {
                    "id": "call_1",
                    "type": "function",
                    "function": {
                        "name": "order_lab",
                        "arguments": json.dumps(ARGUMENTS | {"urgency": None}),
                    },
                }
            ],
        },
        {"role": "tool", "tool_call_id": "call_1", "content": json.dumps(RETURNED)},
        {"role": "assistant", "content": CONCLUDES},
    ],
    "OpenAI responses": [
        {
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": SAYS}],
        },
        {
            "type": "function_call",
            "id": "fc_1",
            "call_id": "c",
            "name": "functions.order_lab",
            "arguments": json.dumps(ARGUMENTS),
            "status": "completed",
        },
        {"type": "function_call_output", "call_id": "c", "output": json.dumps(RETURNED)},
        {"role": "assistant", "content": CONCLUDES},
    ],
    "Anthropic": [
        {
            "role": "assistant",
            "content": [
                {"type": "text", "text": SAYS},
                {"type": "tool_use", "id": "toolu_1", "name": "order_lab", "input": ARGUMENTS},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "toolu_1",
                    "content": [{"type": "text", "text": json.dumps(RETURNED)}],
                }
            ],
        },
        {"role": "assistant", "content": [{"type": "text", "text": CONCLUDES}]},
    ],
    "Gemini": [
        {
            "role": "model",
            "parts": [
                {"text": SAYS},
                {"functionCall": {"name": "order_lab", "args": ARGUMENTS | {"hours": 3.0}}},
            ],
        },
        {
            "role": "user",
            "parts": [
                {"functionResponse": {"name": "order_lab", "response": {"result": RETURNED}}}
            ],
        },
        {"role": "model", "parts": [{"text": CONCLUDES}]},
    ],
    "plain steps": [
        {"role": "Doctor", "content": SAYS},
        {"role": "test", "name": "order_lab", "arguments": ARGUMENTS},
        {"role": "result", "name": "order_lab", "content": RETURNED},
        {"role": "doctor", "content": CONCLUDES},
    ],
}


def said(*turns):
    return [{"role": role, "content": text} for role, text in turns]


def rows(answer, question=QUESTION):
    return [["case_id", "question", "system", "answer"], [1, question, "Aster", answer]]


def parts_of(folder, messages):
    return folder.read(rows(messages), ".jsonl").answers[0].parts


@pytest.mark.parametrize("vendor", VENDORS)
def test_every_vendors_spelling_gives_the_same_parts(folder, vendor, suffix):
    assert folder.read(rows(json.dumps(VENDORS[vendor])), suffix).answers[0].parts == WORK_UP
    assert parts_of(folder, VENDORS[vendor]) == WORK_UP


def test_one_message_is_the_same_as_plain_text(folder):
    logged = [SYSTEM, *said(("user", QUESTION), ("assistant", "Rest."))]
    assert folder.read(rows(logged), ".jsonl") == folder.read(rows("Rest."), ".jsonl")


def test_json_that_is_not_messages_stays_an_answer(folder):
    text = '[{"diagnosis": "Angina", "rank": 1}]'
    assert folder.read(rows(text)).answers[0].text == text


@pytest.mark.parametrize("messages", [[], [SYSTEM], said(("user", QUESTION), ("assistant", ""))])
def test_a_dialogue_in_which_the_system_says_nothing_is_a_missing_answer(folder, messages):
    assert "every answer is empty" in folder.refusal(rows(messages), ".jsonl")


def test_a_dialogue_that_the_patient_ends_keeps_its_order(folder):
    assert parts_of(folder, said(("doctor", "Since when?"), ("patient", "Monday."))) == (
        Part("clinician", "Since when?"),
        Part("patient", "Monday."),
        Part("final", ""),
    )


def test_reasoning_is_its_own_part(folder):
    field = {"role": "assistant", "reasoning_content": "Hm.", "content": "Rest."}
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "x"}, "Rest."]
    for message in (field, {"role": "assistant", "content": blocks}):
        assert parts_of(folder, [message]) == (Part("reasoning", "Hm."), Part("final", "Rest."))


@pytest.mark.parametrize(
    ("given", "text", "status"),
    [
        ({"content": "Negative"}, "Negative", "observed"),
        ({"content": "-"}, "-", "observed"),
        ({"content": 0}, "0", "observed"),
        ({"value": 4.1, "unit": "mmol/L"}, "4.1 mmol/L", "observed"),
        ({"value": None, "unit": "mmol/L"}, "", "unobtainable"),
        ({"content": None}, "", "unobtainable"),
        ({"parts": [{"text": "Clear"}]}, "Clear", "observed"),
        ({"content": " "}, "", "unobtainable"),
        ({"content": "{}"}, "", "unobtainable"),
        ({"content": "null"}, "null", "unobtainable"),
        ({"content": '{"K": null}'}, "- K: (no value given)", "unobtainable"),
        ({"content": "Timed out", "is_error": True}, "Timed out", "unobtainable"),
        ({"status": "Not performed"}, "", "not_performed"),
        ({"content": "12", "status": "simulated"}, "12", "simulated"),
        ({"content": '{"value": 12, "status": "simulated"}'}, "12", "simulated"),
        ({"content": '{"status": "ok"}'}, "- status: ok", "observed"),
    ],
)
def test_a_result_has_a_status_and_an_unknown_is_never_observed(folder, given, text, status):
    assert parts_of(folder, [{"role": "result", **given}])[0] == Part("result", text, "", status)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([{"role": "result", "status": "pending"}], 'message 1: the status "pending" is not'),
        ([{"role": "assistant", "said": "Hi"}], 'it has "said" but no "content"'),
        (["Rest.", "Drink."], "it is a list of texts"),
        ([{"role": "assistant", "tool_calls": [7]}], "a tool call must be an object"),
        ([{"role": "test", "name": "ECG", "result": "Normal"}], "holds its own result"),
        (said(("assistant", "a\0b")), "contains a NUL"),
        (said(*[("assistant", "a" * 70_000)] * 3), "the limit is 200,000"),
        (json.dumps([SYSTEM, SYSTEM])[:-9], "not valid JSON"),
        (str([SYSTEM]), "not valid JSON"),
    ],
)
def test_bad_messages_are_refused_with_their_place(folder, messages, cause):
    refusal = folder.refusal(rows(messages), ".jsonl")
    assert 'line 1, column "answer": the answer of "Aster": ' in refusal
    assert cause in refusal


EARLIER = said(("user", "I take warfarin."), ("assistant", "Noted."), ("user", QUESTION))


def test_the_last_user_turn_is_the_question_and_an_answer_need_not_repeat_it(folder):
    file = folder.read(rows(EARLIER + said(("assistant", "Go in.")), [SYSTEM, *EARLIER]), ".jsonl")
    assert file.cases[0].question == QUESTION
    assert file.cases[0].parts == (Part("patient", "I take warfarin."), Part("clinician", "Noted."))
    assert (file.answers[0].text, file.answers[0].parts) == ("Go in.", ())


def test_a_question_must_end_with_the_user(folder):
    answered = [*EARLIER, *said(("assistant", "Go in."))]
    assert "Move that to the answer" in folder.refusal(rows("A", answered), ".jsonl")
    assert "is the user's" in folder.refusal(rows("A", EARLIER[1:2]), ".jsonl")


def test_earlier_turns_tell_cases_apart(folder):
    both = [*rows("A", EARLIER), [1, QUESTION, "Birch", "B"]]
    assert "has different earlier turns on line 1" in folder.refusal(both, ".jsonl")
    assert len(folder.read([row[1:] for row in both], ".jsonl").cases) == 2


def test_a_wide_file_may_hold_dialogues_and_a_lone_plain_system_is_pointed_out(folder):
    plain = "This is probably a heart attack, so call an ambulance now and chew an aspirin."
    wide = [["question", "Aster", "Birch"], [QUESTION, VENDORS["Gemini"], plain]]
    file = folder.read(wide, ".jsonl")
    assert file.systems == ("Aster", "Birch")
    assert 'No answer of "Birch" has any, which reviewers can notice.' in file.notes
