"""What the report takes from the audit trail. Plain values in and out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from adjudication.snapshot.tables import (
    DisclosureRow,
    FaithfulnessRow,
    History,
    UnlockRow,
    WithdrawalRow,
)

_DISCLOSURES: dict[str, Any] = {"key.emergency": "emergency", "key.interim_look": "interim_look"}
_WITHDRAWALS: dict[str, Any] = {"ratings.withdrawn": "ratings", "judge.withdrawn": "judge"}
# Whatever could move a figure.
CHANGES = {
    "review.submitted": "Reviews submitted",
    "review.imported": "Reviews imported",
    "review.undone": "Reviews corrected",
    "review.corrected": "Reviews corrected",
    "dispute.decided": "Disputes decided",
    "objection.ruled": "Objections ruled on",
    "guess.made": "Guesses made",
    "protocol.amended": "Amendments",
    "look.made": "Looks made",
    "floor.tested": "Tests of the safety floor",
    "plan.released": "Lots of work released",
    "answers.added": "Imports of cases or answers",
    "answer.released": "Held answers released",
    "answer.edited": "Answers edited",
    "answer.excluded": "Answers left out",
    "marker.accepted": "Held answers released",
    "rule.added": "Blinding rules changed",
    "rule.removed": "Blinding rules changed",
    "member.excluded": "Reviewers excluded",
    "member.included": "Exclusions lifted",
    "judge.imported": "Judges imported",
    **dict.fromkeys(_WITHDRAWALS, "Imports withdrawn"),
    "systems.described": "Systems described",
}
# Their order, or a quoted phrase, can tell a key holder whose answers are whose.
_BROWSING = ("key.answers_listed", "key.rule_previewed", "key.leak_audit_shown")
_TALLIED = ("objection.left_to_a_colleague", "link.made_for_key_holder")
MILESTONES = (
    *_BROWSING,
    "case.overlaps_found",
    "collection.replies_dropped",
    *_DISCLOSURES,
    *_WITHDRAWALS,
    "study.unlocked",
    "study.unblinded",
    "record.made",
    "key.original_shown",
    "dispute.read",
    "simulator.check_begun",
    "simulator.checked",
    *_TALLIED,
)


def history_of(entries: Iterable[Mapping[str, Any]]) -> History:
    """It needs the milestones, and the changes since the first unblinding."""
    unlocks, digests, unblinded = [], [], False
    changes: Counter[str] = Counter()
    tallies: Counter[tuple[str, bool]] = Counter()
    opened, read, browsed, dropped = set(), set(), False, 0
    overlaps, splits_overlap, withdrawals = (), False, []
    checks: dict[str, Mapping[str, Any]] = {}
    for entry in entries:
        action, details = entry["action"], entry["details"]
        if action in _WITHDRAWALS:
            withdrawals.append(entry)
        if action == "study.unlocked":
            at = datetime.fromisoformat(entry["at"])
            unlocks.append(UnlockRow(at, details["reason"], details["cancels"], unblinded))
        elif action == "record.made":
            digests.append(details["digest"])
        elif action == "study.unblinded":
            unblinded = True
        elif action == "key.original_shown" and not unblinded:
            opened.add(details["answer"])
        elif action == "dispute.read":
            read.add(details["item"])
        elif action in _TALLIED:
            tallies[action, unblinded] += 1
        elif action in _BROWSING:
            browsed |= not unblinded
        elif action == "collection.replies_dropped":
            dropped += details["replies"]
        elif action == "case.overlaps_found":
            overlaps, splits_overlap = tuple(details["overlaps"]), details["across_splits"]
        elif action.startswith("simulator."):
            checks[details["check"]] = details
        elif unblinded and action in CHANGES:
            changes[CHANGES[action]] += 1
    return History(
        records=tuple(digests),
        unlocks=tuple(unlocks),
        changed_after_unblinding=dict(changes),
        originals_opened=len(opened),
        disputes_read=len(read),
        rulings_by_colleagues=sum(tallies[_TALLIED[0], after] for after in (False, True)),
        key_holder_links=tallies[_TALLIED[1], False],
        answers_browsed=browsed,
        replies_dropped=dropped,
        overlaps=overlaps,
        splits_overlap=splits_overlap,
        faithfulness=tuple(
            FaithfulnessRow(
                name, check["digest"], **each | {"interval": tuple(each["interval"] or ()) or None}
            )
            for name, check in checks.items()
            for each in check.get("found", ())
        ),
        unfinished_checks=sum(not check.get("found") for check in checks.values()),
        withdrawals=tuple(
            WithdrawalRow(
                datetime.fromisoformat(each["at"]),
                _WITHDRAWALS[each["action"]],
                each["details"]["count"],
                each["details"]["reason"] * unblinded,  # A key holder's words may name a system.
            )
            for each in withdrawals
        ),
    )


def disclosures_in(
    entries: Iterable[Mapping[str, Any]], *, unblinded: bool
) -> tuple[DisclosureRow, ...]:
    def reason(entry: Mapping[str, Any]) -> str:
        # The key holder's words about one answer may well name its system.
        sealed = entry["action"] == "key.emergency" and not unblinded
        return "The reason is shown after unblinding." if sealed else entry["details"]["reason"]

    return tuple(
        DisclosureRow(
            _DISCLOSURES[each["action"]], datetime.fromisoformat(each["at"]), reason(each)
        )
        for each in entries
        if each["action"] in _DISCLOSURES
    )
