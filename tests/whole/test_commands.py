import json
import socket
import stat
import subprocess
import sys

import pytest

from annotate.entry import COMMANDS
from tests.conftest import ROOT
from tests.support.studies import SYSTEMS
from tests.whole.files import wide_rows, write_csv
from tests.whole.processes import annotate, environment, exported_ratings, serving
from tests.whole.visitor import Visitor


def test_start_resumes_its_study_after_a_crash_with_sessions_intact(tmp_path):
    answers = write_csv(tmp_path / f"{SYSTEMS[0]}.csv", wide_rows(4))
    (tmp_path / "annotate-data").mkdir(mode=0o700)  # so that the program makes its own files
    with serving("start", answers, "--form", "combined", cwd=tmp_path) as first:
        assert (len(first.links("coordinator")), len(first.links("reviewer"))) == (1, 3)
        visitor = Visitor(first.links("reviewer")[0])
        ratings = dict.fromkeys(["a-quality", "b-quality", "a-harm", "b-harm"], "1")
        in_hand, page = visitor.post(*visitor.next_item(), **ratings, **{"pair-preference": "a"})
        assert "Review saved" in page
        assert "CANARY" not in page  # The file's name is no title.
        first.process.kill()
        first.process.wait()

    with serving("start", answers, cwd=tmp_path) as second:
        assert "Resuming study-1.\n" in second.output
        visitor.home = f"{second.site}/"
        assert visitor.next_item()[0] == in_hand.replace(first.site, second.site)
        assert "1 done" in Visitor(second.links("reviewer")[0]).next_item()[1]
        done = annotate("links", "study-1", "--member", "reviewer 1", cwd=tmp_path)
        _, link = done.stdout.split()
        assert "1 done" in Visitor(link).next_item()[1]
    assert {path.name for path in tmp_path.iterdir()} == {
        answers.name,
        "annotate-data",
        "server.log",
    }
    assert len(exported_ratings(tmp_path)) == 5
    for name in ("secret-key", "annotate.sqlite3"):
        assert stat.S_IMODE((tmp_path / "annotate-data" / name).stat().st_mode) == 0o600

    with serving("start", answers, "--form", "rubric", cwd=tmp_path) as third:
        assert third.output[0].startswith("Imported study-2: 4 cases, 3 systems, 12 answers.")
    with serving("serve", cwd=tmp_path) as fourth:
        visitor.home = f"{fourth.site}/"
        assert "1 done" in visitor.next_item()[1]


def test_a_named_panel_with_a_preview_and_late_answers(tmp_path):
    answers = write_csv(tmp_path / "answers.csv", wide_rows(3, 2))
    names = [["Name", "Capacity"], ["Ana Silva", "1"], ["Ben", "2"], ["Cy", "2"]]
    options = ("--panel", write_csv(tmp_path / "panel.csv", names), "--preview")
    with serving("start", answers, *options, cwd=tmp_path) as server:
        assert "Check it and release it" in "".join(server.output)
        assert any(line.startswith("reviewer    Ana Silva  http") for line in server.output)
        assert "releases the next batch" in Visitor(server.links("reviewer")[0]).next_item()[1]
        coordinator = Visitor(server.links("coordinator")[0])
        _, plan = coordinator.get(f"{server.site}/studies/study-1/batches/1/")
        assert "1 review cannot be staffed. Raise a reviewer’s capacity" in plan
        more = write_csv(tmp_path / "more.csv", wide_rows(4))
        added = annotate("add", "study-1", more, cwd=tmp_path)
        assert added.stdout.startswith("Added to study-1: 1 case and 6 answers."), added.stderr


def test_start_on_the_200_real_cases(shared, tmp_path):
    answers = shared / "data/health-answers/answers.jsonl"
    with serving("start", answers, "--data", tmp_path / "kept here", cwd=tmp_path) as server:
        assert server.output[0].startswith("Imported study-1: 200 cases, 5 systems, 1,000 answers.")
        _, page = Visitor(server.links("reviewer")[0]).next_item()
    assert "Which answer is better?" in page
    assert "**" not in page
    assert (tmp_path / "kept here/annotate.sqlite3").exists()
    assert not (tmp_path / "annotate-data").exists()


def test_a_fault_is_one_plain_message_and_no_study(tmp_path):
    good = write_csv(tmp_path / "good.csv", wide_rows(2))
    rows = [["case_id", "question", "system", "answer"], *[["1", "Why?", "x", a] for a in "ab"]]
    bad = write_csv(tmp_path / "bad.csv", rows)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, words in [
            (["start", bad], ["bad.csv", "row 3"]),
            (["start", "absent.csv"], ["absent.csv"]),
            (["export", "demo", "--format", "csv", "--out", "x"], ["no studies", "--data"]),
            (["start", good, "--port", taken.getsockname()[1]], ["in use", "--port"]),
            (["start", good, "--port", 0, "--data", good], ["Cannot use", "data folder"]),
            (["start", good, "--port", 0, "--reviewers", 2], ["at least 3 reviewers"]),
            (["links", "study-1"], ["no study named study-1", "none"]),
        ]:
            done = annotate(*arguments, cwd=tmp_path)
            assert (done.returncode, done.stdout) == (1, ""), arguments
            assert all(word in done.stderr for word in words), done.stderr
            assert "Traceback" not in done.stderr


def test_blind_needs_no_database_and_lists_what_it_holds(tmp_path):
    rows = list(wide_rows(40, 2))
    rows[1][2] = f"The dose is 5 mg according to {SYSTEMS[0]} tables."
    answers = write_csv(tmp_path / "answers.csv", rows)
    done = annotate("blind", answers, "--style", "plain", "--out", "out", "--json", cwd=tmp_path)
    printed = json.loads(done.stdout)
    assert [(held["case_id"], held["system"]) for held in printed["held"]] == [("c0", SYSTEMS[0])]
    assert printed["chance"] == 0.5
    assert printed["words_removed"] == {SYSTEMS[0]: 39, SYSTEMS[1]: 40}
    written = [json.loads(line) for line in (tmp_path / "out").read_text("utf-8").splitlines()]
    assert len(written) == 79
    assert written[0] == {
        "case_id": "c0",
        "question": "What helps with complaint 0?",
        "system": SYSTEMS[1],
        "answer": "See a doctor this week for 2 days.",
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.csv", "out"]

    readable = annotate("blind", answers, "--out", "out", cwd=tmp_path).stdout
    assert f"held: c0, {SYSTEMS[0]}" in readable
    assert "chance is 0.50" in readable
    assert (
        "is no earlier output" in annotate("blind", answers, "--out", answers, cwd=tmp_path).stderr
    )


def test_manage_py_offers_the_same_commands(tmp_path):
    command = [sys.executable, ROOT / "manage.py", "help", "--commands"]
    listed = subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, text=True
    )
    ours = {path.stem for path in (ROOT / "frontend/management/commands").glob("[a-z]*.py")}
    assert set(COMMANDS) == ours <= set(listed.stdout.split())


@pytest.fixture
def installed_wheel(tmp_path):
    """Our wheel alone, ahead of the checkout. Its dependencies come from this environment."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([*install, tmp_path / "site", wheel], check=True, capture_output=True)
    return tmp_path / "site"


def test_the_wheel_serves_the_demo_and_its_finished_report(installed_wheel, tmp_path):
    installed = {"program": installed_wheel / "bin/annotate", "PYTHONPATH": str(installed_wheel)}
    for _ in range(2):  # The second run finds the studies there.
        with serving("demo", cwd=tmp_path, **installed) as server:
            coordinator = Visitor(server.links("coordinator")[0])
            assert coordinator.get(coordinator.home)[1].count("Open the study") == 3
            _, report = coordinator.get(f"{server.site}/studies/demo-finished/report/")
            assert "Aster is the best" in report
            assert "This study is a simulation" in report
            assert "--accent" in coordinator.get(f"{server.site}/static/annotate.css")[1]
            _, page = Visitor(server.links("reviewer")[0]).next_item("demo")
            assert "None of it is medical advice" in page
    assert {row["simulated"] for row in exported_ratings(tmp_path, "demo-finished")} == {"yes"}
