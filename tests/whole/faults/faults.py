"""The faults. Each strikes under load, shows that it bit, and waits until all is well again."""

import errno
import resource
import signal
import sqlite3
import time
from contextlib import closing, contextmanager

import psycopg
import pytest

from annotate.db.postgresql.watching import _REST_SECONDS
from tests.whole.processes import errors_in

SEND_AGAIN = "a form to send again"
GATE = """
CREATE OR REPLACE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1, 1); RETURN NEW; END';
CREATE OR REPLACE TRIGGER gate BEFORE INSERT ON reviews_assignment
    FOR EACH ROW WHEN (NEW.purpose = 'first') EXECUTE FUNCTION gate()
"""


def web_killed(site, panel, coordinator):
    panel.get_busy()
    site.web.process.kill()
    site.web.process.wait()
    panel.run_into("no reply")
    site.serve("serve")


def beat_killed(site, panel, coordinator):
    """Only a lost message shows that nobody sweeps."""
    site.beat.kill()
    panel.wait_until(site.relay.is_idle, "the last sweep had been taken")
    panel.carry_on()
    with site.relay.holding:
        plan = coordinator.ask_for_batch()
        assert site.relay.redis.delete("celery")
    panel.carry_on()
    assert coordinator.is_running(plan)
    site.beat.start()
    coordinator.await_job(plan)


def worker_killed(site, panel, coordinator):
    with _planning_held_up(site, panel, coordinator) as plan:
        panel.allow(panel.lot)
        site.worker.kill()
    panel.catch_up()
    assert coordinator.is_running(plan)
    site.worker.start()
    coordinator.await_job(plan)


@contextmanager
def _planning_held_up(site, panel, coordinator):
    """The worker has stored a plan's items and not its assignments, and has the study's lock."""
    waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with psycopg.connect(site.database.url, autocommit=True) as database:
        database.execute(GATE)
        database.execute("SELECT pg_advisory_lock(1, 1)")
        plan = coordinator.ask_for_batch()
        panel.wait_until(lambda: database.execute(waiting).rowcount, "the worker was storing")
        yield plan


def redis_stopped(site, panel, coordinator):
    with _without_redis(site, panel, coordinator, site.broker.stop):
        site.broker.start()


def redis_hung(site, panel, coordinator):
    send = site.broker.process.send_signal
    with _without_redis(site, panel, coordinator, lambda: send(signal.SIGSTOP)):
        send(signal.SIGCONT)


@contextmanager
def _without_redis(site, panel, coordinator, strike):
    """It goes while the worker has tasks in hand, and reviewing goes on."""
    with _planning_held_up(site, panel, coordinator) as earlier_plan:
        strike()
    coordinator.await_job(earlier_plan)
    plan = coordinator.ask_for_batch()
    panel.carry_on()
    assert coordinator.is_running(plan)
    yield
    coordinator.await_job(plan)


def redis_flushed(site, panel, coordinator):
    panel.get_busy()
    with site.relay.holding:
        plan = coordinator.ask_for_batch()
        assert "reviews.tasks.plan_batch" in site.relay.held()
        site.relay.redis.flushall()
    panel.carry_on()
    coordinator.await_job(plan)


def postgresql_restarted(site, panel, coordinator):
    log = site.worker.log if site.broker else site.folder / "server.log"
    panel.get_busy()
    site.database.stop()
    panel.run_into(SEND_AGAIN)
    reply = coordinator.ask("GET", "progress")
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "10")
    assert reply.json()["error"]["code"] == "unavailable"
    panel.wait_until(lambda: "OperationalError" in errors_in(log), "a sweep had failed")
    site.database.start()
    coordinator.await_job(coordinator.ask_for_batch())


def postgresql_hung(site, panel, coordinator):
    """Its connections stay open, and say nothing."""
    panel.get_busy()
    with site.database.stopped_in_its_tracks():
        assert coordinator.session.get(f"{coordinator.site}/health/live/").status_code == 200
        panel.run_into(SEND_AGAIN)
        assert coordinator.ask("GET", "progress").status_code == 503
    # A thread that kept its connection answers at once. The others first rest from connecting.
    time.sleep(_REST_SECONDS)
    panel.wait_until(lambda: coordinator.ask("GET", "progress").ok, "it had recovered")
    coordinator.await_job(coordinator.ask_for_batch())


def database_locked(site, panel, coordinator):
    """For longer than the 20 seconds that a writer waits."""
    panel.get_busy()
    if site.database:
        database, lock = psycopg.connect(site.database.url), "SELECT 1 FROM cases_study FOR UPDATE"
    else:
        database, lock = sqlite3.connect(site.data / "annotate.sqlite3", 60), "BEGIN IMMEDIATE"
    with closing(database):
        database.execute(lock)
        panel.run_into(SEND_AGAIN, times=1)


def mail_server_down(site, panel, coordinator):
    with _mail_owed(site, panel, coordinator):
        panel.carry_on()
        assert coordinator.sees_unsent_mail()


@contextmanager
def _mail_owed(site, panel, coordinator):
    address = f"observer{len(site.inbox)}@example.org"
    coordinator.invite_by_mail(address)
    yield
    with site.mail_server():
        panel.wait_until(lambda: not coordinator.sees_unsent_mail(), "the mail had gone")
    assert [mail["To"] for mail in site.inbox].count(address) == 1


def writes_refused(site, panel, coordinator):
    """A full disk, as far as the one process can tell. It needs no right to mount anything."""
    process = site.web.process.pid
    with _mail_owed(site, panel, coordinator):
        panel.get_busy()
        before = resource.prlimit(process, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        panel.run_into(SEND_AGAIN)
        visits = site.inbox.visits
        with site.mail_server():
            panel.wait_until(lambda: site.inbox.visits > visits, "a task had tried to write")
        resource.prlimit(process, resource.RLIMIT_FSIZE, before)


def disk_full(site, panel, coordinator):
    """A real one: a small file system of the test's own."""
    assert site.data.parent.is_mount()
    filler, before = site.data.parent / "filler", panel.troubles[SEND_AGAIN]
    if not site.database:  # Or SQLite would write its log over the old one for a good while.
        with closing(sqlite3.connect(site.data / "annotate.sqlite3", 60)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    panel.get_busy()
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match=str(errno.ENOSPC)):  # noqa: PT012
        for _ in range(100_000):
            file.write(bytes(4096))

    def has_bitten():
        if len(panel.acknowledged) == panel.allowed:  # Files had room left in them.
            panel.allow(panel.lot)
        return panel.troubles[SEND_AGAIN] >= before + 4

    panel.wait_until(has_bitten, "writes failed")
    filler.unlink()
    if site.database:  # It may have stopped itself, and then needs its operator.
        site.database.stop()
        site.database.start()
