import re
from datetime import date

import pytest
import time_machine
from django.utils.html import strip_tags

from adjudication.monitoring.dashboard import agreement
from adjudication.monitoring.dashboard.items import find_items
from adjudication.monitoring.dashboard.schedule import schedule_of
from reviews.batches.steering import set_deadline
from tests.support.statements import noting_statements
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    team_of,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


def text_of(study, page=""):
    html = sign_in(coordinator(study)).get(f"/studies/{study.slug}/{page}").text
    return " ".join(strip_tags(html).split())


def test_the_forecast_follows_the_pace_and_names_who_has_stopped(settings):
    settings.TIME_ZONE = "UTC"
    with time_machine.travel("2030-03-01 09:00 +0000"):
        study = open_study(answer_file(9), team=team_of("Ana", "Bo", "Cy"))
        assert "No deadline is set" in text_of(study)
        assert "stuck? Nobody" in text_of(study)
        set_deadline(study.batches.get(), None, date(2030, 3, 10))
    with time_machine.travel("2030-03-04 09:00 +0000"):
        work(reviewers(study)[0], click("tie"), limit=6)
    with time_machine.travel("2030-03-04 08:59 +0000"):
        [batch] = schedule_of(study).batches  # Six in three days, so twelve take six more.
        assert (batch.reviews_left, batch.expected) == (12, date(2030, 3, 10))
        assert "on time? Yes" in text_of(study)
    with time_machine.travel("2030-03-05 10:00 +0000"):
        page = text_of(study)
        assert "on time? No Batch 1 has 12 reviews to go" in page
        assert "2 reviewers Bo: has not signed in after 4 days, with 6 to do. Cy:" in page


@pytest.mark.parametrize(("agreeing", "said"), [(True, "Yes, go on"), (False, "No “")])
def test_agreement_is_judged_from_thirty_cases_on(agreeing, said, monkeypatch):
    study, choices = open_study(answer_file(30)), ["answer_1", "answer_2", "tie"]
    for turn, reviewer in enumerate(reviewers(study)):
        assert "good enough? Too early" in text_of(study)
        work(reviewer, lambda a, n=turn: vote(a, choices[(a.item_id + n * (not agreeing)) % 3]))
    html = sign_in(coordinator(study)).get(f"/studies/{study.slug}/").text
    assert f"good enough? {said}" in " ".join(strip_tags(html.replace("<q>", "“")).split())
    monkeypatch.setattr(agreement, "LATEST_ITEMS", 4)
    assert agreement.latest_agreement(study, None)[0].agreement.items == 4


def test_items_are_found_by_state_case_and_reviewer():
    study = open_study(team=team_of("Ana", "Bo", "Cy%"))
    ana, bo, _ = reviewers(study)
    work(ana, click("tie"), limit=4)
    work(bo, click("both_bad"), limit=4)

    def found(query):
        return int(re.search(r"(\d+) items?", text_of(study, f"items/?{query}"))[1])

    assert [found(f"status={s}") for s in ("", "waiting", "disputed", "settled")] == [6, 4, 2, 0]
    assert (found("search=COMPLAINT 3"), found("search=bo"), found("batch=2")) == (1, 4, 0)
    assert found("search=%25&status=disputed") == 2
    assert "Enter a whole number" in text_of(study, "items/?batch=x&search=%00")


def test_a_blind_coordinator_cannot_tie_an_item_to_its_case_or_reviewers():
    study = open_study(team=team_of("Ana", "Bo", "Cy", blind_coordinator=True))
    page = text_of(study, "items/")
    assert ("6 items" in page, re.search("complaint|Ana", page)) == (True, None)
    for search in ("complaint", "Ana"):
        assert not find_items(study, coordinator(study), search=search)


def test_the_queries_do_not_grow_with_the_study():
    counts = []
    for cases in (2, 12):
        study = open_study(answer_file(cases, SYSTEMS))
        work(reviewers(study)[0], click("tie"), limit=cases)
        client = sign_in(coordinator(study))
        with noting_statements() as queries:
            for page in ("", "items/", "panel/"):
                assert client.get(f"/studies/{study.slug}/{page}").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
