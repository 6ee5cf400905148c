"""What `demo`, `start` and `serve` share: one process that is web server, worker and beat."""

import socket
from argparse import ArgumentParser, Namespace
from ipaddress import ip_address

from django.conf import settings
from django.urls import reverse

from annotate.errors import Refusal
from annotate.jobs.embedded_worker import start_embedded_worker
from annotate.jobs.nudging import nudge
from annotate.jobs.subprocesses import finish_computing
from cases.membership.first_account import claim_code, is_unclaimed
from cases.membership.links import issue_link
from cases.membership.members import roles_of
from cases.models import Member, Study
from frontend.mail.addresses import link_address, remember_site, site_address
from frontend.management.base import DataCommand
from frontend.server.processes import more_servers
from frontend.server.web import web_server
from reviews.batches.storing_plans import make_and_store, plans_to_make
from reviews.staffing.restaffing import restaff, studies_to_restaff


def link_lines(study: Study, site: str, name: str | None = None) -> list[str]:
    """A new link for the member of that name, or for each member that a command made."""
    people = study.members.filter(simulated=False, removed_at=None)
    chosen = people.filter(name__iexact=name) if name else people.filter(invited_by=None)
    if not chosen:
        known = ", ".join(member.name for member in people)
        raise Refusal(f"{study.slug} has no member named {name}. Its members are: {known}.")
    return [_whose(member) + link_address(issue_link(member), site) for member in chosen]


def _whose(member: Member) -> str:
    """The role and, where it says more than that, the name."""
    role = roles_of(member)[0]
    unnamed = member.name.rstrip("0123456789 ").casefold() == role
    return f"{role.replace(' ', '-'):<12}" + ("" if unnamed else f"{member.name}  ")


class ServingCommand(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--host", default="127.0.0.1", help="default: this computer alone")

    def listen(self, options: Namespace) -> socket.socket:
        """Done first, so that a port in use is found before any long work."""
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        try:
            return socket.create_server((options.host, options.port), family=family)
        except (OSError, OverflowError, TypeError) as error:
            cause = (
                str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
            )
            raise Refusal(
                f"Cannot serve on {options.host}, port {options.port}: {cause}. "
                "Choose another with --host or --port."
            ) from error

    def serve(
        self, listener: socket.socket, host: str, links_for: Study | None = None, processes: int = 1
    ) -> None:
        bound, port = listener.getsockname()[:2]
        site = site_address(host, port)
        if not settings.PUBLIC_URL:
            remember_site(site)
            self._open_to(host, site, loopback=ip_address(bound).is_loopback)
        if links_for:
            _finish_planning(links_for)
        server = web_server(listener)
        if not settings.REDIS_URL:
            start_embedded_worker()
        for sweep in settings.SWEEPS:  # Beat waits one interval before its first.
            nudge(sweep)
        if links_for:
            self.describe(links_for)
            self.say("\nSign-in links. Each works once; use one browser profile for each person.")
            self.say("\n".join(link_lines(links_for, site)) + "\n\n")
        elif is_unclaimed():
            address = f"{site}{reverse('first_account')}?code={claim_code()}"
            self.say(f"To create the first account and set up a study, open:\n{address}\n")
        source = settings.DATA_FOLDER if settings.DATABASE_FILE else "DATABASE_URL"
        self.say(f"Serving at {site} from {source}. Press Ctrl+C to stop.")
        with more_servers(listener, processes - 1):
            server.run()
        finish_computing()

    def describe(self, study: Study) -> None:
        """What a command has to say of the study, once its first batch is planned."""

    def _open_to(self, host: str, site: str, *, loopback: bool) -> None:
        if loopback:
            settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, host]
            return
        # Colleagues may know this computer by any name. No link is made from the Host header.
        settings.ALLOWED_HOSTS, settings.PUBLIC_URL = ["*"], site
        self.tell(
            "Warning: there is no TLS, so others on this network can read the cases and passwords "
            "that pass over it."
        )


def _finish_planning(study: Study) -> None:
    """So that the first link that is opened leads to work. A worker may be busy with blinding."""
    for plan in plans_to_make().filter(batch__study=study):
        make_and_store(plan.pk, now=True)
    for unstaffed in studies_to_restaff().filter(pk=study.pk):
        restaff(unstaffed)
