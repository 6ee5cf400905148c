"""The study record: what became of the cases, what was done when, and all that was unusual."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from adjudication.document.blocks import Blocks, Flow, Fold, facts, note, paragraph
from adjudication.document.numbers import count, day, moment, percent
from adjudication.document.tables import Cell, numbers, table, tallies, texts
from adjudication.document.text import (
    Text,
    link,
    quote,
    say,
    strong,
    styled,
    tally,
    words,
)
from adjudication.report.compute import Report
from adjudication.report.conduct.material import Lineage
from adjudication.report.sections.phrases import capitalised, excluded_reviews
from annotate.wording import counted

_Entries = Iterator[tuple[str, Text]]
_PAIRS = {
    "all": "every system against every other",
    "baseline": "each system against a baseline",
    "sample": "a balanced sample of the possible pairs",
}


def record_of(report: Report, zone: tzinfo) -> Blocks:
    of_blinding = () if report.study.case_alone else _blinding(report)
    yield facts(
        (
            *_design(report, zone),
            *_material(report),
            *_reviews(report, zone),
            *_set_aside(report),
            *of_blinding,
            *_evidence(report, zone),
        )
    )


def _listed(rows: Iterable[Text], otherwise: str = "None") -> Text:
    return words(*(styled("line", row) for row in rows)) or otherwise


def _with_reason(what: str, reason: str) -> Text:
    return f"{what}: " + quote(reason) if reason else what


def _design(report: Report, zone: tzinfo) -> _Entries:
    study, versions = report.study, len(report.form_versions)
    kind = ", a simulation" * study.simulated + ", a pilot" * study.pilot
    yield "Study", f"{capitalised(study.kind)}, {study.state}{kind}"
    dates = {
        "Launched": study.launched_at,
        "locked": study.locked_at,
        "unblinded": study.unblinded_at,
    }
    yield "Dates", ", ".join(f"{event} {day(at, zone)}" for event, at in dates.items() if at)
    reviews = f"{counted(study.reviews_per_item, 'first review')} an item"
    if study.reviews_per_item == 1 and study.double_share:
        reviews += f", and a second for {percent(study.double_share)} of items"
    by_reviews = report.progress.items_by_reviews
    planned = "; ".join(f"{counted(items, 'item')} with {number}" for number, items in by_reviews)
    pairs = study.kind == "pairwise" and f"Pairs: {_PAIRS[study.pairs]}."
    yield "Design", words(f"{reviews}.", planned and f"Planned: {planned}.", pairs)
    amended = _listed(
        f"{row.number}. {day(row.at, zone)}"
        + f", to {', '.join(row.sections)}" * bool(row.sections)
        + say(": {}", quote(row.reason))
        for row in report.amendments
    )
    pooling = (
        f"The form has {versions} versions. A question that changed is reported apart for each "
        "wording; one that did not is pooled."
    )
    yield "Amendments", words(amended, versions > 1 and styled("line", pooling))


def _material(report: Report) -> _Entries:
    study, progress = report.study, report.progress
    cases = f"{study.cases_imported:,} imported, " + tally(progress.cases) + " put to reviewers"
    if progress.groups != progress.cases:
        cases += (
            f". Related cases form {counted(progress.groups, 'group')}, and the statistics count "
            "each group as one case"
        )
    yield "Cases", cases
    if report.history.overlaps:
        yield "Overlaps among cases", words(*report.history.overlaps)
    if not study.case_alone:
        answers = say(
            "{} imported, {} put to reviewers; {} held for the key holder, {} edited and {} "
            "excluded by the key holder",
            *map(tally, (study.answers_imported, progress.answers, study.answers_held)),
            *map(tally, (study.answers_edited, study.answers_excluded)),
        )
        yield "Answers", answers
    items = say(
        "{} planned: {} settled, {} unanswerable, {} without all first reviews, {} without a third "
        "expert’s last word",
        *map(tally, (progress.items, progress.settled, progress.unanswerable)),
        *map(tally, (progress.waiting, progress.disputed)),
    )
    yield "Items", items


def _reviews(report: Report, zone: tzinfo) -> _Entries:
    progress = report.progress
    reviews = say(
        "{}, {} and {}, by {}",
        tally(progress.first_reviews, "first review"),
        tally(progress.repeats, "hidden repeat"),
        tally(progress.adjudications, "third opinion"),
        counted(progress.reviewers, "reviewer"),
    )
    if excluded := excluded_reviews(report):
        reviews += f". Not counted: {counted(excluded, 'review')} by "
        reviews += link("#exclusions", "excluded reviewers")
    yield "Reviews", reviews
    if progress.imported:
        imported = (
            f"{progress.imported:,} of the first reviews, on "
            f"{counted(progress.imported_items, 'item')}. The file chose those items and their "
            "raters; the design applies to the rest. The ratings file marks each one."
        )
        yield "Imported reviews", imported
    withdrawn = []
    for row in report.history.withdrawals:
        what = counted(row.count, "review")
        if row.of == "judge":
            what = f"{counted(row.count, 'verdict')} of a model judge"
        withdrawn.append(_with_reason(f"{moment(row.at, zone)}, {what}", row.reason))
    if withdrawn:
        yield "Imports withdrawn", _listed(withdrawn)
    if report.unblinded:
        yield "Unblinded reviews", f"{report.unblinded.reviews:,}, besides those above"
    corrected = progress.corrected and (
        f"{counted(progress.corrected, 'review')} corrected by the reviewer, who had not seen the "
        "others’ reviews. The latest revision counts."
    )
    yield "Corrections", corrected or "None"


def _set_aside(report: Report) -> _Entries:
    study = report.study
    yield "Handed back", _listed(f"{why}: {counted(n, 'assignment')}" for why, n in report.skips)
    objections = f"{study.objections:,} raised, {study.objections_upheld:,} upheld"
    if report.objections_unheard:
        state = "waiting for a ruling" if study.state == "open" else "not heard before the lock"
        objections += f", {report.objections_unheard:,} {state}"
    yield "Objections", objections if study.objections else "None"
    items = (
        f"{study.items_annulled:,} annulled, and {study.items_reviewed_again:,} replaced by a new "
        "item and reviewed again. The reviews that were set aside count nowhere."
    )
    yield "Items set aside", items if study.items_annulled or study.items_reviewed_again else "None"


def _blinding(report: Report) -> _Entries:
    study = report.study
    if study.coordinator_blind:
        yield "Coordinator", "Blind: did not hold the key"
    elif report.handling.untouched:
        yield "Coordinator", "Held the key, and looked at no answer"
    else:
        yield "Coordinator", "Not blind: also held the key"
    normaliser = f"normaliser version {study.normaliser_version}"
    yield "Style of answers", f"{capitalised(study.style)}, {normaliser}"
    wordings = (
        words(quote(phrase), "replaced by " + quote(replacement) if replacement else "removed")
        for phrase, replacement in study.rules_listed
    )
    rules = words(
        f"{counted(study.blinding_rules, 'rule')} by the key holder, which changed "
        f"{counted(study.answers_changed_by_rules, 'answer')}.",
        _listed(wordings, "The wording is secret until unblinding."),
    )
    yield "Blinding rules", rules if study.blinding_rules else "None"


def _evidence(report: Report, zone: tzinfo) -> _Entries:
    study, history = report.study, report.history
    kinds = {"emergency": "emergency disclosure", "interim_look": "interim look"}
    disclosures = (
        _with_reason(f"{moment(row.at, zone)}, {kinds[row.kind]}", row.reason)
        for row in report.disclosures
    )
    yield "Disclosures", _listed(disclosures)
    unlocks = (
        f"{moment(row.at, zone)}, {'after' if row.after_unblinding else 'before'} unblinding, "
        f"which cancelled the signature of record {row.cancels}: " + quote(row.reason)
        for row in history.unlocks
    )
    yield "Unlocked", _listed(unlocks, "Never")
    if history.records:
        yield "Registration’s SHA-256", styled("digest", history.records[0])
        if study.locked_at:
            yield "Lock’s SHA-256", styled("digest", history.records[-1])
    yield "Bootstrap seed", styled("code", str(study.bootstrap_seed))
    seed = study.planning_seed
    yield "Planning seed", styled("code", seed) if seed else "Secret until unblinding"


def lineage_of(lineage: Lineage, report: Report) -> Blocks:
    if lineage.hidden:
        sent = report.study.hidden_cases_sent
        yield paragraph(
            f"The figures include the hidden split, of {counted(lineage.hidden, 'case')}.",
            strong("The key holder has let its text into this report and the exports.")
            if lineage.hidden_text_included
            else "Its text is withheld from this report.",
            sent
            and strong(f"Models were asked about {counted(sent, 'hidden case')},")
            + " and their providers may have kept the text.",
        )
    for name, rows in lineage.counts.items():
        yield table(
            f"Cases by {name}",
            texts(capitalised(name), (row.value for row in rows)),
            numbers("Imported", (count(row.imported) for row in rows)),
            tallies("Put to reviewers", (row.reviewed for row in rows)),
            caption=f"Cases by {name}",
        )
    yield note("Each variant, masking level and run counts as a case here.")


def flow_of(report: Report) -> Blocks:
    what = "Cases" if report.study.case_alone else "Answers"
    of_harm = ", and for severe harm if that was flagged" * report.asks_about_harm
    yield Flow(
        tuple(
            (f"{stage.label}: {stage.count:,}", tuple(f"{why}: {n:,}" for why, n in stage.left))
            for stage in report.flow
        ),
        f"The flow of {what.lower()} and items. An unanswerable item still counts for "
        f"agreement{of_harm}.",
    )
    rows = []
    for stage in report.flow:
        rows.append((Cell(stage.label), stage.count))
        rows += [(Cell(f"Less: {why.lower()}", minor=True), number) for why, number in stage.left]
    stages = table(
        "",
        texts("Stage", (label for label, _ in rows)),
        tallies("Number", (number for _, number in rows)),
        caption=f"{what} and items at each stage",
    )
    yield Fold("As a table", (stages,))
