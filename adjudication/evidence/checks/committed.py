"""The plan and the key, against what the records and their openings say."""

from typing import Any

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence
from adjudication.evidence.package import Differs
from adjudication.exports.report_json import as_json
from adjudication.snapshot.evaluation import plan_of
from adjudication.snapshot.questions import Questions, with_options_given
from adjudication.snapshot.tables import AnswerRow, ItemRow, OtherAnswerRow, Snapshot
from annotate.wording import counted
from cases.protocol import SystemSnapshot
from reviews.protocol.document import Protocol

_COMMITTED = "the commitment"


def check_plan(evidence: Evidence) -> str:
    snapshot, records = evidence.snapshot, evidence.records
    protocol, facts = Protocol(**evidence.protocols[-1]), snapshot.study
    require_same("The protocol", snapshot.protocols, "the records", evidence.protocols)
    plan = as_json(plan_of(protocol))
    require_same("The plan of analysis", as_json(snapshot.analysis), "the protocol", plan)
    questions = with_options_given(Questions(evidence.forms).rows, snapshot)
    require_same("The form", snapshot.questions, "the protocol", questions)
    reasons = [record["reason"] for record in records if record["kind"] == "amendment"]
    require_same("The amendments", [a.reason for a in snapshot.amendments], "the records", reasons)
    recorded = {
        "state": "unblinded",
        "systems_shown": "names",
        "kind": protocol.form.kind,
        "case_alone": protocol.form.case_alone,
        "style": protocol.blinding.style,
        "pilot": protocol.study.pilot,
        "simulated": records[0]["simulated"],
        "bootstrap_seed": records[0]["bootstrap_seed"],
        "planning_seed": evidence.openings[0]["seed"],
        "early_lock_reason": records[-1]["work_unfinished_because"],
    }
    require_same("The study", {name: vars(facts)[name] for name in recorded}, "a record", recorded)
    if snapshot.exam or protocol.exam.question:
        rule = snapshot.exam and snapshot.exam.rule
        require_same("The exam's rule", rule, "the protocol", protocol.exam.model_dump())
    return (
        f"The analysis follows the registered protocol, with {counted(len(reasons), 'amendment')}."
    )


def check_key(evidence: Evidence) -> str:
    snapshot, ids = evidence.snapshot, evidence.links.answers
    key = {pk: rest for opening in evidence.openings for pk, *rest in opening["answers"]}
    if len(key) < sum(len(opening["answers"]) for opening in evidence.openings):
        raise Differs("A later record commits to an answer a second time.")
    rows: tuple[AnswerRow | OtherAnswerRow, ...] = (*snapshot.answers, *snapshot.other_answers)
    if len({ids[row.answer] for row in rows} & key.keys()) != len(rows):
        raise Differs("An answer stands twice, or is in no commitment.")
    measures: dict[str, dict[str, float]] = {row.answer: {} for row in rows}
    for measure in snapshot.measures:
        measures[measure.answer][measure.name] = measure.value
    origins = {row.answer: as_json(row.origin) for row in snapshot.origins}
    collected = sum(bool(origin) for *_, origin in key.values())
    require_same(
        "The count of collected answers", snapshot.study.answers_collected, _COMMITTED, collected
    )
    require_same("The count of answers", snapshot.study.answers_imported, _COMMITTED, len(key))
    for row in rows:
        case, _, system, _, measured, origin = key[ids[row.answer]]
        system = None if snapshot.study.case_alone else system
        require_same(f"The key for {row.answer}", row.system, _COMMITTED, system)
        require_same(f"The case of {row.answer}", row.case, _COMMITTED, case)
        require_same(f"A measure of {row.answer}", measures[row.answer], _COMMITTED, measured)
        origin = origin and {"encounter": None} | origin  # Earlier releases had none.
        require_same(f"The origin of {row.answer}", origins.get(row.answer, {}), _COMMITTED, origin)
    _check_groups(snapshot, {case: group for case, group, *_ in key.values()})
    _check_systems(evidence)
    has_terms = snapshot.design and snapshot.design.terms.margin
    # These count answers that no reviewer saw.
    if snapshot.exam or snapshot.judges or collected or has_terms:
        shown = {ids[row.answer] for row in rows} | {*evidence.openings[-1]["answers_left_out"]}
        if missing := key.keys() - shown:
            raise Differs(f"An answer to case {key[min(missing)][0]!r} has been dropped.")
    return f"The key for {counted(len(rows), 'answer')}, and the seed, are those committed to."


def _check_systems(evidence: Evidence) -> None:
    """A system that had no snapshot may be given one. Nothing else about it can change."""
    known: dict[str, Any] = {}
    for opening in evidence.openings:
        for name, facts in opening["systems"].items():
            before = known.get(name, facts)
            loose = ["affiliations"]
            if all(before[field] in ("", None) for field in SystemSnapshot.model_fields):
                loose += SystemSnapshot.model_fields
            fixed = before | {field: facts[field] for field in loose}
            require_same(f"The system {name!r}", facts, "an earlier commitment", fixed)
            known[name] = facts
    snapshot = evidence.snapshot
    late = evidence.with_late_systems().late_systems
    require_same("The list of late systems", snapshot.late_systems, "the registration", late)
    for stated in as_json(snapshot.systems):
        name = stated.pop("name")
        sealed = {field: known[name][field] for field in stated}
        require_same(f"The system {name!r}", stated, _COMMITTED, sealed)
    options = {facts["guess_option"] for facts in known.values()}
    require_same("The guess options", {*snapshot.study.guess_options}, _COMMITTED, options)


def _check_groups(snapshot: Snapshot, sealed: dict[str, int]) -> None:
    named: dict[int, str] = {}
    known: dict[str, int] = {}
    rows: tuple[ItemRow | OtherAnswerRow, ...] = (*snapshot.items, *snapshot.other_answers)
    for row in rows:
        group = sealed[row.case]
        if named.setdefault(group, row.group) != row.group or (
            known.setdefault(row.group, group) != group
        ):
            raise Differs(f"Case {row.case!r} is not in the group that was committed to.")
