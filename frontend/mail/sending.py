"""Invitations and reminders. No mail holds a case, an answer or anything of the key."""

import logging
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.core.mail import get_connection, send_mail
from django.template.loader import render_to_string

from cases.membership.links import LINK_DAYS
from frontend.mail.addresses import last_site, link_address
from reviews.panel.invitations import claim_invitations, invitations_due, note_mailed
from reviews.queue.reminders import claim_digests, note_sent, note_unsent

logger = logging.getLogger(__name__)


def send_invitations() -> None:
    if not invitations_due().exists():
        return
    try:
        # Reached first: each attempt makes a link, which cancels one that was handed out meanwhile.
        with get_connection() as server:
            for member, token in claim_invitations():
                link, subject = (
                    link_address(token, last_site()),
                    f"Invitation: {member.study.title}",
                )
                context = {"member": member, "link": link, "days": LINK_DAYS}
                accepted = send(member.email, subject, "invitation", context, server)
                note_mailed(member, accepted=accepted)
    except OSError as error:
        logger.warning("Invitations wait: the mail server failed (%s).", type(error).__name__)


def send_reminders() -> None:
    for digest in claim_digests():
        context = {"digest": digest, "site": last_site()}
        try:
            send(digest.address, "Reviews are waiting for you", "reminder", context)
        except OSError as error:
            logger.warning("Reminders wait: the mail server failed (%s).", type(error).__name__)
            note_unsent(digest)
            return
        note_sent(digest)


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
