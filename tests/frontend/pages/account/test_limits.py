from datetime import UTC, datetime

import pytest
from django.test import Client

from cases.membership.first_account import create_first_account
from cases.membership.links import issue_link
from tests.frontend.pages.account.people import EMAIL, PASSWORD, give_password, is_signed_in
from tests.support.studies import open_study, reviewers

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def ana(time_machine):
    time_machine.move_to(datetime.now(UTC), tick=False)
    create_first_account("Ana", EMAIL, PASSWORD)


@pytest.mark.parametrize("email", [EMAIL, "nobody@example.org"])
def test_an_email_address_gets_five_guesses_from_anywhere(client, time_machine, email):
    for n in range(5):
        anew = {"REMOTE_ADDR": f"192.0.2.{n}", "HTTP_HOST": f"localhost:{8000 + n}"}
        assert "not correct" in give_password(client, email.upper(), "wrong", **anew).text
    assert "Too many" in give_password(client, email).text
    time_machine.shift(301)
    give_password(client, email)
    assert is_signed_in(client) == (email == EMAIL)


def test_a_computer_gets_thirty_guesses_whatever_it_says_it_is(client):
    for n in range(30):
        claim = {"X-Forwarded-For": f"192.0.2.{n}"}
        assert "not correct" in give_password(client, f"{n}@example.org", headers=claim).text
    assert "Too many" in give_password(client).text
    assert give_password(client, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_a_whole_ward_can_sign_in_from_one_address():
    assert {give_password(Client()).status_code for _ in range(35)} == {302}


def test_whoever_tries_many_dead_links_waits_a_minute(client, time_machine):
    live = f"/sign-in/{issue_link(reviewers(open_study())[0])}/"
    assert {client.get(live).status_code for _ in range(35)} == {200}
    assert {client.get(f"/sign-in/guess-{n}/").status_code for n in range(31)} == {404}
    assert (client.get(live).status_code, client.post(live).status_code) == (429, 429)
    assert client.get(live, REMOTE_ADDR="192.0.2.1").status_code == 200
    time_machine.shift(61)
    assert client.post(live).url == "/"
