from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache

from annotate.accounts.models import CacheEntry
from cases.membership.links import issue_link
from frontend.mail.account_upkeep import sweep_accounts
from tests.support.hidden_fields import hidden_entries
from tests.support.statements import noting_statements
from tests.support.studies import open_study, reviewers, sign_in, take_next

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def short_sessions(settings):
    settings.SESSION_IDLE_SECONDS, settings.SESSION_COOKIE_AGE = 30 * 60, 2 * 3600


@pytest.fixture
def me():
    return reviewers(open_study())[0]


def after(time_machine, client, minutes):
    time_machine.move_to(timedelta(minutes=minutes))
    return client.get("/").status_code


def test_a_session_ends_when_it_is_left_alone(me, time_machine):
    client = sign_in(me)
    assert [after(time_machine, client, minutes) for minutes in (29, 29, 31)] == [200, 200, 302]


def test_a_session_ends_at_its_age_however_much_it_is_used(me, time_machine):
    client = sign_in(me)
    assert [after(time_machine, client, 25) for _ in range(5)] == [200, 200, 200, 200, 302]


def test_a_shorter_limit_holds_for_sessions_that_began_before_it(me, time_machine, settings):
    client = sign_in(me)
    settings.SESSION_COOKIE_AGE = 600
    assert after(time_machine, client, 11) == 302


def test_knowing_who_asks_takes_two_reads_and_one_write_a_minute(me, time_machine):
    client, statements = sign_in(me), []
    for seconds in (20, 20, 30, 20):
        time_machine.move_to(timedelta(seconds=seconds))
        with noting_statements() as queries:
            assert client.get("/sign-out/").status_code == 200
        statements.append([query.split()[0] for query in queries])
    reads = ["SELECT", "SELECT"]
    assert statements == [reads, reads, ["SELECT", "UPDATE", "SELECT"], reads]


def test_the_sweep_removes_what_has_expired_and_nothing_else(me, time_machine):
    sign_in(me)
    cache.set("old", 1, 60)
    time_machine.move_to(timedelta(minutes=31))
    client = sign_in(me)
    cache.set("new", 2, 60)
    sweep_accounts()
    assert Session.objects.get().pk == client.session.session_key
    assert (CacheEntry.objects.count(), cache.get("new")) == (1, 2)


def sent_again(client, address, page):
    return client.post(address, hidden_entries(page))


def test_entries_outlive_the_session_on_a_page_that_keeps_no_draft(me, time_machine):
    client, assignment = sign_in(me), take_next(me)
    client.get(address := f"/review/{assignment.token}/object/")
    client.handler.enforce_csrf_checks = True
    time_machine.move_to(timedelta(minutes=31))
    entries = {"about": "item", "reason": "It makes no sense."}
    page = client.post(
        address, entries | {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    )
    assert "Sign in to send this" in page.text

    link = f"/sign-in/{issue_link(me)}/"
    sent_again(client, link, client.get(link).text)
    out_of_date = sent_again(client, address, page.text)  # Signing in changed the CSRF token.
    sent_again(client, address, out_of_date.text)
    assert assignment.objections.get().reason == "It makes no sense."
