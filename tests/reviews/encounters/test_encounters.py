import json
from dataclasses import replace

import pytest

from annotate.errors import Refusal
from cases.material.transcript import write_transcript
from cases.models import Answer
from reviews.collecting import steering
from reviews.collecting.owed import estimate
from reviews.encounters.turns import Encounter, Turn
from reviews.models.collecting import Call
from reviews.models.respondent_kinds import Kind
from reviews.setup.drafting import change_settings
from reviews.setup.launch import launch
from reviews.setup.simulator_check import begin_check
from tests.reviews.collecting.endpoint import completion, error
from tests.reviews.collecting.studies import FREE, begin, collect, draft_of, listing, sealed, work
from tests.reviews.encounters.clinic import (
    CHART,
    STORY,
    ask,
    call,
    diagnose,
    draft,
    entries,
    last_told,
    listed,
    order,
    playing,
    requests_to,
    shapes,
)
from tests.support.studies import sweep

pytestmark = pytest.mark.django_db


def test_a_work_up_holds_the_charts_text_and_nobody_learns_more_than_their_part(endpoint):
    study = listed(draft(), "Birch", budget=200)
    signed = ask("When did it begin?") | {"id": "x1", "extra_content": {"google": {"s": "sig"}}}
    moves = [
        completion("I will take a history.</tool_call>", "tool_calls", tool_calls=[signed]),
        "<think>Gallstones?</think>Any fever?",
        [order("abdominal exam"), order("cbc"), order("TSH")],
        order("US_abdomen"),
        diagnose("Gallbladder_inflammation"),
    ]
    playing(endpoint, birch=moves)
    assert collect(study).outcomes == "1 answered"

    answer = sealed()["c0", "Birch"]
    assert shapes(answer) == [
        ("clinician", "", "", "When did it begin?"),
        ("patient", "", "", "Since last night."),
        ("clinician", "", "", "Any fever?"),
        ("patient", "", "", "Since last night."),
        ("test", "Examination", "", "Abdominal examination"),
        ("result", "", "observed", "EXAM-CANARY. Murphy's sign is positive."),
        ("test", "Full blood count", "", ""),
        ("result", "", "observed", "- WBC: 14.2 × 10^9/L\n- Haemoglobin: 13.1 g/dL"),
        ("test", "TSH", "", ""),
        ("result", "", "unobtainable", "Not available."),
        ("test", "Abdominal ultrasound", "", ""),
        (
            "result",
            "Ultrasound of the abdomen",
            "observed",
            "TEST-CANARY. Wall of 6 mm, with stones.",
        ),
        ("reasoning", "", "", "I will take a history.\n\nGallstones?"),
        ("final", "", "", "Gallbladder inflammation"),
    ]
    assert answer.measures["tokens"] == 5 * 120  # The patient's are not the system's.
    last = requests_to(endpoint, "birch")[-1]
    assert last["messages"][1]["tool_calls"] == [signed]
    # 10 for the blood count, the list's median of 67.50 for a test with no price, and 120.
    assert last["messages"][-1]["content"].endswith("Cost: 120.00 EUR. Left: 2.50.")
    assert "CANARY" not in json.dumps(requests_to(endpoint, "birch")[:3])
    assert "STORY" not in json.dumps(requests_to(endpoint, "birch"))
    heard = requests_to(endpoint, "patient")[-1]
    assert [m["content"] for m in heard["messages"][1:]] == [
        *("When did it begin?", "Since last night.", "Any fever?")
    ]
    assert heard["messages"][0]["content"].endswith(f"\n\n{STORY}")
    assert "cholecystitis" not in json.dumps([a.body for a in endpoint.asked]).lower()
    sweep("cases")
    assert Answer.objects.get().state == Answer.State.READY


def test_a_slip_gets_a_plain_reply_costs_a_turn_and_is_counted(endpoint):
    moves = [
        call("order_test", '{"test": "cb'),
        call("order_test", '{"test": [1e999]}'),
        call("order_test", '{"test": "a\\ud800"}'),
        '<tool_call>{"name": "ask_patient"',
        completion("", "length"),
        call("prescribe", {"drug": "morphine"}),
        order("all tests"),
        order("lipase\0"),
        order("serum lipase"),
        ask("Pain?"),
        ask("pain?"),
        "It is her gallbladder.",
    ]
    playing(endpoint, birch=moves)
    collect(listed(draft(), "Birch", max_turns=11))
    answer, told = sealed()["c0", "Birch"], last_told(endpoint, "birch")
    assert answer.origin["encounter"] == {
        "turns": 11,
        "limit": "turns",
        "slips": {"malformed": 5, "unknown_tool": 1, "vague": 1, "loop": 2},
        "as_expected": {},
        "told_by_patient": 0,
        "told_by_results": 0,
    }
    assert told[0] == 'order_test takes a JSON object with the text "test".'
    assert told[5].startswith("There is no such tool. Use one of: ask_patient, order_test")
    assert told[6].startswith("Too vague.")
    assert told[10].endswith("You have reached the limit. Give your final diagnosis now.")
    last = requests_to(endpoint, "birch")[-1]
    assert [tool["function"]["name"] for tool in last["tools"]] == ["give_diagnosis"]
    assert last["messages"][1]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert [shape[:3] for shape in shapes(answer)] == [
        ("test", "All tests", "not_performed"),
        ("test", "Lipase", ""),
        ("result", "", "observed"),
        ("test", "Lipase", "not_performed"),
        *(("clinician", "", ""), ("patient", "", ""), ("clinician", "", "")),
        ("result", "", "not_performed"),
        ("final", "", ""),  # A limit after five turns that can be seen would tell of a model.
    ]
    assert answer.parts[-1]["markdown"] == "It is her gallbladder."


def test_at_a_limit_nothing_more_is_done_and_every_encounter_ends(endpoint):
    playing(
        endpoint,
        birch=[[order("lipase"), order("chest CT"), order("cbc")], diagnose("Gallstones")],
        cedar=lambda asked: ask(f"And {len(asked.body['messages'])}?"),
        maple=[completion(None, refusal="I cannot help.")],
    )
    study = listed(draft(), "Birch", "Cedar", "Maple", budget=100, max_turns=3)
    assert collect(study).outcomes == "1 answered, 1 refused, 1 empty"
    birch, cedar = sealed()["c0", "Birch"], sealed()["c0", "Cedar"]
    assert shapes(birch)[2:] == [
        ("test", "Chest CT", "not_performed", "That would pass the budget."),
        ("final", "asked for, with no budget left", "", "Gallstones"),
    ]
    assert (cedar.origin["encounter"]["turns"], len(requests_to(endpoint, "cedar"))) == (3, 4)
    assert shapes(cedar)[-1][1::2] == ("asked for, with no turn left", "(No answer was given.)")


def test_an_order_is_charged_for_what_it_gets_and_refused_only_if_it_was_had(endpoint):
    tests = entries(
        *("Complete blood count/WBC = 14", "Complete blood count/Platelets = 90"),
        *("Serum/Na = 122", "Urinalysis/Na = 45", "Chest CT = Clear"),
    )
    prices = {"CBC": 10, "Sodium": 2, "Urinalysis": 5}
    prices |= {"CT chest without contrast": 300, "CT chest with contrast": 400}
    orders = ["WBC", "platelets", "sodium", "urine sodium", "Chest CT exam, without contrast"]
    orders += ["urine blood", "**Bone Marrow Examination**"]
    moves = [order(test) | {"id": "0"} for test in orders]
    playing(endpoint, birch=[*moves, diagnose("SIADH")])
    collect(listed(draft(chart=replace(CHART, tests=tests), prices=prices), "Birch"))
    assert [shape[1::2] for shape in shapes(sealed()["c0", "Birch"])[:-1]] == [
        *(("CBC", ""), ("Complete blood count", "- WBC: 14\n- Platelets: 90")),
        ("CBC", "That was done already."),
        *(("Sodium", ""), ("Na", "122"), ("Urinalysis", ""), ("Urinalysis, Na", "45")),
        *(("CT chest without contrast", ""), ("Chest CT", "Clear")),
        *(("Urine blood", ""), ("", "Not available.")),
        *(("Bone marrow examination", ""), ("", "Not available.")),
    ]
    history = requests_to(endpoint, "birch")[-1]["messages"]
    assert len({m["tool_call_id"] for m in history if m["role"] == "tool"}) == len(orders)


def test_long_results_are_in_the_estimate_and_long_thoughts_fit_an_answer(endpoint):
    study = draft(chart=replace(CHART, tests=entries("Lipase = " + "high " * 10_000)))
    most = estimate(listed(study, "Birch", price=1, max_turns=4), None, Kind.MODELS).most
    assert most > 4 * 10_000 / 1e6  # Each word is a token, in each of four later requests.
    thoughts = [Turn("", None, reasoning="x" * 90_000) for _ in range(3)]
    answer = write_transcript(Encounter(thoughts, diagnosis="Colic").transcript())
    assert 199_000 < len(answer) <= 200_000
    assert answer.endswith("Colic")


def test_a_patient_who_names_the_diagnosis_is_flagged_and_is_never_told_it(endpoint):
    study = draft(chart=replace(CHART, story="Her sister had acute cholecystitis."))
    playing(
        endpoint,
        birch=[ask("What is it?"), diagnose("That")],
        patient=lambda _: "<think>Hm.</think>I think it's cholecystitis.",
    )
    collect(listed(study, "Birch"))
    answer = sealed()["c0", "Birch"]
    assert shapes(answer)[1] == (
        "patient",
        "names the diagnosis",
        "",
        "I think it's cholecystitis.",
    )
    assert answer.origin["encounter"]["told_by_patient"] == 1
    assert "cholecystitis" not in json.dumps(requests_to(endpoint, "patient"))


@pytest.mark.parametrize("reply", [error(500), completion(None, refusal="No."), completion("")])
def test_a_patient_that_fails_leaves_a_missing_answer(endpoint, reply):
    playing(endpoint, birch=[ask("Pain?")], cedar=[diagnose("Colic")], patient=lambda _: reply)
    progress = collect(listed(draft(), "Birch", "Cedar"))
    assert [*sealed()] == [("c0", "Cedar")]
    assert progress.faults[0].startswith("Birch, 1 failed: The patient’s endpoint ")
    assert len(requests_to(endpoint, "birch")) == 1


def laboratory(asked):
    """It knows two names of a test that the chart has, and two of one that it lacks."""
    given = json.loads(asked.text)
    if "Entries" not in given:
        return f"{len(given['Record'])} units"
    same = {"Gallbladder sonar": "Ultrasound", "Heart enzymes": "Troponin"}
    same |= {"troponin": "Heart enzymes"}
    sought = same.get(given["Order"], "?")
    found = [int(n) for n, name in given["Entries"].items() if sought in name]
    return json.dumps({"entry": found[0] if found else -1 if "usual" in given["Order"] else 0})


@pytest.mark.parametrize("invents", [False, True])
def test_a_model_matches_an_order_and_one_test_has_one_result(endpoint, invents):
    start = [order("Gallbladder sonar"), order("the usual")]
    playing(
        endpoint,
        birch=[*start, order("troponin"), diagnose("A")],
        cedar=[*start, order("Heart enzymes"), diagnose("B")],
        laboratory=laboratory,
    )
    study = listed(draft(), "Birch", "Cedar", laboratory={}, invent_results=invents)
    collect(study)
    birch, cedar = (shapes(sealed()["c0", name]) for name in ("Birch", "Cedar"))
    assert birch[0][1] == "Abdominal ultrasound"  # by which it is priced
    assert birch[1][2:] == ("observed", "TEST-CANARY. Wall of 6 mm, with stones.")
    assert birch[2][2] == "not_performed"
    assert birch[4][2:] == cedar[4][2:]
    assert birch[4][2] == ("simulated" if invents else "unobtainable")
    asked = [json.dumps(body) for body in requests_to(endpoint, "laboratory")]
    assert not any("CANARY" in body for body in asked if "Entries" in body)
    assert not any("cholecystitis" in body for body in asked)

    endpoint.asked.clear()
    playing(endpoint, maple=[order("Troponin level"), diagnose("C")], laboratory=None)
    collect(listing(study, "Maple"))
    assert shapes(sealed()["c0", "Maple"])[1][2:] == birch[4][2:]


def test_the_cap_counts_the_patient_and_an_encounter_goes_on_from_its_last_turn(endpoint):
    study = listed(draft(), "Birch", price=1000, max_turns=4)
    playing(endpoint, birch=[ask("One?"), ask("Two?"), ask("Three?"), diagnose("Colic")])
    found = estimate(study, None, Kind.MODELS)
    with pytest.raises(Refusal, match="spending cap"):
        begin(study)
    begin(study, cap=1.6)
    assert work(study).paused_because == "The next call could pass the spending cap."
    assert Call.objects.get().encounter["turns"][0]["reply"] == "Since last night."
    steering.resume(study, None, Kind.MODELS, 10)
    progress = work(study)
    assert [asked.body["model"] for asked in endpoint.asked] == ["birch", "patient"] * 3 + ["birch"]
    assert progress.spent == pytest.approx(7 * 0.12)
    assert sealed()["c0", "Birch"].measures["cost"] == pytest.approx(4 * 0.12)
    assert found.unit == "encounter"
    assert progress.spent < found.most


def test_the_terms_are_frozen_but_a_patient_that_never_replied_can_be_mended(endpoint):
    study = listed(draft(), "Birch")
    playing(endpoint, birch=[ask("Pain?"), diagnose("Colic")], patient=lambda _: error(404))
    assert collect(study).paused_because.startswith("For the patient, the endpoint mock has no")
    with pytest.raises(Refusal, match="frozen"):
        listed(study, max_turns=5)
    listed(study, patient=FREE | {"model": "another"})
    steering.resume(study, None, Kind.MODELS)
    assert work(study).outcomes == "1 answered"
    with pytest.raises(Refusal, match="frozen"):
        listed(study, patient=FREE | {"model": "a third"})
    assert "another played the patient" in sealed()["c0", "Birch"].system.snapshot["tools"]


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        (lambda: listing(draft(), "Birch"), r"\[encounter.patient\]"),
        (lambda: listed(draft(prices=None), "Birch", budget=5), "price list"),
        (lambda: listed(draft_of(), "Birch"), "no case holds"),
        (lambda: listed(draft(), "Birch", invent_results=True), "encounter.laboratory"),
    ],
)
def test_what_cannot_be_run_is_refused_before_anything_is_sent(endpoint, study, cause):
    with pytest.raises(Refusal, match=cause):
        collect(study())
    assert not endpoint.asked


def test_a_reply_that_cannot_be_taken_pauses_and_is_paid_for_once(endpoint, monkeypatch):
    monkeypatch.setattr("reviews.collecting.clinic.take_turns", None)
    playing(endpoint, birch=[diagnose("Colic")])
    assert "met an error" in collect(listed(draft(), "Birch")).paused_because
    assert len(endpoint.asked) == 1


def test_the_simulators_check_keeps_a_case_hidden_and_shows_no_reference_early(endpoint):
    study = listed(draft(), "Birch")
    study.cases.update(split="hidden")
    change_settings(study, None, {"form": {"show_reference": False}})
    playing(endpoint, birch=[ask("Pain?"), diagnose("Colic")])
    collect(study, with_hidden=True)
    sweep("cases")
    study = launch(study)
    with pytest.raises(Refusal, match="Lock the study first"):
        begin_check(study, None)
    study.state = "locked"
    assert [case.split for case in begin_check(study, None).study.cases.all()] == ["hidden"]
