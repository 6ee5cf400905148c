import re
import socket
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from annotate.accounts.addresses import confirm_address, confirmation_key
from annotate.accounts.models import LinkRequest
from cases.membership.first_account import create_first_account
from cases.membership.members import Role, add_member
from cases.models import SignInLink
from frontend.mail.account_upkeep import sweep_accounts
from tests.frontend.pages.account.people import EMAIL, PASSWORD, is_signed_in, set_password
from tests.support.authenticator import enrol
from tests.support.statements import noting_statements
from tests.support.studies import key_holder, open_study, reviewers, sign_in, team_of

pytestmark = pytest.mark.django_db
ASK = "/sign-in/by-mail/"


@pytest.fixture
def mailed(settings, mailoutbox):
    settings.MAIL_IS_ON = True

    def ask(address=EMAIL, **request):
        mailoutbox.clear()
        Client().post(ASK, {"email": address}, **request)
        sweep_accounts()
        assert all(mail.to == [address.lower()] for mail in mailoutbox)
        return [link for mail in mailoutbox for link in re.findall(r"/sign-in/[\w-]+/", mail.body)]

    return ask


def verified(user):
    confirm_address(user, confirmation_key(user))
    LinkRequest.objects.all().delete()


def confirmation_in(mail):
    return parse_qs(urlsplit(re.search(r"http\S+", mail.body)[0]).query)["confirm"][0]


def test_a_mistyped_address_opens_nothing_to_whoever_has_that_mailbox(mailed, mailoutbox):
    study = open_study()
    set_password(own := sign_in(key_holder(study)))
    assert mailed() == []
    [mail], stranger = mailoutbox, Client()
    assert "Coordinator" not in mail.body
    confirming = {"confirm": confirmation_in(mail)}
    assert stranger.post("/account/", confirming).url.startswith("/sign-in/")
    assert (
        "is for another"
        in sign_in(reviewers(study)[0]).post("/account/", confirming, follow=True).text
    )
    assert mailed() == []
    assert not is_signed_in(stranger)
    assert "Confirm <strong>" in own.get("/account/").text


def test_its_owner_confirms_an_address_and_a_new_one_begins_again(mailed, mailoutbox):
    set_password(own := sign_in(key_holder(open_study())))
    sweep_accounts()
    first = confirmation_in(mailoutbox[-1])
    own.post("/account/", {"email": "typo@example.org", "password": PASSWORD})
    assert "too old" in own.post("/account/", {"confirm": first}, follow=True).text
    LinkRequest.objects.all().delete()
    own.post("/account/", {"resend": ""})
    sweep_accounts()
    assert mailoutbox[-1].to == ["typo@example.org"]
    key = confirmation_in(mailoutbox[-1])
    assert f'value="{key}"' in own.get("/account/", {"confirm": key}).text
    assert "is confirmed" in own.post("/account/", {"confirm": key}, follow=True).text
    assert len(mailed("typo@example.org")) == 1
    set_password(own)
    assert mailed() == []


def test_the_link_works_once_for_an_hour_and_until_the_password_changes(
    mailed, client, time_machine
):
    verified(create_first_account("Ana", EMAIL, PASSWORD))
    [late] = mailed()
    time_machine.move_to(timedelta(minutes=61))
    [spare], [link] = mailed(), mailed(EMAIL.upper())
    assert link.split("/")[2] not in str(list(SignInLink.objects.values()))
    assert "Welcome, Ana" in Client().get(link).text
    assert client.post(link).url == "/account/"
    assert [Client().get(each).status_code for each in (late, link, spare)] == [404, 404, 200]
    set_password(client)
    assert Client().get(spare).status_code == 404


def test_asking_does_the_same_for_any_address(mailed, client, mailoutbox):
    verified(create_first_account("Ana", EMAIL, PASSWORD))
    seen = []
    for place, address in enumerate([EMAIL, "nobody@example.org"]):
        with noting_statements() as queries:
            reply = client.post(ASK, {"email": address}, REMOTE_ADDR=f"192.0.2.{place}")
        seen.append((reply.url, [query.split()[0] for query in queries], len(mailoutbox)))
    assert seen[0] == seen[1]
    sweep_accounts()
    assert ([mail.to for mail in mailoutbox], LinkRequest.objects.count()) == ([[EMAIL]], 0)


def test_nobody_is_flooded_and_the_mail_is_in_their_language(mailed, mailoutbox):
    verified(create_first_account("Ana", EMAIL, PASSWORD))
    mailed(headers={"Accept-Language": "es"})
    assert mailoutbox[0].subject == "Su enlace a Annotate"
    assert [len(mailed(REMOTE_ADDR=f"192.0.2.{n}")) for n in range(3)] == [1, 1, 0]


def test_it_does_not_get_past_a_second_factor(mailed, client):
    set_password(own := sign_in(member := reviewers(open_study())[0]))
    verified(member.user)
    enrol(own)
    assert client.post(*mailed()).url == "/sign-in/code/"
    assert not is_signed_in(client)


def test_an_invitations_address_opens_no_more_than_a_coordinators_link(mailed, client):
    study = open_study(team=team_of({"name": "Ana", "email": EMAIL}, "Ben", "Cy"))
    assert mailed() == []  # The coordinator has not let her in yet.
    sign_in(ana := reviewers(study)[0])
    client.post(*mailed())
    assert "Ana" in client.get("/").text
    add_member(open_study(), "Ana", Role.KEY_HOLDER, user=ana.user)
    assert mailed() == []


def test_a_request_outlives_a_dead_mail_server(mailed, settings, mailoutbox, time_machine):
    verified(create_first_account("Ana", EMAIL, PASSWORD))
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = unanswered.getsockname()
        assert mailed() == []
    settings.EMAIL_BACKEND = working
    time_machine.move_to(timedelta(minutes=3))
    sweep_accounts()
    assert len(mailoutbox) == 1


def test_no_link_goes_to_an_address_that_only_looks_alike(mailed):
    """PostgreSQL ignores case by capitals, and a dotless i has the same capital as i."""
    team = team_of({"name": "Ana", "email": "Ana@clinic.example"}, "Ben", "Cy")
    sign_in(reviewers(open_study(team=team))[0])
    assert len(mailed("ana@clinic.example")) == 1
    assert mailed("ana@cl\N{LATIN SMALL LETTER DOTLESS I}nic.example") == []
