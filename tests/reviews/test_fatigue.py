from datetime import UTC, datetime, timedelta

import pytest

from adjudication.completion import complete_review
from reviews.fatigue import Break
from reviews.queue import next_step
from tests.studies import answer_file, click, open_study, reviewers, sign_in, take_next, work

pytestmark = pytest.mark.django_db
NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)


@pytest.fixture
def reviewer(time_machine):
    time_machine.move_to(NOON, tick=False)
    caps = {"items_a_sitting": 3, "items_a_day": 7, "break_minutes": 10}
    return reviewers(open_study(answer_file(30), breaks=caps))[0]


def test_a_full_sitting_is_followed_by_a_full_break(reviewer, time_machine):
    assert len(work(reviewer, click("tie"))) == 3
    time_machine.shift(timedelta(minutes=10, seconds=-1))
    assert next_step(reviewer) == Break(NOON + timedelta(minutes=10), False, 3)
    time_machine.shift(timedelta(seconds=1))
    assert len(work(reviewer, click("tie"))) == 3


def test_a_pause_of_ones_own_begins_a_new_sitting_and_a_short_one_does_not(reviewer, time_machine):
    work(reviewer, click("tie"), limit=2)
    time_machine.shift(timedelta(minutes=10))
    work(reviewer, click("tie"), limit=1)
    time_machine.shift(timedelta(minutes=9))
    assert len(work(reviewer, click("tie"))) == 2


def test_the_day_ends_at_local_midnight(reviewer, time_machine, settings):
    settings.TIME_ZONE = "America/Sao_Paulo"
    done = 0
    for _ in range(5):
        done += len(work(reviewer, click("tie")))
        time_machine.shift(timedelta(hours=1))
    assert done == 7
    time_machine.move_to(datetime(2030, 3, 5, 2, 59, tzinfo=UTC), tick=False)
    assert next_step(reviewer) == Break(datetime(2030, 3, 5, 3, tzinfo=UTC), True, 7)
    time_machine.shift(timedelta(minutes=1))
    assert take_next(reviewer)


def test_no_address_gets_round_a_break(reviewer):
    client = sign_in(reviewer)
    done = work(reviewer, click("tie"))
    waiting = reviewer.assignments.filter(state="waiting").first()
    assert client.post(f"/review/{waiting.token}/", {"pair-preference": "a"}).status_code == 404
    page = client.get(f"/review/{done[0].token}/", follow=True).text
    assert "Time for a break" in page
    assert "10\xa0minutes from now" in page
    complete_review(done[0], click("tie")(None))
    assert reviewer.assignments.filter(state="submitted").count() == 3
