"""Headers that say two things at once, such as "Accuracy [case 3]" or "ana_clarity"."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import permutations

from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.clues import ONE_ITEM, WHO, asked, looks_like
from cases.importing.ratings.header_rows import JOINT
from cases.tables.problems import listed
from cases.tables.table import as_written, folded

Parts = dict[str, tuple[str, ...]]  # by header
_Cut = Callable[[str], Sequence[str]]
_BRACKETED = re.compile(r"(.*?)\s*\[(.+)\]|(.*?)\s*\(([^()]+)\)")
_A_RATER = re.compile(rf"(?<![^\W_])(?:(?:{WHO})[ _]?(?:\d+|[a-z](?![a-z]))|r\d+)", re.IGNORECASE)
_A_NUMBER = re.compile(r"\d+")
_CHOICE = re.compile(r"___\w+$")  # REDCap's, which belongs to the question
_SEPARATORS = (" - ", " – ", ": ", " / ", "_", ". ", ".", "-", " ")


def _in_brackets(header: str) -> Sequence[str]:
    found = _BRACKETED.fullmatch(header)
    return [part for part in found.groups() if part] if found else ()


def _around(mark: re.Pattern[str], header: str) -> Sequence[str]:
    if not (found := mark.search(header)):
        return ()
    before, after = header[: found.start()].strip(" _-:."), header[found.end() :].strip(" _-:.")
    if not before:
        return found[0], after
    return f"{before} …{' ' * after[0].isalnum()}{after}" if after else before, found[0]


def _at(separator: str, which: str, header: str) -> Sequence[str]:
    choice = "".join(_CHOICE.findall(header))
    plain = header.removesuffix(choice)
    if which == "last":
        parts = plain.rsplit(separator, 1)
    else:
        parts = plain.split(separator, 1 if which == "first" else 2)
    return [*parts[:-1], parts[-1] + choice]


_SURE: list[_Cut] = [partial(_at, JOINT, "each"), _in_brackets]
_MARKED: list[_Cut] = [partial(_around, mark) for mark in (ONE_ITEM, _A_RATER)]
_CUTS: list[_Cut] = [
    partial(_at, one, which) for one in _SEPARATORS for which in ("each", "first", "last")
]
_NUMBERED: _Cut = partial(_around, _A_NUMBER)


def crossed(headers: Sequence[str], size: int = 0) -> Parts:
    """The most headers that split so that each part comes with several of the others."""
    found = [_grid(_split(cut, headers, size)) for cut in (*_SURE, *_CUTS, *_MARKED, _NUMBERED)]
    best = max(found, key=len)
    return best if 2 * len(best) >= len(headers) else {}


def in_series(headers: Sequence[str]) -> Parts:
    """Most of the headers, if they are the same but for one part."""
    best: Parts = {}
    for cut in (*_SURE, *_MARKED, *_CUTS[:9]):
        parts = _split(cut, headers, 2)
        for at in (0, 1) if parts else ():
            [(usual, _)] = Counter(own[at] for own in parts.values()).most_common(1)
            best = max(best, {h: own for h, own in parts.items() if own[at] == usual}, key=len)
    return best if len(best) >= 2 and 2 * len(best) > len(headers) else {}


def as_told(headers: Sequence[str], size: int) -> Parts:
    """Where the user has said how many parts there are."""
    cuts = (*_SURE, *_CUTS, *_MARKED, _NUMBERED)
    return crossed(headers, size) or max((_split(cut, headers, size) for cut in cuts), key=len)


def _split(cut: _Cut, headers: Sequence[str], size: int) -> Parts:
    parts = {header: tuple(part.strip() for part in cut(as_written(header))) for header in headers}
    parts = {header: own for header, own in parts.items() if len(own) > 1 and all(own)}
    sizes = Counter(map(len, parts.values()))
    size = size or max(sizes, key=sizes.__getitem__, default=0)
    return {header: own for header, own in parts.items() if len(own) == size}


def _grid(parts: Parts) -> Parts:
    """A part that only one column has is kept if the rest of its header is of the grid."""
    uses = [Counter(map(folded, each)) for each in zip(*parts.values(), strict=True)]

    def shared(own: tuple[str, ...]) -> int:
        return sum(use[folded(part)] > 1 for use, part in zip(uses, own, strict=True))

    core = [own for own in parts.values() if shared(own) == len(own)]
    across = [{*map(folded, each)} for each in zip(*core, strict=True)]
    varying = [at for at, own in enumerate(across) if len(own) > 1]
    if len(varying) < 2 or not all(len(own) > 1 or asked(min(own)) for own in across):
        return {}
    if any(
        len({(own[a], own[b]) for own in core}) == max(len(across[a]), len(across[b]))
        for a, b in permutations(varying, 2)
    ):
        return {}  # Two parts that always come together are one.
    return {header: own for header, own in parts.items() if shared(own) >= len(own) - 1}


def meanings(
    source: str, parts: Parts, lacking: Sequence[str], questions: Collection[str]
) -> tuple[str, ...]:
    """What each part names. Nothing but the headers can give the roles that are `lacking`."""
    values = [{*each} for each in zip(*parts.values(), strict=True)]
    looks = [looks_like(each, questions) if len(each) > 1 else "question" for each in values]
    spare = [role for role in ("question", "system") if role not in lacking]
    fits = {
        roles: sum(role == look for role, look in zip(roles, looks, strict=True))
        for roles in permutations([*lacking, *spare], len(values))
        if {*lacking} <= {*roles} and ("question" in roles or "system" in looks or not spare[1:])
        if not any(
            role == "system" and look == "rater" for role, look in zip(roles, looks, strict=True)
        )
    } or dict.fromkeys(permutations(lacking, len(values)), 0)
    best = [roles for roles, fit in fits.items() if fit == max(fits.values())]
    if len(best) == 1 or not lacking:
        return best[0] if len(best) == 1 else ()
    example = next(iter(parts.values()))
    offers = (
        Offer(
            "If "
            + " and ".join(
                f"{listed([p])} is the {r}" for p, r in zip(example, roles, strict=True)
            ),
            {"each_header": roles},
        )
        for roles in best[:6]
    )
    raise Ask(f"{source}: the headers {listed([*parts], 4)} each name several things.", *offers)
