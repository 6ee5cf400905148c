"""The version of the method behind a report, and which figures each version changed."""

from collections.abc import Callable
from dataclasses import dataclass

from adjudication.snapshot.tables import Snapshot

# Raise it once in each release that changes a figure or a sentence of the report.
METHOD_VERSION = 2


@dataclass(frozen=True)
class MethodChange:
    """`verify` lets an older bundle differ where this says, and nowhere else. So keep it narrow.

    `places` gives patterns for the start of a place in the report's JSON, which reads like
    `questions[accuracy].agreement.alpha.ci[1]`.
    """

    version: int
    why: str
    places: Callable[[Snapshot], list[str]]


METHOD_CHANGES = (
    MethodChange(2, "The methods are worded anew", lambda _: [r"methods\.", r"checklists\["]),
)
