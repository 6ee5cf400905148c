"""Two workers do one job once, and one that has lost its lease can change nothing."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from contextvars import Context
from datetime import timedelta
from shutil import unpack_archive

import pytest
from django.core import mail
from django.utils import timezone

from annotate.accounts.addresses import ask_for_link
from annotate.jobs.job import Job, forget_old_leases
from annotate.jobs.leases import as_holder, giving_way, show_progress
from annotate.jobs.models import Lease
from cases.blinding import runs
from cases.importing.people.rows import PersonRow
from cases.membership.first_account import create_first_account
from cases.models import BlindedText, Member, Upload
from cases.studies.changes import changing
from frontend.mail import sending
from reviews.batches import storing_plans
from reviews.models import Item, Profile
from reviews.panel.invitations import invite
from reviews.setup.launch import Team, draft_study, launch
from reviews.uploads import work
from reviews.uploads.steps import receive_files
from tests.cases.importing.files import as_csv
from tests.conftest import ROOT
from tests.support.studies import answer_file, coordinator, open_study, protocol_file, sweep
from tests.whole.files import wide_rows
from tests.whole.processes import annotate, environment

pytestmark = pytest.mark.django_db
JOB = Job("test", pause=timedelta(minutes=1), most_attempts=2)


def draft():
    return draft_study(answer_file(3), protocol_file(), Team())


def blinding():
    draft()
    return runs, "blind", BlindedText.objects.all()


def planning():
    launch(draft())
    return storing_plans, "_make", Item.objects.all()


def upload():
    receive_files(open_study(), None, [("a.csv", [as_csv(list(wide_rows(3, 2))).encode()])])
    return work, "_outcome", Upload.objects.filter(state="ready")


def invitation():
    study = open_study()
    invite(study, coordinator(study), [PersonRow("Ed", "ed@example.org")], by_mail=True)
    return sending, "send", Member.objects.filter(invitation_mail="sent")


def reminder():
    open_study().members.update(email="ed@example.org")
    Profile.objects.update(invited_at=timezone.now() - timedelta(days=2), last_active_at=None)
    return sending, "send", Profile.objects.exclude(next_reminder_at=None)


KINDS = [blinding, planning, upload, invitation, reminder]


def meanwhile(monkeypatch, module, step, happening):
    """It happens elsewhere when the step is first reached. Returns a list of the step's calls."""
    calls, original = [], getattr(module, step)

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 1:
            Context().run(happening)
        return original(*arguments)

    monkeypatch.setattr(module, step, interrupted)
    return calls


@pytest.mark.parametrize("owed", KINDS)
def test_a_second_worker_leaves_a_job_to_the_first(owed, monkeypatch, settings):
    settings.MAIL_IS_ON = True
    module, step, results = owed()
    calls = meanwhile(monkeypatch, module, step, sweep)
    sweep()
    assert (len(calls), results.exists(), Lease.objects.count()) == (1, True, 0)


def test_two_workers_mail_a_sign_in_link_once(monkeypatch, settings):
    settings.MAIL_IS_ON = True
    create_first_account("Ana", "ana@example.org", "a long and unusual phrase")
    ask_for_link("ana@example.org")
    meanwhile(monkeypatch, sending, "send", sweep)
    sweep()
    assert len(mail.outbox) == 1


@pytest.mark.parametrize("owed", KINDS)
def test_a_late_holder_stores_nothing_and_its_successor_does(owed, monkeypatch, settings):
    settings.MAIL_IS_ON = True
    module, step, results = owed()
    meanwhile(monkeypatch, module, step, lambda: Lease.objects.update(holder="a successor"))
    sweep()
    assert (results.exists(), Lease.objects.get().holder) == (False, "a successor")
    Lease.objects.update(until=timezone.now())
    sweep()
    assert (results.exists(), Lease.objects.count()) == (True, 0)


@pytest.mark.parametrize("transaction", [changing, lambda _: as_holder(), lambda _: giving_way()])
def test_each_kind_of_transaction_is_undone_for_a_late_holder(transaction):
    study = draft()

    def late(subject):
        JOB.take(subject, now=True)
        show_progress(50)
        with transaction(study.pk):
            study.members.update(name="Late")

    JOB.run(1, late)
    assert not study.members.filter(name="Late").exists()
    assert (JOB.percent(1), JOB.take(1)) == (0, None)


def test_a_job_that_fails_pauses_then_gives_up_and_is_at_last_forgotten(time_machine):
    time_machine.move_to(timezone.now())
    for _ in range(2):
        assert not JOB.has_failed(1)
        with pytest.raises(ZeroDivisionError):
            JOB.run(1, lambda _: 1 / 0)
        assert JOB.take(1) is None
        time_machine.shift(timedelta(seconds=61))
    forget_old_leases()
    assert (JOB.has_failed(1), JOB.take(1)) == (True, None)
    time_machine.shift(timedelta(days=8))
    forget_old_leases()
    assert not Lease.objects.exists()


def test_an_upload_that_has_ended_three_workers_fails():
    upload()
    for _ in range(3):
        work.UPLOAD.take(Upload.objects.get().pk)
        Lease.objects.update(until=timezone.now())
    sweep("reviews")
    assert "Annotate failed on these files" in Upload.objects.get(state="failed").problems[0]


RIVALS = """
import django, sys, time
django.setup()
from datetime import timedelta
from threading import Barrier, Thread
from annotate.jobs.job import Job
from annotate.jobs.models import Lease

job, together, began = Job("test", lasts=timedelta(seconds=60)), Barrier(4), []

def work(subject):
    began.append(subject)
    time.sleep(60)

def worker():
    together.wait()
    job.run(1, work)

threads = [Thread(target=worker, daemon=True) for _ in range(4)]
[thread.start() for thread in threads]
while not began or sum(thread.is_alive() for thread in threads) > len(began):
    time.sleep(0.01)

def renewed(subject):
    first = Lease.objects.get(subject=subject).until
    while Lease.objects.get(subject=subject).until == first:
        time.sleep(0.01)

Job("test", lasts=timedelta(seconds=0.1)).run(2, renewed)
print(len(began))
"""


def test_work_of_the_last_release_is_carried_and_real_threads_share_leases(tmp_path):
    unpack_archive(ROOT / "tests/released/7f1b0d9/data.zip", data := tmp_path / "data")
    with closing(sqlite3.connect(data / "annotate.sqlite3", isolation_level=None)) as database:
        [(study,)] = database.execute("SELECT id FROM cases_study WHERE state = 'open'")
        database.executescript(f"""
            INSERT INTO adjudication_reportbuild (study_id, stage, attempts, held_until)
                VALUES ({study}, 2, 1, '2999-01-01');
            INSERT INTO cases_upload (id, study_id, state, names, columns, guess_option,
                affiliations, problems, preview, created_at, hidden, turn, attempts, busy_until)
                VALUES (99, {study}, 'storing', '[]', '{{}}', '', '[]', '[]', '{{}}',
                '2026-01-01', 0, 4, 2, '2999-01-01');
            REPLACE INTO reviews_hold VALUES ('the collector', 'abc', '2999-01-01'),
                ('local', '', '2999-01-01');
        """)
        assert annotate("status", "--data", data, cwd=tmp_path).returncode == 0
        done = subprocess.run(
            [sys.executable, "-c", RIVALS],
            cwd=ROOT,
            env=environment(DJANGO_SETTINGS_MODULE="annotate.settings", ANNOTATE_DATA=str(data)),
            capture_output=True,
            text=True,
            timeout=50,
        )
        assert done.stdout == "1\n", done.stderr
        free = "SELECT kind, subject, attempts FROM jobs_lease WHERE NOT length(holder)"
        # The process ended while it had the last, and handed it back.
        assert {*database.execute(free)} == {
            ("report", study, 1),
            ("upload", 99, 2),
            ("test", 1, 0),
        }
        assert [*database.execute("SELECT name FROM reviews_rest")] == [("local",)]
