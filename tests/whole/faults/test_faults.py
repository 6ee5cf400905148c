"""One study suffers fault after fault. In the end, the export says what the reviewers were told."""

import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from annotate.celery import app
from tests.support.services import postgresql_server, redis_server
from tests.whole.faults.coordinator import Coordinator
from tests.whole.faults.installation import Installation
from tests.whole.faults.panel import Panel, Sent
from tests.whole.files import wide_rows, write_csv, write_protocol
from tests.whole.processes import exported_ratings

faults = pytest.importorskip("tests.whole.faults.faults", reason="needs Unix")

SETTINGS = """
[planning]
repeat_share = 0
[breaks]
items_a_sitting = 10_000
items_a_day = 10_000
[guess]
when = "never"
"""
FAULTS = {
    "sqlite": [faults.web_killed, faults.writes_refused, faults.mail_server_down],
    "production": [
        faults.web_killed,
        faults.beat_killed,
        faults.redis_flushed,
        faults.worker_killed,
        faults.postgresql_restarted,
        faults.postgresql_hung,
        faults.mail_server_down,  # Not just after Redis, when no message is sent for a while.
        faults.redis_hung,
        faults.redis_stopped,
    ],
    "postgresql": [faults.web_killed, faults.postgresql_restarted, faults.mail_server_down],
}
SLOW_FAULTS = [faults.disk_full, faults.database_locked]
LATE_CASES, LAST_CASES = 13, 4


def pytest_generate_tests(metafunc):
    in_full = metafunc.config.getoption("--in-full")
    metafunc.parametrize("set_up", list(FAULTS) if in_full else ["sqlite", "production"])


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def test_no_fault_loses_or_doubles_a_review(set_up, request, tmp_path):
    in_full = request.config.getoption("--in-full")
    in_turn = FAULTS[set_up] + SLOW_FAULTS * in_full
    reviewers, lot = (20, 32) if in_full else (6, 8)
    cases = len(in_turn) * lot // 4 + 1  # Each makes three items, and some eight reviews.
    answers = write_csv(tmp_path / "answers.csv", wide_rows(cases))
    protocol = write_protocol(tmp_path / "protocol.toml", "pairwise", SETTINGS)

    with ExitStack() as stack:
        disk = stack.enter_context(small_disk()) if in_full else None
        database = set_up != "sqlite" and stack.enter_context(postgresql_server(within=disk))
        broker = set_up == "production" and stack.enter_context(redis_server())
        site = Installation(stack, tmp_path, (disk or tmp_path) / "data", database, broker)
        if broker:
            site.start_background()
        site.serve("start", answers, "--form", protocol, "--reviewers", reviewers)
        coordinator = Coordinator(site)
        coordinator.add_cases(write_csv(tmp_path / "late.csv", wide_rows(cases + LATE_CASES)))

        with Panel(site.web.links("reviewer"), lot).at_work() as panel:
            for fault in in_turn:
                before, panel.slowest = panel.troubles.copy(), 0
                fault(site, panel, coordinator)
                panel.catch_up()
                met = dict(panel.troubles - before)
                print(f"\n{fault.__name__}: {met}; slowest reply {panel.slowest:.1f} s", end="")
            finished = finish(panel, coordinator)
            lock_under_load(panel, coordinator)
        print(f"\n{len(panel.acknowledged)} acknowledged; {len(panel.refused)} after the lock")

        if broker:
            assert site.worker.is_well(), site.worker.log.read_text()
            assert site.beat.is_well(), site.beat.log.read_text()
            assert set(site.relay.doubled) >= tasks_of_a_small_study()
        assert len({mail["To"] for mail in site.inbox}) == len(site.inbox)
        site.web.process.kill()  # What was acknowledged must already be stored.
        site.web.process.wait()
        site.command("unblind", "study-1")
        rows = exported_ratings(tmp_path, **site.settings)

    assert_export_says(panel.acknowledged, rows)
    last_batch = max(int(row["batch"]) for row in rows)
    assert_routed_once([row for row in rows if int(row["batch"]) < last_batch], finished)


def tasks_of_a_small_study():
    """With no aim or file of ratings. test_stopping.py kills the server during a look."""
    app.loader.import_default_modules()
    ours = {name for name in app.tasks if not name.startswith("celery.")}
    unused = {"adjudication.tasks.look", "adjudication.tasks.process_ratings"}
    return ours - unused - {"frontend.tasks.build_report"}


def finish(panel, coordinator):
    """Every batch so far. Gives the counts that the coordinator then sees."""

    def settled():
        counts = coordinator.progress()["counts"]
        return counts["settled"] == counts["items"] and counts

    with panel.unlimited():
        counts = panel.wait_until(lambda: panel.is_idle() and settled(), "all was settled")
        in_all = 2 * counts["items"] + counts["disputes"]
        panel.wait_until(lambda: len(panel.acknowledged) == in_all, "the last reply had come")
    assert counts["items"] == 3 * len({sent.case for sent in panel.acknowledged.values()})
    return counts


def lock_under_load(panel, coordinator):
    coordinator.await_job(coordinator.ask_for_batch(LAST_CASES))
    panel.lot = 12  # of at least 24
    panel.dawdler = panel.wait_until(panel.someone_with_an_item, "an item was opened")
    panel.get_busy()
    coordinator.lock("Time is up.")
    panel.go_to_the_end()
    assert panel.refused


def assert_export_says(acknowledged, rows):
    texts = {row["review"]: row["value"] for row in rows if row["question"] == "reason"}
    votes = [row for row in rows if row["question"] == "preference"]
    assert sorted(texts[row["review"]] for row in votes) == sorted(acknowledged)
    people = {}
    for row in votes:
        sent = acknowledged[texts[row["review"]]]
        reviewer = people.setdefault(row["reviewer"], sent.reviewer)
        systems = frozenset([row["system_1"], row["system_2"]])
        assert Sent(reviewer, row["case"], systems, row["chosen_system"]) == sent
        assert row["revision"] == "1"
    assert len(set(people.values())) == len(people)


def assert_routed_once(rows, counts):
    by_item, disputes = defaultdict(list), 0
    for row in rows:
        if row["question"] == "preference":
            by_item[row["item"]].append(row)
    for opinions in by_item.values():
        differ = len({row["value"] for row in opinions if row["purpose"] == "first"}) > 1
        disputes += differ
        assert Counter(row["purpose"] for row in opinions) == Counter(first=2, adjudication=differ)
        assert len({row["reviewer"] for row in opinions}) == len(opinions)
        assert all(row["verdict"] for row in opinions)
    assert (len(by_item), disputes) == (counts["items"], counts["disputes"])
    assert disputes
