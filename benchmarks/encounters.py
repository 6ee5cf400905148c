"""What Annotate adds to each turn of an encounter, against an endpoint that replies at once.

    python -m benchmarks.encounters [--encounters 1000]

Each encounter has four questions, four orders and a diagnosis. The floor is the same requests,
sent one after another with nothing stored.
"""

import argparse
import json
import os
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Process

from benchmarks.installation import throwaway_installation

ORDERS = ("vital signs", "complete blood count", "CT of the chest", "serum ferritin")
MOVES = [
    *(("ask_patient", {"question": f"Have you had complaint {n}?"}) for n in range(4)),
    *(("order_test", {"test": test}) for test in ORDERS),
    ("give_diagnosis", {"diagnosis": "Pneumonia"}),
]
TURNS, REQUESTS = len(MOVES) - 1, len(MOVES) + 4


class Instant(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message: dict[str, object] = {"content": "Yes, for about a week now."}
        if "tools" in asked:
            name, given = MOVES[sum(each["role"] == "assistant" for each in asked["messages"])]
            message = {"tool_calls": [{"function": {"name": name, "arguments": json.dumps(given)}}]}
        usage = {"prompt_tokens": 500, "completion_tokens": 20}
        content = json.dumps({"choices": [{"message": message}], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


def run(encounters: int, url: str) -> None:
    from adjudication.external.collecting import take_a_turn
    from cases.material.answer_file import AnswerFile, CaseRow
    from cases.material.chart import Chart, Entry
    from cases.models import Answer
    from reviews.collecting import steering
    from reviews.collecting.endpoint import Endpoint, Request, ask
    from reviews.collecting.listing import list_models
    from reviews.collecting.owed import estimate
    from reviews.models.respondent_kinds import Kind
    from reviews.protocol.document import load_protocol
    from reviews.setup.additions import add_answers
    from reviews.setup.drafting import new_study

    tests = [Entry(("Complete blood count", f"Measure {n}"), f"{n} units") for n in range(30)]
    chart = Chart(
        "A cough and a fever, for a week. " * 30,
        tuple(Entry(("Vital signs", f"Sign {n}"), "Normal") for n in range(10)),
        (*tests, Entry(("Imaging", "Chest CT"), "A shadow in the lower lobe. " * 10)),
    )
    case = CaseRow("", "", "", {"reference": "Lobar pneumonia"}, (), chart=chart)
    cases = [
        replace(case, label=f"c{n}", group=f"c{n}", question=f"Patient {n} has a cough.")
        for n in range(encounters // 2)
    ]
    study = new_study(None, load_protocol("sequential").protocol).study
    add_answers(study, None, AnswerFile(tuple(cases), (), (), ()))
    model = {"endpoint": "mock", "model": "m", "token_limit": 500, "price_in": 1, "price_out": 1}
    listed = {"systems": {"One": model, "Two": model}, "encounter": {"patient": model}}
    list_models(study, None, listed, "The benchmark")

    start = time.perf_counter()
    terms = estimate(study, None, Kind.MODELS).terms
    steering.start(study, None, Kind.MODELS, cap=1000, with_hidden=False, agreed_to=terms)
    while take_a_turn():
        pass
    took = time.perf_counter() - start
    assert Answer.objects.count() == 2 * len(cases)
    turn = took / (2 * len(cases) * TURNS)

    start, bare = time.perf_counter(), Request("m", [{"role": "user", "content": "Hi"}], 0, 500)
    for _ in range(500):
        ask(Endpoint(url, "", 10), bare)
    floor = (time.perf_counter() - start) / 500 * REQUESTS / TURNS
    print(
        f"{2 * len(cases):,} encounters in {took:.1f} s, from the estimate to the sealing: "
        f"{turn * 1000:.1f} ms a turn, which is {turn / floor:.1f} times its bare requests."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encounters", type=int, default=1000)
    count = parser.parse_args().encounters
    with ThreadingHTTPServer(("127.0.0.1", 0), Instant) as server:
        Process(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        os.environ["ANNOTATE_ENDPOINTS"] = f"mock={address}"
        with throwaway_installation():
            run(count, address)
