from typing import TypeVar

T = TypeVar("T")


class Refusal(Exception):
    """Something was not done, for a reason that the user can act on.

    Pages and commands show the message as it is, so it names the cause in plain words.
    """


class NotFound(Refusal):
    """Missing or forbidden. The two are one error, so that asking reveals nothing."""

    def __init__(self, message: str = "This does not exist, or it is not open to you.") -> None:
        super().__init__(message)


def or_not_found(row: T | None) -> T:
    if row is None:
        raise NotFound
    return row


def cause_of(error: Exception) -> str:
    """A database's first line. It has no password, and the later ones can quote a row."""
    return " ".join(str(error).partition("\n")[0].split()).rstrip(".")
