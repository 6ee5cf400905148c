"""Reading environment variables. A bad one is named, and never quoted: it may hold a password."""

import re
from collections.abc import Collection
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()

_HOST = r"(?:[\w.%-]*|\[[\da-fA-F:.]+\])(?::\d{1,5})?"


def text(name: str) -> str:
    return str(env.str(name, "")).strip()


def whole_number(name: str, default: int) -> int:
    given = text(name) or str(default)
    if not re.fullmatch(r"[1-9][0-9]{0,5}", given):
        raise ImproperlyConfigured(f"{name} must be a whole number from 1 to 999999.")
    return int(given)


def url(
    name: str, schemes: Collection[str], example: str, *, path: str = ".*"
) -> SplitResult | None:
    """None if it is not set. `path` is a pattern for what may follow the host."""
    if not (given := text(name)):
        return None
    try:
        parts = urlsplit(given)
        hosts = parts.netloc.rpartition("@")[2]
        # An @ after the host means that a password was cut in two, and would be taken for a host.
        if (
            parts.scheme in schemes
            and (rest := re.fullmatch(r"[^:]+://[^/?#]*([^@#\s]*)", given))
            and re.fullmatch(path, rest[1])
            and re.fullmatch(f"{_HOST}(?:,{_HOST})*", hosts)
            and all(int(port) < 2**16 for port in re.findall(r":(\d+)(?:,|$)", hosts))
        ):
            return parts
    except ValueError:
        pass
    advice = " In a password, write / ? # @ as %2F %3F %23 %40." if "password" in example else ""
    raise ImproperlyConfigured(f"{name} must look like {example}.{advice}")


def site(name: str) -> str:
    """As a browser writes it in an Origin header."""
    example = "https://review.example.org, with no path"
    if not (parts := url(name, ("http", "https"), example, path="/?")):
        return ""
    if not parts.hostname or re.search("[@,%]", parts.netloc) or not parts.netloc.isascii():
        raise ImproperlyConfigured(f"{name} must look like {example}.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


def time_zone(name: str) -> str:
    if given := text(name):
        try:
            ZoneInfo(given)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ImproperlyConfigured(
                f"{name} is not a known time zone. Write one such as Europe/Lisbon or UTC."
            ) from None
    return given
