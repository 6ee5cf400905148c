import re

import pytest
from scipy.stats import beta

from adjudication.stats.study_size import Assumptions, needs_of
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    coordinator,
    finish,
    open_study,
    sign_in,
    vote,
)

pytestmark = pytest.mark.django_db


def test_cases_and_hours_from_a_pilot_and_from_assumptions():
    study = open_study(answer_file(3, SYSTEMS))
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/planner/"
    assert 'name="reviews_a_case" value="6.0"' in client.get(address).text  # three pairs, twice
    assert "nothing to go by" in client.get(f"{address}?pilot").text
    finish(study, lambda item: vote(item, "answer_1"))
    page = client.get(f"{address}?pilot").text
    filled = dict(re.findall(r'type="number" name="(\w+)" value="(.*?)"', page))
    assert [filled[n] for n in ("reviews_a_case", "pilot_cases", "minutes_a_review")] == [
        "6.0",
        "3",
        "3",
    ]

    assert "Give a margin of error" in client.post(address, filled).text
    assert "needs this too" in client.post(address, filled | {"alpha_half_width": 0.1}).text
    aims = {"minutes_a_review": 1, "tolerance": 5}
    cells = re.findall(r'<td class="number">(.*?)<', client.post(address, filled | aims).text)
    assert cells == ["59", "5.9"]


def test_a_share_near_all_needs_enough_cases_for_its_exact_interval():
    [need] = needs_of(Assumptions(2, 3, share=99, share_half_width=5))
    assert beta.ppf(0.025, need.cases - 1, 1) < 0.95 <= beta.ppf(0.025, need.cases, 1)
