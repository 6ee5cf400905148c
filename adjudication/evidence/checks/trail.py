"""The chain, the records that cite it, and their commitments."""

from collections.abc import Collection
from datetime import datetime, timedelta

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence
from adjudication.evidence.package import Differs
from adjudication.evidence.writing import LAST_ACTION
from adjudication.snapshot.history import CHANGES, disclosures_in, history_of
from annotate.audit.chain import BEFORE_THE_FIRST, digest_after, sha256
from annotate.wording import counted


def check_chain(evidence: Evidence) -> str:
    digest = BEFORE_THE_FIRST
    for number, entry in enumerate(evidence.trail, 1):
        if entry["number"] != number:
            raise Differs(f"The trail lacks entry {number}.")
        digest = digest_after(digest, {k: v for k, v in entry.items() if k != "digest"})
        if entry["digest"] != digest:
            raise Differs(f"Entry {number} of the trail does not have the digest of its content.")
    if not evidence.trail or evidence.trail[-1]["action"] != LAST_ACTION:
        raise Differs(
            f"The trail is cut short: it ends at entry {len(evidence.trail)}, before the writing "
            "of the bundle."
        )
    return f"The trail is one chain of {len(evidence.trail):,} entries, with the head {digest}."


def check_records(evidence: Evidence) -> str:
    made = [entry for entry in evidence.trail if entry["action"] == "record.made"]
    require_same("The number of records", len(evidence.records), "the trail", len(made))
    for number, entry in enumerate(made, 1):
        text, opening = evidence.record_texts[number - 1], evidence.opening_texts[number - 1]
        if sha256(text) != entry["details"]["digest"]:
            raise Differs(f"Record {number} does not have the digest that the trail gives.")
        record, before = evidence.records[number - 1], evidence.trail[entry["number"] - 2]
        head = {"length": before["number"], "head": before["digest"]}
        require_same(f"Record {number}", record["trail"], "the trail", head)
        if sha256(opening) != record["commitment"]:
            raise Differs(f"Opening {number} is not what record {number} committed to.")
    _check_order(evidence)
    snapshot, trail = evidence.snapshot, evidence.trail
    require_same("The study's history", snapshot.history, "the trail", history_of(trail))
    unblinding = next(entry["at"] for entry in trail if entry["action"] == "study.unblinded")
    stated = snapshot.study.unblinded_at
    if not stated or abs(stated - datetime.fromisoformat(unblinding)) > timedelta(minutes=1):
        raise Differs(f"The trail has the unblinding at {unblinding}, and the report does not.")
    disclosures = disclosures_in(trail, unblinded=True)
    require_same("The list of disclosures", snapshot.disclosures, "the trail", disclosures)
    return f"{counted(len(made), 'record')} cite that chain, and their commitments open."


def _check_order(evidence: Evidence) -> None:
    """The plan came before the data, and the data before the lock."""
    first, last = evidence.records[0], evidence.records[-1]
    if (first["kind"], last["kind"]) != ("registration", "lock"):
        raise Differs("The records do not run from a registration to a lock.")
    for entry in evidence.trail[: first["trail"]["length"]]:
        if entry["action"].startswith("review."):
            raise Differs(f"Entry {entry['number']} is a review from before the registration.")
    locks = {r["trail"]["length"] for r in evidence.records if r["kind"] == "lock"}
    is_locked = False
    for entry in evidence.trail:
        if is_locked and entry["action"] in (*CHANGES, "study.locked"):
            raise Differs(f"Entry {entry['number']} is a change to a study that was locked.")
        is_locked = entry["number"] in locks or (is_locked and entry["action"] != "study.unlocked")
    if not is_locked:
        raise Differs("The study was unlocked after its last lock.")
    since = evidence.trail[last["trail"]["length"] :]
    if not any(entry["action"] == "study.unblinded" for entry in since):
        raise Differs("The trail has no unblinding after the last lock.")


def check_deposits(evidence: Evidence, deposited: Collection[str]) -> str:
    numbers = {sha256(text): number for number, text in enumerate(evidence.record_texts, 1)}
    if not deposited:
        return "No deposited digest was given, so a bundle that was rewritten whole would pass too."
    said = []
    for digest in deposited:
        if (number := numbers.get(digest)) is None:
            raise Differs(f"No record in the bundle has the deposited digest {digest}.")
        record = evidence.records[number - 1]
        cancelled = record["kind"] == "lock" and number < len(numbers)
        said.append(
            f"A deposited digest is that of record {number} ({record['kind']}"
            f"{', since cancelled' * cancelled}), which fixes the first "
            f"{record['trail']['length']:,} entries."
        )
    given = {numbers[digest] for digest in deposited}
    if len(numbers) not in given:
        said.append("The last lock's was not given, so what came later could have been rewritten.")
    if 1 not in given:
        said.append("The registration's was not given, so the plan could be later than the data.")
    return " ".join(said)
