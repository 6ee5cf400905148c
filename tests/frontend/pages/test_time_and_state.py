from datetime import UTC, date, datetime, timedelta

import pytest

from cases.blinding.inspection import list_answers
from reviews.batches.creation import create_batch
from reviews.batches.steering import set_deadline
from reviews.models import Plan, Profile
from reviews.queue.next_step import next_step
from reviews.staffing.fatigue import Break
from tests.support.studies import (
    answer_file,
    click,
    coordinator,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db
MORNING = datetime(2030, 3, 4, 11, 13, tzinfo=UTC)


def test_a_break_and_a_day_end_in_the_zone_of_the_device(time_machine):
    time_machine.move_to(MORNING, tick=False)
    study = open_study(breaks={"items_a_sitting": 1, "items_a_day": 2, "break_minutes": 10})
    client, address = sign_in(reviewer := reviewers(study)[0]), f"/studies/{study.slug}/next/"
    work(reviewer, click("tie"))
    for unknown in ("", "../../etc", "Mars/Olympus"):
        client.cookies["zone"] = unknown
        assert "11:24 UTC" in client.get(address).text
    client.cookies["zone"] = "America/New_York"
    assert "06:24 EST" in client.get("/").text
    assert "06:24 EST" in client.get(address).text

    time_machine.shift(timedelta(minutes=10))
    work(reviewer, click("tie"))
    midnight = Break(datetime(2030, 3, 5, 5, tzinfo=UTC), True)
    assert next_step(reviewer) == midnight
    assert "on 5 March, after 00:00 EST" in client.get(address).text
    client.cookies["zone"] = "America/Los_Angeles"  # A journey brings no new day.
    assert "on 4 March, after 21:00 PST" in client.get(address).text
    assert Profile.objects.get(pk=reviewer.pk).time_zone == "America/New_York"


def test_a_deadline_lasts_until_its_day_has_ended_everywhere(time_machine):
    time_machine.move_to(MORNING, tick=False)
    study = open_study()
    set_deadline(study.batches.get(), None, date(2030, 3, 4))
    evening_in_los_angeles = datetime(2030, 3, 5, 7, 59, tzinfo=UTC)
    time_machine.move_to(evening_in_los_angeles, tick=False)
    overview = f"/studies/{study.slug}/"
    assert "4 March" in sign_in(reviewers(study)[0]).get("/").text
    assert "Overdue" not in sign_in(coordinator(study)).get(overview).text
    time_machine.move_to(datetime(2030, 3, 5, 12, tzinfo=UTC), tick=False)
    assert "Overdue" in sign_in(coordinator(study)).get(overview).text


def test_without_scripts_a_time_limit_is_a_time_and_its_end_is_told(time_machine):
    time_machine.move_to(MORNING, tick=False)
    in_hand = take_next(reviewers(open_study(breaks={"item_minutes": 2}))[0])
    client, address = sign_in(in_hand.reviewer), f"/review/{in_hand.token}/"
    time_machine.shift(timedelta(seconds=30))
    page = client.get(address).text
    assert "Submit by 11:15:00 UTC" in page
    assert 'data-seconds-left="90"' in page
    time_machine.shift(timedelta(seconds=91))
    late = client.post(address, {"pair-reason": "Slow", "detour": "review"}, follow=True)
    assert "ran out of time" in late.text


def test_later_never_leads_to_the_same_item():
    study = open_study(answer_file(6), planning={"batch_cases": 3})
    client = sign_in(reviewer := reviewers(study)[0])
    work(reviewer, click("tie"), limit=1)
    last = take_next(reviewer)
    address, later = f"/review/{last.token}/", {"detour": "later", "pair-reason": "Look it up"}
    page = client.post(address, later, follow=True)
    assert page.request["PATH_INFO"] == "/"
    assert "your last item for now" in page.text

    create_batch(study, None, 3)
    sweep("reviews")
    assert take_next(reviewer) == last
    assert client.post(address, later).url != address
    work(reviewer, click("tie"), limit=1)
    assert take_next(reviewer) == last
    assert "Look it up" in client.get(address).text


def test_back_after_discarding_a_plan_says_what_became_of_it():
    study = open_study(answer_file(6), planning={"batch_cases": 3})
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/"
    create_batch(study, None, 3, preview=True)
    sweep("reviews")
    client.post(f"{address}plans/{Plan.objects.last().pk}/", {"discard": ""}, follow=True)
    sweep("reviews")
    assert "There is no batch 2 now" in client.get(f"{address}batches/2/", follow=True).text


def test_the_key_holder_searches_the_answers_texts():
    study = open_study(answer_file(texts={(2, 1): "Tome **ácido** fólico.\nCada día."}))
    client = sign_in(key_holder(study))

    def found(words):
        page = client.get(f"/studies/{study.slug}/blinding/answers/", {"search": words})
        return [answer.case.label for answer in page.context["page"]]

    assert found("ÁCIDO fólico. cada") == ["CASE-CANARY-2"]
    assert found("complaint 3") == ["CASE-CANARY-3"] * 2
    assert found("markdown") == []

    def parameters(words):
        return len(list_answers(key_holder(study), search=words).query.sql_with_params()[1])

    assert len(found("e")) > 1
    assert parameters("e") == parameters("markdown")  # A database takes only so many.
