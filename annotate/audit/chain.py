"""The trail's hash chain. Plain values in and out, so that a bundle is checked by the same code."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

BEFORE_THE_FIRST = "0" * 64

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical(value: Any) -> str:
    """One text for each value: sorted keys, no spaces, and ASCII alone."""
    return _ENCODER.encode(value)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def entry_of(
    number: int, at: datetime, who: str, action: str, details: Mapping[str, Any]
) -> dict[str, Any]:
    """What an entry's digest covers."""
    time = at.astimezone(UTC).isoformat(timespec="microseconds")
    return {"number": number, "at": time, "who": who, "action": action, "details": details}


def digest_after(previous: str, entry: Mapping[str, Any]) -> str:
    return sha256(previous + canonical(entry))
