import pytest

from tests.adjudication.quality.panels import HABITS, flags_of, simulate_panel


@pytest.mark.parametrize("pairwise", [True, False])
def test_honest_simulated_reviewers_are_seldom_flagged(pairwise):
    panels = (simulate_panel(seed, 60, pairwise=pairwise) for seed in range(15))
    flagged = [bool(kinds) for panel in panels for kinds in flags_of(panel).values()]
    assert sum(flagged) / len(flagged) <= 0.03


@pytest.mark.parametrize(("habit", "kind"), HABITS.items())
def test_a_planted_habit_is_caught(habit, kind):
    assert kind in flags_of(simulate_panel(0, 300, habit, reviewers=4))["r0"]


@pytest.mark.parametrize("habit", HABITS)
def test_a_few_reviews_raise_no_flag(habit):
    assert not any(flags_of(simulate_panel(0, 4, habit)).values())
