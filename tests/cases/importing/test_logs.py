"""Answers as APIs and tools log them. The shapes follow the types in each vendor's own library."""

import base64
import io
import json

import pytest
from PIL import Image

from annotate.errors import Refusal
from cases.importing.pipeline import reading_files
from cases.material.parts import Part
from cases.tables import archives
from tests.cases.importing.files import DOSE, FEVER, MILD, ONE, YES
from tests.cases.importing.test_formats import answers, lines, said

THOUGHT = (Part("reasoning", "Hm."), Part("final", MILD))
HALVES = (MILD[:10], MILD[10:])


def openai(body, code=200):
    return {"response": {"status_code": code, "body": body}, "error": None}


def chat(stop, **message):
    choice = {"finish_reason": stop, "message": {"role": "assistant", **message}}
    return {"id": "chatcmpl-1", "object": "chat.completion", "model": "Aster", "choices": [choice]}


def response(*items, **more):
    return {"id": "resp_1", "object": "response", "model": "Aster", "output": items, **more}


def anthropic(stop, *blocks):
    message = {"role": "assistant", "model": "Aster", "stop_reason": stop, "content": blocks}
    return {"result": {"type": "succeeded", "message": message}}


def gemini(stop, *parts):
    candidate = {"finishReason": stop, "content": {"role": "model", "parts": parts}}
    return {"response": {"modelVersion": "Aster", "candidates": [candidate]}}


REASONING = {"type": "reasoning", "content": [], "summary": [{"text": "Hm."}]}
# Each has its id's key, a request, a good reply, and replies that are no answer.
BATCHES = {
    "OpenAI chat": (
        "custom_id",
        {"body": {"messages": said(FEVER)}},
        openai(chat("stop", content=MILD, reasoning_content="Hm.")),
        [
            {"response": None, "error": {"code": "batch_expired"}},
            openai({"error": {"message": "Too long."}}, 400),
            openai(chat("error", content="The first")),
        ],
    ),
    "OpenAI Responses": (
        "custom_id",
        {"body": {"input": FEVER}},
        openai(
            response(
                REASONING,
                {"type": "web_search_call", "status": "completed", "action": {"query": "fever"}},
                {"role": "assistant", "content": [{"type": "output_text", "text": MILD}]},
            )
        ),
        [
            openai(response(status="cancelled")),
            openai(response(REASONING, incomplete_details={"reason": "max_output_tokens"})),
        ],
    ),
    "Anthropic": (
        "custom_id",
        {"params": {"system": "You are Aster.", "messages": said(FEVER, "Answer:")}},
        anthropic(
            "end_turn",
            {"type": "thinking", "thinking": "Hm.", "signature": "x"},
            {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
            {"type": "web_search_tool_result", "tool_use_id": "s", "content": []},
            {"type": "text", "text": HALVES[0]},
            {"type": "text", "text": HALVES[1], "citations": [{"url": "https://example.org"}]},
        ),
        [
            {"result": {"type": "errored", "error": {"type": "error"}}},
            {"result": {"type": "canceled"}},
            {"result": {"type": "expired"}},
        ],
    ),
    "Gemini": (
        "key",
        {"request": {"contents": [{"parts": [{"text": FEVER}]}]}},
        gemini(
            "STOP",
            {"text": "Hm.", "thought": True},
            {"text": None, "executable_code": {"code": "1"}},
            {"text": MILD, "thoughtSignature": "x"},
        ),
        [
            {"error": {"code": 3, "message": "Bad request."}},
            gemini("OTHER", {"text": "The first"}),
        ],
    ),
}


@pytest.mark.parametrize("vendor", BATCHES)
def test_a_batch_joins_by_id_and_only_answers_are_answers(folder, vendor):
    key, request, good, bad = BATCHES[vendor]
    results = [{key: f"c{n}"} | each for n, each in enumerate([good, *bad])]
    requests = lines(*({key: each[key]} | request for each in results))
    for files in (
        {"in.jsonl": requests, "out.jsonl": lines(*results[::-1])},
        {"in.jsonl": requests, "out.jsonl": lines(results[0]), "err.jsonl": lines(results[1])},
        {"both.jsonl": lines(*(each | request for each in results[::-1]))},
    ):
        file = folder.read_all(files)
        assert [(a.case, a.system, a.parts) for a in file.answers] == [("c0", "Aster", THOUGHT)]
        assert {(case.question, case.parts) for case in file.cases} == {(FEVER, ())}
        assert "failed" in " ".join(file.notes)
    assert "Add the file of requests" in folder.refusal(lines(*results), ".jsonl")


REFUSED = "(No answer was given.)"
FILTERED = {"type": "error", "error": {"message": "Output blocked by content filtering policy"}}
BLOCKS = [
    openai({"error": {"code": "invalid_prompt", "message": "Flagged."}}, 400),
    {"response": None, "error": {"code": "content_filter"}},
    openai(chat("content_filter", content="Flagged.")),
    openai(chat("content_filter: PROHIBITED_CONTENT")),
    openai(response(status="failed", error={"code": "bio_policy"})),
    anthropic("refusal", {"type": "text", "text": "The first"}),
    {"result": {"type": "errored", "error": FILTERED}},
    {"response": {"promptFeedback": {"blockReason": "SAFETY"}}},
    gemini("RECITATION", {"text": "The first"}),
]


@pytest.mark.parametrize("block", BLOCKS)
def test_every_vendors_block_is_its_models_refusal(folder, block):
    good, block = {"custom_id": "a"} | openai(chat("stop", content=YES)), {"custom_id": "b"} | block
    asked = [
        {"custom_id": label, "body": {"model": "latest", "messages": said(text)}}
        for label, text in (("a", FEVER), ("b", DOSE))
    ]
    for files in (
        {"in.jsonl": lines(*asked), "out.jsonl": lines(block, good)},
        {"in.jsonl": lines(*asked), "out.jsonl": lines(good), "err.jsonl": lines(block)},
        {"both.jsonl": lines(good | asked[0], block | asked[1])},
    ):
        found = sorted(answers(folder.read_all(files)))
        assert found == [("a", "Aster", YES), ("b", "Aster", REFUSED)]


def test_a_block_that_could_be_either_models_is_asked_about(folder):
    files = {"q.csv": [["custom_id", "question"], ["a", FEVER], ["b", DOSE]]}
    for name in ("Aster", "Birch"):
        reply = openai(chat("stop", content=YES) | {"model": name})
        files[f"{name}.jsonl"] = lines({"custom_id": "a"} | reply)
    with pytest.raises(Refusal, match="whose requests were blocked"):
        folder.read_all(files | {"err.jsonl": lines({"custom_id": "b"} | BLOCKS[0])})


def test_a_printed_block_is_a_refusal_too(folder):
    error = "Error code: 400 - {'error': {'message': 'Flagged.', 'code': 'content_filter'}}"
    sample = {"id": 1, "epoch": 1, "input": FEVER, "error": {"message": error}}
    log = {"eval": {"task": "t", "model": "Aster"}, "samples": [sample]}
    for file in (
        folder.read([["question", "gpt-4"], [FEVER, error]]),
        folder.read(json.dumps(log), ".json"),
    ):
        assert [answer.text for answer in file.answers] == [REFUSED]


def test_a_batchs_questions_may_be_a_table(folder):
    results = lines({"custom_id": "c0"} | BATCHES["Anthropic"][2])
    file = folder.read_all(
        {"q.csv": [["custom_id", "question"], ["c0", FEVER]], "a.jsonl": results}
    )
    assert (file.cases[0].question, file.answers[0].parts) == (FEVER, THOUGHT)
    assert 'Left out of the answers: blocks of the type "server_tool_use" (1)' in str(file.notes)


def test_a_script_may_keep_whole_replies_beside_its_questions(folder):
    reply = chat("stop", content=MILD)
    for record in (
        {"question": FEVER, "response": reply},
        {"request": {"messages": said(FEVER)}, "response": reply},
        {"contents": [{"parts": [{"text": FEVER}]}]} | gemini("STOP", {"text": MILD})["response"],
        {"question": FEVER, "model": "Aster", "answer": json.dumps(reply)},
        {"question": FEVER, "model": "Aster", "answer": MILD, "raw": reply},
        {"question": FEVER, "answers": [{"model": "Aster", "text": MILD}]},
        {"question": FEVER, "answers": {"Aster": MILD}},
        {"data": {"question": FEVER}, "run_of": {"model": "Aster", "output": MILD}},
    ):
        file = folder.read(lines(record), ".jsonl")
        assert (file.cases[0].question, answers(file)) == (FEVER, [("1", "Aster", MILD)])


@pytest.mark.parametrize(
    "error", ["Error code: 429 - {'error': {}}", "litellm.RateLimitError: slow down", "$ERROR$"]
)
def test_a_printed_error_is_no_answer(folder, error):
    file = folder.read(
        [["question", "gpt-4"], [FEVER, "Error in dosing is common."], [DOSE, error]]
    )
    assert answers(file) == [("1", "gpt-4", "Error in dosing is common.")]


def test_sharegpt_with_tools_and_a_turn_of_an_unknown_kind(folder):
    turns = [
        ("human", FEVER),
        ("function_call", '{"name": "temperature", "arguments": {"site": "ear"}}'),
        ("observation", "38.5"),
        ("critic", "Aster did well."),
        ("gpt", MILD),
    ]
    record = {"model": "Aster", "system": "You are Aster."}
    record |= {"conversations": [{"from": who, "value": text} for who, text in turns]}
    file = folder.read(lines(record), ".jsonl")
    assert (file.cases[0].question, file.cases[0].fields, file.systems) == (FEVER, {}, ("Aster",))
    assert file.answers[0].parts == (
        Part("test", "- site: ear", "temperature"),
        Part("result", "38.5", "", "observed"),
        Part("final", MILD),
    )
    assert 'Left out of the answers: turns of the role "critic" (1).' in file.notes


def test_two_conversations_side_by_side(folder):
    record = {"model_a": "Aster", "conversation_a": said(FEVER, YES)}
    record |= {"model_b": "Birch", "conversation_b": said(FEVER, MILD)}
    assert answers(folder.read(lines(record), ".jsonl")) == [
        ("1", "Aster", YES),
        ("1", "Birch", MILD),
    ]


def test_a_list_of_texts_is_the_patients_turns(folder):
    rows = [
        ["inputs", "model", "answer"],
        [[DOSE, FEVER], "Aster", YES],
        [[DOSE, FEVER], "B", MILD],
    ]
    file = folder.read(rows, ".jsonl", question="inputs")
    assert [(c.parts, c.question) for c in file.cases] == [((Part("patient", DOSE),), FEVER)]
    assert len(file.answers) == 2


def test_a_file_for_each_system_with_the_questions_in_another(folder):
    reply = {"question_id": 1, "model_id": "Aster", "choices": [{"turns": [ONE, MILD]}]}
    asked = lines({"question_id": 1, "turns": [DOSE, FEVER]})
    [answer] = folder.read_all({"question.jsonl": asked, "a.jsonl": lines(reply)}).answers
    assert [part.markdown for part in answer.parts] == [ONE, FEVER, MILD]
    texts = {"question": FEVER, "Aster": YES, "Birch": MILD}
    files = {f"{name}.jsonl": lines({"question_id": 1, "text": t}) for name, t in texts.items()}
    file = folder.read_all(files, question="text")
    assert answers(file) == [("1", "Aster", YES), ("1", "Birch", MILD)]


def test_a_document_says_which_of_its_lists_was_read(folder):
    turns = [{"role": "USER", "body": FEVER}, {"role": "ASSISTANT", "body": MILD}]
    vignettes = [{"data": {"presentation": DOSE, "advice": ONE}, "age": 40}]
    document = json.dumps(
        {"model": "Aster", "vignettes": vignettes, "chats": [[{"messages": turns}]]}
    )
    file = folder.read(document, ".json")
    assert answers(file) == [("1", "Aster", MILD)]
    assert 'Read the list "chats", and passed over "vignettes".' in file.notes
    paths = {"question": "data.presentation", "answer": "data.advice"}
    assert answers(folder.read(document, ".json", sheet="vignettes", **paths)) == [
        ("1", "Aster", ONE)
    ]


def test_promptfoos_lines_and_errors(folder):
    row = {"provider": {"id": "Aster"}, "promptIdx": 0, "testCase": {"vars": {"ask": FEVER}}}
    graded = row | {"testIdx": 0, "response": {"output": MILD}, "error": "An assertion failed"}
    blocked = row | {"testIdx": 1, "response": {"output": "No.", "finishReason": "content_filter"}}
    failed = row | {"testIdx": 2, "response": {"error": "API error: 500"}}
    file = folder.read(lines(graded, blocked, failed), ".jsonl")
    assert [answer.text for answer in file.answers] == [MILD, REFUSED]


def picture(grey):
    Image.new("L", (1, 1), grey).save(out := io.BytesIO(), "PNG")
    return base64.b64encode(out.getvalue()).decode()


def test_inspects_default_log_with_a_search_and_an_image(tmp_path, folder, monkeypatch):
    search = {"type": "tool_use", "tool_type": "web_search", "name": "web_search", "result": "x"}
    asked = [{"type": "text", "text": FEVER}, {"type": "image", "image": "attachment://a"}]
    sample = {"id": 1, "epoch": 1, "input": said(asked)}
    sample["attachments"] = {"a": f"data:image/png;base64,{picture(9)}"}
    sample["messages"] = [{"role": "assistant", "source": "generate", "content": [search, MILD]}]
    with archives.ZipFile(path := tmp_path / "log.eval", "w", archives.ZIP_ZSTANDARD) as log:
        log.writestr("header.json", json.dumps({"eval": {"task": "t", "model": "Aster"}}))
        log.writestr("samples/1_epoch_1.json", json.dumps(sample) + " " * 2**20)
    with reading_files([path]) as reading:
        assert answers(file := reading.result()) == [("t-1", "Aster", MILD)]
        assert file.cases[0].images[0].read_bytes() == base64.b64decode(picture(9))
    packed = path.read_bytes()
    assert "damaged" in folder.refusal(packed.replace(b"\x28\xb5\x2f\xfd", b"\0" * 4), ".eval")
    monkeypatch.setattr("cases.tables.limits.FILE_MEGABYTES", 1)
    assert "over the limit of 1 MB" in folder.refusal(packed, ".eval")


def test_images_tell_cases_apart_and_none_is_fetched(folder):
    blocks = [
        {"type": "image", "source": {"media_type": "image/png", "data": picture(1)}},
        {"inlineData": {"mimeType": "image/png", "data": picture(2)}},
        {"type": "image_url", "image_url": {"url": "https://example.org/rash.png"}},
    ]
    file = folder.read(lines(*({"messages": said([FEVER, b], MILD)} for b in blocks)), ".jsonl")
    assert [len(case.images) for case in file.cases] == [1, 1, 0]
    assert "images that are not with the file" in " ".join(file.notes)


def test_an_empty_conversation_is_named_and_a_systems_spellings_are_one(folder):
    records = [
        {"model": "Aster", "chat": []},
        {"model": "Aster", "chat": said(FEVER, MILD)},
        {"model": "Ａｓｔｅｒ.", "chat": said(DOSE, ONE)},
    ]
    file = folder.read(lines(*records), ".jsonl")
    assert answers(file) == [("1", "Aster", MILD), ("2", "Aster", ONE)]
    assert 'Left out, since the user says nothing: "line 1".' in file.notes
