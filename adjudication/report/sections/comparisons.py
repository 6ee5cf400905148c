"""Which system won a question, and the tests behind that."""

from adjudication.document.blocks import Fold, note
from adjudication.document.numbers import p_value, points
from adjudication.document.tables import numbers, table, tallies, texts
from adjudication.document.text import Text, link, say, small, strong, words
from adjudication.report.compute import Report
from adjudication.report.results.ranks import Comparison, Results
from adjudication.report.sections.estimates import estimate
from adjudication.report.sections.phrases import with_unit, writer_of
from adjudication.snapshot.tables import QuestionRow
from annotate.wording import counted

_TESTS = {
    "mcnemar": "Exact McNemar tests on shared cases.",
    "paired_t": "Paired t-tests on shared cases.",
}


def why_unnamed(report: Report) -> str:
    """What keeps a study from naming any winner yet."""
    if report.decision:
        return "Only the question of the study’s aim names a winner."
    if report.study.state == "open":
        return "No winner is named while the study is open."
    return report.late_systems.unnamed * (
        "No winner is named until unblinding, when the comparisons with a late system are set "
        "apart."
    )


def conclusion(question: QuestionRow | None, results: Results, unnamed: str = "") -> Text:
    """An exam has no question of the form."""
    if results.winner:
        return _winner(results)
    if question and question.condition:
        return (
            "This question was asked only after a certain response, so it ranks no system and "
            "names no winner."
        )
    if not results.favourable:
        return "No response was declared the better one, so systems are not ranked."
    if question and not question.primary:
        return "This question is exploratory, so it names no winner."
    if unnamed:
        return unnamed
    if results.late and len(results.ranked_systems) < 2:
        why = (
            "Every comparison is with a system that joined after the launch, and so is exploratory."
        )
    elif not results.tested:
        why = "No difference between systems could be tested; the comparisons give the reason."
    elif not any(pair.better for pair in results.comparisons if not pair.late):
        among = " among the systems of the launch" * bool(results.late)
        shown = strong(f"No difference was shown{among}.")
        return words(shown, "That does not show that they are equal.")
    else:
        among = " of the launch" * bool(results.late)
        why = f"No system{among} was shown to be better than all the others."
    return words(strong("No winner is named."), why)


def _winner(results: Results) -> Text:
    among, beaten = "", "every other system"
    if results.late:
        among, beaten = " among the systems of the launch", "every other system of the launch"
    elif len(results.systems) == 2:
        [beaten] = (system.name for system in results.systems if system.name != results.winner)
    floor = link("#safety", "safety floor")
    return words(
        strong(f"{results.winner} ranks first{among}."),
        f"It did significantly better than {beaten}.",
        results.winner_floor == "fail"
        and strong(
            say(
                "But {} fails the {}, and no other result makes up for that.", results.winner, floor
            )
        ),
        results.winner_floor == "not_demonstrated"
        and say("It has not been shown to meet the {}.", floor),
    )


def comparisons(question: QuestionRow, title: str, results: Results) -> Fold:
    pairs = results.comparisons
    heading, write = with_unit("Difference", question), writer_of(question)
    if question.type == "preference":
        heading = "Difference in strength"
    elif not question.has_mean:
        heading, write = "Difference in percentage points", points
    family = "all primary questions together" if question.primary else "this question alone"
    is_tested = results.ranked_by == "tests"
    tests = table(
        f"Comparisons: {title}",
        texts("Systems", (words(pair.first, small(f"minus {pair.second}")) for pair in pairs)),
        numbers(heading, (estimate(pair.difference, write) for pair in pairs)),
        tallies("Cases", (pair.cases for pair in pairs)),
        is_tested and numbers("p", ("" if pair.p is None else p_value(pair.p) for pair in pairs)),
        is_tested
        and numbers("Corrected p", ("" if p.p_holm is None else p_value(p.p_holm) for p in pairs)),
        is_tested and texts("Finding", map(_finding, pairs)),
    )
    method = note(
        _TESTS.get(
            pairs[0].test if pairs else "", "Score tests of equal strength, over whole cases."
        ),
        f"Holm’s correction covers {counted(results.family_size, 'comparison')}: those of "
        f"{family}.",
        bool(results.late)
        and "Those with a late system are exploratory, and corrected among themselves.",
        "The intervals are not corrected; the finding follows the corrected p.",
    )
    if not is_tested:
        method = note("These only describe. Their intervals do not allow for stopping early.")
    return Fold(f"{counted(len(pairs), 'comparison')} between systems", (tests, method))


def _finding(pair: Comparison) -> Text:
    if pair.p is None:
        return "Could not be tested"
    found = "They differ" if pair.significant else "No difference shown"
    return words(
        f"{pair.better} did better" if pair.better else found, pair.late and small("exploratory")
    )
