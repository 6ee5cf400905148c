import pytest

from adjudication.disputes.completion import complete_review
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.pipeline import read_answers
from reviews.models import Item
from reviews.panel.profiles import consent_digest, give_consent
from reviews.protocol.document import Protocol, read_protocol, template_names
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToConsent
from reviews.reviewing.drafts import save_draft
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.launch import earlier_study
from reviews.setup.templates import example_file
from tests.support.studies import (
    amend_with,
    answer_file,
    click,
    finish,
    open_study,
    protocol_file,
    reviewers,
    sign_in,
    take_next,
)

pytestmark = pytest.mark.django_db
SAFER = {"questions": [{"name": "preference", "label": "Which is safer?", "type": "preference"}]}


@pytest.mark.parametrize("template", template_names())
def test_the_text_that_is_offered_for_editing_is_the_protocol(template):
    needy = template in ("criteria", "exam", "guideline")
    study = open_study(read_answers(example_file(template)) if needy else answer_file(1), template)
    assert read_protocol(protocol_text(study), "").protocol == Protocol(**study.protocol)


def test_a_begun_item_and_its_draft_keep_their_form_and_versions_are_not_pooled():
    study = open_study()
    begun = take_next(reviewer := reviewers(study)[0])
    save_draft(begun, {"pair-reason": ["So far"]})
    amend_with(study, "Safety is the point.", form=SAFER)

    page = sign_in(reviewer).get(f"/review/{begun.token}/").text
    assert "Which answer is better?" in page
    assert "So far" in page
    complete_review(begun, {"pair-preference": ["tie"]})
    finish(study, click("tie"))
    versions = [{a.form.version for a in item.assignments.all()} for item in Item.objects.all()]
    assert sorted(versions, key=min) == [{1}] + [{2}] * 5

    snapshot = take_snapshot(study, None)
    assert [(row.reason, row.sections) for row in snapshot.amendments] == [
        ("Safety is the point.", ("form",))
    ]
    questions = compute_report(snapshot).questions
    assert sorted(question.agreement.pairable_items for question in questions) == [1, 5]
    assert earlier_study(answer_file(), protocol_file()) == study


def test_a_new_consent_text_must_be_accepted_before_the_next_case():
    study = open_study()
    reviewer, old = reviewers(study)[0], consent_digest(Protocol(**study.protocol))
    amend_with(study, panel={"consent": "New terms."})
    assert next_step(reviewer) == ToConsent()
    with pytest.raises(Refusal, match="has just been changed"):
        give_consent(reviewer, old)


@pytest.mark.parametrize(
    ("change", "reason", "number", "message"),
    [
        (("", ""), "Why not.", 1, "already has"),
        (("= 48", "= 24"), " ", 1, "Give a reason"),
        (("= 48", "= 24"), "Slow.", 2, "has been made since"),
        (('"plain"', '"uniform"'), "Leaks.", 1, "blinding.style cannot change"),
        (("= 48", "= "), "Slow.", 1, "is not TOML"),
    ],
)
def test_a_faulty_amendment_changes_nothing(change, reason, number, message):
    study = open_study(answer_file(1))
    with pytest.raises(Refusal, match=message):
        amend(study, None, protocol_text(study).replace(*change), reason, number=number)
    assert not study.amendments.exists()
