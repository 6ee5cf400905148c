"""What a round's draft tells each role, from its beginning to its launch."""

import io
import re

import pytest
from django.core.management import call_command

from adjudication.monitoring.agenda import agenda_of
from adjudication.rounds.beginning import begin_round
from cases.membership.members import Role, add_member
from reviews.protocol.document import Protocol
from reviews.setup.checklist import checklist_of
from reviews.setup.next_round import title_after
from tests.support.rounds import first_round, next_draft, text
from tests.support.studies import coordinator, reviewers, sign_in, sweep

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("data_folder")]


@pytest.mark.parametrize(
    ("title", "after"),
    [
        ("Triage", "Triage, round 2"),
        ("Triage, round 9", "Triage, round 10"),
        ("Ward round 3", "Ward round 3, round 2"),
        ("x" * 200, "x" * 191 + ", round 2"),
    ],
    ids=["first", "later", "no round", "longest"],
)
def test_a_round_has_a_title_of_its_own(title, after):
    assert title_after(title) == after


def test_a_new_draft_waits_for_the_key_holder_whatever_its_form():
    earlier = first_round()
    client = sign_in(coordinator(earlier))
    study = begin_round(earlier, None, "Old")
    sweep("cases")
    blind = add_member(study, "Blind", Role.COORDINATOR)
    [task] = agenda_of(blind).running
    assert (task.page, task.says.endswith("The next step is the key holder’s.")) == ("", True)

    home = client.get("/").text
    assert home.index(f">{earlier.title}, round 2<") < home.index(f">{earlier.title}<")
    upload = client.get(f"/studies/{study.slug}/import/").text
    assert ("a name of its own" in upload, "Remove the cases" in upload) == (True, False)
    plan = client.get(f"/studies/{study.slug}/plan/").text
    assert re.findall('name="aim" value="([^"]*)"', plan) == ["non-inferior"]

    study.protocol["form"]["kind"] = "pairwise"
    vote = {"name": "better", "label": "Which?", "type": "preference"}
    study.protocol["form"]["questions"].append(vote)
    assert Protocol.stored(study.protocol).pairwise
    assert checklist_of(study, with_forecast=False)[0].says.endswith("are still to come.")


def test_the_next_round_is_offered_only_to_whoever_can_begin_it():
    study = first_round()
    holder = add_member(study, "Holder", Role.OBSERVER)
    holder.change(holds_key=True)
    for member, may in ((coordinator(study), True), (holder, False)):
        client = sign_in(member)
        member.refresh_from_db()
        assert ("next_round" in [task.page for task in agenda_of(member).running]) == may
        assert ("Begin the round" in client.get(f"/studies/{study.slug}/next-round/").text) == may


def test_the_launch_shows_the_terms_and_names_who_has_no_way_in():
    study = next_draft(first_round(), {"c9": text(4)}, terms={"margin": 1, "max_seconds": 7})
    sweep("cases")
    page = sign_in(coordinator(study)).get(f"/studies/{study.slug}/launch/").text
    assert "at most 7 seconds" in page
    assert "There is no safety floor" in page
    assert "limit the seconds, which 45 new answers came without" in page

    call_command("launch", study.slug, stdout=io.StringIO(), stderr=(told := io.StringIO()))
    assert f'No sign-in link yet: "{reviewers(study)[0].name}"' in told.getvalue()
