"""A broker may deliver any message twice. In tests/whole/faults it does so at the same moment."""

from collections import Counter
from contextlib import contextmanager

import pytest
from django.core import mail
from django.utils.module_loading import import_string

from adjudication.external.uploads import steps as ratings
from adjudication.lifecycle.closing import lock_study
from adjudication.lifecycle.retiring import archive_study, delete_study
from adjudication.models import StoredReport
from annotate import celery
from annotate.accounts.models import User
from annotate.audit.models import AuditEntry
from annotate.jobs import nudging
from cases.importing.people.rows import PersonRow
from cases.models import Answer, Study
from frontend.reporting import reports
from reviews.batches.creation import create_batch
from reviews.models import Assignment
from reviews.panel.invitations import invite
from reviews.panel.standing import remove_member
from reviews.uploads.steps import commit_upload, receive_files
from tests.adjudication.looks.studies import NAMES, aimed_study, voting
from tests.cases.importing.files import as_csv
from tests.support.studies import (
    answer_file,
    click,
    coordinator,
    finish,
    open_study,
    reviewers,
    team_of,
    work,
)
from tests.whole.files import wide_rows

pytestmark = pytest.mark.django_db


@pytest.fixture
def delivered():
    return set()


@pytest.fixture
def twice(delivered, monkeypatch, django_capture_on_commit_callbacks):
    """Runs each task that is asked for within it, and then again."""

    def deliver(task, ids):
        delivered.add(task)
        import_string(task)(*ids)
        import_string(task)(*ids)

    @contextmanager
    def delivering():
        with django_capture_on_commit_callbacks(execute=True):
            yield

    monkeypatch.setattr(nudging, "_send", deliver)
    return delivering


def test_every_task_delivered_twice_does_its_work_once(twice, delivered, settings):
    settings.MAIL_IS_ON, settings.LARGE_STUDY_REVIEWS = True, 1
    with twice():
        study = open_study(answer_file(2), team=team_of("Ana", "Ben", "Cy", "Di"))
    with twice():
        upload = receive_files(study, None, [("a.csv", [as_csv(list(wide_rows(3, 2))).encode()])])
    with twice():
        commit_upload(upload, None)
    assert Answer.objects.count() == 2 * (2 + 3)

    owner, rated = User.objects.create(name="Dr Ito"), b"item,Ana,Bo\n1,a,a\n2,b,b\n"
    with twice():
        ratings.receive(owner, ratings.Purpose.AGREEMENT, [("a.csv", [rated])])
    assert ratings.upload_of(owner, ratings.Purpose.AGREEMENT).state == "ready"

    with twice():
        create_batch(study, None, 3)
    with twice():
        remove_member(reviewers(study)[0], None)
    slots = Counter(Assignment.objects.live().values_list("item", "slot"))
    assert list(slots.values()) == [1] * 2 * 5

    with twice():
        invite(study, coordinator(study), [PersonRow("Ed", "ed@example.org")], by_mail=True)
    assert [each.to for each in mail.outbox] == [["ed@example.org"]]

    work(reviewers(study)[0], click("a"))
    with twice():
        reports.look(study, None)
    assert StoredReport.objects.count() == 1
    done = Counter(AuditEntry.objects.values_list("action", flat=True))
    assert [done[a] for a in ("plan.released", "blinding.finished", "snapshot.taken")] == [2, 2, 1]

    lock_study(study, None, "Enough.")
    archive_study(study, None)
    with twice():
        delete_study(study, None, study.slug)
        for sweep in settings.SWEEPS:
            nudging.nudge(sweep)
    assert not Study.objects.exists()

    aimed = aimed_study(30, NAMES[:2], design={"difference": 0.9})
    with twice():
        finish(aimed, voting({NAMES[0]: 1}))
    assert aimed.looks.count() == 1

    celery.app.loader.import_default_modules()
    assert delivered == {name for name in celery.app.tasks if not name.startswith("celery.")}
