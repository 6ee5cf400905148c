"""Against a mock endpoint on loopback."""

import base64
import re
import time
from dataclasses import replace
from email.utils import formatdate
from threading import Barrier

import pytest
from PIL import Image

from annotate.errors import Refusal
from cases.material.parts import Part
from cases.models import CaseImage
from reviews.collecting import steering
from reviews.collecting.collector import COLLECTING
from reviews.collecting.endpoint import Endpoint, Request, _arguments, ask
from reviews.collecting.owed import estimate
from reviews.models.collecting import Call
from reviews.models.respondent_kinds import Kind
from reviews.setup.launch import launch
from tests.annotate.operations.contents import everything
from tests.reviews.collecting.endpoint import KEY, completion, error
from tests.reviews.collecting.studies import (
    begin,
    collect,
    draft_of,
    listing,
    questions,
    sealed,
    work,
)
from tests.support.services import free_port
from tests.support.studies import key_holder, sign_in

pytestmark = pytest.mark.django_db


def test_every_case_goes_to_every_system_and_is_sealed_with_its_facts(endpoint, tmp_path):
    Image.new("RGB", (8, 8), "red").save(image := tmp_path / "rash.png")
    turns = (
        Part("fact", "39 C", "Temperature", "observed"),
        Part("fact", "", "X-ray", "not_performed"),
        Part("patient", "I cough."),
        Part("clinician", "Since when?"),
    )
    file = questions(2, fields={0: {"reference": "THE-REFERENCE"}})
    first = replace(file.cases[0], parts=turns, images=(image,), guideline="THE-GUIDELINE")
    study = draft_of(replace(file, cases=(first, file.cases[1])))
    listing(listing(study, "One", prompt="Be brief.", runs=2, price_in=2, price_out=10), "Two")
    endpoint.reply = lambda asked: completion("Rest.", reasoning_content="Hmm.")
    progress = collect(study, cap=1)

    assert (progress.state, progress.outcomes) == ("finished", "6 answered")
    assert progress.spent == pytest.approx(4 * 0.0004)
    stored = sealed()
    runs = {(case, "One") for case in ("0", "1", "0 (run 2)", "1 (run 2)")}
    assert stored.keys() == runs | {("0", "Two"), ("1", "Two")}
    [pixels] = {bytes(each.content) for each in CaseImage.objects.all()}
    assert CaseImage.objects.count() == 2
    url = f"data:image/png;base64,{base64.b64encode(pixels).decode()}"
    sent = next(a for a in endpoint.asked if a.what == ("one", "What helps with complaint 0?"))
    facts = "Temperature: 39 C\n\nX-ray (not performed, so the result is unknown)"
    picture = {"type": "image_url", "image_url": {"url": url}}
    assert sent.body == {
        **{"model": "one", "temperature": 0.5, "max_tokens": 100},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": f"{facts}\n\nI cough."},
            {"role": "assistant", "content": "Since when?"},
            {"role": "user", "content": [{"type": "text", "text": sent.text}, picture]},
        ],
    }
    assert sent.headers["Authorization"] == f"Bearer {KEY}"
    one = stored["0", "One"]
    assert [part["markdown"] for part in one.parts] == ["Hmm.", "Rest."]
    assert one.measures["seconds"] > 0
    assert (one.measures["tokens"], one.measures["cost"]) == (120, pytest.approx(0.0004))
    assert one.origin.items() >= {"version": "m-2026-01", "finish_reason": "stop"}.items()
    assert one.system.snapshot.items() >= {"prompt": "Be brief.", "temperature": 0.5}.items()
    assert not Call.objects.filter(reply__isnull=False).exists()
    assert estimate(study, None, Kind.MODELS).calls == 0


@pytest.mark.parametrize(
    ("reply", "outcome", "text"),
    [
        (completion(None, refusal="I cannot help."), "refused", "I cannot help."),
        (completion(None, "content_filter"), "refused", "(No answer was given.)"),
        (error(400, code="content_filter"), "refused", "(No answer was given.)"),
        *(
            (blocked, "refused", "(No answer was given.)")
            for blocked in (
                error(403, code=403, metadata={"reasons": ["self-harm"]}),
                (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, {}),
                error(400, code="invalid_prompt"),
                error(400, code="bio_policy"),
                error(400, code="content_policy_violation"),
            )
        ),
        (completion("Take 5", "model_length"), "cut_off", "Take 5"),
        (completion(" \n"), "empty", "(No answer was given.)"),
        (completion("Take 5", "length"), "cut_off", "Take 5"),
        (completion(f"A\0 {KEY}", usage=None), "answered", "A [key]"),
    ],
)
def test_a_refusal_an_empty_and_a_cut_off_answer_are_recorded_as_that(
    endpoint, reply, outcome, text
):
    endpoint.in_turn(reply)
    collect(listing(draft_of(questions(1)), "One"))
    [source] = sealed().values()
    assert (source.origin["outcome"], source.original, len(endpoint.asked)) == (outcome, text, 1)


@pytest.mark.parametrize(
    "fault",
    [
        (200, b"<html>Bad gateway</html>", {"Content-Type": "text/html"}),
        (200, b'{"choices": [{"message": {"content": "Take', {}),
        (200, {"choices": []}, {}),
        (200, {"choices": [{"message": {"content": ["Rest."]}}]}, {}),
        (200, {"error": {"message": KEY}}, {}),
        completion("Take half a", "error"),
        (200, {"choices": [{"message": {"content": "Take"}, "error": {"code": 502}}]}, {}),
        error(500),
        None,
        lambda: time.sleep(0.6),
    ],
)
def test_a_fault_is_tried_again_and_then_the_answer_is_missing(endpoint, settings, caplog, fault):
    settings.CALLS_AT_ONCE, settings.CALL_SECONDS = 1, 0.3 if callable(fault) else 60
    study, left = listing(draft_of(questions(2)), "One"), [4, 1]

    def reply(asked):
        left[case := int(asked.text[-2])] -= 1
        return completion() if left[case] < 0 else fault() if callable(fault) else fault

    endpoint.reply = reply
    progress = collect(study)
    assert (progress.state, progress.outcomes) == ("finished", "1 answered, 1 failed")
    assert (list(sealed()), left) == ([("1", "One")], [0, -1])
    assert progress.faults[0].startswith("One, 1 failed: The endpoint")
    assert KEY not in f"{everything()} {caplog.text}"
    assert collect(study).outcomes == "1 answered"
    assert left == [-1, -1]


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "1"},
        lambda: {"retry-after-ms": "1000", "Retry-After": "500"},
        lambda: {"Retry-After": formatdate(time.time() + 2, usegmt=True)},
    ],
)
def test_nothing_is_sent_until_retry_after_has_passed(endpoint, settings, header):
    settings.CALLS_AT_ONCE = 1
    endpoint.in_turn(lambda: error(429, header()))
    assert collect(listing(draft_of(), "One")).outcomes == "3 answered"
    limited, following, *_ = endpoint.asked
    assert following.at - limited.at >= 1


def test_a_long_rest_outlives_the_worker_and_fails_no_call(endpoint, settings, monkeypatch):
    settings.CALLS_AT_ONCE = 1
    monkeypatch.setattr("reviews.collecting.collector._IDLE_SECONDS", 0.1)
    endpoint.in_turn(error(429, {"Retry-After": "3600"}))
    collect(study := listing(draft_of(), "One"))
    progress = work(study)
    assert (progress.state, progress.done, len(endpoint.asked)) == ("running", 0, 1)
    assert progress.resting_until.timestamp() - time.time() > 3500


def test_calls_keep_to_the_limit_and_only_one_collector_makes_them(endpoint, settings):
    settings.CALLS_AT_ONCE, together = 3, Barrier(3)
    endpoint.reply = lambda _: (together.wait(20), time.sleep(0.05), completion())[-1]
    begin(study := listing(draft_of(), "One", "Two"))
    COLLECTING.take(0)
    assert (work(study).done, endpoint.asked) == (0, [])
    COLLECTING.revoke(0)
    assert (work(study).outcomes, endpoint.most_busy) == ("6 answered", 3)


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (error(401), "refused the API key (401)"),
        (error(429, code="insufficient_quota"), "has no credit"),
        (error(429, type="insufficient_quota", code="credit_balance_exhausted"), "has no credit"),
        (error(307, {"Location": "/elsewhere"}), "not at that address (307)"),
    ],
)
def test_what_every_call_would_meet_pauses_it_and_fails_none(endpoint, settings, reply, says):
    settings.CALLS_AT_ONCE = 1
    endpoint.in_turn(reply)
    progress = collect(study := listing(draft_of(), "One"))
    assert (progress.state, progress.done, len(endpoint.asked)) == ("paused", 0, 1)
    assert says in progress.paused_because
    steering.resume(study, None, Kind.MODELS)
    assert work(study).outcomes == "3 answered"


def test_an_endpoint_that_is_down_pauses_it(endpoint, settings):
    settings.ENDPOINTS = {"mock": f"http://127.0.0.1:{free_port()}/v1"}
    progress = collect(listing(draft_of(questions(9)), "One", price_out=1), cap=1)
    assert (progress.state, progress.done, progress.spent) == ("paused", 0, pytest.approx(0))
    assert "could not be reached" in progress.paused_because


def test_the_cap_is_never_passed_and_a_higher_one_goes_on(endpoint):
    """Each call may cost 1, and does cost 0.8."""
    endpoint.reply = lambda _: completion(usage=(5, 80))
    study = listing(draft_of(questions(6)), "One", price_out=10_000)
    found = estimate(study, None, Kind.MODELS)
    assert (found.calls, found.likely, found.most) == (6, pytest.approx(3), pytest.approx(6))
    with pytest.raises(Refusal, match="set a spending cap"):
        begin(study)
    progress = collect(study, cap=2.7)
    assert (progress.state, progress.done, progress.spent) == ("paused", 3, pytest.approx(2.4))
    assert "spending cap" in progress.paused_because
    with pytest.raises(Refusal, match="Collecting is paused"):
        launch(study)
    steering.resume(study, None, Kind.MODELS, cap=3.5)
    assert work(study).done == 4
    steering.finish(study, None, Kind.MODELS)
    assert (work(study).state, len(sealed()), len(endpoint.asked)) == ("finished", 4, 4)


def test_a_call_that_timed_out_counts_against_the_cap(endpoint, settings):
    settings.CALL_SECONDS = 0.1
    endpoint.reply = lambda _: time.sleep(0.3)
    progress = collect(listing(draft_of(questions(1)), "One", price_out=10_000), cap=2.5)
    assert (progress.state, progress.spent) == ("paused", 2)


def test_a_paused_collection_asks_nothing_and_a_discarded_one_leaves_nothing(endpoint):
    begin(study := listing(draft_of(), "One", price_out=10_000), cap=1)
    steering.pause(study, None, Kind.MODELS)
    assert (work(study).state, endpoint.asked) == ("paused", [])
    steering.resume(study, None, Kind.MODELS)
    assert work(study).done == 1
    steering.discard(study, None, Kind.MODELS)
    assert "Rest." not in str(everything())


def test_hidden_cases_take_a_consent_of_their_own(endpoint):
    study = listing(draft_of(questions(2, fields={0: {"split": "hidden"}})), "One")
    collect(study)
    assert [asked.text for asked in endpoint.asked] == ["What helps with complaint 1?"]
    with pytest.raises(Refusal, match="apart from hidden cases"):
        begin(study)
    collect(study, with_hidden=True)
    assert len(sealed()) == 2


def test_it_is_off_by_default_and_takes_no_address(settings):
    study = draft_of()
    with pytest.raises(Refusal, match="ANNOTATE_ENDPOINTS"):
        listing(study, "One")
    settings.ENDPOINTS = {"mock": "http://127.0.0.1:1/v1"}
    with pytest.raises(Refusal, match="must be one of mock"):
        listing(study, "One", endpoint="http://127.0.0.1:1/v1")
    listing(listing(study, "One"), "One")
    with pytest.raises(Refusal, match="has a system named one"):
        listing(study, "one")


def test_no_ambient_credential_reaches_an_endpoint(endpoint, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login AMBIENT password AMBIENT")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "AMBIENT")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: AMBIENT\nauthorization: AMBIENT")
    request = Request("m", [{"role": "user", "content": "Why?"}], 0, 9)
    assert ask(Endpoint(endpoint.url, "", 60), request).text == "Rest."
    assert "AMBIENT" not in str(endpoint.asked[0].headers)
    assert endpoint.asked[0].headers["Authorization"] == "Bearer none"
    hosted = _arguments(Endpoint("https://api.openai.com/v1", "", 1), request)
    assert (hosted["max_completion_tokens"], "max_tokens" in hosted) == (9, False)


def test_thinking_is_read_and_is_billed_against_the_cap(endpoint, settings):
    """Each call should cost at most 1, and does cost 5."""
    settings.CALLS_AT_ONCE = 1
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    _, body, _ = completion([thinking, {"type": "text", "text": "Rest."}], usage=(5, 20))
    body["usage"]["total_tokens"] = 505
    endpoint.reply = lambda _: (200, body, {})
    progress = collect(study := listing(draft_of(), "One", price_out=10_000), cap=12)
    assert (progress.state, progress.done, progress.spent) == ("paused", 2, pytest.approx(10))
    steering.finish(study, None, Kind.MODELS)
    work(study)
    [one, _] = sealed().values()
    assert [part["markdown"] for part in one.parts] == ["Hmm.", "Rest."]
    assert one.origin["tokens_out"] == 500


def test_a_call_that_is_always_told_to_wait_pauses_it_when_the_rest_are_in(endpoint, monkeypatch):
    monkeypatch.setattr("reviews.collecting.replies._USUAL_WAIT", 0.02)
    endpoint.reply = lambda asked: error(429) if asked.text.endswith("0?") else completion()
    progress = collect(study := listing(draft_of(), "One"))
    assert (progress.state, progress.done) == ("paused", 2)
    assert "asked to wait (429), 8 times in a row" in progress.paused_because
    endpoint.in_turn(error(429))
    steering.resume(study, None, Kind.MODELS)
    assert work(study).outcomes == "3 answered"


def test_a_setting_that_a_model_refuses_is_mended_until_it_has_replied(endpoint, settings):
    def reply(asked):
        for name in asked.body.keys() & {"temperature", "max_tokens"}:
            return error(400, code="unsupported_parameter", param=name)
        return completion()

    settings.CALLS_AT_ONCE, endpoint.reply = 1, reply
    progress = collect(study := listing(draft_of(), "One", limit_name="max_completion_tokens"))
    assert (progress.state, len(endpoint.asked)) == ("paused", 1)
    assert "does not take temperature" in progress.paused_because
    with pytest.raises(Refusal, match="only the model, the temperature and the limit"):
        listing(study, "One", price_out=1)
    client, page = sign_in(key_holder(study)), f"/studies/{study.slug}/collect/"
    change = page + re.search(r"\?change=\d+", client.get(page).text)[0]
    filled_in = client.get(change).context["listing"]
    values = {field.name: field.value() for field in filled_in if field.value() is not None}
    assert client.post(change, values | {"temperature": "", "action": "list"}).status_code == 302
    steering.resume(study, None, Kind.MODELS)
    assert work(study).outcomes == "3 answered"
    assert "temperature" not in sealed()["0", "One"].system.snapshot
    with pytest.raises(Refusal, match="frozen"):
        listing(study, "One", prompt="Try harder.")


@pytest.mark.parametrize(("counted", "outcomes"), [(2048, "1 failed"), (6000, "1 answered")])
def test_a_reply_to_a_case_that_was_cut_in_silence_is_no_answer(endpoint, counted, outcomes):
    file = questions(1)
    long = replace(file.cases[0], question="The patient has had a cough. " * 1000)
    endpoint.reply = lambda _: completion(usage=(counted, 20))
    assert collect(listing(draft_of(replace(file, cases=(long,))), "One")).outcomes == outcomes
