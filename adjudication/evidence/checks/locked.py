"""The other tables behind the report, against what the last lock committed to."""

from dataclasses import astuple
from typing import Any

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.closing_facts import final_facts
from adjudication.evidence.contents import Evidence, Plain
from adjudication.exports.report_json import as_json
from adjudication.snapshot.guesses import right_guess, sources_offered
from adjudication.snapshot.tables import Snapshot
from annotate.grouping import grouped

_Pairs = dict[str, tuple[Any, Any]]  # By subject: what is stated, and what was committed to.


def check_closing_facts(evidence: Evidence) -> str:
    snapshot, sealed = evidence.snapshot, evidence.openings[-1]
    names = {pk: name for name, pk in evidence.links.answers.items()}
    pairs = _of_study(snapshot, sealed) | _of_cases(snapshot, sealed)
    pairs |= _of_guesses(evidence, names)
    for what, (stated, true) in (pairs | _of_answers(snapshot, sealed, names)).items():
        require_same(f"The table of {what}", stated, "the lock's commitment", true)
    return "The counts, items, exclusions, cases' facts, guesses and judges are as at the lock."


def _of_study(snapshot: Snapshot, sealed: Plain) -> _Pairs:
    study, panel = snapshot.study, snapshot.reviewers
    excluded = sorted(snapshot.excluded)
    imported = sorted(row.reviewer for row in panel if row.imported)
    blind = study.coordinator_blind
    return {
        "the study's facts": (final_facts(study), sealed["facts"]),
        "the coordinator's blindness": (blind, blind and sealed["coordinator_blind"]),
        "blinding rules": (study.rules_listed, sealed["rules"]),
        "amendments": (as_json(snapshot.amendments), sealed["amendments"]),
        "excluded reviewers": (excluded, sealed["reviewers_excluded"]),
        "imported raters": (imported, sealed["reviewers_imported"]),
    }


def _of_cases(snapshot: Snapshot, sealed: Plain) -> _Pairs:
    points = grouped((row.case, row.points) for row in snapshot.criteria)
    exam = {name: getattr(snapshot.exam, name) for name in sealed["exam"]}
    return {
        "cases' fields": ({c.case: c.fields for c in snapshot.cases}, sealed["case_fields"]),
        "cases' lineage": (sorted(map(astuple, snapshot.lineage)), sorted(sealed["lineage"])),
        "criteria's points": (points, sealed["points"]),
        "exam's questions": (exam, sealed["exam"]),
    }


def _of_guesses(evidence: Evidence, names: dict[int, str]) -> _Pairs:
    snapshot, sealed = evidence.snapshot, evidence.openings[-1]
    key = (row for opening in evidence.openings for row in opening["answers"])
    system_of = {pk: system for pk, _, _, system, *_ in key}
    in_items, every = {row.answer for row in snapshot.answers}, snapshot.study.guess_options
    # An earlier version's lock lists no offers: each of its guesses was among all the options.
    offers = sealed.get("guesses_offered", [("option", every)] * len(sealed["guesses"]))
    true = []
    for (pk, reviewer, option, sure), (by, shown) in zip(sealed["guesses"], offers, strict=True):
        if names.get(pk) in in_items:
            offered = sources_offered(by, shown, system_of)
            if option and by != "option":
                option = offered[int(option) - 1 if by == "line_up" else shown.index(option)]
            truth = right_guess(by, system_of[pk], sealed["systems"])
            true.append((names[pk], reviewer, option, truth, sure, by, sorted(offered)))
    stated = [
        (g.answer, g.reviewer, g.guess or "", g.truth, g.confidence or "", g.by, sorted(among))
        for g in snapshot.guesses
        for among in [g.offered or every]
    ]
    later = snapshot.reviews_after_guessing
    return {
        "guesses": (stated, true),
        "reviews after a guess": (later, sealed.get("reviews_after_guessing", later)),
    }


def _of_answers(snapshot: Snapshot, sealed: Plain, names: dict[int, str]) -> _Pairs:
    in_items = {row.answer for row in snapshot.answers}
    chosen = {names[pk]: option for pk, option in sealed["options_chosen"] if pk in names}
    words = {row.answer: [row.words, row.words_removed] for row in snapshot.answers}
    words |= {row.answer: [row.words] for row in snapshot.other_answers}
    sealed_words = {
        names[pk]: released if names[pk] in in_items else [latest or 0]
        for pk, *released, latest in sealed["words"]
        if pk in names
    }
    items = [(row.answer_1, row.answer_2, row.reviews, row.batch) for row in snapshot.items]
    sealed_items = [(names.get(one), names.get(two), *rest) for one, two, *rest in sealed["items"]]
    judges = zip(snapshot.judges, sealed["judge_settings"], strict=False)
    settings = [{name: getattr(judge, name) for name in frozen} for judge, frozen in judges]
    sealed_verdicts = [
        [(names[a], names.get(b), v) for a, b, v in own if a in names and (b is None or b in names)]
        for own in sealed["judges"]
    ]
    return {
        "items": (items, sealed_items),
        "word counts": (words, sealed_words),
        "options chosen": (snapshot.exam.chosen if snapshot.exam else {}, chosen),
        "judges": (settings, sealed["judge_settings"]),
        "judges' verdicts": ([judge.verdicts for judge in snapshot.judges], sealed_verdicts),
    }
