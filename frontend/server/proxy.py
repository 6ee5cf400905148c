"""Serving behind a proxy that does the TLS. An https ANNOTATE_URL says that there is one."""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.http import HttpRequest

_MARKS_OF_A_PROXY = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def proxy_options() -> dict[str, Any]:
    """For waitress."""
    if not settings.BEHIND_TLS_PROXY:
        return {"clear_untrusted_proxy_headers": False}  # Only `is_from_this_computer` reads them.
    return {
        "url_scheme": "https",
        # In a container the proxy's address is not known. Only the last entry counts, which is the
        # proxy's own word, so nothing else may be able to reach the port.
        "trusted_proxy": "*",
        "trusted_proxy_headers": {"x-forwarded-for"},
    }


def at_public_address(site: WSGIApplication) -> WSGIApplication:
    """Whatever Host the proxy passes on, or a load balancer probes with, is never read."""
    if not settings.BEHIND_TLS_PROXY:
        return site
    host = urlsplit(settings.PUBLIC_URL).netloc

    def addressed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["HTTP_HOST"] = host
        return site(environ, start_response)

    return addressed


def is_from_this_computer(request: HttpRequest) -> bool:
    """A proxy on this computer does not count, even one that nobody has told us of."""
    return (
        not settings.PUBLIC_URL
        and ip_address(request.META["REMOTE_ADDR"]).is_loopback
        and not any(name.lower().startswith(_MARKS_OF_A_PROXY) for name in request.headers)
        # A bare nginx adds no header, but speaks HTTP/1.0, as no browser does.
        and request.META["SERVER_PROTOCOL"] != "HTTP/1.0"
    )
