"""Invitations and reminders. No mail holds a case, an answer or anything of the key."""

import logging
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.core.mail import send_mail
from django.template.loader import render_to_string

from cases.links import LINK_DAYS
from frontend.addresses import last_site, link_address
from reviews.panel.invitations import claim_invitations, note_mailed
from reviews.panel.reminders import claim_digests, note_sent

logger = logging.getLogger(__name__)


def send_invitations() -> None:
    for member, token in claim_invitations():
        context = {"member": member, "link": link_address(token, last_site()), "days": LINK_DAYS}
        try:
            accepted = _send(
                member.email, f"Invitation: {member.study.title}", "invitation", context
            )
        except OSError as error:
            logger.warning("Invitations wait: the mail server failed (%s).", type(error).__name__)
            return
        note_mailed(member, accepted=accepted)


def send_reminders() -> None:
    for digest in claim_digests():
        context = {"digest": digest, "site": last_site()}
        try:
            _send(digest.address, "Reviews are waiting for you", "reminder", context)
        except OSError as error:
            logger.warning("Reminders wait: the mail server failed (%s).", type(error).__name__)
            return
        note_sent(digest)


def _send(address: str, subject: str, template: str, context: dict[str, Any]) -> bool:
    """False if the address is refused, since trying it again would not help."""
    body = render_to_string(f"mail/{template}.txt", context)
    try:
        send_mail(" ".join(subject.split()), body, None, [address])
    except (SMTPRecipientsRefused, ValueError):
        return False
    return True
