"""The real program against a mock endpoint, killed in mid-run."""

import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import closing

from tests.reviews.collecting.endpoint import KEY, completion, mock_endpoint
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
        with serving("serve", cwd=tmp_path, **given):
            sealed = "SELECT count(*) FROM reviews_collection WHERE state = 'finished'"
            wait_until(lambda: query(sealed) == (1,), "the server to finish it")

    times = Counter(asked.text for asked in mock.asked)
    assert [times[asked.text] for asked in mock.asked[:5]] == [1, 1, 1, 2, 2]
    assert (len(times), times.total(), query("SELECT count(*) FROM cases_answer")) == (8, 10, (8,))
    # Eight replies at 0.2, and the two lost calls at their dearest.
    assert query("SELECT round(spent, 6) FROM reviews_collection") == (3.6,)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
