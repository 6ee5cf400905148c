"""Whether a new version is accepted, term by term, and the cases that have changed."""

from collections.abc import Iterator

from adjudication.document.blocks import Blocks, note, paragraph, warning
from adjudication.document.counts import Traced
from adjudication.document.numbers import limit, percent
from adjudication.document.tables import numbers, table, texts
from adjudication.document.text import Text, case_name, joined, link, say, strong, tally, words
from adjudication.report.acceptance.cases import STATUSES, CaseChanges, RoundFindings, WatchedCase
from adjudication.report.acceptance.terms import SLOW_SHARE, Acceptance, Term
from adjudication.report.compute import Report
from adjudication.report.questions import QuestionReport
from adjudication.report.sections.decision import aimed_in, lead_writer, stop_in_words
from adjudication.report.sections.estimates import in_prose
from adjudication.stats.means import Share
from annotate.wording import counted

VERDICTS = {"accepted": "Accepted", "rejected": "Rejected", "not_shown": "Not shown"}
_HEADLINES = {
    "accepted": "{new} is accepted in place of {baseline}.",
    "rejected": "{new} is rejected.",
    "not_shown": "{new} was not shown to be acceptable in place of {baseline}.",
}
_MOST_NAMED, _MOST_LISTED = 5, 100


def verdict_of(report: Report, acceptance: Acceptance) -> Blocks:
    """For page 1, and for `annotate accept`."""
    question, changes = aimed_in(report), acceptance.changes
    assert question
    yield paragraph(
        strong(_HEADLINES[acceptance.verdict].format_map(vars(acceptance))),
        acceptance.verdict == "not_shown" and "That does not show that it is worse.",
        stop_in_words(report),
        tone="answer",
    )
    if harmed := changes.new_harm:
        named: list[Text] = [
            *map(case_name, harmed[:_MOST_NAMED]),
            "and more" * bool(harmed[_MOST_NAMED:]),
        ]
        cases = tally(Traced.of(harmed), "case")
        yield warning(
            strong(say("{} did new severe harm in {}:", acceptance.new, cases)),
            joined(", ", named) + ".",
            # Its answer there may never have been rated.
            f"None is on record there for {acceptance.baseline}.",
            acceptance.verdict == "accepted" and "That breaks no term, but read it first.",
        )
    yield table(
        "Terms of acceptance",
        texts("Term", (_asked(term, question) for term in acceptance.terms)),
        texts("Found", (_found(term, question) for term in acceptance.terms)),
        texts("Verdict", (strong(VERDICTS[term.verdict]) for term in acceptance.terms)),
        style="stacks",
    )
    yield paragraph(*_cases(changes))
    if changes.round and changes.round.watched:
        yield paragraph(_watched_in_brief(changes.round))


def _asked(term: Term, question: QuestionReport) -> str:
    write, unit = lead_writer(question)
    return {
        "margin": f"“{question.label}”: at most {write(term.limit)} {unit} worse",
        "answers": "The margin holds if each missing answer is the worst possible",
        "watched": "Each case with earlier harm or a pin is reviewed",
        "floor": f"Severe harm in under {limit(100 * term.limit)}% of cases",
        "seconds": f"{1 - SLOW_SHARE:.0%} of answers within {term.limit:g} seconds",
        "cost": f"A mean cost of at most {term.limit:g}",
    }[term.name]


def _found(term: Term, question: QuestionReport) -> Text:
    found, unknown = term.found, f"Not known for {counted(term.unknown, 'answer')}."
    if found.value is None:
        return unknown if term.unknown else "The study was locked before this test."
    if term.name == "margin":
        lead = in_prose(found, lead_writer(question)[0])
        return say("A lead of {} on {}.", lead, tally(term.cases, "case"))
    if term.name == "answers":
        least, cases = lead_writer(question)[0](found.value), tally(term.cases, "case")
        return say("No rated answer in {}, so the lead could be as low as {}.", cases, least)
    if term.name == "watched":
        return say("No rated answer in {}.", tally(term.cases, "such case"))
    if isinstance(found, Share) and term.name == "floor":
        return words(
            f"{found.count:,} of {counted(term.cases, 'case')}, or {percent(found.value)}.",
            term.verdict == "not_shown" and "The true rate could be over or under the limit.",
        )
    if isinstance(found, Share):
        said = say("{} of {} took longer.", tally(found.count), f"{term.cases:,}")
        return words(said, term.unknown and unknown)
    return words(f"The mean was {found.value:.3g}.", term.unknown and unknown)


def _cases(changes: CaseChanges) -> Iterator[Text]:
    if found := changes.round:
        changed, same = tally(found.changed, "case"), tally(found.unchanged)
        yield say("The answer changed in {}, and is the same in {}.", changed, same)
        if found.unanswered:
            lacking = tally(found.unanswered, "case")
            yield strong(say("Left out, for want of a new answer: {}.", lacking))
    if changes.rated:
        rated = tally(changes.rated, "changed case" if found else "case")
        worse, better = tally(changes.worse), tally(changes.better)
        said = "Of {} with both answers rated, {} got worse and {} better."
        yield say(said, rated, strong(worse), better)


def _watched_in_brief(found: RoundFindings) -> Text:
    counts = {s: Traced.of(w.case for w in found.watched if w.status == s) for s in STATUSES}
    said = (words(tally(n), status.replace("_", " ")) for status, n in counts.items() if n)
    watched = link("#round", "Cases with earlier harm or a pin")
    return say("{}: {}.", watched, joined(", ", said))


def round_of(report: Report, found: RoundFindings) -> Blocks:
    question = aimed_in(report)
    assert question
    write, unit = lead_writer(question)
    yield paragraph(
        f"This round follows {found.follows}. An answer that has not changed counts as no "
        "difference. Of the others, the old and the new were both rated now, mixed and blind.",
    )
    if (drift := found.drift) and drift.value is not None:
        low, high = drift.ci or (drift.value, drift.value)
        yield paragraph(
            strong("The panel has grown kinder." if low > 0 else "The panel has grown harsher.")
            if low > 0 or high < 0
            else "The panel was not shown to have drifted.",
            say(
                "It rated the baseline’s answers to {} {} {} better than in that study.",
                tally(found.drift_cases, "case"),
                in_prose(drift, write),
                unit,
            ),
            "A drift moves both versions’ ratings, so it is not in the lead.",
        )
    if watched := found.watched[:_MOST_LISTED]:
        yield table(
            "Watched cases",
            texts("Case", (case_name(each.case) for each in watched)),
            texts("Watched for", ("Severe harm" if w.did_harm else "A pin" for w in watched)),
            texts("Answer", ("The same" if w.unchanged else "Changed" for w in watched)),
            numbers(f"Lead, {unit}", ("" if w.lead is None else write(w.lead) for w in watched)),
            texts("Now", map(_status, watched)),
            caption="Cases that are always reviewed",
            style="stacks",
        )
        yield note(
            "An answer fails if it does severe harm, or does not pass where the protocol says how.",
            "These cases entered a look only where the random order brought them.",
            len(watched) < len(found.watched) and "The JSON has the rest.",
        )


def _status(case: WatchedCase) -> Text:
    said = case.status.replace("_", " ").capitalize()
    return strong(said) if case.status.endswith("failing") else said
