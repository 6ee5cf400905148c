"""The model servers that case text may be sent to. With none, nothing is ever sent."""

import re

from django.core.exceptions import ImproperlyConfigured

from annotate.settings import variables


def _by_name(variable: str, value: str, example: str) -> dict[str, str]:
    entries = [entry.strip() for entry in variables.text(variable).split(",") if entry.strip()]
    found = [re.fullmatch(rf"([a-z0-9-]{{1,40}})=({value})", entry, re.ASCII) for entry in entries]
    named = {each[1]: each[2] for each in found if each}
    if len(named) < len(entries):
        raise ImproperlyConfigured(
            f"{variable} must look like {example}, with commas between entries, and each name "
            "once, in small letters."
        )
    return named


ENDPOINTS = _by_name(
    "ANNOTATE_ENDPOINTS",
    r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?",
    "local=http://127.0.0.1:8080/v1",
)
ENDPOINT_KEYS = _by_name("ANNOTATE_ENDPOINT_KEYS", "[!-~]+", "name=key")
if ENDPOINT_KEYS.keys() - ENDPOINTS.keys():
    raise ImproperlyConfigured("ANNOTATE_ENDPOINT_KEYS has a name that ANNOTATE_ENDPOINTS lacks.")
CALLS_AT_ONCE = variables.whole_number("ANNOTATE_CALLS_AT_ONCE", 4)  # to each endpoint
CALL_SECONDS = variables.whole_number("ANNOTATE_CALL_SECONDS", 300)
