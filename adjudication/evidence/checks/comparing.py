import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, NoReturn

from adjudication.evidence.package import Differs

ABSENT = "(absent)"
_MOST_QUOTED = 120


def require_same(what: str, stated: Any, source: str, true: Any) -> None:
    if stated != true:
        for place, one, other in differences(stated, true):
            refuse(what, place.lstrip("."), one, source, other)


def refuse(what: str, place: str, stated: Any, source: str, true: Any) -> NoReturn:
    where = f"{what}, at {place}," if place else what
    raise Differs(f"{where} has {quoted(stated)}, but {source} gives {quoted(true)}.")


def differences(one: Any, other: Any, place: str = "") -> Iterator[tuple[str, Any, Any]]:
    if hasattr(one, "__dict__") and type(one) is type(other):
        one, other = vars(one), vars(other)
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        for name in {**one, **other}:
            pair = one.get(name, ABSENT), other.get(name, ABSENT)
            yield from differences(*pair, f"{place}.{name}")
    elif isinstance(one, list | tuple) and isinstance(other, list | tuple):
        for number, pair in enumerate(zip_longest(one, other, fillvalue=ABSENT), 1):
            yield from differences(*pair, f"{place}[{number}]")
    elif one != other and not _are_close(one, other):
        yield place, one, other


def _are_close(one: Any, other: Any) -> bool:
    """Another processor, or another NumPy, adds in another order."""
    both_floats = isinstance(one, float) and isinstance(other, float)
    return both_floats and math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)


def quoted(value: Any) -> str:
    text = repr(value)  # which also keeps a terminal from obeying it
    return text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"
