"""Against a real mail server on loopback."""

import re
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.test import Client

from cases.links import issue_link, use_link
from reviews.panel.standing import pause_reviewer
from tests.studies import (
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
from tests.whole.conftest import free_port

pytestmark = pytest.mark.django_db


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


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
    return client, client.post(f"/studies/{study.slug}/panel/invite/", data).text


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


def test_an_invitation_waits_out_a_dead_mail_server(inbox, settings, time_machine):
    invite_by_mail(open_study(), "ana@example.org")
    working, settings.EMAIL_PORT = settings.EMAIL_PORT, int(free_port())
    sweep("frontend")
    assert not inbox
    settings.EMAIL_PORT = working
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
    work(ben, click("tie"))
    pause_reviewer(cy, None, paused=True)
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
