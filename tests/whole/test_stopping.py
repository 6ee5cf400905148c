"""A whole study with an aim, on the real server, which is killed during its first look."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from io import TextIOWrapper
from itertools import cycle
from zipfile import ZipFile

from tests.support.services import free_port
from tests.whole.files import write_csv, write_protocol
from tests.whole.processes import annotate, serving
from tests.whole.visitor import Visitor

REMEDIES = {"Ibex": "rest", "Lynx": "water", "Newt": "warmth", "Oryx": "sleep", "Puma": "walking"}
SETTINGS = """
[design]
aim = "best"
max_cases = 200
[breaks]
items_a_sitting = 2000
items_a_day = 2000
"""


def choice_on(page):
    """Ibex wins 70% of its votes against each of the others, who tie."""
    case = int(re.search(r"complaint (\d+)", page)[1])
    sides = [[*REMEDIES.values()].index(word) for word in re.findall(r"Try (\w+) for", page)[:2]]
    if 0 not in sides:
        return "tie"
    return "ab"[sides.index(0) ^ ((case + 3 * sum(sides)) % 10 >= 7)]


def turns_of(visitor):
    """Whether each had any work. As in a browser, the reply to a review is the next item."""
    address, page = visitor.next_item()
    while True:
        if "/guess/" in address:
            address, page = visitor.post(address, page, option="unknown")
            yield True
        elif "/review/" in address:
            vote = {"pair-preference": choice_on(page), "reason": "So."}
            address, page = visitor.post(address, page, **vote)
            yield True
        else:
            address, page = visitor.next_item()
            if "/review/" not in address and "/guess/" not in address:
                yield False


def test_five_systems_on_200_cases_are_decided_in_under_1300_reviews(tmp_path):
    rows = [["Case ID", "Question", *REMEDIES]]
    for n in range(200):
        answers = [f"Try {remedy} for {n + 2} days." for remedy in REMEDIES.values()]
        rows.append([n, f"What helps complaint {n}?", *answers])
    protocol = write_protocol(tmp_path / "protocol.toml", "pairwise", SETTINGS)
    start = ("start", write_csv(tmp_path / "answers.csv", rows), "--form", protocol)
    port, stored = free_port(), tmp_path / "annotate-data" / "annotate.sqlite3"

    def count(action):
        with closing(sqlite3.connect(stored, timeout=60)) as database:
            query = "SELECT count(*) FROM audit_auditentry WHERE action = ?"
            return database.execute(query, [action]).fetchone()[0]

    with serving(*start, cwd=tmp_path, port=port) as server:
        assert "Reviewing everything twice would take" in "".join(server.output)
        panel = [turns_of(Visitor(link)) for link in server.links("reviewer")]
        for turns in cycle(panel):
            assert next(turns), "A reviewer had to wait."
            if count("key.read_for_a_look"):
                break
        server.process.kill()
        server.process.wait()
    assert count("look.made") == 0
    with closing(sqlite3.connect(stored)) as database, database:
        database.execute("UPDATE jobs_lease SET until = '2000-01-01'")  # as it would in 15 seconds

    with serving("serve", cwd=tmp_path, port=port):
        while True:
            if not sum(map(next, panel)):
                status = json.loads(annotate("status", "study-1", "--json", cwd=tmp_path).stdout)
                assert not status["blockers"]
                if not status["unfinished"]:
                    break
    assert status["looks"]["stopped"]
    assert count("look.made") == status["looks"]["made"]

    for command in (["lock"], ["unblind"], ["export", "--format", "bundle", "--out", "b.zip"]):
        done = annotate(command[0], "study-1", *command[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert (
        "follow from the reviews as they then stood"
        in annotate("verify", "b.zip", cwd=tmp_path).stdout
    )
    with ZipFile(tmp_path / "b.zip") as bundle:
        report = json.loads(bundle.read("report.json"))
        ratings = list(csv.DictReader(TextIOWrapper(bundle.open("ratings.csv"), "utf-8-sig")))
    assert report["decision"]["winner"] == report["questions"][0]["results"]["winner"] == "Ibex"
    reviews = {row["review"] for row in ratings}
    assert len(reviews) == count("review.submitted") < 1300
