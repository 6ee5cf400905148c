import re
from dataclasses import asdict

import pytest

from adjudication.disputes.completion import complete_review
from adjudication.lifecycle.closing import lock_study, unblind_study
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.audit.models import AuditEntry
from annotate.errors import NotFound, Refusal
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, Wait
from reviews.setup.launch import Team
from tests.support.studies import (
    ADVICE,
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    at_random,
    click,
    coordinator,
    finish,
    key_holder,
    open_study,
    prefer,
    reviewers,
    sign_in,
    systems_shown,
    take_next,
)

pytestmark = pytest.mark.django_db
BLIND = Team(blind_coordinator=True)


def test_locking_early_takes_a_reason_and_stops_all_reviewing():
    study = open_study()
    in_hand = take_next(reviewers(study)[0])
    with pytest.raises(Refusal, match="Give a reason"):
        lock_study(study, coordinator(study), " ", signed_in_freshly=True)
    lock_study(study, coordinator(study), "Funding ended.", signed_in_freshly=True)
    with pytest.raises(Refusal, match="locked"):
        complete_review(in_hand, {"pair-preference": ["a"]})
    assert next_step(in_hand.reviewer) == Wait(Idle.CLOSED)
    assert take_snapshot(study, None).study.early_lock_reason == "Funding ended."


def test_unblinding_takes_a_locked_study_the_key_holder_and_a_fresh_sign_in():
    study = open_study(team=BLIND)
    finish(study, click("tie"))
    with pytest.raises(Refusal, match="still open"):
        unblind_study(key_holder(study), signed_in_freshly=True)
    lock_study(study, coordinator(study), signed_in_freshly=True)
    with pytest.raises(NotFound):
        unblind_study(coordinator(study), signed_in_freshly=True)
    with pytest.raises(Refusal, match="Sign in again"):
        unblind_study(key_holder(study), signed_in_freshly=False)
    unblind_study(key_holder(study), signed_in_freshly=True)
    assert AuditEntry.objects.get(action="study.unblinded").member_id == key_holder(study).pk


def test_a_snapshot_shows_no_systems_then_codes_then_names():
    study = open_study(team=BLIND, seed="SEED-CANARY")
    finish(study, lambda a: prefer(SYSTEMS[0])(a) | {"pair-reason": ["REASON-CANARY"]})

    def look():
        snapshot = take_snapshot(study, coordinator(study))
        canaries = set(re.findall(r"([A-Z]+)-CANARY", str(asdict(snapshot))))
        return {answer.system for answer in snapshot.answers}, canaries

    assert look() == ({None}, set())
    lock_study(study, coordinator(study), signed_in_freshly=True)
    codes, canaries = look()
    assert [bool(re.fullmatch("System [A-Z]", code)) for code in codes] == [True, True]
    assert canaries == set()
    unblind_study(key_holder(study), signed_in_freshly=True)
    assert look() == (set(SYSTEMS[:2]), {"ZEBRA", "OKAPI", "CASE", "REASON", "SITE", "SEED"})
    shown = AuditEntry.objects.filter(action__startswith="key.").order_by("pk")
    assert [entry.action for entry in shown] == ["key.codes_shown", "key.names_shown"]


def test_unblinding_changes_the_names_and_no_figure():
    study = open_study(answer_file(15, SYSTEMS))
    finish(study, at_random())
    lock_study(study, None)
    coded = compute_report(take_snapshot(study, None)).question("preference")
    unblind_study(key_holder(study), signed_in_freshly=True)
    named = compute_report(take_snapshot(study, None)).question("preference")
    assert coded.agreement.alpha.ci == pytest.approx(named.agreement.alpha.ci)
    ends = [sorted(x for s in q.results.systems for x in s.strength.ci) for q in (coded, named)]
    assert ends[0] == pytest.approx(ends[1])


def test_an_interim_look_needs_the_protocol_and_a_reason_and_every_report_lists_it():
    strict, lenient = open_study(), open_study(blinding={"interim_looks": True})
    with pytest.raises(Refusal, match="allows no look"):
        take_snapshot(strict, coordinator(strict), "Curious.")
    with pytest.raises(Refusal, match="Give a reason"):
        take_snapshot(lenient, coordinator(lenient), "")
    look = take_snapshot(lenient, coordinator(lenient), "Safety board.")
    later = take_snapshot(lenient, coordinator(lenient))
    assert (look.study.systems_shown, later.study.systems_shown) == ("codes", "none")
    assert [(d.kind, d.reason) for d in later.disclosures] == [("interim_look", "Safety board.")]
    assert take_snapshot(strict, None).disclosures == ()


def test_a_severe_finding_leads_to_its_case_only_once_the_study_is_unblinded():
    study = open_study(answer_file(1), "rubric")
    finish(
        study, lambda a: FINE_RUBRIC | {"a-harm": ["4" if SYSTEMS[1] in systems_shown(a) else "0"]}
    )
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/report/"
    lock_study(study, None)
    assert "complaint" not in client.get(address).text
    unblind_study(key_holder(study), signed_in_freshly=True)
    page = client.get(address).text
    [listed] = re.findall(r'href="../(cases/[^"]*)">CASE-CANARY-0</a>', page)
    assert "complaint 0" in client.get(f"/studies/{study.slug}/{listed}", follow=True).text
    alone = client.get(f"/studies/{study.slug}/export.html").getvalue().decode()
    assert '<a href="#finding-harm-1">CASE-CANARY-0</a>' in alone
    assert [advice in page for advice in ADVICE[:2]] == [False, True]
