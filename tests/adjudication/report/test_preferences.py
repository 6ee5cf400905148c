from dataclasses import replace

import pytest

from tests.adjudication.report.studies import PREFERENCE, Study, simulate
from tests.adjudication.stats.oracles import Oracle, close_to

PLANTED = {"Elm": 1.2, "Aster": 0.6, "Dahlia": 0, "Birch": -0.6, "Cedar": -1.2}


def study_of(oracle):
    study = Study(PREFERENCE)
    for row in oracle.rows:
        systems = sorted([row["system_a"], row["system_b"]])
        target = {side: f"answer_{systems.index(row[f'system_{side}']) + 1}" for side in "ab"}
        vote = target.get(row["winner"], "tie")
        study.review(
            study.item(row["case"], *systems), row["rater"], left=target["a"], preference=vote
        )
    return study


def results_of(study, **facts):
    return study.report(**facts).question("preference").results


def strengths(results):
    return {system.name: system.strength.value for system in results.systems}


def mostly_first(study, systems, cases=40):
    """The first system is chosen in nine cases of ten."""
    for case in range(cases):
        vote = "answer_1" if case % 10 else "answer_2"
        study.rate(study.item(f"c{case}", *systems), "preference", vote, vote)
    return study


@pytest.mark.parametrize(
    "name", ["bt_baseball_1987", "bt_ties_davidson_1970", "bt_style", "bt_edge_all_ties"]
)
def test_strengths_and_ties_match_the_oracles(shared, name):
    oracle = Oracle(shared, name)
    results = results_of(study_of(oracle))
    assert (results.status, results.regularised) == ("ok", False)
    assert strengths(results) == close_to(oracle["theta"])
    ties = sum(system.tie_share.count for system in results.systems) / 2
    assert ties / results.votes == close_to(oracle["tie_rate"])


@pytest.mark.parametrize("name", ["bt_baseball_1987", "bt_style"])
def test_the_left_share_matches_the_oracles(shared, name):
    oracle = Oracle(shared, name)
    left = study_of(oracle).report().question("preference").left_share
    oracle.check("first_position_win_rate", left)


def test_intervals_match_a_case_bootstrap_in_r(shared):
    oracle = Oracle(shared, "bt_style")
    results = results_of(study_of(oracle))
    for name, interval in oracle["theta_ci95"].items():
        assert results.system(name).strength.ci == close_to(tuple(interval), 0.043)


@pytest.mark.parametrize("shown", ["none", "codes", "names"])
def test_agreement_depends_on_neither_sides_nor_names(shared, shown):
    oracle = Oracle(shared, "bt_style")
    agreement = study_of(oracle).report(systems_shown=shown).question("preference").agreement
    oracle.check("preference_alpha_nominal", agreement.alpha)
    assert agreement.alpha.value != close_to(oracle["WRONG_preference_alpha_in_name_order"])
    assert agreement.alpha.value != close_to(oracle["WRONG_preference_alpha_on_screen_sides"])
    assert agreement.pairable_ratings == len(oracle.rows)


@pytest.mark.parametrize("name", ["bt_edge_undefeated", "bt_edge_dominant_group"])
def test_separated_votes_are_regularised_and_labelled(shared, name):
    oracle = Oracle(shared, name)
    results = results_of(study_of(oracle))
    assert (results.status, results.regularised) == (oracle.expected["theta"]["reason"], True)
    assert strengths(results) == close_to(oracle["theta_regularised"])


def test_disconnected_systems_are_fitted_apart(shared):
    oracle = Oracle(shared, "bt_edge_disconnected")
    results = results_of(study_of(oracle))
    assert results.status == oracle.expected["theta"]["reason"]
    for number, expected in enumerate(oracle["theta_by_group"], start=1):
        found = {s.name: s.strength.value for s in results.systems if s.component == number}
        assert found == close_to(expected)


def test_first_place_in_one_of_two_components_is_no_win():
    results = results_of(mostly_first(mostly_first(Study(PREFERENCE), "AB"), "CD"))
    assert [system.rank for system in results.systems] == [(1, 1), (2, 2), (1, 1), (2, 2)]
    assert results.winner is None


def test_a_system_without_votes_prevents_a_winner():
    study = mostly_first(Study(PREFERENCE), "AB")
    study.item("c0", "A", "C", state="waiting")
    results = results_of(study)
    unranked = results.system("C")
    assert (results.winner, unranked.rank, unranked.strength.reason) == (None, None, "not_compared")


def test_all_ties_leave_every_rank_open(shared):
    results = results_of(study_of(Oracle(shared, "bt_edge_all_ties")))
    assert {(system.rank, system.strength.ci) for system in results.systems} == {((1, 3), None)}


def test_a_planted_ranking_is_recovered():
    results = results_of(simulate(PLANTED, 150, [PREFERENCE]))
    assert [system.name for system in results.systems] == list(PLANTED)
    assert [system.rank for system in results.systems] == [(n, n) for n in range(1, 6)]
    assert results.winner == "Elm"


@pytest.mark.parametrize(
    ("changes", "first", "rank", "winner"),
    [
        ({}, "A", (1, 1), "A"),
        ({"favourable": "low"}, "B", (1, 1), "B"),
        ({"favourable": None}, "A", None, None),
        ({"primary": False}, "A", (1, 1), None),
    ],
)
def test_a_winner_needs_a_primary_question_and_follows_its_direction(changes, first, rank, winner):
    results = results_of(mostly_first(Study(replace(PREFERENCE, **changes)), "AB"))
    top = results.systems[0]
    assert (top.name, top.win_share.value, top.rank, results.winner) == (first, 0.9, rank, winner)


def test_no_winner_is_named_at_an_interim_look():
    study = mostly_first(Study(PREFERENCE), "AB")
    assert results_of(study, state="open", systems_shown="codes").winner is None


def test_no_difference_is_claimed_below_ten_cases():
    results = results_of(mostly_first(Study(PREFERENCE), "AB", cases=9))
    assert (results.comparisons[0].p, results.winner) == (None, None)


def test_reviewers_who_always_click_left_favour_no_system():
    study = Study(PREFERENCE)
    for case in range(20):
        for reviewer, left in enumerate(["answer_1", "answer_2"]):
            study.review(
                study.item(f"c{case}", "A", "B"), f"r{reviewer}", left=left, preference=left
            )
    result = study.report().question("preference")
    assert (result.left_share.value, result.agreement.percent_agreement.value) == (1, 0)
    assert [system.win_share.value for system in result.results.systems] == [0.5, 0.5]


def test_only_first_votes_between_different_systems_count():
    study = Study(PREFERENCE)
    item = study.item("c", "A", "B")
    study.rate(item, "preference", "answer_1", "both_bad")
    study.review(item, "r0", "repeat", preference="answer_2")
    study.review(item, "third", "adjudication", preference="answer_2")
    study.verdict(item, "preference", "answer_2", "adjudication", "pair")
    study.rate(study.item("d", "A", "A"), "preference", "answer_1")
    results = results_of(study)
    a = results.system("A")
    assert [share.count for share in (a.win_share, a.tie_share, a.loss_share)] == [1, 1, 0]
    assert (results.votes, results.same_system_votes) == (2, 1)
