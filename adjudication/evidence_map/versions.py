"""Which studies tested the same snapshot of a system, and which snapshot follows which."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise

from adjudication.document.numbers import day
from adjudication.evidence_map.findings import Finding, Tested
from annotate.grouping import grouped


@dataclass(frozen=True)
class MappedStudy:
    slug: str
    title: str
    simulated: bool
    launched_at: datetime
    locked_at: datetime
    purpose: str
    rung: str
    restated: bool  # Those two were given after unblinding.


@dataclass(frozen=True)
class Result:
    study: MappedStudy
    finding: Finding

    @property
    def rung(self) -> str:
        return self.study.rung or "encounters" * self.finding.ran_encounters


@dataclass(eq=False)
class Version:
    """One snapshot. Simulations have their own, so that they outdate and fill nothing real."""

    system: Tested
    simulated: bool
    since: tuple[date, datetime]  # its earliest answers, and then its earliest launch
    results: list[Result] = field(default_factory=list)  # the newest first
    follows: list["Version"] = field(default_factory=list)
    detail: str = ""  # that tells it from others of its name

    @property
    def label(self) -> str:
        return self.system.name + f" ({self.detail})" * bool(self.detail)

    @property
    def is_stated(self) -> bool:
        return self.system != Tested(self.system.name)

    def earlier(self) -> list["Version"]:
        """The nearest first."""
        found, seen = [self], {self}
        for each in found:
            found += (new := [one for one in each.follows if one not in seen])
            seen.update(new)
        return found[1:]


def lines_of(results: Iterable[Result]) -> list[list[Version]]:
    """Each system's versions, the newest first. Nothing but these results shapes them."""
    newest_first = sorted(results, key=lambda each: each.study.locked_at, reverse=True)
    versions: dict[tuple[Tested, bool], Version] = {}

    def version_of(system: Tested, study: MappedStudy) -> Version:
        # A stated version is the same on any day. Without one, only the day can tell.
        same = replace(system, kind="", answered_on=None if system.version else system.answered_on)
        since = system.answered_on or study.launched_at.date(), study.launched_at
        found = versions.setdefault((same, study.simulated), Version(same, study.simulated, since))
        found.since = min(found.since, since)
        return found

    for result in newest_first:
        new, baseline = result.finding.system, result.finding.replaces
        (version := version_of(new, result.study)).results.append(result)
        # A model is no later version of the clinicians that it was tested against.
        if baseline and (baseline.kind != "clinician" or new.kind == "clinician"):
            _link(version_of(baseline, result.study), version)
    oldest_first = sorted(versions.values(), key=lambda each: each.since)
    namesakes = grouped(((each.system.name, each.simulated), each) for each in oldest_first)
    for own in namesakes.values():
        for older, newer in pairwise(each for each in own if each.is_stated):
            _link(older, newer)
        _tell_apart(own)
    lines = [
        sorted(line, key=lambda each: (len(each.earlier()), each.since), reverse=True)
        for line in _joined(oldest_first, namesakes.values())
    ]
    return sorted(lines, key=lambda line: (line[0].simulated, line[0].label.casefold()))


def _link(older: Version, newer: Version) -> None:
    """Unless that would make a circle, as going back to an old version does."""
    if older not in newer.follows and newer not in older.earlier():
        newer.follows.append(older)


def _joined(
    versions: Sequence[Version], namesakes: Iterable[list[Version]]
) -> Iterator[list[Version]]:
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(versions)
    for own in (*namesakes, *([each, *each.follows] for each in versions)):
        for one, other in pairwise(own):
            linked.merge(one, other)
    yield from grouped((linked[each], each) for each in versions).values()


def _tell_apart(namesakes: Sequence[Version]) -> None:
    def facts(system: Tested) -> tuple[str, ...]:
        return (
            system.version or (day(system.answered_on) if system.answered_on else ""),
            "" if system.temperature is None else f"temperature {system.temperature:g}",
            system.tools and f"tools: {system.tools}",
            system.prompt_digest and f"prompt {system.prompt_digest[:6]}",
        )

    for alike in grouped((facts(each.system)[0], each) for each in namesakes).values():
        columns = zip(*(facts(each.system) for each in alike), strict=True)
        telling = [not place or len({*column}) > 1 for place, column in enumerate(columns)]
        for each in alike:
            said = (fact for fact, tells in zip(facts(each.system), telling, strict=True) if tells)
            each.detail = ", ".join(filter(None, said))
            if namesakes[1:] and not each.is_stated:
                each.detail = "snapshot not stated"
