"""The report's treatment of a preference question, for votes that come from no study."""

from dataclasses import dataclass

from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.details.system_details import Details, vote_details
from adjudication.report.results.preferences import PreferenceResults, vote_results
from adjudication.report.results.ranks import rank_family
from adjudication.snapshot.tables import Option, QuestionRow
from adjudication.stats.economy import one_thread
from adjudication.stats.votes import Votes

QUESTION = QuestionRow(
    name="preference",
    label="Which answer is better?",
    type="preference",
    about="pair",
    options=(Option("answer_1", "A"), Option("answer_2", "B"), Option("tie", "Tie")),
    favourable="high",
    key=True,
    primary=True,
    severe_from=None,
    escalate_from=None,
    form_versions=(1,),
)


@dataclass(frozen=True)
class Ranking:
    results: PreferenceResults
    details: Details
    few_cases: bool
    seed: int


def ranked_votes(votes: Votes, names: list[str], seed: int) -> PreferenceResults:
    return rank_family([vote_results(QUESTION, votes, names, seed)], may_name_winner=True)[0]


@one_thread()
def compute_ranking(votes: Votes, names: list[str], seed: int) -> Ranking:
    results = ranked_votes(votes, names, seed)
    details = vote_details(QUESTION, votes, names, results, seed)
    return Ranking(results, details, any(row.cases < FEW_CASES for row in results.systems), seed)
