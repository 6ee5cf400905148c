"""An invented case to work up, and models on the mock endpoint that follow a script."""

import json
from datetime import date

from cases.material.answer_file import AnswerFile, CaseRow
from cases.material.chart import Chart, Entry
from reviews.collecting.listing import list_models
from tests.reviews.collecting.endpoint import completion
from tests.reviews.collecting.studies import FREE, draft_of

OPENING = "A woman of 41 has had pain in the right upper abdomen since yesterday."
REFERENCE = "Acute cholecystitis"
STORY = "STORY-CANARY. The pain began after a fatty meal, and spreads to her right shoulder."
PRICES = {"Full blood count": 10, "Abdominal ultrasound": 120, "Lipase": 15, "Chest CT": 400}


def entries(*lines):
    split = (line.partition(" = ") for line in lines)
    return tuple(Entry(tuple(names.split("/")), text) for names, _, text in split)


CHART = Chart(
    STORY,
    entries(
        "Vital signs/Temperature = 38.4 °C",
        "Vital signs/Heart rate = 104",
        "Abdominal examination/Palpation = EXAM-CANARY. Murphy's sign is positive.",
    ),
    entries(
        "Blood tests/WBC = 14.2 × 10^9/L",
        "Blood tests/Haemoglobin = 13.1 g/dL",
        "Blood tests/Lipase = 40 U/L",
        "Blood tests/ALT = 52 U/L",
        "Urinalysis/Glucose = Negative",
        "Imaging/Ultrasound of the abdomen/Findings = TEST-CANARY. Wall of 6 mm, with stones.",
        "Biopsy/Left axillary lymph node/Findings = Reactive.",
    ),
)


def draft(cases=1, chart=CHART, prices=PRICES, reviewers=3):
    rows = (
        CaseRow(f"c{n}", OPENING, f"c{n}", {"reference": REFERENCE}, (), chart=chart)
        for n in range(cases)
    )
    listed = {"region": "Here", "date": date(2027, 1, 1), "currency": "EUR", "tests": prices}
    analysis = {"prices": listed if prices else None}
    return draft_of(AnswerFile(tuple(rows), (), (), ()), "sequential", reviewers, analysis=analysis)


def listed(study, *systems, price=0, laboratory=None, **encounter):
    given = FREE | {"price_in": price, "price_out": price}
    encounter = {"patient": given | {"model": "patient"}} | encounter
    if laboratory is not None:
        encounter["laboratory"] = given | {"model": "laboratory"} | laboratory
    document = {"systems": {name: given | {"model": name.lower()} for name in systems}}
    list_models(study, None, document | {"encounter": encounter}, "The test")
    return study


def call(name, arguments, **more):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"type": "function", "function": {"name": name, "arguments": written}, **more}


def ask(question):
    return call("ask_patient", {"question": question})


def order(test):
    return call("order_test", {"test": test})


def diagnose(diagnosis):
    return call("give_diagnosis", {"diagnosis": diagnosis})


def as_reply(move):
    """A text, a call, a list of calls, or a whole reply."""
    if isinstance(move, tuple):
        return move
    if isinstance(move, str):
        return completion(move)
    return completion(None, "tool_calls", tool_calls=move if isinstance(move, list) else [move])


def playing(endpoint, **scripts):
    """By model: its moves in order, or a function of the request. A patient needs none."""

    def reply(asked):
        script = scripts.get(asked.body["model"], lambda _: "Since last night.")
        if callable(script):
            return as_reply(script(asked))
        return as_reply(script[sum(m["role"] == "assistant" for m in asked.body["messages"])])

    endpoint.reply = reply


def requests_to(endpoint, model):
    return [asked.body for asked in endpoint.asked if asked.body["model"] == model]


def last_told(endpoint, model):
    """The replies that it had had by its last request."""
    return [m["content"] for m in requests_to(endpoint, model)[-1]["messages"][2::2]]


def shapes(source):
    return [(p["kind"], p["label"], p["status"], p["markdown"]) for p in source.parts]
