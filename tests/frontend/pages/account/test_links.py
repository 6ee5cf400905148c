import re
from copy import deepcopy
from datetime import timedelta

import pytest
from django.test import Client

from annotate.accounts.models import User
from annotate.errors import Refusal
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from cases.models import SignInLink
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import hand_over_key, new_study
from reviews.setup.launch import Team
from tests.frontend.api.calls import Program
from tests.frontend.pages.account.people import give_password, is_signed_in, set_password
from tests.support.studies import coordinator, key_holder, open_study, reviewers, sign_in

pytestmark = pytest.mark.django_db
CREDENTIALS = {"email": "Ana@Example.org", "password": "otter lantern plum"}


def invite(client, study, name, role="reviewer"):
    page = client.post(
        f"/studies/{study.slug}/panel/invite/", {"people": name, "role": role}, follow=True
    ).text
    link = re.search(r"http://testserver(/sign-in/[\w-]+/)", page)
    return link[1] if link else page


def test_a_link_survives_a_mail_scanner_and_works_once(client):
    study = open_study()
    link = invite(sign_in(coordinator(study)), study, "Dr Ana O'Neil & Son")
    assert link.split("/")[2] not in str(list(SignInLink.objects.values()))
    scanner = Client()
    assert "Welcome, Dr Ana O&#x27;Neil &amp; Son" in scanner.get(link).text
    assert not is_signed_in(scanner)
    client.post(link)
    assert is_signed_in(client)
    assert scanner.post(link).status_code == 404
    assert client.get(link).url == "/"  # Its owner, coming back by the same mail.


def test_the_second_of_a_double_click_signs_in_too_but_not_later(client, time_machine):
    link = f"/sign-in/{issue_link(reviewers(open_study())[0])}/"
    client.get(link)
    second, later = Client(), Client()
    second.cookies, later.cookies = deepcopy(client.cookies), deepcopy(client.cookies)
    client.post(link)
    second.post(link)
    assert is_signed_in(second)
    assert User.objects.count() == 1
    time_machine.move_to(timedelta(minutes=1))
    assert later.post(link).status_code == 404


def test_a_link_expires_and_a_coordinators_new_one_cancels_the_old(client, time_machine):
    study = open_study()
    old, new = (issue_link(reviewers(study)[0], coordinator(study)) for _ in range(2))
    assert client.get(f"/sign-in/{old}/").status_code == 404
    assert client.get(f"/sign-in/{new}/").status_code == 200
    time_machine.move_to(timedelta(days=14, seconds=1))
    assert "no longer works" in client.post(f"/sign-in/{new}/").text


def test_a_password_lets_someone_back_in_and_nobody_can_sign_up(client):
    one, other = (sign_in(reviewer) for reviewer in reviewers(open_study())[:2])
    assert "too short" in one.post("/account/", CREDENTIALS | {"password": "otter"}).text
    one.post("/account/", CREDENTIALS)
    assert is_signed_in(one)
    assert "already uses this email" in other.post("/account/", CREDENTIALS).text

    login = {"login": "ana@example.ORG", "password": "wrong password"}
    assert "not correct" in client.post("/sign-in/", login).text
    client.post("/sign-in/", login | {"password": CREDENTIALS["password"]})
    assert "Reviewer 1" in client.get("/").text
    assert client.get("/accounts/signup/").status_code == 404


def test_an_invitation_can_be_taken_up_with_an_existing_account():
    first, second = open_study(), open_study()
    client = sign_in(reviewers(first)[0])
    link = invite(sign_in(coordinator(second)), second, "Ana")
    assert "Join with my account" in client.get(link).text
    client.post(link, {"join": ""})
    assert second.members.get(name="Ana").user == reviewers(first)[0].user


def test_a_key_holder_cannot_take_up_a_reviewers_invitation_with_their_account():
    study, same_answers = open_study(), open_study()
    client = sign_in(key_holder(study))
    for target, inviter in [(study, client), (same_answers, sign_in(coordinator(same_answers)))]:
        link = invite(inviter, target, "Myself")
        assert "Join with my account" not in client.get(link).text
        assert client.post(link, {"join": ""}).status_code == 404
        assert target.members.get(name="Myself").user is None


def test_a_blind_coordinator_has_no_way_to_the_key():
    study = open_study(team=Team(blind_coordinator=True))
    client = sign_in(coordinator(study))
    assert "There is a problem" in invite(client, study, "Myself", "key holder")
    with pytest.raises(Refusal, match="Only a key holder"):
        add_member(study, "Myself", Role.KEY_HOLDER, actor=coordinator(study))
    response = client.post(f"/studies/{study.slug}/panel/{key_holder(study).pk}/link/")
    assert (response.status_code, "/sign-in/" in response.text) == (409, False)


def test_a_coordinators_link_never_opens_another_study(client):
    study, other = open_study(), open_study()
    sign_in(reviewer := reviewers(study)[0])
    kept = issue_link(reviewer, coordinator(study))
    add_member(other, "Same person", Role.KEY_HOLDER, user=reviewer.user)
    assert client.post(f"/sign-in/{kept}/").status_code == 404
    with pytest.raises(Refusal, match="sign in with their password"):
        issue_link(reviewer, coordinator(study))


def test_a_coordinator_keeps_no_way_into_an_account_that_they_hand_on(client):
    study = open_study()
    reviewer, own = reviewers(study)[0], Client()
    own.post(f"/sign-in/{issue_link(reviewer, coordinator(study))}/")
    set_password(own)
    program = Program(reviewer)
    client.post(f"/sign-in/{issue_link(reviewer, coordinator(study))}/")
    assert (is_signed_in(client), is_signed_in(own)) == (True, False)
    assert "not correct" in give_password(own).text
    assert program.refused("get", "account") == (401, "not_authenticated")


def test_a_stale_session_cannot_unblind_or_make_itself_fresh(time_machine):
    study = open_study()
    client = sign_in(holder := key_holder(study))
    pages = f"/studies/{study.slug}"
    client.post(f"{pages}/lock/", {"reason": "Enough."})
    time_machine.move_to(timedelta(minutes=16))
    assert "needs a fresh sign-in" in client.post(f"{pages}/unblind/").text
    assert "needs a fresh sign-in" in client.post("/account/", CREDENTIALS).text
    assert client.post(f"{pages}/panel/{holder.pk}/link/").status_code == 409
    study.refresh_from_db()
    assert (study.state, User.objects.get().has_usable_password()) == ("locked", False)

    client.post(f"/sign-in/{issue_link(holder)}/")
    client.post(f"{pages}/unblind/")
    study.refresh_from_db()
    assert study.state == "unblinded"


def test_joining_with_an_unattended_session_leaves_no_link_to_a_fresh_sign_in(time_machine):
    client = sign_in(key_holder(open_study()))
    time_machine.move_to(timedelta(minutes=16))
    link = f"/sign-in/{issue_link(add_member(open_study(), 'Ana', Role.OBSERVER))}/"
    assert [client.post(link, {"join": ""}).url for _ in range(2)] == ["/", "/"]
    client.post("/sign-out/")
    assert (client.post(link).status_code, is_signed_in(client)) == (404, False)


def test_a_coordinators_link_offers_no_address_that_an_earlier_user_chose():
    """Saved with the new password, it would get the account's reset links."""
    me = reviewers(open_study())[0]
    set_password(sign_in(me), "coordinator@example.org")
    (client := Client()).post(f"/sign-in/{issue_link(me, coordinator(me.study))}/")
    page = client.get("/account/").text
    assert ('name="email"' in page, "coordinator@example.org" in page) == (True, False)
    set_password(client)
    assert 'value="ana@example.org"' in client.get("/account/").text


def test_the_link_of_a_hand_over_dies_when_the_key_holder_comes_in_by_another(client):
    founder = new_study(None, load_protocol("pairwise").protocol)
    holder, kept_by_the_coordinator = hand_over_key(founder, "Kim")
    assert is_signed_in(sign_in(holder))
    assert client.post(f"/sign-in/{kept_by_the_coordinator}/").status_code == 404
