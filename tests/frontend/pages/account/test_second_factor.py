import base64
import re
from datetime import UTC, datetime, timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.test import Client

from adjudication.lifecycle.closing import lock_study
from annotate.audit.models import AuditEntry
from cases.membership.links import issue_link
from tests.frontend.api.calls import Program
from tests.frontend.pages.account.people import (
    PASSWORD,
    give_code,
    give_password,
    is_signed_in,
    set_password,
)
from tests.support.authenticator import SET_UP, Phone, code_at, enrol
from tests.support.studies import (
    amend_with,
    coordinator,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    take_next,
)

pytestmark = pytest.mark.django_db
MANAGE = "/account/second-factor/"


@pytest.fixture(autouse=True)
def still_clock(time_machine):
    time_machine.move_to(datetime.now(UTC), tick=False)


@pytest.fixture
def me():
    return reviewers(open_study())[0]


def test_the_tests_phone_gives_the_codes_in_rfc_6238():
    key = base64.b32encode(b"12345678901234567890")
    assert (code_at(key, 59), code_at(key, 1111111109)) == ("287082", "081804")


def test_no_link_and_no_password_gets_past_it(me):
    set_password(first := sign_in(me))
    phone, codes = enrol(first)
    by_password, by_link, by_coordinators_link = Client(), sign_in(me), Client()
    give_password(by_password)
    by_coordinators_link.post(f"/sign-in/{issue_link(me, coordinator(me.study))}/")
    for client, code in [
        (by_password, phone.code(30)),
        (by_link, codes[0]),
        (by_coordinators_link, codes[1]),
    ]:
        assert not is_signed_in(client)
        assert client.get(SET_UP).url.startswith("/sign-in/")
        assert "code is wrong" in give_code(client, phone.code(60)).text
        assert give_code(client, code).url == "/"
        assert is_signed_in(client)


def test_a_link_asks_for_the_code_in_a_browser_that_is_signed_in(me):
    _, codes = enrol(sign_in(me))
    client = sign_in(coordinator(me.study))
    page = client.post(f"/sign-in/{issue_link(me)}/", follow=True).text
    assert ("Enter your code" in page, is_signed_in(client)) == (True, False)
    give_code(client, codes[0])
    assert me.name in client.get("/").text


def test_the_code_page_can_be_left(me):
    _, codes = enrol(sign_in(me))
    (client := sign_in(me)).post("/sign-in/code/", {"cancel": ""})
    give_code(client, codes[0])
    assert (client.get("/sign-in/").status_code, is_signed_in(client)) == (200, False)


def test_a_code_works_once(me):
    phone, codes = enrol(sign_in(me))
    assert "code is wrong" in give_code(sign_in(me), phone.code()).text  # It set the app up.
    for code in (phone.code(30), codes[3]):
        assert [give_code(sign_in(me), code).status_code for _ in range(2)] == [302, 200]


def test_new_links_buy_no_more_guesses(me, time_machine):
    phone, _ = enrol(sign_in(me))
    for _ in range(6):
        for _ in range(5):
            assert "code is wrong" in give_code(sign_in(me), "wrong").text
        assert "Too many attempts" in give_code(sign_in(me), phone.code(30)).text
        time_machine.shift(301)
    assert "Too many attempts" in give_code(sign_in(me), phone.code()).text
    time_machine.shift(timedelta(days=1))
    assert give_code(sign_in(me), phone.code()).status_code == 302


def test_setting_it_up_ends_other_sessions_and_tokens_and_a_wrong_code_changes_nothing(me):
    client, other, program = sign_in(me), sign_in(me), Program(me)
    phone = Phone(client.get(SET_UP).text)
    assert Phone(client.post(SET_UP, {"code": "wrong"}).text).key == phone.key
    assert (is_signed_in(other), Authenticator.objects.count()) == (True, 0)
    enrol(client)
    assert (is_signed_in(client), is_signed_in(other)) == (True, False)
    assert program.refused("get", "account") == (401, "not_authenticated")
    assert client.post(SET_UP, {"code": phone.code()}).url == MANAGE  # The page was reloaded.


def test_the_database_alone_gives_no_secret(me, settings):
    client = sign_in(me)
    assert Phone(client.get(SET_UP).text).key not in str(dict(client.session))
    phone, codes = enrol(client)
    stored = str(list(Authenticator.objects.values("data")))
    assert phone.key not in stored
    assert not re.search("[0-9a-f]{80}", stored)  # the seed of the recovery codes
    settings.SECRET_KEY = "another key"
    assert "secret key has changed" in give_code(sign_in(me), codes[0]).text


@pytest.mark.parametrize("by", ["installation", "study"])
def test_it_can_be_required_of_someone_who_only_has_a_link(me, settings, time_machine, by):
    client, program, token = sign_in(me), Program(me), take_next(me).token
    outsider = sign_in(reviewers(open_study())[0])
    time_machine.shift(timedelta(minutes=20))
    if by == "study":
        amend_with(me.study, study={"second_factor": True})
    else:
        settings.SECOND_FACTOR_REQUIRED = True
    assert outsider.get("/").status_code == (200 if by == "study" else 302)
    assert client.get(f"/review/{token}/").url == SET_UP
    assert program.refused("get", f"reviews/{token}") == (403, "second_factor_required")
    interrupted = client.post(f"/review/{token}/", {"pair-preference": "a"})
    assert 'name="pair-preference" value="a"' in interrupted.text
    assert not me.assignments.filter(state="submitted").exists()

    enrol(client)
    client.post(MANAGE, {"action": "remove"})
    assert client.get(f"/review/{token}/").status_code == 200
    assert Program(me).get(f"reviews/{token}")


def test_an_unattended_session_can_neither_set_it_up_nor_change_it(me, time_machine):
    holder, client = sign_in(key_holder(me.study)), sign_in(me)
    phone, codes = enrol(client)
    time_machine.shift(timedelta(minutes=16))
    assert "otpauth" not in holder.get(SET_UP).text
    assert client.get(SET_UP).url == MANAGE
    for action in ("renew", "remove"):
        assert "first enter a code" in client.post(MANAGE, {"action": action}).text

    client.post(MANAGE, {"action": "confirm", "code": codes[0]})
    assert "9 recovery codes left" in client.get(MANAGE).text
    assert "needs a fresh sign-in" in client.get("/account/tokens/").text
    new_phone, _ = enrol(client)
    for old in (phone.code(30), codes[1]):
        assert "code is wrong" in give_code(sign_in(me), old).text
    assert give_code(sign_in(me), new_phone.code(30)).status_code == 302


def test_recovery_codes_can_be_renewed_and_the_whole_turned_off(me):
    _, old = enrol(client := sign_in(me))
    new = re.findall(r"<code>(\d{8})<", client.post(MANAGE, {"action": "renew"}).text)
    assert [give_code(sign_in(me), codes[0]).status_code for codes in (old, new)] == [200, 302]
    client.post(MANAGE, {"action": "remove"})
    assert is_signed_in(client)
    assert is_signed_in(sign_in(me))


def test_unblinding_by_token_takes_the_code_too(me):
    lock_study(study := me.study, None, "Enough.")
    set_password(client := sign_in(holder := key_holder(study)))
    phone, _ = enrol(client)
    program, address = Program(holder), f"studies/{study.slug}/unblind"
    assert program.refused("post", address, {"password": PASSWORD}) == (403, "wrong_code")
    unblinded = program.post(address, {"password": PASSWORD, "code": phone.code(30)})
    assert unblinded["state"] == "unblinded"


def test_the_operator_lets_in_someone_who_lost_everything(me, client, capsys, data_folder):
    set_password(lost_phone := sign_in(me))
    enrol(lost_phone)
    kept_by_coordinator = issue_link(me, coordinator(me.study))
    call_command("reset-sign-in", "--study", me.study.slug, "--member", me.name)
    link = re.search(r"/sign-in/[\w-]+/", capsys.readouterr().out)[0]
    assert not is_signed_in(lost_phone)
    assert "not correct" in give_password(Client()).text
    assert Client().post(f"/sign-in/{kept_by_coordinator}/").status_code == 404
    assert client.post(link).url == "/account/"
    enrol(client)
    assert AuditEntry.objects.get(action="sign_in.reset").details == {"member": me.pk}
