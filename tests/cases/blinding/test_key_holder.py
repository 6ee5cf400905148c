from dataclasses import replace

import pytest

from adjudication.lifecycle.closing import lock_study
from adjudication.snapshot.build import take_snapshot
from annotate.audit.models import AuditEntry
from annotate.errors import NotFound, Refusal
from cases import key
from cases.blinding import decisions, runs
from cases.blinding.inspection import check_blinding, mark_changes, side_by_side
from cases.models import Answer, BlindedText
from reviews.batches.creation import create_batch
from reviews.batches.stock import stock_of
from reviews.models import Item
from reviews.setup.launch import Team
from reviews.showing.blinded import blinded_item
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db
TELLING = f"The dose is 5 mg according to {SYSTEMS[0]} tables."


@pytest.fixture
def study():
    return open_study(answer_file(4, SYSTEMS, {(0, 0): TELLING}), team=Team(blind_coordinator=True))


@pytest.fixture
def held(study):
    return Answer.objects.get(state="held")


def text_of(answer):
    return Answer.objects.get(pk=answer.pk).released.markdown("final")


def actions(prefix):
    return list(
        AuditEntry.objects.filter(action__startswith=prefix).values_list("action", flat=True)
    )


def test_a_held_answer_keeps_its_case_from_reviewers_until_it_is_released(study, held):
    assert (stock_of(study).held, Item.objects.filter(case=held.case).count()) == (1, 0)
    with pytest.raises(Refusal, match="0 are ready"):
        create_batch(study, None, 1)
    decisions.release_answer(key_holder(study), held.pk, held.latest_id)
    decisions.add_rule(key_holder(study), "according to", "from")
    sweep()
    assert text_of(held) == f"The dose is 5 mg from {SYSTEMS[0]} tables."  # It is not held again.
    create_batch(study, None, 1)
    sweep()
    assert Item.objects.filter(case=held.case).count() == 3
    assert actions("answer.") == ["answer.released"]


def test_an_edit_is_normalised_audited_and_outlives_later_rules(study, held):
    holder = key_holder(study)
    decisions.edit_answer(holder, held.pk, held.latest_id, "The **usual** dose is 5 mg.", "Name.")
    held.refresh_from_db()
    assert held.latest.holds == ["The edit may change the meaning: “7” became nothing."]
    decisions.release_answer(holder, held.pk, held.latest_id)
    assert text_of(held) == "The usual dose is 5 mg."
    decisions.add_rule(holder, "usual", "common")
    sweep()
    assert text_of(held) == "The common dose is 5 mg."
    assert key.disclose_original(holder, held) == TELLING
    assert AuditEntry.objects.get(action="answer.edited").details["reason"] == "Name."
    facts = take_snapshot(study, None).study
    assert (facts.answers_edited, facts.answers_changed_by_rules, facts.rules_listed) == (1, 1, ())
    close(study)
    assert take_snapshot(study, None).study.rules_listed == (("usual", "common"),)


def test_an_edit_of_a_dose_is_held_and_reviewers_keep_the_earlier_text():
    study = open_study(answer_file(1, texts={(0, 0): "Take 500 mg, and do not drive."}))
    answer = next(a for a in Answer.objects.all() if "500" in text_of(a))
    decisions.edit_answer(key_holder(study), answer.pk, answer.latest_id, "Take 5000 mg.", "Tone.")
    answer.refresh_from_db()
    assert answer.latest.holds == [
        "The edit may change the meaning: “500” became “5000”; “not” became nothing."
    ]
    assert (answer.state, text_of(answer)) == ("held", "Take 500 mg, and do not drive.")


def test_a_rule_is_previewed_before_it_is_added():
    study = open_study()
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/blinding/"
    rule = {"phrase": "DRINK", "replacement": "sip"}
    page = client.post(address, rule).text
    assert "6 answers" in page
    assert "Rest and <del>drink</del><ins>sip</ins> water" in page
    assert not study.blinding_rules.exists()
    client.post(address, rule | {"confirmed": ""})
    assert study.blinding_rules.get().replacement == "sip"


def test_an_edit_that_still_names_the_source_is_still_held(study, held):
    decisions.edit_answer(key_holder(study), held.pk, held.latest_id, f"{TELLING} Rest.", "Oops.")
    held.refresh_from_db()
    assert (held.state, held.released) == ("held", None)


def test_only_an_answer_that_was_never_released_can_be_left_out(study, held):
    holder = key_holder(study)
    seen = Item.objects.first().answer_1
    with pytest.raises(Refusal, match="may have seen"):
        decisions.exclude_answer(holder, seen.pk, seen.latest_id, "Poor.")
    decisions.exclude_answer(holder, held.pk, held.latest_id, "Cannot be blinded.")
    create_batch(study, None, 1)
    sweep()
    item = Item.objects.get(case=held.case)
    assert held not in (item.answer_1, item.answer_2)
    assert take_snapshot(study, None).study.answers_excluded == 1


def test_a_decision_takes_the_key_the_version_that_was_read_and_an_unlocked_study(study, held):
    with pytest.raises(NotFound):
        decisions.release_answer(coordinator(study), held.pk, held.latest_id)
    with pytest.raises(NotFound):
        decisions.release_answer(key_holder(open_study()), held.pk, held.latest_id)
    with pytest.raises(Refusal, match="Read it again"):
        decisions.release_answer(key_holder(study), held.pk, held.latest_id - 1)
    lock_study(study, None, "Stopped.")
    with pytest.raises(Refusal, match="locked"):
        decisions.release_answer(key_holder(study), held.pk, held.latest_id)


def test_a_rule_reaches_later_pages_and_leaves_a_review_in_hand_as_it_was():
    study = open_study()
    one, other, _ = reviewers(study)
    in_hand = take_next(one)
    decisions.add_rule(key_holder(study), "drink water", "take fluids")
    sweep()
    assert "drink water" in str(blinded_item(in_hand).answers)
    assert "take fluids" in str(blinded_item(take_next(other)).answers)
    assert BlindedText.objects.count() == 12 + 6  # Unchanged answers get no new version.

    decisions.remove_rule(key_holder(study), study.blinding_rules.get().pk)
    sweep()
    assert "take fluids" not in str([text_of(answer) for answer in Answer.objects.all()])
    assert sorted(actions("rule.")) == ["rule.added", "rule.removed"]


def test_a_rule_that_could_change_the_meaning_is_refused():
    study = open_study()
    page = sign_in(key_holder(study)).post(f"/studies/{study.slug}/blinding/", {"phrase": "do not"})
    assert "There is a problem" in page.text
    assert not study.blinding_rules.exists()


def test_a_verbatim_study_takes_no_rule():
    with pytest.raises(Refusal, match="verbatim"):
        decisions.add_rule(key_holder(open_study(blinding={"style": "verbatim"})), "kindly")


def test_an_opener_that_answers_the_question_stays():
    file = answer_file(1, texts={(0, 0): "Of course! Take it with a meal."})
    case = replace(file.cases[0], question="Can I take ibuprofen with food?")
    open_study(replace(file, cases=(case,)))
    assert "Of course! Take it with a meal." in map(text_of, Answer.objects.all())


def test_the_report_counts_items_whose_reviewers_saw_different_versions():
    study = open_study(answer_file(3))
    work(reviewers(study)[0], click("tie"))
    decisions.add_rule(key_holder(study), "drink water", "take fluids")
    sweep()
    finish(study, click("tie"))
    assert take_snapshot(study, None).study.items_with_changed_text == 2


def test_a_run_that_a_newer_one_has_overtaken_stores_nothing():
    study = open_study()
    decisions.add_rule(key_holder(study), "drink water", "take fluids")
    overtaken = runs.newest_run(study)
    decisions.add_rule(key_holder(study), "a doctor", "a clinician")
    runs.normalise_answers(overtaken)
    assert BlindedText.objects.count() == 12


def test_the_leak_audit_shows_its_progress_then_its_figures_under_codes():
    study = open_study(answer_file(40))
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/blinding/"
    assert '<progress class="long" value="60"' in client.get(address).text
    sweep()
    page = client.get(address).text
    assert "Chance is <strong>50" in page
    assert "100% of System " in page
    assert "CANARY" not in page
    assert actions("key.") == ["key.leak_audit_shown"]
    assert check_blinding(key_holder(study)).percent == 100


def test_an_emergency_disclosure_needs_a_reason_and_appears_in_the_report(study, held):
    client = sign_in(key_holder(study))
    address = f"/studies/{study.slug}/blinding/answers/{held.pk}/"
    assert "Give a reason" in client.post(address, {"action": "disclose"}).text
    for _ in range(2):  # The second is a reload.
        page = client.post(
            address, {"action": "disclose", "disclose-reason": "Overdose advice."}
        ).text
    assert f"written by <strong>{SYSTEMS[0]}" in page
    assert [d.kind for d in take_snapshot(study, coordinator(study)).disclosures] == ["emergency"]
    close(study)
    assert "Overdose advice." in client.get(f"/studies/{study.slug}/report/").text


def test_the_key_holder_edits_through_the_page(study, held):
    client = sign_in(key_holder(study))
    listed = client.get(f"/studies/{study.slug}/blinding/answers/?held&search=complaint+0").text
    address = f"/studies/{study.slug}/blinding/answers/{held.pk}/"
    assert listed.count("/blinding/answers/") == listed.count(address) == 1
    edit = {"action": "edit", "edit-version": held.latest_id, "edit-text": "Give 5 mg."}
    assert "Give 5 mg.</textarea>" in client.post(address, edit).text  # No reason yet.
    assert (
        "Why it is held" in client.post(address, edit | {"edit-reason": "Name."}, follow=True).text
    )
    held.refresh_from_db()
    client.post(address, {"action": "release", "release-version": held.latest_id})
    assert text_of(held) == "Give 5 mg."


def test_changes_are_marked_and_each_look_at_an_original_is_recorded(study, held):
    original, blinded = mark_changes("Certainly! Take **5 mg** – daily.", "Take 5 mg - daily.")
    assert [s.text.strip() for s in original if s.changed] == ["Certainly!", "**", "** –"]
    assert [s.text.strip() for s in blinded if s.changed] == ["-"]
    shown = side_by_side(key_holder(study), held.pk)
    assert "".join(span.text for span in shown.original) == TELLING
    assert actions("key.") == ["key.original_shown"]
