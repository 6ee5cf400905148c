"""The verdicts and disputes, worked out again from the reviews by the protocol's rules."""

import json
from collections import defaultdict
from functools import cache
from typing import Any

from adjudication.disputes.rules import (
    Grounds,
    escalating,
    grounds_for_dispute,
    left_open,
    settle,
    unanswerable,
)
from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.checks.reviews import counted_lines, late_lines
from adjudication.evidence.contents import Evidence, Plain
from adjudication.evidence.package import Differs
from adjudication.snapshot.questions import Questions
from adjudication.snapshot.tables import FlagRow, ItemRow
from annotate.grouping import grouped
from annotate.wording import counted
from reviews.forms.definition import FormDefinition
from reviews.recording.ledger import veiled

_Given = tuple[tuple[str, Any, Any], ...]  # questions, targets and values
_Outcome = tuple[Grounds, dict[Any, Any]]


def check_verdicts(evidence: Evidence) -> str:
    snapshot, settling = evidence.snapshot, _Settling(evidence)
    stated: dict[str, dict[Any, Any]] = defaultdict(dict)
    for row in snapshot.verdicts:
        stated[row.item][row.question, row.target, row.criterion] = row.value, row.method
    disputes = {row.item: Grounds(row.disagreement, row.harm) for row in snapshot.disputes}
    texts = {row.name for row in snapshot.questions if row.type == "text"}
    second = {row.item for row in snapshot.disputes if row.second_stage}
    require_same("The method of the verdicts", snapshot.settled_by, "the lock", settling.method)
    if evidence.method_version > 1 or snapshot.late_flags:
        require_same("The late flags", snapshot.late_flags, "the reviews", settling.late_flags())
    checked = 0
    for item in snapshot.items:
        if (outcome := settling.outcome_of(item)) is None:
            has_verdict = stated[item.item] or item.state in ("settled", "unanswerable")
            if has_verdict and not settling.is_withheld(item):
                raise Differs(f"{item.item!r} has a verdict without all of its first reviews.")
            continue
        grounds, rulings = outcome
        own = {
            place: (settling.veil(item, value) if place[0] in texts else value, method)
            if method == "adjudication"
            else (value, method)
            for place, (value, method) in stated[item.item].items()
        }
        require_same(f"The verdict of {item.item}", own, "the rule", rulings)
        methods = {method for _, method in rulings.values()}
        state = (
            "unanswerable" if "unanswerable" in methods else "settled" if methods else "disputed"
        )
        require_same(f"The state of {item.item}", item.state, "the rule", state)
        decided = bool(methods & {"adjudication", "unanswerable"})
        require_same(f"The second stage of {item.item}", item.item in second, "the rule", decided)
        if grounds:
            require_same(
                f"The dispute of {item.item}", disputes.get(item.item), "the rule", grounds
            )
        checked += 1
    return f"The verdicts and disputes of {counted(checked, 'item')} follow from their reviews."


class _Settling:
    def __init__(self, evidence: Evidence) -> None:
        snapshot, lines = evidence.snapshot, counted_lines(evidence)
        self._forms, self._questions = evidence.forms, Questions(evidence.forms)
        sealed, self.method = evidence.openings[-1], evidence.records[-1].get("method_version", 1)
        # An earlier lock's verdicts took excluded reviewers' opinions, and nobody else's flags.
        self._excluded = set(sealed["reviewers_excluded"] if self.method > 1 else ())
        self._displaced = set(sealed.get("assignments_displaced", ()))
        self._lines: dict[str, list[tuple[str, Plain]]] = defaultdict(list)
        self._others: dict[str, list[Plain]] = defaultdict(list)
        for row in snapshot.reviews:
            line = lines[evidence.links.assignments[row.review]]
            if line["slot"]:
                self._lines[row.item].append((row.review, line))
            if not line["slot"] or line["reviewer"] in self._excluded:
                self._others[row.item].append(line)
        self._late = late_lines(evidence)
        for item, line in self._late:
            self._others[item].append(line)
        texts = {row.name for row in snapshot.questions if row.type == "text"}
        self._words = {
            (r.review, r.question): r.value for r in snapshot.ratings if r.question in texts
        }
        self._decisions = {tuple(d["reviews"]): d for d in map(json.loads, evidence.decision_lines)}
        self._standing: dict[str, int] = {}
        self._salts = evidence.text_salts
        self._revisions = grouped((line["assignment"], line["review"]) for line in evidence.reviews)
        self._withheld = evidence.withheld_cases if snapshot.study.case_alone else set()
        self._settled = cache(self._settle)  # Few items differ from all the others.

    def is_withheld(self, item: ItemRow) -> bool:
        """Written answers are compared by their words, which a hidden case does not give."""
        return item.case in self._withheld

    def veil(self, item: ItemRow, text: object) -> str:
        return veiled(self._salts[f"decision {self._standing[item.item]}"], text)

    def late_flags(self) -> list[FlagRow]:
        return [
            FlagRow(item, line["reviewer"], question.name, target, value, criterion)
            for item, line in self._late
            for name, target, value in self._flags(line)
            for question, criterion in [self._questions.find(line["form"], name)]
        ]

    def _flags(self, line: Plain) -> _Given:
        given = {(name, target): value for name, target, value in line["ratings"]}
        form = _as_shown(self._forms[line["form"] - 1], {name for name, _ in given})
        return tuple(sorted((*key, value) for key, value in escalating(form, given).items()))

    def outcome_of(self, item: ItemRow) -> _Outcome | None:
        own = sorted(self._lines[item.item], key=lambda e: (e[1]["slot"], e[1]["assignment"]))
        seated = [e for _, e in own if e["assignment"] not in self._displaced]
        is_whole = sum(line["purpose"] == "first" for line in seated) >= item.reviews
        own = [each for each in own if each[1]["reviewer"] not in self._excluded]
        firsts = [self._given(*each) for each in own if each[1]["purpose"] != "adjudication"]
        if not (is_whole and firsts) or self.is_withheld(item):
            return None
        third = self._given(*own[-1]) if len(own) > len(firsts) else None
        others = self._others[item.item] if self.method > 1 else []
        flags = {line["assignment"]: found for line in others if (found := self._flags(line))}
        heard = (*(line["assignment"] for _, line in own), *flags)
        weighed = sorted(pk for assignment in heard for pk in self._revisions[assignment])
        flagged = (*flags.values(), *[third] * (self.method > 1)) if third else (*flags.values(),)
        final = None
        if decision := self._decisions.get(tuple(weighed)):
            self._standing[item.item] = decision["decision"]
            final = tuple(map(tuple, decision["values"] or ()))
        return self._settled(own[0][1]["form"], tuple(firsts), third, final, flagged)

    def _given(self, review: str, line: Plain) -> _Given:
        given = []
        for name, target, value in line["ratings"]:
            question, _ = self._questions.find(line["form"], name)
            if question.type != "text":
                given.append((name, target, value))
            elif question.key:
                given.append((name, target, self._words[review, question.name]))
        return tuple(given)

    def _settle(
        self,
        version: int,
        firsts: tuple[_Given, ...],
        third: _Given | None,
        final: _Given | None,
        flagged: tuple[_Given, ...],
    ) -> _Outcome:
        def ratings(given: _Given) -> dict[Any, Any]:
            return {(name, target): value for name, target, value in given}

        reviews = [ratings(given) for given in firsts]
        form = _as_shown(self._forms[version - 1], {name for name, *_ in firsts[0]})
        flags = [ratings(given) for given in flagged]
        grounds = grounds_for_dispute(form, reviews, flags)
        if third is None:
            rulings = [] if grounds else settle(form, reviews)
        elif not left_open(form, reviews, ratings(third), flags):
            rulings = settle(form, reviews, ratings(third))
        elif final:
            rulings = settle(form, reviews, ratings(third), ratings(final), flags)
        else:
            rulings = [] if final is None else unanswerable(form)
        found = {}
        for ruling in rulings:
            question, criterion = self._questions.find(version, ruling.question)
            found[question.name, ruling.target, criterion] = ruling.value, ruling.method
        return grounds, found


def _as_shown(form: FormDefinition, rated: set[str]) -> FormDefinition:
    """With as many criteria and steps as were rated. Their wording settles nothing."""

    def numbers(names: set[str]) -> list[str]:
        parts = (name.partition(".") for name in rated)
        return sorted({number for name, _, number in parts if name in names}, key=int)

    criteria = numbers({q.name for q in form.questions if q.takes_criteria})
    steps = numbers({q.name for q in form.questions if q.each_step})
    return form.with_criteria(criteria).with_steps(steps)
