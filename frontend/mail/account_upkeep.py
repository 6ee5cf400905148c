import logging

from django.conf import settings
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext

from annotate.accounts.addresses import confirmation_key, verified_address
from annotate.accounts.models import CacheEntry, LinkRequest
from annotate.accounts.sessions import SessionStore
from annotate.jobs.leases import as_holder
from cases.membership import recovery
from frontend.mail import sending
from frontend.mail.addresses import last_site, link_address

logger = logging.getLogger(__name__)


def sweep_accounts() -> None:
    SessionStore.clear_expired()
    CacheEntry.objects.filter(expires__lt=timezone.now()).delete()
    if settings.MAIL_IS_ON:
        try:
            recovery.answer_requests(_mail_links)
        except OSError as error:
            logger.warning("Sign-in links wait: the mail server failed (%s).", type(error).__name__)


def _mail_links(request: LinkRequest) -> None:
    with translation.override(request.language):
        if (user := recovery.account_with(request.address)) and not verified_address(user):
            page = last_site() + reverse("credentials", query={"confirm": confirmation_key(user)})
            subject = gettext("Confirm your email address")
            sending.send(request.address, subject, "confirm_address", {"link": page})
        with as_holder():
            links = list(recovery.links_for(request.address))
        for link in links:
            mail_link(request.address, link)


def mail_link(address: str, link: recovery.MailedLink) -> bool:
    context = {"to": link, "link": link_address(link.token, last_site())}
    subject = gettext("Your link to Annotate")
    return sending.send(
        address, subject, "sign_in_link", context | {"minutes": recovery.MAILED_LINK_MINUTES}
    )
