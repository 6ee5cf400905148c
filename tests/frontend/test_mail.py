"""Against a real mail server on loopback."""

import re
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from aiosmtpd.controller import Controller
from django.test import Client

from cases.membership.links import issue_link, use_link
from reviews.panel.standing import pause_reviewer
from tests.support.inbox import Inbox
from tests.support.services import free_port
from tests.support.studies import (
    account_of,
    answer_file,
    click,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    sweep,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def inbox(settings, time_machine):
    time_machine.move_to(datetime.now(UTC))
    settings.MAIL_IS_ON, settings.PUBLIC_URL = True, "https://review.example.org"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", int(free_port())
    server = Controller(received := Inbox(), "127.0.0.1", settings.EMAIL_PORT)
    server.start()
    yield received
    server.stop()


def invite_by_mail(study, people):
    client, data = (
        sign_in(coordinator(study)),
        {"people": people, "role": "reviewer", "by_mail": ""},
    )
    return client, client.post(f"/studies/{study.slug}/panel/invite/", data, follow=True).text


def test_each_invitation_is_mailed_once_and_its_link_works(inbox):
    study = open_study(study={"title": "Café & <b>\nBcc: spy@example.org"})
    client, page = invite_by_mail(study, "José Núñez <jose@example.org>\nnobody@example.org\nCy")
    assert "2 invitations are being mailed" in page
    assert "Send this link to Cy" in page
    sweep("frontend")
    sweep("frontend")
    [mail] = inbox
    assert (mail["To"], mail["Bcc"]) == ("jose@example.org", None)
    assert mail["Subject"].strip() == "Invitation: Café & <b> Bcc: spy@example.org"
    link = re.search(r"https://review.example.org(/\S+)", mail.get_content())[1]
    assert "Welcome, José Núñez" in Client().get(link).text
    assert client.get(f"/studies/{study.slug}/panel/").text.count("Mail refused") == 1


@contextmanager
def mail_server_down(settings):
    working, settings.EMAIL_PORT = settings.EMAIL_PORT, int(free_port())
    yield
    settings.EMAIL_PORT = working


def test_an_invitation_waits_out_a_dead_mail_server_and_a_link_by_hand_works(inbox, settings):
    study = open_study()
    with mail_server_down(settings):
        client, _ = invite_by_mail(study, "Ana <ana@example.org>")
        by_hand = issue_link(study.members.get(name="Ana"), coordinator(study))
        sweep("frontend")
        assert "Mail not sent yet" in client.get(f"/studies/{study.slug}/panel/").text
        assert "Welcome, Ana" in Client().get(f"/sign-in/{by_hand}/").text
    assert not inbox
    sweep("frontend")
    assert [mail["To"] for mail in inbox] == ["ana@example.org"]


def test_an_address_that_is_put_off_is_tried_again_and_holds_up_no_other(inbox, time_machine):
    inbox.busy = {"ana@example.org"}
    invite_by_mail(open_study(), "ana@example.org\nben@example.org")
    sweep("frontend")
    sweep("frontend")
    inbox.busy = ()
    time_machine.shift(timedelta(minutes=6))
    sweep("frontend")
    assert [mail["To"] for mail in inbox] == ["ben@example.org", "ana@example.org"]


def test_a_reminder_waits_out_a_dead_mail_server(inbox, settings, time_machine):
    open_study(team=team_of({"name": "Ana", "email": "ana@example.org"}, "Ben", "Cy"))
    time_machine.shift(timedelta(hours=25))
    with mail_server_down(settings):
        sweep("frontend")
    assert not inbox
    time_machine.shift(timedelta(minutes=6))
    sweep("frontend")
    assert [mail["To"] for mail in inbox] == ["ana@example.org"]


def test_one_digest_covers_a_persons_studies_and_only_those_with_work_get_one(inbox, time_machine):
    people = [{"name": name, "email": f"{name}@example.org"} for name in ("ana", "ben", "cy")]
    one = open_study(team=team_of(*people), study={"title": "Hearts"})
    other = open_study(
        answer_file(3), team=team_of(people[0], "Di", "Ed"), study={"title": "Lungs"}
    )
    ana, ben, cy = reviewers(one)
    use_link(issue_link(reviewers(other)[0]), "a browser", account_of(ana))
    pause_reviewer(cy, None, paused=True)
    work(ben, click("tie"))
    sweep("frontend")
    assert not inbox

    time_machine.shift(timedelta(hours=25))
    sweep("frontend")
    time_machine.shift(timedelta(hours=22))
    sweep("frontend")
    [mail] = inbox
    assert mail["To"] == "ana@example.org"
    assert re.findall(r"- (\w+): (\d) to do", mail.get_content()) == [
        ("Hearts", "4"),
        ("Lungs", "2"),
    ]
    assert "CANARY" not in mail.as_string()


def test_a_link_that_is_asked_for_by_mail_signs_in_on_another_device(inbox):
    study = open_study()
    invite_by_mail(study, "Ana <ana@example.org>")
    for asks in (False, True):
        device = Client()
        if asks:
            device.post("/sign-in/by-mail/", {"email": "ana@example.org"})
        sweep("frontend")
        device.post(re.search(r"https://review.example.org(/\S+)", inbox[-1].get_content())[1])
        assert "Ana" in device.get("/account/").text
    assert [mail["To"] for mail in inbox] == ["ana@example.org"] * 2
