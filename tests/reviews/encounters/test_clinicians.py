import pytest

from annotate.errors import Refusal
from reviews.collecting.writers import ask_clinicians
from reviews.models.respondent_kinds import Kind
from tests.reviews.collecting.endpoint import error
from tests.reviews.collecting.studies import collect, sealed, work
from tests.reviews.encounters.clinic import ask, diagnose, draft, listed, order, playing, shapes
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
        client.post(page, {"action": "ask_patient", "said": "Since when?", "turn": 0})
    assert "Waiting for the reply" in client.get(page).text
    work(study, Kind.PEOPLE)
    for turn, test in enumerate(orders, 1):
        shown = client.post(page, {"action": "order_test", "said": test, "turn": turn}, follow=True)
    for said in ("Since last night.", "Wall of 6 mm", "120.00 EUR", "reached the limit"):
        assert said in shown.text
    assert "cholecystitis" not in shown.text
    late = client.post(page, {"action": "order_test", "said": "lipase", "turn": 5})
    assert "40 U/L" not in late.text
    client.post(page, {"text": "Gallstones"})
    assert work(study, Kind.PEOPLE).state == "finished"
    person, model = sealed()["c0", "Doctors"], sealed()["c0", "Birch"]
    assert shapes(person) == shapes(model)
    assert person.origin["encounter"] == model.origin["encounter"]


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
