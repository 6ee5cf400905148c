"""How an answer came about, where the study collected it itself. No Django here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    outcome: str  # answered, refused, empty or cut_off
    # Of a model, as its endpoint gave them.
    version: str = ""
    finish_reason: str = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    resources: tuple[str, ...] | None = None  # that a person used
