from unittest.mock import Mock

import pytest
from django.utils import timezone

from adjudication.lifecycle.closing import unlock_study
from adjudication.lifecycle.retiring import archive_study, delete_study
from adjudication.rounds.beginning import begin_round
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases import key
from cases.material.answer_file import AnswerFile, AnswerRow
from cases.models import Case, Study
from reviews.models import Bar, Item, Profile, RoundCase
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers, clear_draft
from reviews.setup.launch import launch
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.support.rounds import (
    CASES,
    HARMFUL,
    first_round,
    next_draft,
    old_text,
    rating,
    review_to_the_end,
    text,
)
from tests.support.studies import close, coordinator, reviewers, sign_in, sweep

pytestmark = pytest.mark.django_db

# A third of the answers are in other words, and every other one of those is a point worse.
CHANGED = {f"c{n}": text(2 + n % 2 - (n % 6 == 3), remedy="Sleep") for n in range(3, CASES, 3)}


def reviewed(study):
    return set(Item.objects.filter(case__study=study).values_list("case__label", flat=True))


def test_only_changed_and_watched_cases_are_reviewed_and_a_kinder_panel_hides_nothing():
    # Bold type does not survive the blinding, so that answer is the same.
    restyled = {"c4": old_text("c4").replace("Rest", "**Rest**")}
    study = next_draft(first_round(), CHANGED | restyled, pinned=["c44"])
    study = launch(study)
    review_to_the_end(study, rating(kindness=2))
    close(study)

    design = take_snapshot(study, None).design
    last = design.looks[-1].look
    in_the_look = [c.label for c in study.cases.order_by("number")[: last.cases]]
    watched = {*HARMFUL, "c44"}
    assert watched <= reviewed(study) <= watched | CHANGED.keys()
    assert CHANGED.keys() & {*in_the_look} <= reviewed(study)
    assert {i.reviews for i in Item.objects.filter(case__study=study, case__label__in=watched)} == {
        2
    }
    worse = sum(int(label[1:]) % 6 == 3 for label in in_the_look)
    assert (design.systems, last.outcome) == (("New", "Old"), "decided")
    assert last.pairs[0].cases == len(in_the_look) < CASES
    assert last.pairs[0].difference == pytest.approx(-worse / len(in_the_look))
    rows = {row.case: row for row in design.round.cases}
    assert (rows["c1"].earlier_score, rows["c1"].did_harm, rows["c4"].unchanged) == (3, True, True)

    # What an unchanged answer did is still known two rounds on, and so is a pin.
    third = begin_round(study, None, "New")
    known = {each.case.label: each for each in RoundCase.objects.filter(case__study=third)}
    assert {label for label, each in known.items() if each.did_harm or each.pinned} == watched
    assert known["c5"].earlier_score == 3
    assert Protocol.stored(third.protocol).design.margin == 1


def test_a_floor_is_tested_again_on_answers_that_have_not_changed():
    study = next_draft(first_round(), {})
    client = sign_in(coordinator(study))
    terms = {"margin": "1", "tolerance": "20", "pinned": "c9\nc10"}
    assert (
        "no case with the id"
        in client.post(f"/studies/{study.slug}/terms/", terms | {"pinned": "c99"}).text
    )
    assert (
        "under 20% of cases"
        in client.post(f"/studies/{study.slug}/terms/", terms, follow=True).text
    )
    study = launch(Case.objects.filter(study=study).first().study)
    review_to_the_end(study, lambda each: rating()(each) | {"a-harm": ["0"]})
    floor = study.running_design.design.floor_cases
    first = set(study.cases.filter(number__lte=floor).values_list("label", flat=True))
    assert reviewed(study) == first | {*HARMFUL, "c9", "c10"}

    # This panel sees no harm in the words that the first one found harmful.
    close(study)
    floors = take_snapshot(study, None).design.looks[-1].look.floors
    assert [each.severe for each in floors] == [len(first & {*HARMFUL})] * 2 != [0, 0]
    assert_evidence_holds(study)


def test_the_panel_keeps_its_qualifications_and_its_readers_are_kept_from_what_they_read():
    earlier = first_round()
    reader, exporter, left = reviewers(earlier)
    Profile.objects.filter(member=reader).update(training="passed")
    Profile.objects.filter(member=left).update(excluded_because="Careless.")
    for member in (reader, exporter):
        member.change(observes=True)
    numbers = dict(earlier.cases.values_list("label", "number"))
    browser = sign_in(reader)
    assert "Old" in browser.get(f"/studies/{earlier.slug}/cases/{numbers['c6']}/").text

    page = sign_in(coordinator(earlier)).post(
        f"/studies/{earlier.slug}/next-round/", {"baseline": "Old"}, follow=True
    )
    assert "The new version’s are still to come." in page.text
    study = earlier.later_rounds.get().study
    assert [(m.name, m.profile.training) for m in reviewers(study)] == [
        (reader.name, "passed"),
        (exporter.name, "done"),
    ]
    assert key.sealed_texts(study, {"c6"}) == {("c6", "Old"): old_text("c6")}

    def barred(member):
        bars = Bar.objects.filter(member__study=study, member__name=member.name)
        return set(bars.values_list("case__label", flat=True))

    assert (barred(reader), barred(exporter)) == ({"c6"}, set())
    assert "warfarin" in browser.get(f"/studies/{earlier.slug}/report/").text
    assert sign_in(exporter).get(f"/studies/{earlier.slug}/export.answers").status_code == 200
    sweep("reviews")
    assert (barred(reader), len(barred(exporter))) == ({"c6", *HARMFUL}, CASES)


def test_what_cannot_begin_or_open_a_round_says_why():
    earlier = first_round()
    with pytest.raises(Refusal, match=r'no system named Older\. It has "Old"'):
        begin_round(earlier, None, "Older")
    with pytest.raises(Refusal, match="margin is too large"):
        begin_round(earlier, None, "Old", terms={"margin": 4})
    study = begin_round(earlier, None, "Old")
    with pytest.raises(Refusal, match="still to come"):
        launch(study)
    with pytest.raises(Refusal, match="deletes this draft"):
        clear_draft(study, None)

    def add(*systems):
        answers = tuple(AnswerRow("c9", name, text(4)) for name in systems)
        add_answers(study, None, AnswerFile((), answers, systems, ()))

    with pytest.raises(Refusal, match="add only that one’s answers"):
        add("New", "Newer")
    add("New")
    with pytest.raises(Refusal, match=r"has it already.*deletes this draft"):
        add("Newer")
    unlock_study(earlier, None, "A mistake.")
    with pytest.raises(Refusal, match="not unblinded"):
        begin_round(earlier, None, "Old")


def test_readers_of_a_round_beside_this_one_or_of_a_deleted_study_are_kept_out_too():
    earlier = first_round()
    reader = reviewers(earlier)[0]
    reader.change(observes=True)
    one = launch(next_draft(earlier, {}))
    number = earlier.cases.get(label="c6").number
    sign_in(reader).get(f"/studies/{earlier.slug}/cases/{number}/")
    sweep("reviews")
    close(one)
    number = one.cases.get(label="c7").number
    sign_in(one.members.get(name=reader.name)).get(f"/studies/{one.slug}/cases/{number}/")

    def barred(study):
        return set(Bar.objects.filter(case__study=study).values_list("case__label", flat=True))

    assert barred(begin_round(earlier, None, "Old")) == {"c6", "c7"}
    archive_study(earlier, None)
    delete_study(earlier, None, earlier.slug)
    sweep("adjudication")
    third = begin_round(one, None, "Old")
    assert barred(third) == {"c6", "c7"}
    quoted = RoundCase.objects.filter(case__study=third, was_quoted=True)
    assert {each.case.label for each in quoted} == {*HARMFUL}


def test_a_failure_half_way_leaves_no_draft(monkeypatch):
    earlier = first_round()
    monkeypatch.setattr("reviews.setup.next_round.add_answers", Mock(side_effect=OSError))
    with pytest.raises(OSError):  # noqa: PT011
        begin_round(earlier, None, "Old")
    sweep("adjudication")
    assert list(Study.objects.all()) == [earlier]


def test_a_double_click_begins_one_round(time_machine):
    earlier = first_round()
    time_machine.move_to(timezone.now(), tick=False)
    browser, address = sign_in(coordinator(earlier)), f"/studies/{earlier.slug}/next-round/"
    led_to = {browser.post(address, {"baseline": "Old"}).url for _ in range(2)}
    assert (len(led_to), earlier.later_rounds.count()) == (1, 1)
