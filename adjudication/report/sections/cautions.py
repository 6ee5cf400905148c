"""What a reader must know before believing any figure."""

from collections.abc import Iterator
from datetime import tzinfo

from adjudication.document.blocks import Blocks, paragraph, warning
from adjudication.document.numbers import moment
from adjudication.document.text import Text, link, quote, say, strong
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.compute import Report
from adjudication.report.sections.decision import decision_cautions
from adjudication.report.sections.phrases import amendments, quoted
from adjudication.report.wording import was
from annotate.wording import counted

_RECORD = link("#record", "study record")


def simulation(report: Report) -> Blocks:
    if report.study.simulated:
        yield paragraph(
            strong("This study is a simulation."),
            "A program made these reviews, not clinicians. Nothing here is evidence about any "
            "system.",
            tone="error",
        )


def decisive_cautions(report: Report, zone: tzinfo) -> Blocks:
    """Those that could change the conclusion."""
    yield from _unfinished(report)
    yield from decision_cautions(report)
    yield from _fragile(report)
    yield from _changes(report, zone)
    yield from _reviews(report)
    yield from _excluded(report, decisive=True)
    yield from _size(report)
    if links := report.history.key_holder_links:
        yield warning(
            strong("A coordinator could have taken the key."),
            f"Before unblinding they made {counted(links, 'new sign-in link')} for a key holder, "
            "who can say whether it reached them unused.",
        )
    if report.disclosures:
        yield warning(
            strong("The key or the results were seen early:"),
            say("{}, listed in the {}.", counted(len(report.disclosures), "disclosure"), _RECORD),
        )


def other_cautions(report: Report) -> Blocks:
    if withdrawn := len(report.history.withdrawals):
        yield warning(
            strong(f"{counted(withdrawn, 'import')} {was(withdrawn)} withdrawn."),
            say("See the {}.", _RECORD),
        )
    if rulings := report.history.rulings_by_colleagues:
        yield warning(
            strong("No uninvolved adjudicator was left"),
            f"for {counted(rulings, 'objection')}, so a colleague ruled, "
            "who may have rated the item.",
        )
    yield from _excluded(report, decisive=False)
    if report.few_cases and report.is_exam and report.study.cases_imported >= FEW_CASES:
        yield paragraph(
            strong("Few questions needed a reviewer."),
            f"With {counted(report.progress.groups, 'question')}, every figure about the reviews "
            "is rough. The exam’s scores rest on all of its questions.",
            tone="notice",
        )


def _fragile(report: Report) -> Blocks:
    """A winner that would not lead if something were allowed for."""
    for details in report.details:
        question = report.question(details.question)
        if not (winner := question.results and question.results.winner):
            continue
        on = quoted(question, report)
        if (spans := details.reviewer_range) and spans.leader_changes:
            yield warning(
                strong("The lead rests on single reviewers."),
                f"With {spans.leader_changes} of the {spans.reviewers} left out in turn, another "
                "system leads on",
                on + ".",
            )
        adjusted = details.bias.systems if details.bias else ()
        best = max(adjusted, key=lambda row: row.strength.value or 0, default=None)
        if best and (best.name != winner or best.rank not in (None, (1, 1))):
            yield warning(
                strong("Length or position may explain the lead."),
                say("Allowing for them, {} is no longer shown to be the best on {}.", winner, on),
            )


def _unfinished(report: Report) -> Blocks:
    progress, reason = report.progress, report.study.early_lock_reason
    items = counted(progress.items, "item")
    if report.study.state != "open" and (progress.finished < progress.items or reason):
        yield warning(
            strong("The study was locked with work unfinished.")
            if reason
            else strong("Nobody on the panel was left for some items."),
            f"Of {items}, {progress.waiting:,} lacked a first review and {progress.disputed:,} a "
            "third expert’s last word."
            if progress.finished < progress.items
            else "Every item that was released has its verdict. What remained was other work: "
            "blind guesses, repeats, objections or cases not yet released.",
            reason and "The reason given: " + quote(reason),
        )


def _changes(report: Report, zone: tzinfo) -> Blocks:
    history, unblinded_at = report.history, report.study.unblinded_at
    if history.changed_after_unblinding:
        yield paragraph(
            strong("The study was changed after it had been unblinded"),
            f"on {moment(unblinded_at, zone) if unblinded_at else ''}.",
            *(f"{what}: {number:,}." for what, number in history.changed_after_unblinding.items()),
            "The figures include these changes, which were made when the results were known.",
            tone="error",
        )
    if history.unlocks:
        yield warning(
            strong("The study was unlocked"),
            f"{counted(len(history.unlocks), 'time')}, when results by system could already be "
            "seen.",
            say("The reasons are in the {}.", _RECORD),
        )
    if report.plan and report.plan.primary_amended_by:
        yield warning(
            strong("The primary questions were changed after the launch,"),
            f"by {amendments(report.plan.primary_amended_by)}. This report keeps to those that "
            "were primary at the launch, as they were then asked. A question that was made "
            "primary or reworded later is exploratory, and names no winner.",
            say("See {}.", link("#plan", "Plan and cards")),
        )
    if report.late_systems.count:
        yield warning(report.late_systems.statement)
    if history.splits_overlap:
        yield warning(
            strong("The splits overlap,"),
            "so one is no independent test of what was learnt from another.",
            *history.overlaps,
        )


def _reviews(report: Report) -> Blocks:
    study, progress = report.study, report.progress
    if imported := progress.imported:
        yield warning(
            strong(
                f"{imported:,} of {counted(progress.first_reviews, 'first review')} "
                f"{was(imported)} collected elsewhere and imported."
            ),
            "They count in the results and in agreement. Whether their raters were blind or "
            "independent is not known, and they are in no figure on time or side.",
        )
    if (unheard := report.objections_unheard) and study.state != "open":
        yield warning(
            strong(f"Nobody ruled on {counted(unheard, 'objection')} before the lock."),
            "What was objected to still counts.",
        )
    if report.lay:
        yield paragraph(
            strong("The panel were patients or members of the public."),
            "Their ratings say how answers are understood and received. They are no clinical "
            "judgement, and are never pooled with clinicians’.",
            tone="notice",
        )
    if study.pilot:
        yield warning(strong("This study is a pilot."), *_unblinded(report))
    if flags := study.severe_flags_set_aside:
        yield warning(
            strong("Flags of severe harm were set aside."),
            f"{counted(flags, 'item')} with such a flag {was(flags)} annulled or reviewed again "
            "after an objection. Those flags are in no figure.",
        )


def _unblinded(report: Report) -> Iterator[Text]:
    if unblinded := report.unblinded:
        yield say(
            "A coordinator who held the key made {}, {} and counted in no other figure.",
            counted(unblinded.reviews, "review"),
            link("#unblinded", "reported apart"),
        )
        if unblinded.flagged:
            yield strong(f"They flagged harm on {counted(unblinded.flagged, 'item')}.")


def _excluded(report: Report, *, decisive: bool) -> Blocks:
    if not (exclusions := report.exclusions) or not exclusions.reviews:
        return
    effects = []
    for row in exclusions.questions:
        question, results = quoted(row.question, report), row.results_with
        if row.winner_changes:
            winner = results and results.winner and f"{results.announced_winner} ranks first"
            effects.append(say("With them, {} on {}.", winner or "no winner is named", question))
        if row.more_severe_with:
            effects.append(say("With them, more cases count as severe harm on {}.", question))
    if bool(effects) != decisive:
        return
    people = len(exclusions.reviewers)
    yield warning(
        strong(f"{counted(people, 'reviewer')} {was(people)} excluded."),
        f"The figures leave out their {counted(exclusions.reviews, 'review')}.",
        *effects,
        say("See the {}.", link("#exclusions", "results with and without them")),
    )


def _size(report: Report) -> Blocks:
    imported, groups = report.study.cases_imported, report.progress.groups
    is_small = imported < FEW_CASES if report.is_exam else report.few_cases
    if report.is_round and report.decision:  # Its unchanged cases count, with no review.
        groups = max((pair.cases for pair in report.decision.pairs), default=groups)
        is_small = 0 < groups < FEW_CASES
    if is_small:
        size = (imported, "question") if report.is_exam else (groups, "independent case")
        yield warning(
            strong("The study is small."),
            f"With {counted(*size)}, every figure is rough and intervals may be too narrow.",
        )


def blinding_cautions(report: Report) -> Blocks:
    study = report.study
    if study.style == "verbatim":
        yield warning(
            strong("Answers were shown verbatim."),
            "Their formatting and habits of style were left in, so reviewers may have recognised "
            "who wrote them.",
        )
    if study.items_with_changed_text:
        yield warning(
            strong("Some answers changed during review."),
            f"On {counted(study.items_with_changed_text, 'item')}, reviewers saw different "
            "versions of the blinded text, after an edit or a rule by the key holder.",
        )
    if not (study.coordinator_blind or study.case_alone or report.handling.untouched):
        yield warning(
            strong("The coordinator was not blind."),
            "The person who ran the panel also held the key to who wrote each answer.",
        )
