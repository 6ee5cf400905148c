import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from annotate.errors import Refusal
from reviews.collecting.writers import ask_clinicians, change_writers
from reviews.models import Assignment
from reviews.models.collecting import Script
from reviews.models.respondent_kinds import Kind
from reviews.setup.checklist import checklist_of
from reviews.setup.outline import outline_of
from tests.adjudication.evaluations.running import figures, opened, report_after
from tests.reviews.collecting.endpoint import KEY, completion
from tests.reviews.collecting.studies import (
    FREE,
    collect,
    draft_of,
    listing,
    questions,
    sealed,
    work,
)
from tests.support.studies import answer_file, at_random, consent, key_holder, reviewers, sign_in

pytestmark = pytest.mark.django_db


def test_a_key_holder_lists_a_model_reads_the_estimate_and_consents(endpoint):
    study = draft_of(questions(2, fields={0: {"split": "hidden"}}))
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/collect/"
    model = FREE | {
        "action": "list",
        "name": "<i>One</i>",
        "model": "m",
        "runs": 1,
        "price_out": 5000,
    }
    assert "valid choice" in client.post(address, model | {"endpoint": endpoint.url}).text
    page = client.post(address, model, follow=True).text
    for said in ("2 calls to make", "about 0.50, and up to 1.00", "will leave this server"):
        assert said in page
    assert "1 hidden case" in page
    assert not re.search(f"<i>One|{KEY}", page)
    [terms] = re.findall('name="agreed_to" value="(.*?)"', page)
    start = {"action": "start", "agreed_to": terms, "cap": 0.1, "may_leave": "on"}
    assert "unless you tick" in client.post(address, start | {"may_leave": ""}).text
    assert "since that estimate" in client.post(address, start | {"agreed_to": 1}).text
    assert "0 of 1 call" in client.post(address, start, follow=True).text
    work(study)
    assert "could pass the spending cap" in client.get(address).text
    client.post(address, {"action": "resume", "cap": 1})
    work(study)
    page = client.get(address).text
    assert "1 of 1 call: 1 answered" in page
    assert "Rest." not in page


def writing_study(file=None, writers=2):
    study = draft_of(file or questions(4), reviewers=4)
    chosen = reviewers(study)[:writers]
    asked = {"name": "Clinicians", "resources": ["BNF", "UpToDate"], "instructions": "Be kind."}
    ask_clinicians(key_holder(study), [each.pk for each in chosen], asked)
    return study, chosen


def next_sheet(client, study):
    page = client.get(f"/studies/{study.slug}/next/", follow=True)
    address = page.redirect_chain[-1][0] if page.redirect_chain else ""
    return (address if address.startswith("/write/") else None), page.text


def test_clinicians_write_blind_and_review_nothing_that_they_answered(endpoint):
    study, writers = writing_study()
    endpoint.reply = lambda _: completion("MODEL-ANSWER")
    collect(listing(study, "One"))
    assert 'name="accepted"' in next_sheet(sign_in(writers[0]), study)[1]
    consent(*reviewers(study))
    assert next_sheet(sign_in(reviewers(study)[3]), study)[0] is None
    answered = set()
    for writer in writers:
        client = sign_in(writer)
        while (sheet := next_sheet(client, study))[0]:
            address, page = sheet
            assert "Be kind." in page
            assert not re.search("MODEL-ANSWER|CANARY|My advice", page)
            Script.objects.update(seen_at=F("seen_at") - timedelta(minutes=3))
            draft = {"changed": "text", "text": "My "}
            assert client.post(f"{address}draft/", draft).json()["draft"]["text"] == ["My "]
            assert "Write something" in client.post(address, {"text": " "}).text
            for _ in range(2):
                sent = client.post(address, {"text": "My advice.", "used": ["BNF", "Google"]})
                assert sent.status_code == 302
            answered.add((writer.pk, Script.objects.get(token=address.split("/")[2]).case_id))
    assert sorted(writer for writer, _ in answered) == sorted([w.pk for w in writers] * 2)
    assert work(study, Kind.PEOPLE).state == "finished"
    written = [source for (_, system), source in sealed().items() if system == "Clinicians"]
    assert [180 <= source.measures["seconds"] < 360 for source in written] == [True] * 4

    collect(listing(study, "Two", "Three", runs=2))
    report = report_after(study := opened(study), at_random())
    groups = {(w, study.cases.get(pk=case).group) for w, case in answered}
    reviewed = set(Assignment.objects.values_list("reviewer", "item__case__group"))
    assert {w.pk for w in writers} <= {reviewer for reviewer, _ in reviewed}
    assert not groups & reviewed
    used = figures(report.evaluation("collection").table("resources"), "answers", "resource")
    assert used == {("BNF",): 4}


def test_whoever_answered_every_case_has_no_share_of_the_workload():
    study, [writer] = writing_study(questions(1), writers=1)
    consent(writer)
    client = sign_in(writer)
    client.post(next_sheet(client, study)[0], {"text": "My advice."})
    work(study, Kind.PEOPLE)
    assert outline_of(study).reviewers == len(reviewers(study)) - 1


def test_a_sample_that_falls_short_of_the_plan_is_pointed_out():
    study = draft_of(answer_file(3), registration={"sample_size": 40})
    assert "planned sample is 40 cases, and the study has 3" in checklist_of(study)[-1].says


def test_a_case_that_is_passed_on_or_left_goes_to_another_writer():
    study, (one, other) = writing_study(questions(2))
    consent(one, other)
    first, second = sign_in(one), sign_in(other)
    passed, _ = next_sheet(first, study)
    first.post(passed, {"action": "skip"})
    left, _ = next_sheet(first, study)
    change_writers(key_holder(study), [other.pk])
    late = first.post(left, {"text": "Too late."})
    assert (late.status_code, "Too late." in late.text) == (409, True)
    for _ in range(2):
        second.post(next_sheet(second, study)[0], {"text": "Mine."})
    work(study, Kind.PEOPLE)
    assert [source.original for source in sealed().values()] == ["Mine."] * 2


def test_nobody_answers_a_case_in_two_sets():
    study, (one, other) = writing_study(questions(2))
    consent(one, other)

    def write():
        for writer in (other, one):
            (client := sign_in(writer)).post(next_sheet(client, study)[0], {"text": writer.name})
        work(study, Kind.PEOPLE)

    write()
    with pytest.raises(Refusal, match="twice"):
        ask_clinicians(key_holder(study), [one.pk], {"name": "Assisted"})
    ask_clinicians(key_holder(study), [one.pk, other.pk], {"name": "Assisted"})
    write()
    assert len({(case, source.original) for (case, _), source in sealed().items()}) == 4


def test_one_writer_gets_a_case_s_levels_with_the_sparsest_first():
    file = questions(1)
    [full] = file.cases
    masked = replace(full, label=f"{full.label} (level 2)", question="Sparse?")
    study, (one, other) = writing_study(replace(file, cases=(full, masked)))
    consent(one, other)
    address, page = next_sheet(client := sign_in(one), study)
    assert "Sparse?" in page
    assert next_sheet(sign_in(other), study)[0] is None
    client.post(address, {"text": "Unsure."})
    assert "complaint 0" in next_sheet(client, study)[1]
