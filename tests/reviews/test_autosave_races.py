"""An autosave holds its own row and not the study's. Each side here has a connection of its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from adjudication.disputes.completion import complete_review
from adjudication.lifecycle.closing import lock_study
from annotate.errors import Refusal
from cases.studies.changes import changing
from reviews.models import Assignment
from reviews.reviewing.drafts import save_draft
from tests.annotate.operations.contents import stray_entry
from tests.support.services import wait_until
from tests.support.studies import open_study, reviewers, take_next

__test__ = connection.vendor == "postgresql"  # SQLite has one writer, so nothing can race.
pytestmark = pytest.mark.django_db(transaction=True)

A, B = {"pair-preference": ["a"]}, {"pair-preference": ["b"]}


@pytest.fixture
def opened(transactional_db):
    study = open_study()
    yield take_next(reviewers(study)[0])
    stray_entry(study.pk)  # Otherwise its trail would refuse to be emptied.


@pytest.fixture
def elsewhere():
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit
        pool.submit(lambda: connection.close())


def as_stored(assignment):
    return Assignment.objects.get(pk=assignment.pk)


def wait_until_it_waits():
    def is_blocked():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            return bool(cursor.fetchall())

    wait_until(is_blocked, "the other side to wait")


def test_it_does_not_wait_for_the_study(opened, elsewhere):
    with changing(opened.reviewer.study_id):
        elsewhere(save_draft, as_stored(opened), A).result(30)
    assert as_stored(opened).draft == A


def test_it_never_replaces_a_submission_under_way(opened, elsewhere):
    late = as_stored(opened)
    with transaction.atomic():
        complete_review(opened, A)
        saving = elsewhere(save_draft, late, B | {"active": ["5"]})
        wait_until_it_waits()
    saving.result(30)
    stored = as_stored(opened)
    assert (stored.state, stored.draft, stored.seconds) == ("submitted", A, opened.seconds)


def test_a_lock_under_way_refuses_it(opened, elsewhere):
    with transaction.atomic():
        lock_study(opened.reviewer.study, None, "Enough.")
        saving = elsewhere(save_draft, as_stored(opened), A)
        wait_until_it_waits()
    with pytest.raises(Refusal, match="locked"):
        saving.result(30)
    assert as_stored(opened).draft is None


def test_a_lock_waits_for_one_under_way(opened, elsewhere):
    with transaction.atomic():
        save_draft(opened, A)
        locking = elsewhere(lock_study, opened.reviewer.study, None, "Enough.")
        wait_until_it_waits()
    assert locking.result(30).kind == "lock"
    assert as_stored(opened).draft == A
