"""The real program against a mock endpoint, killed in mid-run."""

import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import closing

from tests.reviews.collecting.endpoint import KEY, completion, mock_endpoint
from tests.reviews.encounters.clinic import ask, diagnose, order, playing
from tests.support.services import wait_until
from tests.whole.processes import BIN, annotate, environment, serving, skip_migrating

LISTED = """
[systems.One]
endpoint = "mock"
model = "one"
temperature = 0
token_limit = 100
price_in = 0
price_out = 10000
"""


def let_the_lease_run_out(folder):
    """As it would in 15 seconds."""
    with closing(sqlite3.connect(folder / "annotate-data/annotate.sqlite3")) as stored, stored:
        stored.execute("UPDATE jobs_lease SET until = '2000-01-01'")


def test_after_kill_9_a_server_asks_only_for_what_is_not_stored(tmp_path):
    rows = "".join(f"{n},Question {n}?\n" for n in range(8))
    (tmp_path / "cases.csv").write_text(f"case,question\n{rows}")
    (tmp_path / "models.toml").write_text(LISTED)
    skip_migrating(tmp_path / "annotate-data")
    annotate("create", "--form", "rubric", cwd=tmp_path)
    annotate("add", "study-1", "cases.csv", "--questions-only", cwd=tmp_path)
    killed = threading.Event()

    def query(sql):
        [file] = (tmp_path / "annotate-data").glob("*.sqlite3")
        with closing(sqlite3.connect(file)) as database:
            return database.execute(sql).fetchone()

    with mock_endpoint() as mock:
        given = {"ANNOTATE_ENDPOINTS": f"mock={mock.url}", "ANNOTATE_ENDPOINT_KEYS": f"mock={KEY}"}
        given |= {"ANNOTATE_CALLS_AT_ONCE": "2", "ANNOTATE_SWEEP_SECONDS": "1"}
        mock.reply = lambda asked: (asked in mock.asked[:3] or killed.wait(120)) and completion()
        command = [BIN / "annotate", "collect", "study-1", "--list", "models.toml", "--cap", "9"]
        options = {"cwd": tmp_path, "env": environment(**given), "stdin": subprocess.DEVNULL}
        unasked = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "8 calls should cost about 4.00, and up to 8.00" in unasked.stderr
        assert (unasked.returncode, mock.asked) == (1, [])

        with subprocess.Popen([*command, "--yes"], **options) as collecting:
            try:
                wait_until(lambda: len(mock.asked) == 5, "three replies, and two calls under way")
            finally:
                collecting.kill()
        killed.set()
        let_the_lease_run_out(tmp_path)
        with serving("serve", cwd=tmp_path, **given):
            sealed = "SELECT count(*) FROM reviews_collection WHERE state = 'finished'"
            wait_until(lambda: query(sealed) == (1,), "the server to finish it")

    times = Counter(asked.text for asked in mock.asked)
    assert [times[asked.text] for asked in mock.asked[:5]] == [1, 1, 1, 2, 2]
    assert (len(times), times.total(), query("SELECT count(*) FROM cases_answer")) == (8, 10, (8,))
    # Eight replies at 0.2, and the two lost calls at their dearest.
    assert query("SELECT round(spent, 6) FROM reviews_collection") == (3.6,)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_after_kill_9_an_encounter_goes_on_from_its_last_stored_turn(tmp_path):
    (tmp_path / "cases.csv").write_text("question,story,tests\nA cough.,Since May.,CRP: 80\n")
    patient = LISTED.replace("systems.One", "encounter.patient").replace('"one"', '"patient"')
    (tmp_path / "models.toml").write_text(LISTED + patient)
    skip_migrating(tmp_path / "annotate-data")
    annotate("create", "--form", "sequential", cwd=tmp_path)
    annotate("add", "study-1", "cases.csv", "--questions-only", cwd=tmp_path)
    killed = threading.Event()

    with mock_endpoint() as mock:
        moves = [ask("Since when?"), order("CRP"), ask("Any fever?"), diagnose("Pneumonia")]
        playing(
            mock, one=moves, patient=lambda a: ("when" in a.text or killed.wait(120)) and "Yes."
        )
        given = {"ANNOTATE_ENDPOINTS": f"mock={mock.url}"}
        command = ["collect", "study-1", "--list", "models.toml", "--cap", "9", "--yes"]
        options = {"cwd": tmp_path, "env": environment(**given)}
        with subprocess.Popen([BIN / "annotate", *command], **options) as collecting:
            try:
                wait_until(lambda: len(mock.asked) == 5, "the second question")
            finally:
                collecting.kill()
        killed.set()
        let_the_lease_run_out(tmp_path)
        assert "1 of 1 encounter: 1 answered" in annotate(*command, cwd=tmp_path, **given).stdout

    assert [asked.body["model"] for asked in mock.asked[4:]] == ["patient", "patient", "one"]
    told = [message["content"] for message in mock.asked[-1].body["messages"][2::2]]
    assert told == ["Yes.", "CRP\n80", "Yes."]
