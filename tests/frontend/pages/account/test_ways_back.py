"""Whoever has only ever had a link can get back in, and finish the study, in the browser."""

import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from adjudication.lifecycle.closing import lock_study
from annotate.accounts.models import User
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import new_study
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.frontend.pages.account.people import is_signed_in
from tests.support.studies import coordinator, key_holder, open_study, reviewers

pytestmark = pytest.mark.django_db
LINK = r"http://testserver(/sign-in/[\w-]+/)"


def by_link(member):
    (client := Client()).post(link := f"/sign-in/{issue_link(member)}/")
    return client, f"http://testserver{link}"


def test_a_coordinator_without_a_password_locks_by_showing_their_link_again(time_machine):
    study = open_study()
    client, link = by_link(coordinator(study))
    _, someone_elses = by_link(reviewers(study)[0])
    lock = f"/studies/{study.slug}/lock/"
    time_machine.move_to(timedelta(minutes=20))
    assert "The link that signed you in" in client.get(lock).text
    page = client.post("/account/again/", {"link": someone_elses, "next": lock}, follow=True)
    assert "not a link that has signed you in" in page.text
    assert "fresh sign-in" in client.post(lock, {"reason": "Enough."}).text
    assert Client().post("/account/again/", {"link": link}).url.startswith("/sign-in/")
    assert client.post("/account/again/", {"link": f" {link} ", "next": lock}).url == lock
    client.post(lock, {"reason": "Enough."})
    study.refresh_from_db()
    assert study.state == "locked"
    assert client.post("/account/again/", {"link": link, "next": "//example.org"}).url == "/"


def test_with_a_password_an_old_link_proves_nothing(time_machine):
    client, link = by_link(coordinator(open_study()))
    client.post("/account/", {"email": "ito@example.org", "password": "otter lantern plum"})
    page = client.post("/account/again/", {"link": link}, follow=True)
    assert "not a link that has signed you in" in page.text


def test_a_passer_by_cannot_bring_an_invitation_of_their_own_as_proof():
    client, _ = by_link(coordinator(open_study()))
    theirs = new_study(
        User.objects.create(creates_studies=True), load_protocol("pairwise").protocol
    ).study
    link = f"/sign-in/{issue_link(add_member(theirs, 'Guest', Role.OBSERVER))}/"
    assert client.post(link, {"join": "1"}).url == "/"
    page = client.post("/account/again/", {"link": link}, follow=True)
    assert "not a link that has signed you in" in page.text


def test_a_key_holders_lost_link_is_replaced_and_the_report_says_so(time_machine):
    study = open_study(team=Team(blind_coordinator=True))
    lost, _ = by_link(key_holder(study))
    client, own = by_link(coordinator(study))
    page = f"/studies/{study.slug}/panel/{key_holder(study).pk}/"
    time_machine.move_to(timedelta(minutes=20))
    assert client.post(f"{page}rescue/").status_code == 409
    client.post("/account/again/", {"link": own})
    assert "the first page of every report will say" in client.get(page).text
    [link] = re.findall(LINK, client.post(f"{page}rescue/", follow=True).text)
    (holder := Client()).post(link)
    assert not is_signed_in(lost)
    lock_study(study, None, "Enough.")
    report = holder.post(f"/studies/{study.slug}/unblind/", follow=True).text
    assert "A coordinator could have taken the key" in report.partition("</section>")[0]
    study.refresh_from_db()
    assert_evidence_holds(study)
    reviewer = f"/studies/{study.slug}/panel/{reviewers(study)[0].pk}/rescue/"
    assert client.post(reviewer).status_code == 409


def test_a_reviewer_moves_to_another_device_by_themselves(time_machine):
    study = open_study()
    client, spent = by_link(reviewers(study)[0])
    time_machine.move_to(timedelta(hours=1))
    phone = Client()
    assert "Continue on another device" in phone.get(spent).text
    [link] = re.findall(LINK, client.post("/account/device/").text)
    phone.post(link)
    assert phone.get(f"/studies/{study.slug}/reviews/").status_code == 200
    assert is_signed_in(client)
    # It would turn a coordinator's unattended session into a fresh sign-in.
    assert by_link(coordinator(study))[0].post("/account/device/").status_code == 409


def test_reloading_the_new_links_loses_none_until_they_are_used_or_old(time_machine):
    study = open_study()
    client, _ = by_link(coordinator(study))
    people = {"people": "Ana\nBen", "role": "reviewer"}
    page = client.post(f"/studies/{study.slug}/panel/invite/", people).url
    ana, ben = re.findall(LINK, client.get(page).text)
    assert ana.split("/")[2] not in str([each.get_decoded() for each in Session.objects.all()])
    Client().post(ana)
    assert re.findall(LINK, client.get(page).text) == [ben]
    time_machine.move_to(timedelta(minutes=10))
    client.post(f"/studies/{study.slug}/panel/invite/", {"people": "Olga", "role": "observer"})
    olga, earlier = re.findall(LINK, client.get(page).text)
    assert earlier == ben
    time_machine.move_to(timedelta(minutes=6))
    assert re.findall(LINK, client.get(page).text) == [olga]
    time_machine.move_to(timedelta(minutes=10))
    assert client.get(page).url.endswith("/panel/")
