"""Which case fields divide the report's figures, and into which subgroups."""

import re
from collections import defaultdict
from dataclasses import dataclass

from adjudication.snapshot.tables import Snapshot

MOST_EXPLORATORY_FIELDS = 6
MOST_VALUES = 8
MOST_PRESPECIFIED_VALUES = 30
_LONGEST_VALUE = 80  # Anything longer is prose, not a category.
_BANDS = 4
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")
_AGE_FIELD = re.compile(r"(patient[ _-]?)?age([ _-]?(in[ _-])?\(?years\)?)?", re.IGNORECASE)
_AGE_BANDS = ((18, "Under 18"), (40, "18 to 39"), (65, "40 to 64"), (float("inf"), "65 and over"))


@dataclass(frozen=True)
class Subgrouping:
    field: str
    prespecified: bool
    values: dict[str, frozenset[str]]  # each value's cases, in the order to show them
    banded: bool  # The values are ranges of a number.
    values_left_out: int  # the rarest, beyond the limit
    cases_left_out: int  # that have those values
    cases_without: int  # that have no value in this field


def subgroups_of(snapshot: Snapshot, cases: set[str] | None = None) -> list[Subgrouping]:
    """Every pre-specified field that has a value, then a few others. Empty until unblinding.

    The choice reads no rating, so it cannot favour a result. It divides the cases that have an
    item, unless it is given others.
    """
    cases = cases or {item.case for item in snapshot.items}
    fields = _fields(snapshot, cases)
    planned = [name for name in dict.fromkeys(snapshot.analysis.subgroups) if name in fields]
    others = [_divide(name, fields[name], len(cases), False) for name in fields.keys() - planned]
    useful = sorted(filter(_divides, others), key=lambda one: (one.cases_without, one.field))
    return [
        *(_divide(name, fields[name], len(cases), True) for name in planned),
        *useful[:MOST_EXPLORATORY_FIELDS],
    ]


def fields_left_out(snapshot: Snapshot, shown: list[Subgrouping]) -> tuple[str, ...]:
    """Fields that divide nothing or are beyond the limit, and pre-specified ones with no value."""
    planned = snapshot.analysis.subgroups if snapshot.study.state == "unblinded" else ()
    fields = _fields(snapshot, {item.case for item in snapshot.items})
    return tuple(sorted({*fields, *planned} - {one.field for one in shown}))


def _fields(snapshot: Snapshot, cases: set[str]) -> dict[str, dict[str, str]]:
    """Each field's value for each of these cases."""
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    for row in snapshot.cases:
        for name, value in row.fields.items():
            if row.case in cases and (text := " ".join(value.split())):
                fields[name][row.case] = text
    return dict(fields)


def _divides(found: Subgrouping) -> bool:
    """False for a constant, an identifier or a note."""
    shown = sum(map(len, found.values.values()))
    return (
        2 <= len(found.values) <= shown / 2
        and shown >= found.cases_left_out
        and all(len(value) <= _LONGEST_VALUE for value in found.values)
    )


def _divide(field: str, values: dict[str, str], cases: int, prespecified: bool) -> Subgrouping:
    numbers = {case: float(text) for case, text in values.items() if _NUMBER.fullmatch(text)}
    is_age = bool(_AGE_FIELD.fullmatch(field))
    # A few words among the numbers, such as "unknown", stay as values of their own.
    banded = 2 * len(numbers) > len(values) and (is_age or len(set(numbers.values())) > MOST_VALUES)
    bands = (_age_bands(numbers) if is_age else _quartiles(numbers, values)) if banded else {}
    named = _by_name({c: text for c, text in values.items() if not (banded and c in numbers)})
    limit = MOST_PRESPECIFIED_VALUES if prespecified else MOST_VALUES
    commonest = sorted(named, key=lambda name: (-len(named[name]), name))
    kept, dropped = commonest[: limit - len(bands)], commonest[limit - len(bands) :]
    kept.sort(key=lambda name: (float(name) if _NUMBER.fullmatch(name) else 0, name.casefold()))
    for name in kept:
        bands.setdefault(name, set()).update(named[name])
    return Subgrouping(
        field=field,
        prespecified=prespecified,
        values={name: frozenset(members) for name, members in bands.items()},
        banded=banded,
        values_left_out=len(dropped),
        cases_left_out=sum(len(named[name]) for name in dropped),
        cases_without=cases - len(values),
    )


def _by_name(values: dict[str, str]) -> dict[str, set[str]]:
    """Letter case makes no new subgroup."""
    spellings: dict[str, str] = {}
    found = defaultdict(set)
    for case, text in values.items():
        found[spellings.setdefault(text.casefold(), text)].add(case)
    return found


def _age_bands(ages: dict[str, float]) -> dict[str, set[str]]:
    bands: dict[str, set[str]] = {label: set() for _, label in _AGE_BANDS}
    for case, age in ages.items():
        bands[next(label for below, label in _AGE_BANDS if age < below)].add(case)
    return {label: members for label, members in bands.items() if members}


def _quartiles(numbers: dict[str, float], texts: dict[str, str]) -> dict[str, set[str]]:
    """Bands of about equal size, which never part equal numbers."""
    in_order = sorted(numbers, key=lambda case: (numbers[case], case))
    band_of: dict[float, int] = {}
    bands = defaultdict(list)
    for place, case in enumerate(in_order):
        bands[band_of.setdefault(numbers[case], place * _BANDS // len(in_order))].append(case)
    return {
        " to ".join(dict.fromkeys([texts[members[0]], texts[members[-1]]])): set(members)
        for members in bands.values()
    }
