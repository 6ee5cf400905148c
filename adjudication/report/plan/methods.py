"""What was done, in sentences for a manuscript. Each comes from the record, or is left out."""

from collections import Counter
from collections.abc import Iterable, Sequence

from adjudication.report.conduct.guesses import Guesses, count_after_guessing
from adjudication.report.conduct.handling import describe_handling
from adjudication.report.conduct.material import ReportedProgress
from adjudication.report.conduct.panel import Panel
from adjudication.report.decision.describing import Decision
from adjudication.report.plan.design import design_methods, pairs_judged
from adjudication.report.questions import QuestionReport
from adjudication.report.results.ranks import Results
from adjudication.report.wording import listed, was
from adjudication.snapshot.tables import QuestionRow, Snapshot
from adjudication.stats.bootstrap import REPLICATES
from annotate.wording import counted

_STYLES = {
    "uniform": "Answers were put into one house style, with self-identification removed. They kept "
    "their structure (headings, lists and tables), as a form that rates presentation needs.",
    "plain": "Answers were flattened into plain paragraphs, with self-identification removed.",
    "verbatim": "Answers were shown verbatim, with their own formatting.",
}
_TESTS = {"paired_t": "paired t-tests", "mcnemar": "exact McNemar tests"}
_INTERVALS = (
    f"Intervals are 95%, from {REPLICATES:,} bootstrap resamples of whole cases, except that "
    "paired differences have t intervals and per-case or rare outcomes exact ones."
)
_PAIRS = {
    "all": "every pair of a case’s answers",
    "baseline": "each answer against the baseline’s",
    "sample": "a balanced sample of the pairs of a case’s answers",
}


def methods_of(
    snapshot: Snapshot,
    progress: ReportedProgress,
    panel: Panel,
    questions: Sequence[QuestionReport],
    guesses: Guesses | None,
    decision: Decision | None,
    exam: Results | None,
    marks: str,
) -> dict[str, str]:
    """By topic, in the order of the paragraph. `marks` says what an exam scored, and how."""
    study = snapshot.study
    made = ": a program made the reviews" * bool(snapshot.reviews or not snapshot.analysis.is_exam)
    topics: dict[str, Iterable[str]] = {
        "simulation": [f"This was a simulation{made}."] * study.simulated,
        "pilot": _pilot(snapshot),
        "material": _material(snapshot, progress),
        "raters": _raters(panel, simulated=study.simulated),
        "imported": _imported(progress, panel),
        "instrument": _instrument(snapshot),
        "design": design_methods(snapshot, decision) if decision else (),
        "procedure": _procedure(snapshot, progress),
        "blinding": _blinding(snapshot, progress, guesses),
        "disputes": _disputes(snapshot),
        "numbers": _numbers(snapshot, progress),
        "statistics": _statistics(questions, bool(decision)) if progress.first_reviews else (),
        "deviations": _deviations(snapshot),
    }
    if snapshot.analysis.is_exam:
        if not (snapshot.items or snapshot.reviews):
            topics |= dict.fromkeys(("raters", "instrument", "numbers"), ())
            topics |= {"material": _unreviewed(snapshot), "blinding": _handled(snapshot)}
        topics["instrument"] = [*_marking(marks), *topics["instrument"]]
        topics["statistics"] = [
            *_exam_tests(exam),
            *(topics["statistics"] or [_INTERVALS] * bool(exam)),
        ]
    return {topic: text for topic, said in topics.items() if (text := " ".join(said))}


def _unreviewed(snapshot: Snapshot) -> Iterable[str]:
    systems = sorted({row.system for row in snapshot.other_answers if row.system})
    named = f" ({listed(systems)})" if systems and snapshot.study.systems_shown == "names" else ""
    whose = f", put to {counted(len(systems), 'system')}{named}" * bool(systems)
    yield f"The exam had {counted(snapshot.study.cases_imported, 'question')}{whose}."
    yield "No answer went to a reviewer."


def _marking(marks: str) -> Iterable[str]:
    if not marks:
        yield "The exam is scored against its key at unblinding."
        return
    yield (
        "The option that an answer chose was read by rule where it was plain, and compared with "
        "the key. An answer that was missing, or whose option nobody read, counted as blank."
    )
    yield marks


def _exam_tests(exam: Results | None) -> Iterable[str]:
    if exam is None:
        return
    yield "Accuracy is the share of the scored questions that were answered rightly."
    tests = {pair.test for pair in exam.comparisons}
    if used := [name for test, name in _TESTS.items() if test in tests]:
        yield (
            f"Accuracies were compared on the same questions, by {listed(used)} with Holm’s "
            "correction."
        )


def _pilot(snapshot: Snapshot) -> Iterable[str]:
    if snapshot.study.pilot:
        yield "This was a pilot."
    if reviews := len(snapshot.unblinded_reviews):
        yield (
            f"A coordinator who held the key made {counted(reviews, 'unblinded review')}, "
            "reported apart and counted in no other figure or verdict."
        )


def _imported(progress: ReportedProgress, panel: Panel) -> Iterable[str]:
    if progress.imported:
        yield (
            f"Of {counted(progress.first_reviews, 'first review')}, {progress.imported:,} "
            f"{was(progress.imported)} collected elsewhere and imported, on "
            f"{counted(progress.imported_items, 'item')}. The record has "
            f"{counted(panel.imported, 'such rater')}, and does not show who they were, what they "
            "saw, in what order or for how long, or whether they were blind or independent."
        )


def _material(snapshot: Snapshot, progress: ReportedProgress) -> Iterable[str]:
    systems = {answer.system for answer in snapshot.answers if answer.system}
    whose = f" by {counted(len(systems), 'system')}" if systems else ""
    if whose and snapshot.study.systems_shown == "names":
        whose += f" ({listed(sorted(systems))})"
    answers = f"{counted(progress.answers, 'answer')}{whose}"
    yield (
        f"Of {counted(snapshot.study.cases_imported, 'imported case')}, {progress.cases:,} went "
        f"to reviewers, with {'no answer' if snapshot.study.case_alone else answers}."
    )


def _raters(panel: Panel, *, simulated: bool) -> Iterable[str]:
    who = "simulated reviewer" if simulated else "reviewer"
    if panel.invited or not panel.imported:
        yield f"Of {counted(panel.invited, who)} invited, {panel.reviewed:,} took part."
    if profile := panel.profile:
        tallies = {"professions": profile.professions, "specialties": profile.specialties}
        for what, tally in tallies.items():
            if tally.counts:
                stated = listed(f"{name} ({number:,})" for name, number in tally.counts)
                yield f"Their stated {what} were {stated}."
        if years := profile.years:
            yield (
                f"Their median time in practice was {years.median:g} years "
                f"(range {years.least} to {years.most}; stated by {years.stated:,})."
            )
        if profile.passed_test:
            yield f"{counted(profile.passed_test, who)} had passed a qualification test."
    for by, matching in [("specialty", panel.specialty), ("language", panel.language)]:
        if matching.total:
            yield (
                f"Where a case named a {by}, the reviewer had it in {matching.matched:,} of "
                f"{counted(matching.total, 'first review')}."
            )


def _instrument(snapshot: Snapshot) -> Iterable[str]:
    asked = {row.declared_name.partition(".")[0] for row in snapshot.questions}
    study = snapshot.study
    what = _PAIRS[study.pairs] if study.kind == "pairwise" else "one answer at a time"
    if study.kind == "pairwise" and any(review.imported for review in snapshot.reviews):
        what = "pairs of a case’s answers"  # The file chose which.
    elif study.kind == "pairwise" and snapshot.design:
        what = pairs_judged(snapshot.design.terms)
    elif study.case_alone:
        what = "each case alone and write its answer"
    form = f"a form of {counted(len(asked), 'question')}"
    yield f"The protocol had reviewers judge {what}, on {form}."
    amended = len({version for row in snapshot.questions for version in row.form_versions}) > 1
    if primary := [_named(row, amended) for row in snapshot.questions if row.primary]:
        yield f"The primary question{'s were' if primary[1:] else ' was'} {listed(primary)}."


def _named(question: QuestionRow, amended: bool) -> str:
    versions = f" (form version {listed(map(str, question.form_versions))})" * amended
    return f"“{question.label}{versions}”"


def _procedure(snapshot: Snapshot, progress: ReportedProgress) -> Iterable[str]:
    imported = {review.item for review in snapshot.reviews if review.imported}
    own = Counter(item.reviews for item in snapshot.items if item.item not in imported)
    if planned := sorted(own.items()):
        shares = (
            f"{counted(items, 'item')} to have {counted(reviews, 'independent review')} each"
            for reviews, items in planned
        )
        yield f"The plan was for {listed(shares)}."
    sides = ", with sides balanced" * (snapshot.study.kind == "pairwise")
    if progress.first_reviews > progress.imported:
        yield (
            f"For the reviews that were not imported, items came in random order{sides}, and "
            "first reviewers saw no other rating."
            if imported
            else f"Items came in random order{sides}. First reviewers saw no other rating."
        )


def _blinding(
    snapshot: Snapshot, progress: ReportedProgress, guesses: Guesses | None
) -> Iterable[str]:
    study = snapshot.study
    if study.case_alone:
        return
    if not progress.imported:
        who = "Reviewers other than the coordinator" if snapshot.unblinded_reviews else "Reviewers"
        yield f"{who} were not told the source of any answer. {_STYLES[study.style]}"
    else:
        yield "No blinding is claimed for the imported reviews."
        if progress.adjudications or progress.first_reviews > progress.imported:
            style = _STYLES[study.style].replace("Answers were", "their answers were")
            who = "blind panel" if snapshot.unblinded_reviews else "panel"
            yield f"The study’s own {who} was not told the source of any answer, and {style}"
    yield from _handled(snapshot)
    if study.coordinator_blind or not describe_handling(snapshot).untouched:
        blind = "blind" if study.coordinator_blind else "not blind"
        yield f"The coordinator was {blind} to the sources."
    if guesses and (index := guesses.bang_mean).value is not None:
        ends = f" (95% CI {index.ci[0]:.2f} to {index.ci[1]:.2f})" if index.ci else ""
        yield (
            f"In {guesses.total.guesses:,} guesses at the source, the mean of Bang’s indices, "
            f"where 0 is chance, was {index.value:.2f}{ends}."
        )
    if later := count_after_guessing(snapshot):
        yield f"Reviewers who had already guessed gave {counted(later, 'first review')}."


def _handled(snapshot: Snapshot) -> Iterable[str]:
    if edited := snapshot.study.answers_edited:
        yield f"The key holder edited {counted(edited, 'answer')}."
    if snapshot.study.answers_collected:
        yield describe_handling(snapshot).says


def _disputes(snapshot: Snapshot) -> Iterable[str]:
    if disputes := snapshot.disputes:
        flagged = " or a flag of harm" * any(dispute.harm for dispute in disputes)
        heard = {review.item for review in snapshot.reviews if review.purpose == "adjudication"}
        read = sum(dispute.second_stage for dispute in disputes)
        then = f"; for {read:,}, that expert then read the other reviews and gave the final word"
        yield (
            f"Of {counted(len(disputes), 'item')} with a disagreement{flagged}, {len(heard):,} "
            f"got a third expert’s blind review{then * bool(read)}."
        )


def _numbers(snapshot: Snapshot, progress: ReportedProgress) -> Iterable[str]:
    yield (
        f"The analysis has {counted(progress.first_reviews, 'first review')}, "
        + f"{counted(progress.second_reviews, 'second review')} after a flag of harm, "
        * bool(progress.second_reviews)
        + f"{counted(progress.repeats, 'hidden repeat')} and "
        f"{counted(progress.adjudications, 'third opinion')}; {progress.finished:,} of "
        f"{counted(len(snapshot.items), 'item')} reached a verdict or were declared unanswerable."
    )


def _statistics(questions: Sequence[QuestionReport], has_aim: bool) -> Iterable[str]:
    if levels := sorted({q.agreement.level for q in questions if q.agreement.pairable_items}):
        yield f"Agreement between first reviews is Krippendorff’s alpha ({listed(levels)})."
    compared = [q for q in questions if q.results and q.results.comparisons]
    if any(question.type == "preference" for question in compared):
        yield "Preferences were fitted with a Bradley-Terry model, counting a tie as half a win."
    tests = {pair.test for q in compared if q.results for pair in q.results.comparisons}
    if any(question.type == "preference" for question in compared) and not has_aim:
        yield "Strengths were compared by score tests over whole cases."
    if any(question.type != "preference" for question in compared):
        yield "An answer’s rating is the adjudicated value where there is one."
    if used := [name for test, name in _TESTS.items() if test in tests]:
        yield f"Systems were compared on shared cases, by {listed(used)}."
    if compared and not has_aim:
        late = any(question.results and question.results.late for question in compared)
        which = "the comparisons among the systems of the launch" if late else "all comparisons"
        yield f"P values have Holm’s correction, over {which} on the primary questions."
    yield _INTERVALS


def _deviations(snapshot: Snapshot) -> Iterable[str]:
    study = snapshot.study
    counts = {
        "amendment": len(snapshot.amendments),
        "excluded reviewer": len(snapshot.excluded),
        "annulled item": study.items_annulled,
        "replaced item": study.items_reviewed_again,
        "early disclosure": len(snapshot.disclosures),
    }
    if happened := [counted(number, what) for what, number in counts.items() if number]:
        yield f"The study had {listed(happened)}."
    if snapshot.amendments:
        yield "The design is described as it stood after the last amendment."
        if any(row.primary for row in snapshot.questions):
            yield "The primary questions, though, are those of the launch."
    if snapshot.late_systems.count:
        yield snapshot.late_systems.statement
    if unlocks := snapshot.history.unlocks:
        late = sum(unlock.after_unblinding for unlock in unlocks)
        when = f", {late:,} of them after unblinding" if late else ", before unblinding"
        yield f"It was unlocked {counted(len(unlocks), 'time')}{when}."
    if study.early_lock_reason:
        yield "It was locked with work unfinished."
    if study.state == "open":
        yield "It is still open, so all of this may change."
