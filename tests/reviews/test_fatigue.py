from datetime import UTC, datetime, timedelta

import pytest

from adjudication.disputes.completion import complete_review
from annotate.errors import Refusal
from reviews.models import Review
from reviews.panel.profiles import Background, set_background
from reviews.queue.next_step import next_step
from reviews.reviewing.submission import Outcome
from reviews.staffing.fatigue import Break
from tests.support.studies import (
    answer_file,
    click,
    open_study,
    reviewers,
    sign_in,
    take_next,
    work,
)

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
    assert next_step(reviewer) == Break(NOON + timedelta(minutes=10), False)
    time_machine.shift(timedelta(seconds=1))
    assert len(work(reviewer, click("tie"))) == 3


def test_a_pause_of_ones_own_begins_a_new_sitting_and_a_short_one_does_not(reviewer, time_machine):
    work(reviewer, click("tie"), limit=2)
    time_machine.shift(timedelta(minutes=10))
    work(reviewer, click("tie"), limit=1)
    time_machine.shift(timedelta(minutes=9))
    assert len(work(reviewer, click("tie"))) == 2


def test_the_day_ends_at_the_reviewers_own_midnight(reviewer, time_machine):
    set_background(reviewer, reviewer, Background(time_zone="America/Sao_Paulo"))
    done = 0
    for _ in range(5):
        done += len(work(reviewer, click("tie")))
        time_machine.shift(timedelta(hours=1))
    assert done == 7
    time_machine.move_to(datetime(2030, 3, 5, 2, 59, tzinfo=UTC), tick=False)
    assert next_step(reviewer) == Break(datetime(2030, 3, 5, 3, tzinfo=UTC), True)
    with pytest.raises(Refusal, match="can be changed after that break"):
        set_background(reviewer, reviewer, Background(time_zone="Asia/Tokyo"))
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


def reviewer_with(time_machine, **caps):
    time_machine.move_to(NOON, tick=False)
    return reviewers(open_study(answer_file(30), breaks=caps))[0]


def read_for(time_machine, minutes):
    def respond(_):
        time_machine.shift(timedelta(minutes=minutes))
        return {"pair-preference": ["tie"]}

    return respond


def test_active_minutes_end_a_sitting_and_a_day_but_never_an_item(time_machine):
    reviewer = reviewer_with(time_machine, minutes_a_sitting=10, minutes_a_day=20)
    assert len(work(reviewer, read_for(time_machine, 4))) == 3
    assert next_step(reviewer) == Break(NOON + timedelta(minutes=22), False)
    time_machine.shift(timedelta(minutes=10))
    assert len(work(reviewer, read_for(time_machine, 4))) == 2
    assert next_step(reviewer) == Break(NOON + timedelta(hours=12), True)


def test_a_page_left_open_over_lunch_counts_for_ten_minutes(time_machine):
    reviewer = reviewer_with(time_machine)
    [done] = work(reviewer, read_for(time_machine, 90), limit=1)
    assert done.seconds == 600


def test_a_review_before_the_least_reading_time_is_kept_as_a_draft(time_machine):
    reviewer = reviewer_with(time_machine, least_seconds=20)
    client, address = sign_in(reviewer), f"/review/{take_next(reviewer).token}/"
    time_machine.shift(timedelta(seconds=19))
    page = client.post(address, {"pair-preference": "b"}, follow=True).text
    assert "more reading time" in page
    assert 'value="b" checked' in page
    assert not Review.objects.exists()
    time_machine.shift(timedelta(seconds=1))
    assert "Review saved" in client.post(address, {"pair-preference": "b"}, follow=True).text


def test_an_expired_item_comes_back_last_with_its_draft(time_machine):
    reviewer = reviewer_with(time_machine, item_minutes=5)
    slow = take_next(reviewer)
    time_machine.shift(timedelta(minutes=5, seconds=1))
    entered = {"pair-preference": ["b"], "pair-reason": ["Half a thought"]}
    assert complete_review(slow, entered) is Outcome.EXPIRED
    assert complete_review(slow, entered) is Outcome.EXPIRED
    assert not Review.objects.exists()
    assert len(work(reviewer, click("tie"), limit=19)) == 19
    assert take_next(reviewer) == slow
    page = sign_in(reviewer).get(f"/review/{slow.token}/").text
    assert 'value="b" checked' in page
    assert "Half a thought" in page
    assert complete_review(slow, entered) is Outcome.STORED
