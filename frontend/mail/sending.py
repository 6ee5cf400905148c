"""Every mail about a study. None holds a case, an answer or anything of the key."""

import logging
from functools import partial
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.core.mail import get_connection, send_mail
from django.template.loader import render_to_string
from django.urls import reverse

from adjudication.looks.telling import mail_stops
from adjudication.monitoring.agenda import agenda_of
from cases.membership.links import LINK_DAYS
from cases.models import Member
from frontend.mail.addresses import last_site, link_address
from reviews.panel.invitations import invitations_due, mail_invitations
from reviews.queue.reminders import Digest, mail_digests

logger = logging.getLogger(__name__)


def send_invitations() -> None:
    if not invitations_due().exists():
        return
    try:
        # Reached first: each attempt makes a link, which cancels one that was handed out meanwhile.
        with get_connection() as server:
            mail_invitations(partial(_send_invitation, server))
    except OSError as error:
        logger.warning("Invitations wait: the mail server failed (%s).", type(error).__name__)


def _send_invitation(server: Any, member: Member, token: str) -> bool:
    context = {"member": member, "link": link_address(token, last_site()), "days": LINK_DAYS}
    return send(member.email, f"Invitation: {member.study.title}", "invitation", context, server)


def send_reminders() -> None:
    try:
        mail_digests(_send_digest)
    except OSError as error:
        logger.warning("Reminders wait: the mail server failed (%s).", type(error).__name__)


def _send_digest(digest: Digest) -> None:
    context = {"digest": digest, "site": last_site()}
    send(digest.address, "Reviews are waiting for you", "reminder", context)


def send_stops() -> None:
    try:
        mail_stops(_send_stop)
    except OSError as error:
        logger.warning("News of a stop waits: the mail server failed (%s).", type(error).__name__)


def _send_stop(member: Member, address: str) -> None:
    context = {
        "member": member,
        "task": agenda_of(member).running[0],
        "address": last_site() + reverse("overview", args=[member.study.slug]),
    }
    send(address, f"Stopped: {member.study.title}", "stopped", context)


def send(
    address: str, subject: str, template: str, context: dict[str, Any], server: Any = None
) -> bool:
    """False if the address is refused for good, since trying it again would not help."""
    body = render_to_string(f"mail/{template}.txt", context)
    try:
        send_mail(" ".join(subject.split()), body, None, [address], connection=server)
    except SMTPRecipientsRefused as refused:
        if any(code < 500 for code, _ in refused.recipients.values()):  # "Try again later"
            raise
        return False
    except ValueError:
        return False
    return True
