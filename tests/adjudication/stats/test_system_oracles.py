"""Every reference value for votes and scores. A key that is not known here fails."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest

from adjudication.external.files.votes import Layout, read_votes
from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import between_reviewers
from adjudication.report.details.ranking import compute_ranking
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.preferences import left_share
from adjudication.stats.adjusted import fit_adjusted
from adjudication.stats.bradley_terry import fit_components, strengths
from adjudication.stats.differences import holm, mcnemar, reverse
from adjudication.stats.means import exact_share
from adjudication.stats.safety import floor, one_sided_bounds
from adjudication.stats.votes import relative_difference
from tests.adjudication.report.studies import ACCURACY, PREFERENCE, Study
from tests.adjudication.report.test_preferences import study_of
from tests.adjudication.stats.oracles import Oracle, close_to, expectations, fixed_multiplicities

# Davidson's is another model for ties, which the product does not fit. It must not match ours.
OTHER_MODELS = {"davidson_worth", "davidson_nu"}


class Pairwise:
    """Each method gives the product's value for the key of its name."""

    def __init__(self, shared, oracle):
        file = read_votes(shared / "oracles" / oracle.entry["file"], Layout()).questions[0]
        self.oracle, self.votes, self.names = oracle, file.votes, file.names
        ranking = compute_ranking(file.votes, file.names, 1)
        self.results, self.bias = ranking.results, ranking.details.bias
        assert self.results.status == oracle.entry["status"]

    def _strengths(self, rows):
        return {row.name: row.strength.value for row in rows}

    @cached_property
    def _units(self):
        snapshot = study_of(self.oracle).snapshot()
        return units_by_question(snapshot)["preference"], snapshot.systems_by_answer

    def theta(self):
        status = self.results.status
        return self._strengths(self.results.systems) if status == "ok" else status

    def theta_regularised(self):
        assert self.results.regularised
        return self._strengths(self.results.systems)

    def theta_by_group(self):
        rows = self.results.systems
        return [self._strengths(r for r in rows if r.component == n) for n in (1, 2)]

    def theta_ci95(self):
        return {row.name: row.strength.ci for row in self.results.systems}

    def replicate_theta(self):
        wins, ties = self.votes.tally(self.votes.case)
        drawn = np.tensordot(fixed_multiplicities(len(wins)), wins + ties / 2, axes=1)
        return dict(zip(self.names, strengths(drawn[None], drawn > 0)[0], strict=True))

    def tie_rate(self):
        return sum(row.tie_share.count for row in self.results.systems) / 2 / self.results.votes

    def first_position_win_rate(self):
        return left_share(self._units[0], 1).value

    def position_model_theta(self):
        fit = fit_adjusted(self.votes, {"position": np.ones(len(self.votes.a))}, 1)
        return {self.names[index]: found.value for index, found in fit.strengths.items()}

    def position_model_gamma(self):
        return self.bias.position.value

    def style_model_theta(self):
        return self._strengths(self.bias.systems)

    def style_model_gamma(self):
        return fit_adjusted(self.votes, style_terms(self.votes), 1, 0).terms["position"].value

    def style_model_beta_length(self):
        return self.bias.length.value

    def preference_alpha_nominal(self):
        return between_reviewers(self._units[0], coding_for(PREFERENCE), 1).alpha.value


class Scores:
    def __init__(self, shared, oracle):
        study = Study(ACCURACY)
        for row in oracle.rows:
            item = study.item(row["case"], row["system"], run=row["item"])
            study.review(item, row["rater"], accuracy=int(row["value"]))
        snapshot = study.snapshot()
        self.results = results_by_system(snapshot, [ACCURACY], units_by_question(snapshot))[
            ACCURACY
        ]

    def mean(self):
        return {row.name: row.score.value for row in self.results.systems}

    def rank_interval(self):
        return {row.name: row.rank for row in self.results.systems}

    def paired(self):
        found = {}
        for pair in self.results.comparisons:
            gap = pair.difference if pair.first < pair.second else reverse(pair.difference)
            found["-".join(sorted([pair.first, pair.second]))] = {
                "cases": pair.cases,
                "difference": gap.value,
                "ci95": gap.ci,
                "p": pair.p,
                "p_holm": pair.p_holm,
            }
        return found


def style_terms(votes):
    return {"position": np.ones(len(votes.a)), "length": relative_difference(votes.lengths)}


def flat(value, path=""):
    if not isinstance(value, dict | list | tuple):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, part in parts for k, v in flat(part, f"{path}/{key}").items()}


@pytest.mark.parametrize(("kind", "product"), [("pairwise", Pairwise), ("scores", Scores)])
def test_every_expected_value(shared, kind, product):
    names = [name for name, row in expectations(shared)["datasets"].items() if row["kind"] == kind]
    assert names
    for name in names:
        oracle = Oracle(shared, name)
        ours, given = product(shared, oracle), {}
        wrong = {key for key in oracle.expected if key.startswith("WRONG_")} | OTHER_MODELS
        for key in oracle.expected.keys() - wrong:
            entry, found = oracle.expected[key], flat(getattr(ours, key)(), key)
            expected = flat(entry["reason"] if entry["value"] is None else entry["value"], key)
            assert found == close_to(expected, entry.get("tolerance", 1e-6)), (name, key)
            given |= found
        for key in wrong & oracle.expected.keys():
            for value in flat(oracle[key]).values():
                assert close_to(value) not in list(given.values()), (name, key)


def test_the_undefeated_system_is_the_winner(shared):
    assert Pairwise(shared, Oracle(shared, "bt_edge_undefeated")).results.winner == "A"


def test_without_terms_the_regression_has_the_plain_score_test(votes):
    [plain] = fit_components(*votes.tally(votes.case), 1)
    expected = {pair: close_to(found.p, 1e-8) for pair, found in plain.differences.items()}
    assert {pair: one.p for pair, one in fit_adjusted(votes, {}, 1).differences.items()} == expected


def _bounds(row):
    lower, upper = one_sided_bounds(row["events"], row["cases"])
    interval = exact_share(row["events"], row["cases"]).ci
    return {"lower95_one_sided": lower, "upper95_one_sided": upper, "ci95_two_sided": interval}


@pytest.mark.parametrize(
    ("name", "inputs", "compute"),
    [
        ("binomial_upper_bound", {"events", "cases"}, _bounds),
        ("holm", {"p"}, lambda row: {"adjusted": holm(row["p"])}),
        (
            "mcnemar_exact",
            {"b", "c"},
            lambda row: {"p": mcnemar(np.repeat([1.0, -1.0], [row["b"], row["c"]])).p},
        ),
    ],
)
def test_every_calculation(shared, name, inputs, compute):
    for row in expectations(shared)["calculations"][name]:
        expected = {key: row[key] for key in row.keys() - inputs - {"tool", "confirmed_by"}}
        assert flat(compute(row)) == close_to(flat(expected))


def test_the_floor_turns_at_the_textbook_sizes():
    found = [floor(*counts, 0.05) for counts in [(0, 59), (0, 58), (0, 0), (20, 20)]]
    assert found == ["pass", "not_demonstrated", "not_demonstrated", "fail"]


@pytest.fixture
def votes(shared):
    return read_votes(shared / "oracles" / "bt_style.csv", Layout()).questions[0].votes


def test_without_terms_the_regression_has_the_intervals_from_r(shared, votes):
    expected = Oracle(shared, "bt_style")["theta_ci95"].values()
    found = [strength.ci for strength in fit_adjusted(votes, {}, 1).strengths.values()]
    assert flat(found) == close_to(flat(list(expected)), 0.043)


def test_one_step_gives_nearly_the_intervals_of_refitting(votes):
    exact, quick = (fit_adjusted(votes, style_terms(votes), 1, rows) for rows in (10**6, 0))
    for name, term in exact.terms.items():
        assert quick.terms[name].ci == close_to(term.ci, 0.1 * (term.ci[1] - term.ci[0]))


def test_a_term_that_follows_from_the_systems_is_dropped(votes):
    terms = {"position": np.ones(len(votes.a)), "length": (votes.a - votes.b) / 10}
    assert fit_adjusted(votes, terms, 1, 0).dropped == ("length",)


def test_a_side_that_always_wins_has_no_finite_effect(votes):
    always = np.ones(len(votes.a))
    fit = fit_adjusted(replace(votes, points=always), {"position": always}, 1)
    assert fit.terms["position"].reason == "not_converged"
