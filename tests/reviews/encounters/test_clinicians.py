from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.errors import Refusal
from cases.material.answer_file import AnswerFile, CaseRow
from reviews.collecting.writers import ask_clinicians
from reviews.models.collecting import Script
from reviews.models.respondent_kinds import Kind
from reviews.setup.additions import add_answers
from reviews.setup.drafting import with_settings
from reviews.setup.giveaways import refuse_giveaways
from tests.reviews.collecting.endpoint import error
from tests.reviews.collecting.studies import collect, draft_of, sealed, work
from tests.reviews.encounters.clinic import (
    CHART,
    ask,
    diagnose,
    draft,
    listed,
    order,
    playing,
    shapes,
)
from tests.support.studies import consent, key_holder, reviewers, sign_in

pytestmark = pytest.mark.django_db


def at_the_page(study, **terms):
    writer = reviewers(study)[0]
    ask_clinicians(key_holder(study), [writer.pk], {"name": "Doctors"}, **terms)
    consent(writer)
    client = sign_in(writer)
    return client, client.get(f"/studies/{study.slug}/write/").url


def test_a_clinician_meets_the_same_patient_prices_and_limits_and_leaves_the_same_form(endpoint):
    study = listed(draft(), "Birch", budget=150)
    orders = ["vitals", "all labs", "abdominal ultrasound", "Chest CT"]
    playing(endpoint, birch=[ask("Since when?"), *map(order, orders), diagnose("Gallstones")])
    collect(study)
    with pytest.raises(Refusal, match=r"send case text to 127\.0\.0\.1"):
        at_the_page(study)
    client, page = at_the_page(study, may_leave=True)
    assert "CANARY" not in client.get(page).text

    for _ in "twice":
        client.post(page, {"action": "ask_patient", "said": "since when", "turn": 0})
    assert "Waiting for the reply" in client.get(page).text
    work(study, Kind.PEOPLE)
    for turn, test in enumerate(orders, 1):
        shown = client.post(page, {"action": "order_test", "said": test, "turn": turn}, follow=True)
    for said in ("Since last night.", "Wall of 6 mm", "120.00 EUR", "reached the limit"):
        assert said in shown.text
    assert "cholecystitis" not in shown.text
    late = client.post(page, {"action": "order_test", "said": "lipase", "turn": 5})
    assert "40 U/L" not in late.text
    client.post(page, {"text": "gallstones"})
    assert work(study, Kind.PEOPLE).state == "finished"
    person, model = sealed()["c0", "Doctors"], sealed()["c0", "Birch"]
    assert shapes(person) == shapes(model)
    assert person.origin["encounter"] == model.origin["encounter"]
    with pytest.raises(Refusal, match="no reasoning"):
        refuse_giveaways(study, with_settings(study, {"form": {"show_reasoning": True}}))


def test_a_patient_that_fails_costs_a_clinician_nothing(endpoint):
    study = listed(draft())
    client, page = at_the_page(study, may_leave=True)
    playing(endpoint, patient=lambda _: error(400))
    client.post(page, {"action": "ask_patient", "said": "Pain?", "turn": 0})
    work(study, Kind.PEOPLE)
    assert "No reply came" in client.get(page).text
    playing(endpoint)
    client.post(page, {"action": "again"})
    work(study, Kind.PEOPLE)
    shown = client.get(page).text
    assert "Since last night." in shown
    assert "Turns left: 19." in shown


def test_the_pages_lead_to_prices_and_a_patient_before_anyone_is_asked(endpoint):
    study = draft(prices=None)
    client, home = sign_in(key_holder(study)), f"/studies/{study.slug}/"
    checklist = client.get(home).text
    assert f'href="{home}collect/">Collect the work-ups' in checklist
    assert checklist.index(f"{home}prices/") < checklist.index("Collect answers")
    assert "Tests have no prices" in client.get(f"{home}collect/").text
    assert "plays the patient</a> first" in client.get(f"{home}collect/clinicians/").text
    playing(endpoint, birch=[diagnose("Gallstones")])
    collect(listed(study, "Birch"))
    assert "Tests have no prices" not in client.get(f"{home}collect/").text


def test_the_key_holder_is_told_of_a_case_that_its_only_writer_skipped(endpoint):
    study = listed(draft())
    client, page = at_the_page(study, may_leave=True)
    watch, progress = sign_in(key_holder(study)), f"/studies/{study.slug}/collect/clinicians/"
    assert "Passed on" not in watch.get(progress).text
    client.post(page, {"action": "skip"})
    assert "not taken by another writer yet: 1 case" in watch.get(progress).text


def test_a_pause_keeps_a_work_up_open_and_waiting_is_not_their_time(endpoint):
    study = listed(draft())
    client, page = at_the_page(study, may_leave=True)
    playing(endpoint, patient=lambda _: error(401))
    client.post(page, {"action": "ask_patient", "said": "Pain?", "turn": 0})
    assert work(study, Kind.PEOPLE).state == "paused"
    Script.objects.update(seen_at=timezone.now() - timedelta(minutes=10))
    assert "Replies are paused" in client.get(page).text
    client.post(page, {"text": "Colic"})
    assert work(study, Kind.PEOPLE).state == "finished"
    answer = sealed()["c0", "Doctors"]
    assert shapes(answer) == [("final", "", "", "Colic")]
    assert answer.measures["seconds"] < 600


def test_no_chart_joins_plain_writing_that_has_no_consent_to_send_it(endpoint):
    study = draft_of()
    at_the_page(study)
    late = CaseRow("late", "A cough.", "late", {}, (), chart=CHART)
    with pytest.raises(Refusal, match="Clinicians are writing"):
        add_answers(study, None, AnswerFile((late,), (), (), ()))
