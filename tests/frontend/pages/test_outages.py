"""What people see when the database fails, or the study closes, under a filled-in form."""

import errno
from contextlib import contextmanager
from itertools import count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection, transaction
from django.test import Client

from adjudication.lifecycle.closing import lock_study
from reviews.models import Review
from tests.support.hidden_fields import hidden_entries
from tests.support.studies import coordinator, open_study, reviewers, sign_in, take_next

pytestmark = pytest.mark.django_db

TEXT = 'Under 5 mg: "<b>" & ñ\r\nsecond line'
ENTERED = {"pair-preference": ["b"], "pair-reason": [TEXT]}


@contextmanager
def database_failing(after=0, on="", error=None):
    """Every query fails but the first few. Gives a list of those that did."""
    passed, failed = count(), []

    def fail(execute, sql, *rest):
        if "SAVEPOINT" in sql or not sql.startswith(on) or next(passed) < after:
            return execute(sql, *rest)
        failed.append(sql)
        raise error or OperationalError("the server closed the connection")

    with connection.execute_wrapper(fail):
        yield failed
    transaction.set_rollback(False)  # of the test's own transaction


def browser_of(member):
    client = sign_in(member)
    client.raise_request_exception = False
    return client


@pytest.fixture
def reviewing():
    reviewer = reviewers(open_study())[0]
    return reviewer, browser_of(reviewer), f"/review/{take_next(reviewer).token}/"


def test_at_whichever_query_the_database_fails_a_review_is_kept_and_stored_once(reviewing):
    _, client, address = reviewing
    stored_before_the_failure = set()
    for after in count():
        with transaction.atomic():
            with database_failing(after) as failed:
                reply = client.post(address, ENTERED)
            if not failed:
                break
            assert (reply.status_code, reply["Retry-After"]) == (503, "10"), failed
            assert "no-store" in reply["Cache-Control"]
            assert "Send it again" in reply.text
            assert hidden_entries(reply.text) == ENTERED
            stored_before_the_failure.add(Review.objects.count())
            assert "Review saved" in client.post(address, ENTERED, follow=True).text
            assert Review.objects.count() == 1
            transaction.set_rollback(True)
    assert 0 in stored_before_the_failure


def test_the_page_is_no_way_round_the_csrf_check(reviewing):
    _, client, address = reviewing
    client.get(address)
    strict = Client(enforce_csrf_checks=True, raise_request_exception=False)
    strict.cookies = client.cookies
    own = client.cookies["csrftoken"].value
    for token, stored in [("x" * 32, 0), (own, 1)]:
        with database_failing():
            reply = client.post(address, ENTERED | {"csrfmiddlewaretoken": token})
        strict.post(address, hidden_entries(reply.text))
        assert Review.objects.count() == stored


def test_a_form_with_a_password_or_a_file_is_not_kept():
    study = open_study()
    client, invite = browser_of(coordinator(study)), f"/studies/{study.slug}/panel/invite/"
    for address, form in [
        ("/sign-in/", {"login": "a@example.org", "password": "CANARY"}),
        ("/account/", {"name": "Ana", "password": "CANARY"}),
        (invite, {"people": "Ana", "file": SimpleUploadedFile("panel.csv", b"CANARY")}),
    ]:
        with database_failing():
            reply = client.post(address, form)
        assert (reply.status_code, hidden_entries(reply.text)) == (503, {})
        assert "go back and send it again" in reply.text
        assert "CANARY" not in reply.text
    with database_failing():
        assert hidden_entries(client.post(invite, {"people": "Ana"}).text) == {"people": ["Ana"]}


def test_a_session_that_cannot_be_saved_is_an_outage_too(reviewing):
    _, _, address = reviewing
    signed_out = Client(raise_request_exception=False)
    signed_out.post(address, {"pair-preference": "a"})  # It is kept in a new session.
    with database_failing(on='UPDATE "django_session"') as failed:
        reply = signed_out.post(address, ENTERED)
    assert failed
    assert (reply.status_code, hidden_entries(reply.text)) == (503, ENTERED)


@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space"), 503), (ZeroDivisionError(), 500)]
)
def test_any_other_failure_keeps_the_form_as_well(reviewing, error, status):
    _, client, address = reviewing
    with database_failing(error=error):
        reply = client.post(address, ENTERED)
    assert (reply.status_code, hidden_entries(reply.text)) == (status, ENTERED)


def test_a_page_offers_to_try_again_and_the_api_says_when(reviewing):
    _, client, address = reviewing
    with database_failing():
        page = client.get(address)
        reply = client.get("/api/v1/studies", headers={"Authorization": "Bearer annotate_x"})
    assert (page.status_code, "Try again" in page.text) == (503, True)
    assert (reply.status_code, reply["Retry-After"]) == (503, "10")
    assert reply.json()["error"]["code"] == "unavailable"


def test_a_review_that_comes_just_after_the_lock_is_shown_back(reviewing):
    reviewer, client, address = reviewing
    lock_study(reviewer.study, None, "Out of time.")
    mark = {"mark-side": "a", "mark-quote": "for 2 days", "mark-comment": "Too short"}
    reply = client.post(address, ENTERED | mark)
    assert (reply.status_code, Review.objects.count()) == (409, 0)
    for words in (
        "This study is locked",
        "Which answer is better?",
        "<bdi>Answer B</bdi>",
        "Under 5 mg: &quot;&lt;b&gt;&quot; &amp; ñ<br>second line",
        "“for 2 days”",
        "Too short",
    ):
        assert words in reply.text
