"""Everyone can see what is theirs to do, and is promised nothing that will not happen."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from adjudication.disputes.rulings import rule
from adjudication.lifecycle.closing import lock_study
from adjudication.snapshot.build import take_snapshot
from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from cases.importing.people.rows import PersonRow
from cases.models import Answer
from reviews.batches.steering import reassign_batch
from reviews.guessing.guesses import submit_guess
from reviews.models import Assignment, Objection, Profile
from reviews.objections.raising import raise_objection
from reviews.panel.invitations import invite
from reviews.panel.standing import pause_reviewer
from reviews.queue.next_step import next_step
from reviews.queue.reminders import mail_digests
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team, launch
from reviews.setup.templates import template_cards
from reviews.staffing.matching import Matcher, Person
from tests.frontend.pages.setup.drafts import Draft
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    coordinator,
    finish,
    key_holder,
    known_as,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db
TIE = click("tie")


def words(response):
    return " ".join(strip_tags(response.text).split())


def home(member):
    return words(sign_in(member).get("/"))


def progress(study):
    return words(sign_in(coordinator(study)).get(f"/studies/{study.slug}/"))


def of_four():
    return open_study(answer_file(2), team=Team(4, blind_coordinator=True))


def test_home_tells_apart_working_waiting_guessing_and_finished():
    study = open_study(answer_file(1), guess={"when": "end"}, systems=known_as("An AI", "A nurse"))
    one, other = (each.reviewer for each in Assignment.objects.all())
    [third] = set(reviewers(study)) - {one, other}
    assert re.search("Items are waiting for you.* Start reviewing", home(one))
    assert "The remaining work is with your colleagues" in (waiting := home(third))
    assert "Start reviewing" not in waiting
    work(one, TIE, limit=1)
    assert re.search("questionnaire is waiting.* Answer it", home(one))
    assert not one.guesses.exists()
    next_step(one)
    submit_guess(one.guesses.get(), {"option": ["unknown"]})
    assert "There is nothing more for you" in (finished := home(one))
    assert "Continue" not in finished


def test_home_tells_someone_who_failed_the_test():
    failed = reviewers(of_four())[0]
    failed.profile.change(training=Profile.Training.FAILED)
    assert "You did not pass the test" in (page := home(failed))
    assert "Start reviewing" not in page


def test_looking_at_home_opens_and_moves_nothing():
    study = open_study(answer_file(1), team=Team(4))
    idle = sign_in(study.members.filter(reviews=True, assignments=None).first())
    holder = take_next(Assignment.objects.first().reviewer).reviewer
    pause_reviewer(holder, None, paused=True)
    before = list(Assignment.objects.values()), trail_of(study.pk).count()
    assert "Items are waiting for you" in words(idle.get("/"))
    assert (list(Assignment.objects.values()), trail_of(study.pk).count()) == before


def objected(study, reason="The <b>dose</b> is missing."):
    objector = reviewers(study)[0]
    [done] = work(objector, TIE, limit=1)
    raise_objection(done, "item", reason)
    return objector, next(m for m in reviewers(study) if not m.assignments.filter(item=done.item))


def uphold(adjudicator):
    next_step(adjudicator)
    assert rule(Objection.objects.get(), adjudicator, "annulled", "It cannot be answered.")


def test_whoever_rules_can_read_the_guideline_and_tell_what_is_rejected():
    _, adjudicator = objected(study := of_four())
    study.cases.update(guideline="Offer paracetamol first.")
    page = sign_in(adjudicator).get(f"/studies/{study.slug}/next/", follow=True).text
    assert "Reject the objection" in page
    assert "Offer paracetamol first." in page


def test_a_ruling_is_announced_and_outlasts_the_lock():
    objector, adjudicator = objected(study := of_four())
    assert "An objection is waiting for your ruling" in home(adjudicator)
    uphold(adjudicator)
    assert "There is a ruling on your objection" in home(objector)
    lock_study(study, coordinator(study), "Enough.", signed_in_freshly=True)
    assert "Read the ruling" in home(objector)
    client = sign_in(objector)
    ruling = client.get(f"/studies/{study.slug}/next/", follow=True)
    assert "It cannot be answered." in ruling.text
    address = ruling.request["PATH_INFO"]
    assert "This study has closed" in client.post(address, follow=True).text
    assert re.search("This study has closed.* Your reviews", home(objector))
    assert address in client.get(f"/studies/{study.slug}/reviews/").text


def test_mail_says_what_home_says(time_machine):
    people = [{"name": name, "email": f"{name}@example.org"} for name in ("a", "b", "c", "d")]
    objector, adjudicator = objected(study := open_study(answer_file(2), team=team_of(*people)))
    uphold(adjudicator)
    for colleague in reviewers(study)[1:]:
        work(colleague, TIE)
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    mail_digests((sent := []).append)
    assert [(each.name, each.reminders[0].says) for each in sent] == [
        (objector.name, "There is a ruling on your objection.")
    ]


def test_an_annulled_items_reviews_are_not_counted_as_done():
    _, adjudicator = objected(study := of_four())
    assert "Reviews1 done, 3 to do" in progress(study)
    uphold(adjudicator)
    assert "Reviews0 done, 2 to do" in progress(study)


def test_a_blind_coordinator_finds_and_reads_a_waiting_objection():
    objector, _ = objected(study := of_four())
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/objections/"
    assert re.search(f'{address}">Read the objections', client.get(f"/studies/{study.slug}/").text)
    assert "Waiting for a ruling" in (listed := client.get(address).text)
    assert "dose" not in listed
    page = client.get(f"{address}1/").text
    assert "The &lt;b&gt;dose&lt;/b&gt; is missing." in page
    assert "What helps with complaint" in page
    assert not re.search(f"CANARY|{objector.name}|{objector.pseudonym}", page)
    assert take_snapshot(study, None).history.disputes_read == 1
    assert client.get(f"{address}2/").status_code == 404

    Answer.objects.update(recalled=True)
    assert "an answer is held: 1" in client.get(address).text
    assert client.get(f"{address}1/").status_code == 404
    study.members.filter(coordinates=True).update(reviews=True)
    assert client.get(address).status_code == 404


def paused_with_an_item(panel):
    study = open_study(answer_file(1), team=Team(panel))
    in_hand = take_next(Assignment.objects.first().reviewer)
    pause_reviewer(in_hand.reviewer, None, paused=True)
    sweep("reviews")
    return study, in_hand, study.members.filter(reviews=True, assignments=None)


@pytest.mark.parametrize("panel", [3, 4])
def test_colleagues_do_take_over_a_paused_reviewers_open_item(panel):
    study, in_hand, idle = paused_with_an_item(panel)
    assert "Colleagues take these over" in progress(study)
    assert take_next(idle.first()).item == in_hand.item


def test_reassigning_moves_a_paused_reviewers_open_item():
    study, in_hand, _ = paused_with_an_item(4)
    others = [each.pk for each in reviewers(study) if each != in_hand.reviewer]
    reassign_batch(study.batches.get(), None, others)
    sweep("reviews")
    assert Assignment.objects.to_do().filter(reviewer__in=others).count() == 2


def test_no_takeover_is_promised_that_nobody_can_make():
    study, _, idle = paused_with_an_item(3)
    pause_reviewer(idle.get(), None, paused=True)
    assert "No colleague may take these over" in progress(study)


def test_a_late_systems_cases_are_not_said_to_be_in_no_batch():
    add_answers(study := of_four(), None, answer_file(3, SYSTEMS))
    sweep("cases")
    assert "1 case is in no batch yet. 2 cases have new answers" in progress(study)


def test_home_and_progress_give_the_coordinator_and_key_holder_the_same_step():
    study = of_four()
    assert "had no sign-in link yet. Send their links" in home(coordinator(study))
    for member in study.members.all():
        sign_in(member)
    for page in (home(coordinator(study)), progress(study)):
        assert "It is the panel’s turn, with 4 reviews to go." in page
    finish(study, TIE)
    for page in (home(coordinator(study)), progress(study)):
        assert "Every item has its verdict. Lock the study" in page
    assert "The next step is the coordinator’s" in home(key_holder(study))
    lock_study(study, coordinator(study), "", signed_in_freshly=True)
    assert "The next step is the key holder’s" in home(coordinator(study))
    assert "Unblind the study" in home(key_holder(study))


def test_a_panel_with_an_author_on_it_is_not_done():
    draft, file = Draft(), answer_file(2)
    for page in (draft.client.get("/"), draft.get()):
        assert "No answers yet. Upload the answers" in words(page)
    written = [replace(a, author="Dr Ana Silva" * (a.system == SYSTEMS[0])) for a in file.answers]
    draft.fill(replace(file, answers=tuple(written)), reviewers=2)
    invite(draft.study, None, [PersonRow("Ana Silva")])
    assert "Panel Needed Too few of the panel may review 2 cases" in words(draft.get())
    with pytest.raises(Refusal, match="Too few"):
        launch(draft.study)
    invite(draft.study, None, [PersonRow("Ben")])
    assert "Panel Done" in words(draft.get())
    finish(launch(draft.study), TIE)


@pytest.mark.parametrize(
    ("stated", "state"), [(["Cardiologist"], "Done"), ([], "Worth a look"), (["Urology"], "Needed")]
)
def test_the_checklist_looks_for_a_required_specialty(stated, state):
    draft = Draft().fill(answer_file(1, fields={0: {"required_specialty": "Cardiology"}}))
    Profile.objects.update(specialties=stated)
    assert f"Panel {state}" in words(draft.get())


def test_blinding_is_not_done_while_an_answer_is_held():
    draft = Draft().fill(answer_file(2))
    draft.get("blinding/")
    assert "Blinding Done" in words(draft.get())
    lone = Answer.objects.first()  # Its case makes no item, which once hid it.
    lone.case.answers.update(state=Answer.State.EXCLUDED)
    Answer.objects.filter(pk=lone.pk).update(state=Answer.State.HELD)
    assert "Blinding Answers are held" in words(draft.get())
    assert "1 answer. Check the held answers" in words(draft.client.get("/"))


def test_a_title_matches_its_specialty_and_no_other():
    fields = [
        ("Cardiology", "Consultant cardiologist", "Cardióloga", "Cardiología", "cardiologista"),
        ("Paediatrics", "Pediatrician", "Pediatra"),
        ("Psychiatry", "Psychiatrist"),
        ("Psychology", "Psychologist"),
        ("Neurology", "Neurologist"),
        ("Neurosurgery", "Neurosurgeon"),
        ("General surgery", "General surgeon"),
        ("General practice", "GP", "General practitioner"),
        ("Internal medicine", "Internist"),
        ("Emergency medicine", "Emergency physician"),
        ("Anaesthetics", "Anesthesiologist", "Anaesthetist", "Anesthesia"),
        ("Obstetrics and gynaecology", "Obstetrician-gynecologist"),
        ("Orthopaedics", "Orthopedist"),
        ("Radiology", "Radiologist"),
        ("Radiography", "Radiographer"),
        ("Genetics", "Geneticist"),
        ("Nursing", "Nurse"),
        ("Medicine",),
    ]
    matcher = Matcher([Person(n, "", specialties=[f[0]]) for n, f in enumerate(fields)], {})
    for number, names in enumerate(fields):
        for name in names:
            assert matcher.with_specialty(name) == {number}, name


def test_five_tabs_lead_to_every_page_of_a_study():
    study = open_study()
    client, base = sign_in(coordinator(study)), f"/studies/{study.slug}/"

    def tabs(page, label):
        found = re.search(f'aria-label="{label}">(.*?)</nav>', client.get(base + page).text)
        return re.findall(f'href="{base}([^"]*)"', found[1])

    groups = tabs("", "Study")
    assert groups == ["", "panel/", "blinding/", "report/", "protocol/"]
    pages = {page for group in groups for page in tabs(group, "This part of the study")}
    assert {page.strip("/") for page in pages - set(groups)} == {
        *("items", "disputed", "objections", "quality", "lineage", "evidence", "planner", "manage")
    }
    for page in ("batches/1/", "lock/", "import/", "form/", "cards/", "panel/invite/"):
        bar = re.search('aria-label="Study">(.*?)</nav>', client.get(base + page).text)[1]
        assert bar.count("aria-current") == 1, page


def test_templates_are_grouped_and_none_promises_a_number_of_reviewers_that_an_aim_overrides():
    page = Draft().client.get("/new-study/").text
    offered = re.findall(r'name="template" value="([^"]+)"', page)
    assert sorted(offered) == sorted(card.name for card in template_cards())
    assert (page.count("<details open>"), page.count("<details>")) == (1, 3)
    assert not re.search("(Two|Three) reviewers", page)
