import json
import re
from datetime import timedelta

import pytest
import time_machine
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.lifecycle.closing import lock_study, unlock_study
from adjudication.lifecycle.erasure import erase, traces_of
from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import key
from cases.models import Answer
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds, sha256
from tests.frontend.api.calls import Program
from tests.support.studies import (
    answer_file,
    click,
    close,
    coordinator,
    finish,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    work,
)

pytestmark = pytest.mark.django_db


def test_the_database_refuses_to_alter_the_trail():
    open_study(answer_file(1))
    before = list(AuditEntry.objects.order_by("pk").values())
    statements = [
        "UPDATE audit_auditentry SET who = 'R-1'",
        "DELETE FROM audit_auditentry WHERE number = 2",
        "TRUNCATE audit_auditentry"
        if connection.vendor == "postgresql"
        else "INSERT OR REPLACE INTO audit_auditentry SELECT * FROM audit_auditentry",
    ]
    for statement in statements:
        refused = pytest.raises(IntegrityError, match="cannot be altered")
        with refused, transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(statement)
    assert list(AuditEntry.objects.order_by("pk").values()) == before


def test_the_registration_holds_the_plan_and_reveals_neither_key_nor_seed():
    one, twin = (open_study(answer_file(2), seed="SEED-CANARY") for _ in range(2))
    file = sign_in(coordinator(one)).get(f"/studies/{one.slug}/records/1.json").text
    assert sha256(file) in sign_in(coordinator(one)).get(f"/studies/{one.slug}/evidence/").text
    assert json.loads(file)["protocol"] == one.protocol
    assert "CANARY" not in file
    assert json.loads(file)["commitment"] not in twin.records.get().text


def test_a_lock_takes_a_fresh_sign_in():
    study = open_study(answer_file(1))
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/lock/"
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert "Sign in again to lock" in client.post(address, {"reason": "Enough."}).text
    sign_in(coordinator(study)).post(address, {"reason": "Enough."})
    signed = json.loads(study.records.get(kind="lock").text)
    assert (signed["signed_by"], signed["signed_with"]) == (
        coordinator(study).pseudonym,
        "a fresh sign-in",
    )


def test_what_changes_after_unblinding_is_marked_and_the_signature_is_cancelled():
    study = open_study(answer_file(3))
    work(reviewers(study)[0], click("tie"))
    close(study)
    first_unblinded = study.unblinded_at
    with pytest.raises(Refusal, match="Give a reason"):
        unlock_study(study, None, " ")
    with pytest.raises(Refusal, match="Sign in again"):
        unlock_study(study, coordinator(study), "Why not?")
    client, pages = sign_in(coordinator(study)), f"/studies/{study.slug}"
    client.post(f"{pages}/unlock/", {"reason": "Two reviewers were <late>."})
    assert "Cancelled" in client.get(f"{pages}/evidence/").text
    finish(study, click("tie"))
    exclude_reviewer(reviewers(study)[0], None, "Too quick.")
    close(study)
    report = client.get(f"{pages}/report/").text
    assert "changed after it had been unblinded" in report
    assert re.search("Reviews submitted: 4. +Reviewers excluded: 1.", report)
    assert "cancelled the signature of record 2: <q>Two reviewers were &lt;late&gt;." in report
    assert study.unblinded_at == first_unblinded
    assert_evidence_holds(study)


def test_unlocking_before_unblinding_is_reported_as_that():
    study = open_study(answer_file(1))
    lock_study(study, None, "By mistake.")
    unlock_study(study, None, "It was a mistake.")
    finish(study, click("tie"))
    close(study)
    report = sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text
    assert "The study was unlocked" in report
    assert "changed after it had been unblinded" not in report
    assert "locked with work unfinished" not in report


def test_the_trail_survives_an_erasure():
    study = open_study(answer_file(2))
    finish(study, click("a"))
    close(study)
    erase(traces_of(reviewers(study)[0], None), None)
    assert_evidence_holds(study)


def test_it_is_filtered_and_keeps_the_key_holder_s_reasons_until_unblinding():
    study = open_study(answer_file(3), team=Team(blind_coordinator=True))
    done = work(me := reviewers(study)[0], click("tie"))
    key.disclose_in_emergency(key_holder(study), Answer.objects.first(), "Is it the zebra?")
    program, trail = Program(coordinator(study)), f"studies/{study.slug}/trail"
    mine = program.get(f"{trail}?action=review&who={me.pseudonym}")["results"]
    assert [(line["action"], line["about"]) for line in mine] == [("review.submitted", "")] * len(
        done
    )
    assert not program.get(f"{trail}?until=2020-01-01")["results"]
    [line] = program.get(f"{trail}?action=key.emergency")["results"]
    assert (line["who"], line["why"]) == ("Key holder", "Shown after unblinding.")
    close(study)
    page = sign_in(coordinator(study)).get(f"/studies/{study.slug}/evidence/?action=key.emergency")
    assert "Is it the zebra?" in page.text
    assert page.text.count('data-label="What"') == 1
