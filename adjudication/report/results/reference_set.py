"""The acceptable answers that a panel wrote for cases alone."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from adjudication.disputes.rules import wording_key
from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import Snapshot
from reviews.forms.icd10 import EDITIONS


@dataclass(frozen=True)
class Opinion:
    reviewer: str
    is_third: bool
    answer: str
    alternatives: tuple[str, ...]
    code: str
    notes: tuple[str, ...]  # such as the evidence


@dataclass(frozen=True)
class ReferenceCase:
    case: str
    group: str
    settled_by: str  # "agreement", "adjudication" or "single"; else why there is no answer
    answer: str
    alternatives: tuple[str, ...]
    codes: tuple[str, ...]  # given by those whose own answer is acceptable
    opinions: tuple[Opinion, ...]


@dataclass(frozen=True)
class ReferenceSet:
    version: str  # A digest, so the same answers have the same version and no others have.
    edition: str  # of the codes
    entries: tuple[ReferenceCase, ...]

    @property
    def answered(self) -> list[ReferenceCase]:
        return [entry for entry in self.entries if entry.answer]


def reference_set(snapshot: Snapshot, units: dict[str, list[Unit]]) -> ReferenceSet:
    """From an unblinded snapshot, without its excluded reviewers."""
    texts = [question for question in snapshot.questions if question.type == "text"]
    first = next(question.declared_name for question in texts if question.key)
    by_item: dict[str, dict[str, list[Unit]]] = defaultdict(lambda: defaultdict(list))
    for question in texts:
        role = "code" if question.codes else "alternatives" if question.key else "notes"
        role = "answer" if question.declared_name == first else role
        for unit in units[question.name]:
            by_item[unit.item.item][role].append(unit)
    items = sorted(snapshot.items, key=lambda item: item.case)
    entries = tuple(_entry(item.case, item.group, by_item[item.item]) for item in items)
    content = [(e.case, e.answer, e.alternatives) for e in entries if e.answer]
    version = "ref-" + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
    return ReferenceSet(version, next((EDITIONS[q.codes] for q in texts if q.codes), ""), entries)


def _entry(case: str, group: str, units: dict[str, list[Unit]]) -> ReferenceCase:
    opinions = tuple(_opinions(units))
    verdict = next((unit.verdict for unit in units["answer"]), None)
    if verdict is None or not verdict.value:
        why = verdict.method if verdict else "unsettled"
        return ReferenceCase(case, group, why, "", (), (), opinions)
    answer = str(verdict.value)
    others = _lines(u.verdict.value for u in units["alternatives"] if u.verdict)
    accepted = {wording_key(text): text for text in reversed((answer, *others))}
    codes = sorted({o.code for o in opinions if o.code and wording_key(o.answer) in accepted})
    others = tuple(dict.fromkeys(accepted[wording_key(text)] for text in (answer, *others)))[1:]
    return ReferenceCase(case, group, verdict.method, answer, others, tuple(codes), opinions)


def _opinions(units: dict[str, list[Unit]]) -> Iterable[Opinion]:
    def said(role: str, reviewer: str) -> list[str]:
        given = ({**unit.first, **unit.adjudication}.get(reviewer) for unit in units[role])
        return [str(text) for text in given if text]

    for unit in units["answer"]:
        for reviewer, answer in (*unit.first.items(), *unit.adjudication.items()):
            yield Opinion(
                reviewer,
                reviewer in unit.adjudication,
                str(answer),
                _lines(said("alternatives", reviewer)),
                "".join(said("code", reviewer)[:1]),
                tuple(said("notes", reviewer)),
            )


def _lines(texts: Iterable[object]) -> tuple[str, ...]:
    lines = (line.strip() for text in texts for line in str(text or "").splitlines())
    return tuple(line for line in lines if wording_key(line))
