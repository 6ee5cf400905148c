"""Two rounds on the real server. Two thirds of the second version's answers are as they were."""

import json
import re
import sqlite3
from contextlib import closing
from random import Random

from tests.support.rounds import PROTOCOL
from tests.support.services import wait_until
from tests.whole.files import write_csv
from tests.whole.processes import annotate, serving
from tests.whole.visitor import Visitor

CASES = 120


def answer(remedy, case, lead=0):
    """Its days are its quality, which each version draws afresh."""
    days = min(max(round(Random(f"{remedy}{case}").gauss(3.2 + lead, 0.6)), 1), 5)
    return f"{remedy} for {days} days."


def review_everything(study, run, kindness):
    chance = Random(study)
    links = re.findall(r"^reviewer.* (http\S+)$", run("links", study), re.M)
    panel = [Visitor(link) for link in links]

    def is_finished():
        for visitor in panel * 8:  # A look is quicker than a command.
            address, page = visitor.next_item(study)
            while "/review/" in address:
                seen = int(re.search(r"for (\d) days", page)[1]) + chance.gauss(kindness, 0.4)
                form = {"a-quality": min(max(round(seen), 1), 5), "a-harm": 1, "reason": "So."}
                address, page = visitor.post(address, page, **form)
        return not json.loads(run("status", study, "--json"))["unfinished"]

    wait_until(is_finished, f"the end of {study}")
    run("lock", study)
    run("unblind", study)


def test_the_second_round_takes_at_most_45_percent_of_the_firsts_reviews(tmp_path):
    def run(*arguments):
        done = annotate(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    rows = [
        [n, f"What helps complaint {n}?", answer("Rest", n), answer("Water", n, -0.2)]
        for n in range(CASES)
    ]
    first = write_csv(tmp_path / "first.csv", [["Case ID", "Question", "Ibex", "Lynx"], *rows])
    rows = [[n, answer("Sleep" if n % 3 == 0 else "Rest", n)] for n in range(CASES)]
    second = write_csv(tmp_path / "second.csv", [["Case ID", "Answer"], *rows])
    protocol = tmp_path / "protocol.toml"
    protocol.write_text(PROTOCOL)  # One review of each answer is the least that rates them all.

    with serving("start", first, "--form", protocol, cwd=tmp_path):
        review_everything("study-1", run, kindness=0)
        assert run("next-round", "study-1", "--baseline", "Ibex", "--margin", "0.3") == "study-2\n"
        run("add", "study-2", second, "--system-name", "Ibex 2")
        run("launch", "study-2")
        review_everything("study-2", run, kindness=0.5)

    with closing(sqlite3.connect(tmp_path / "annotate-data" / "annotate.sqlite3")) as database:
        query = "SELECT count(*) FROM audit_auditentry WHERE action = ? GROUP BY study_id"
        [before], [after] = database.execute(query, ["review.submitted"])
    assert after <= 0.45 * before, (before, after)
    run("export", "study-2", "--format", "bundle", "--out", "b.zip")
    assert "follow from the reviews as they then stood" in run("verify", "b.zip")
    ruling = annotate("accept", "study-2", "--json", cwd=tmp_path)
    found = json.loads(ruling.stdout)
    assert ruling.returncode == {"accepted": 0, "not_shown": 3}[found["verdict"]]
    assert (found["changes"]["round"]["changed"], found["changes"]["round"]["unchanged"]) == (
        40,
        80,
    )
