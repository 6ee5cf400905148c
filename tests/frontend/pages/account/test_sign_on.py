"""Against a real provider on loopback."""

import re
import time
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from annotate.accounts.models import User
from annotate.accounts.sessions import SessionStore
from annotate.errors import Refusal
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from tests.frontend.pages.account.people import give_code, is_signed_in, set_password
from tests.support.authenticator import SET_UP, enrol
from tests.support.provider import new_key, running_provider
from tests.support.studies import coordinator, key_holder, open_study, reviewers, sign_in

pytestmark = pytest.mark.django_db
CONNECTION = "/account/sign-on/"


@pytest.fixture(scope="module")
def server():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(server, settings):
    server.reset()
    for name, value in server.settings.items():
        setattr(settings, name, value)
    return server


@pytest.fixture
def ana():
    return invited(open_study())


def invited(study, role=Role.OBSERVER):
    member = add_member(study, "Ana", role, email="ana@hospital.example")
    member.token = issue_link(member, coordinator(study))
    return member


def way_back(client, provider, start="/sign-on/", **form):
    return provider.authorise(client.post(start, form)["Refresh"].removeprefix("0; url="))


def sign_on(client, provider, start="/sign-on/", **form):
    return client.get(way_back(client, provider, start, **form))


@pytest.mark.parametrize("address_in_token", [True, False])
def test_a_newcomer_takes_up_the_invitations_to_their_address(provider, ana, address_in_token):
    provider.address_in_token, also = address_in_token, invited(open_study())
    assert sign_on(client := Client(), provider, next="/account/").url == "/account/"
    assert client.get(f"/studies/{also.study.slug}/").status_code == 200
    assert Client().post(f"/sign-in/{ana.token}/").status_code == 404

    later = invited(open_study())
    provider.person["email"] = "married@hospital.example"
    assert sign_on(client := Client(), provider, next="https://elsewhere.example/").url == "/"
    assert client.get(f"/studies/{ana.study.slug}/").status_code == 200
    assert client.get(f"/studies/{later.study.slug}/").status_code == 404
    assert User.objects.count() == 1


def test_an_invitation_link_needs_no_address_and_is_not_stored(provider, ana, client):
    provider.person, provider.checked_ago = {"sub": "ana"}, 3600
    assert "Use single sign-on" in client.get(f"/sign-in/{ana.token}/").text
    back = way_back(client, provider, invitation=ana.token)
    assert ana.token not in str(SessionStore().decode(Session.objects.get().session_data))
    client.get(back)
    assert client.get(f"/studies/{ana.study.slug}/").status_code == 200
    assert "otpauth" in client.get(SET_UP).text  # The link made it a fresh sign-in.
    provider.person = {"sub": "someone else"}
    assert sign_on(Client(), provider, invitation=ana.token).status_code == 403
    assert sign_on(Client(), provider, invitation=issue_link(ana)).status_code == 403
    ana.refresh_from_db()
    with pytest.raises(Refusal, match="single sign-on"):
        issue_link(ana, coordinator(ana.study))


def test_it_does_not_make_a_reviewer_of_someone_who_knows_the_key(provider):
    sign_on(sign_in(key_holder(open_study())), provider, CONNECTION)
    same_answers = reviewers(open_study())[0]
    assert sign_on(Client(), provider, invitation=issue_link(same_answers)).status_code == 403


@pytest.mark.parametrize(
    ("person", "said"),
    [
        ({"email_verified": False}, "has not verified"),
        ({"email_verified": "false"}, "has not verified"),
        ({"email": "stranger@hospital.example"}, "No invitation"),
        ({"email": ""}, "has not verified"),
    ],
)
def test_nobody_comes_in_uninvited(provider, ana, client, person, said):
    provider.person |= person
    assert said in sign_on(client, provider).text
    assert (is_signed_in(client), User.objects.count()) == (False, 0)


def test_an_invitation_that_ran_out_lets_nobody_in(provider, ana, client, time_machine):
    time_machine.move_to(timedelta(days=15))
    assert "No invitation" in sign_on(client, provider).text


def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, ana, client, caplog):
    forgeries = [{"aud": "another"}, {"iss": "https://other.example"}, {"exp": 1}, {"nonce": "old"}]
    for provider.forged in forgeries:
        assert "could not be trusted" in sign_on(client, provider).text
    provider.forged, provider.signing_key = {}, new_key()
    assert "could not be trusted" in sign_on(client, provider).text
    assert (is_signed_in(client), User.objects.count()) == (False, 0)
    assert re.findall(r"failed: (\w+)", caplog.text) == [
        *("InvalidAudienceError", "InvalidIssuerError", "ExpiredSignatureError"),
        *("the", "InvalidSignatureError"),
    ]


def test_the_way_back_works_once_and_in_the_browser_that_left(provider, ana, client):
    back = way_back(client, provider)
    for browser, address in [(Client(), back), (client, back + "x"), (client, "/sign-on/done/")]:
        assert browser.get(address).status_code == 403
        assert not is_signed_in(browser)
    assert client.get(back).url == "/"
    assert client.get(back).status_code == 403


def test_a_provider_that_is_wrongly_set_up_gets_a_plain_page(provider, ana, client, settings):
    settings.OIDC_SECRET = "wrong"
    assert "could not be reached" in sign_on(client, provider).text
    settings.OIDC_URL += "/nowhere"
    assert "could not be reached" in client.post("/sign-on/").text


def test_an_account_connects_it_and_is_never_opened_by_its_address(provider, ana, time_machine):
    me, other, *_ = reviewers(ana.study)
    set_password(client := sign_in(me), "ana@hospital.example")
    assert "No invitation" in sign_on(Client(), provider).text
    sign_on(client, provider, CONNECTION)
    sign_on(elsewhere := Client(), provider)
    assert me.name in elsewhere.get("/").text
    assert "Another account" in sign_on(sign_in(other), provider, CONNECTION).text

    time_machine.move_to(timedelta(minutes=16))
    assert client.post(CONNECTION).url == "/account/"
    sign_in(me).post(CONNECTION, {"disconnect": ""})
    assert (is_signed_in(elsewhere), sign_on(Client(), provider).status_code) == (False, 403)


def test_it_is_one_factor(provider, ana, client, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    sign_on(client, provider)
    assert client.get("/").url == SET_UP
    _, codes = enrol(client)
    provider.checked_ago = 3600
    again = Client()
    assert sign_on(again, provider).url == "/sign-in/code/"
    assert not is_signed_in(again)
    give_code(again, codes[0])
    assert "needs a fresh sign-in" in again.get("/account/tokens/").text


def test_it_is_fresh_only_if_the_provider_has_just_asked(provider, ana, client):
    provider.checked_ago = 3600
    sign_on(client, provider)
    assert 'action="/sign-on/"' in client.get("/account/tokens/").text
    assert sign_on(client, provider, next="/account/tokens/").url == "/account/tokens/"
    assert "Make the token" in client.get("/account/tokens/").text


def test_an_invitation_is_no_fresh_sign_in_to_an_account_that_was_there(provider, ana):
    provider.checked_ago = 3600
    sign_on(Client(), provider)
    token = issue_link(invited(open_study()))
    sign_on(client := Client(), provider, invitation=token)
    assert "needs a fresh sign-in" in client.get("/account/tokens/").text
    client.post("/sign-out/")
    assert client.post(f"/sign-in/{token}/").status_code == 404


def test_an_address_that_only_looks_alike_takes_up_no_invitation(provider, ana, client):
    provider.person["email"] = "ana@hosp\N{LATIN SMALL LETTER DOTLESS I}tal.example"
    assert "No invitation" in sign_on(client, provider).text


def test_entra_s_word_for_a_verified_address_counts_and_its_clock_may_be_ahead(provider, ana):
    provider.person = {"sub": "ana", "email": "ana@hospital.example", "xms_edov": True}
    provider.forged = dict.fromkeys(("iat", "nbf"), int(time.time()) + 300)
    assert "could not be trusted" in sign_on(Client(), provider).text
    provider.forged = dict.fromkeys(("iat", "nbf"), int(time.time()) + 45)
    assert sign_on(Client(), provider).url == "/"


def test_where_the_provider_never_says_when_a_link_or_a_code_is_the_proof(
    provider, ana, client, settings, mailoutbox
):
    def is_fresh():
        return "Make the token" in client.get("/account/tokens/").text

    provider.tells_when = False
    sign_on(client, provider)
    assert is_fresh()  # It took up the invitation.
    sign_on(client := Client(), provider)
    assert f"annotate links {ana.study.slug} --member" in sign_on(client, provider).text
    settings.MAIL_IS_ON = True
    assert "on its way" in sign_on(client, provider).text
    assert not is_fresh()
    client.post(re.search(r"/sign-in/[\w-]+/", mailoutbox[0].body)[0])
    assert is_fresh()
    _, codes = enrol(client)
    sign_on(client := Client(), provider)
    give_code(client, codes[0])
    assert is_fresh()
