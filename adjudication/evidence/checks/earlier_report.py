"""A report that an earlier method made, against today's. No earlier formula is kept.

Every difference is either listed for the reader or fails the bundle.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from html import unescape
from itertools import zip_longest
from typing import Any

from adjudication.evidence.checks.comparing import ABSENT, differences, quoted, refuse
from adjudication.evidence.method_changes import METHOD_CHANGES
from adjudication.report.ratings.units import flags_of
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.safety import rounded_up

_TAG = re.compile(r"<(\w+)([^>]*)>")
_ATTRIBUTE = re.compile(r'([\w:-]+)(?:="[^"]*")?')
_BLOCK = re.compile(r"</?(?:p|li|tr|h\d|dt|dd|caption|figcaption|summary|div|text|title)\b[^>]*>")
_UNREAD = re.compile(r"<[^>]*>")
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_ACTIVE = {"hidden", "script", "iframe", "object", "embed", "img", "link", "template", "src"}
# An axis is drawn to fit its intervals, which stand in words beside it.
_TICKS = r'<svg>(?:<text x="[\d.%]+" y="65%">[-+−\d.,%]+</text>)*</svg>'
_DRAWN = re.compile(rf"<style.*?</style>|{_TICKS}", re.DOTALL)
_WHO_WON = re.compile(r"^questions\[[^]]+\]\.results\.(winner|comparisons\[\d+\]\.better)$")
_NEAR = 50  # passages
_TODAY = "working it out again"

Changed = dict[str, list[tuple[str, Any, Any]]]  # by cause: the place, then and now


def changed_figures(snapshot: Snapshot, version: int, stated: Any, today: Any) -> Changed:
    """What today's report has besides is new, and no difference."""
    causes = [
        (re.compile(place), change.why)
        for change in METHOD_CHANGES
        if change.version > version
        for place in change.places(snapshot)
    ]
    systems = {row.name for row in snapshot.systems}
    flagged = {f"questions[{flag.question}]" for flag in flags_of(snapshot)}
    changed: Changed = {}
    for path, then, now in differences(_by_name(stated), _by_name(today)):
        place = path.lstrip(".").replace(".[", "[")
        if then is ABSENT and not re.search(r"\[\d+\]$", place):
            continue
        if then is None and now is ABSENT:
            continue
        why = next((why for pattern, why in causes if pattern.match(place)), None)
        # A test can add or withdraw a finding, but only other data could turn it round.
        is_reversed = _WHO_WON.search(place) and {then, now} <= systems
        has_other_data = snapshot.late_systems.count or place.partition(".")[0] in flagged
        if why is None or (is_reversed and not has_other_data):
            refuse("report.json", place, then, _TODAY, now)
        changed.setdefault(why, []).append((place, then, now))
    return changed


def _by_name(value: Any) -> Any:
    """Rows that have names go by them, so that a new one shifts no other."""
    if isinstance(value, dict):
        return {name: _by_name(each) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    names = [row.get("name") if isinstance(row, dict) else None for row in value]
    if value and all(isinstance(name, str) for name in names) and len({*names}) == len(names):
        return {f"[{name}]": _by_name(row) for name, row in zip(names, value, strict=True)}
    return [*map(_by_name, value)]


def reworded_passages(
    stated: str, today: str, systems: Sequence[str], changed: Changed
) -> Iterator[str]:
    """As the bundle has them. Where the words are the same, only a changed figure may differ."""
    if strange := _markup_of(stated) - _markup_of(today):
        refuse("report.html", "", min(strange), _TODAY, ABSENT)
    names = sorted(systems, key=len, reverse=True)
    fact = re.compile("|".join([*(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names), _NUMBER]))
    moved = [leaf for rows in changed.values() for at, *both in rows for leaf in _leaves(at, both)]
    excused = {each for at, value in moved for each in _spellings(at, value, fact)}
    pages = _passages(stated), _passages(today)
    shown_today = {each.replace(",", "") for text in pages[1] for each in fact.findall(text)}
    frames = [[re.sub(r"[-+−<]?#", "#", fact.sub("#", text)) for text in page] for page in pages]
    matcher = SequenceMatcher(None, frames[0], frames[1], autojunk=False)
    for kind, start, end, since, until in matcher.get_opcodes():
        both = zip_longest(pages[0][start:end], pages[1][since:until], fillvalue="")
        for place, (then, now) in enumerate(both, since):
            if kind != "equal":
                numbers = {each.replace(",", "") for each in fact.findall(then)}
                if numbers - excused - shown_today:
                    refuse("report.html", "", then, _TODAY, ABSENT)
                yield from filter(None, [then])
                continue
            facts = fact.findall(then)
            standing = [one for one in facts if one in names or one.replace(",", "") not in excused]
            pairs = zip(facts, fact.findall(now), strict=False)
            if not any(one != other and one in standing for one, other in pairs):
                continue
            # Rows of a table have the same words, so one that changed can put the rest out of step.
            near = pages[1][max(place - _NEAR, 0) : place + _NEAR]
            twin = next((text for text in near if _in_order(standing, fact.findall(text))), None)
            if twin is None and not {*standing} <= excused:
                refuse("report.html", "", then, _TODAY, now)
            if twin != then:
                yield then


def _in_order(some: list[str], among: list[str]) -> bool:
    rest = iter(among)
    return all(one in rest for one in dict.fromkeys(some))


def _markup_of(html: str) -> set[str]:
    """Each attribute and each kind of element that could hide or fetch something."""
    tags = (
        (element, *_ATTRIBUTE.findall(attributes)) for element, attributes in _TAG.findall(html)
    )
    return {name.lower() for names in tags for name in names} & _ACTIVE


def _passages(html: str) -> list[str]:
    blocks = _BLOCK.split(_DRAWN.sub("", html))
    return [text for each in blocks if (text := " ".join(unescape(_UNREAD.sub(" ", each)).split()))]


def _leaves(place: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(f"{place}.{name}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(place, each)
    else:
        yield place, value


def _spellings(place: str, value: Any, fact: re.Pattern[str]) -> list[str]:
    if isinstance(value, str):
        return [each.replace(",", "") for each in fact.findall(value)]
    if not isinstance(value, int | float):
        return []
    sizes = [abs(value), *[rounded_up(value)] * place.endswith(".upper_bound")]
    return [f"{size * by:.{digits}f}" for size in sizes for by in (1, 100) for digits in range(5)]


def listing(changed: Changed, reworded: Sequence[str]) -> Iterator[str]:
    for why, rows in changed.items():
        yield f"{why}:"
        yield from (
            f"  {place}: was {_brief(then)}, now {_brief(now)}" for place, then, now in rows
        )
    if reworded:
        yield "Today's report words these passages of its page otherwise, so they are unchecked:"
        yield from (f"  {passage!r}" for passage in dict.fromkeys(reworded))


def _brief(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else quoted(value)
