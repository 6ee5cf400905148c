import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviews.models import Objection, Profile
from reviews.setup.amendments import protocol_text
from reviews.setup.launch import Team
from tests.support.studies import (
    answer_file,
    click,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db


def test_no_case_is_shown_before_consent_and_the_profile_is_kept():
    fields = {0: {"specialty": "Cardiology", "language": "pt"}}
    study = open_study(answer_file(fields=fields), consenting=False)
    client = sign_in(reviewer := reviewers(study)[0])
    assert client.get(f"/review/{reviewer.assignments.first().token}/").status_code == 404
    page = client.get(f"/studies/{study.slug}/next/", follow=True)
    address, digest = page.request["PATH_INFO"], re.search(r'"accepted" value="(\w+)"', page.text)
    panel = sign_in(coordinator(study)).get(f"/studies/{study.slug}/panel/")
    assert panel.context["unmet"] == ["Cardiology", "Portuguese"]
    entered = {
        "specialties_ticked": "Cardiology",
        "specialties": "Geriatrics, Oncology",
        "languages": "pt",
        "conflicts": "Acme, Inc.\r\nSt Luke's",
        "time_zone": "Europe/Lisbon",
    }
    refused = client.post(address, entered, follow=True).text
    assert "Tick the box" in refused
    assert "Geriatrics, Oncology" in refused
    assert "complaint" in client.post(address, entered | {"accepted": digest[1]}, follow=True).text
    profile = Profile.objects.get(member=reviewer)
    assert profile.specialties == ["Cardiology", "Geriatrics", "Oncology"]
    assert (profile.languages, profile.conflicts) == (["Portuguese"], ["Acme, Inc.", "St Luke's"])
    assert re.findall(r'value="(\w+)"[^>]* checked', client.get(address).text) == [
        "Cardiology",
        "Portuguese",
    ]


def test_a_spreadsheet_invites_everyone_or_nobody():
    study = open_study()
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/panel/invite/"

    def upload(text):
        file = SimpleUploadedFile("panel.csv", text.encode("utf-8-sig"))
        return client.post(address, {"file": file, "role": "reviewer"}, follow=True).text

    rows = "Name;Specialty;Capacity\r\nZoë;Oncology;20\r\n"
    assert "panel.csv" in upload(rows + "Ben;;lots\r\n")
    assert "already has a member named Reviewer 1" in upload(rows + "Reviewer 1;;\r\n")
    assert len(reviewers(study)) == 3
    page = upload("Name;Specialty;Capacity;Ward\r\nZoë;Oncology;20;4\r\nBen;;;\r\n")
    assert page.count("http://testserver/sign-in/") == 2
    assert "Columns ignored: &quot;Ward&quot;." in page
    zoe = Profile.objects.get(member__name="Zoë")
    assert (zoe.specialties, zoe.capacity, zoe.member.adjudicates) == (["Oncology"], 20, False)


def test_going_to_skip_or_object_keeps_what_was_entered():
    study = open_study(team=Team(4))
    client, item = sign_in(reviewer := reviewers(study)[0]), take_next(reviewer)
    address = f"/review/{item.token}/"
    detour = client.post(address, {"pair-reason": "So far", "detour": "object"})
    page = client.post(detour.url, {"about": "form", "reason": "Vague."}, follow=True)
    assert (page.request["PATH_INFO"], "So far" in page.text) == (address, True)

    detour = client.post(address, {"detour": "skip"})
    assert "Choose a reason" in client.post(detour.url).text
    page = client.post(detour.url, {"reason": "faulty", "fault": "Cut off."}, follow=True)
    assert "taken off your list" in page.text
    assert sorted(Objection.objects.values_list("about", flat=True)) == ["form", "item"]


def test_the_coordinator_sees_a_flag_and_acts_on_it():
    study = open_study(answer_file(45))
    client, habitual = sign_in(coordinator(study)), reviewers(study)[0]
    work(habitual, click("a"))
    page = client.get(f"/studies/{study.slug}/quality/").text
    flagged = [row for row in page.split("<tbody>") if "Consider" in row]
    assert [habitual.name in row for row in flagged] == [True]
    address = re.search(r'href="(.*?)"', flagged[0])[1]

    assert "is paused" in client.post(address, {"action": "pause"}, follow=True).text
    assert "Give a reason" in client.post(address, {"action": "exclude"}).text
    client.post(address, {"action": "duties", "capacity": "40"})
    client.post(address, {"action": "background", "profession": "Nurse"})
    profile = Profile.objects.get(member=habitual)
    assert (profile.paused, profile.capacity, profile.profession) == (True, 40, "Nurse")
    assert habitual.assignments.counted().count() == 30


def test_a_batch_is_steered_from_its_page():
    study = open_study(team=Team(4), planning={"batch_cases": 4})
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/batches/1/"
    late = client.post(address, {"action": "deadline", "deadline": "2001-01-01"})
    assert "in the past" in late.text
    client.post(address, {"action": "deadline", "deadline": "2099-01-31"})
    client.post(address, {"action": "reassign", "reviewers": [r.pk for r in reviewers(study)[:2]]})
    client.post(address, {"action": "add", "cases": 2})
    sweep("reviews")
    page = client.get(address).text
    assert "Deadline: 31 January 2099" in page
    assert "The plan for 2 more cases" in page
    release = re.search(r'action="(.*?/plans/.*?)"', page)[1]
    for _ in range(2):
        assert "is with the reviewers" in client.post(release, follow=True).text
    assert [r.assignments.to_do().count() for r in reviewers(study)] == [6, 6, 0, 0]


def test_a_faulty_amendment_comes_back_as_typed():
    study = open_study()
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/protocol/"
    text = protocol_text(study).replace("\n", "\r\n")
    typed = {"number": 1, "reason": "Too slow.", "text": text.replace("absent_hours", "absent")}
    page = client.post(address, typed).text
    assert "planning.absent: there is no such setting" in page
    assert "absent = 48" in page
    page = client.post(address, typed | {"text": text.replace("= 48", "= 24")}, follow=True).text
    assert "to planning: Too slow." in page
