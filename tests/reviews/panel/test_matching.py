from dataclasses import replace

import pytest

from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from cases import key
from reviews.models import Assignment, Item
from reviews.panel.conflicts import declared_conflicts, tie_to_system
from reviews.panel.profiles import Background, set_background
from reviews.staffing.matching import refer_alike
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    at_random,
    click,
    finish,
    join,
    key_holder,
    open_study,
    reviewers,
    sweep,
    systems_shown,
    take_next,
    team_of,
)

pytestmark = pytest.mark.django_db


def cases_of(member):
    return {int(a.item.case.label[-1]) for a in member.assignments.exclude(opened_at=None)}


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Mayo", "I consult for the Mayo Clinic", True),
        ("Dr. José Núñez", "nunez, jose", True),
        ("openai", "OpenAI, Inc.", True),
        ("Ana Silva", "Ana Souza", False),
        ("1", "Reviewer 1", False),
        ("None", "None of the above", False),
        ("", "Acme", False),
    ],
)
def test_names_are_compared_by_their_words(one, other, alike):
    assert refer_alike(one, other) == refer_alike(other, one) == alike


def test_nobody_gets_what_they_wrote_or_have_a_conflict_with_even_as_a_third_expert():
    file = answer_file(4, SYSTEMS, fields={2: {"institution": "St Luke's Hospital"}})
    file = replace(
        file,
        cases=(replace(file.cases[0], authors=("Ana Silva",)), *file.cases[1:]),
        answers=tuple(
            replace(a, author="ben@example.org") if n == 3 else a
            for n, a in enumerate(file.answers)
        ),
    )
    team = team_of(
        "Dr Ana Silva",
        {"name": "Ben", "email": "Ben@example.org"},
        {"name": "Cy", "conflicts": ("St Luke's",)},
        {"name": "Di", "conflicts": ("Shares in Acme",)},
        "Ed",
    )
    study = open_study(file, team=team, systems={SYSTEMS[1]: {"affiliations": ["Acme"]}})
    finish(study, at_random())
    ana, ben, cy, di, _ = reviewers(study)
    assert [{0, 1, 2, 3} - cases_of(member) for member in (ana, ben, cy)] == [{0}, {1}, {2}]
    assert {name for a in di.assignments.all() for name in systems_shown(a)} == {*SYSTEMS[::2]}
    assert Assignment.objects.filter(purpose="adjudication").exists()
    assert not progress_of(study).unfinished


def test_a_preferred_language_is_followed_and_the_snapshot_says_how_well():
    fields = {n: {"language": "es" if n < 3 else "sw"} for n in range(6)}
    readers = [{"name": name, "languages": ("español",)} for name in ("Ana", "Ben")]
    study = open_study(answer_file(6, fields=fields), team=team_of(*readers, "Cy", "Di"))
    finish(study, click("tie"))
    # One Spanish case goes to someone else, or the two readers could be compared with nobody.
    assert sorted(len(cases_of(member) & {0, 1, 2}) for member in reviewers(study)[:2]) == [2, 3]
    matched = [review.language_matched for review in take_snapshot(study, None).reviews]
    assert sorted(matched) == [False] * 7 + [True] * 5


def test_a_required_specialty_waits_for_someone_who_has_it():
    study = open_study(answer_file(3, fields={0: {"required_specialty": "Cardiology"}}))
    finish(study, click("tie"))
    [blocker] = progress_of(study).blockers
    assert blocker.what == "2 reviews cannot be staffed."
    assert blocker.remedy.startswith("Invite a reviewer in Cardiology.")

    own = reviewers(study)[0]
    set_background(own, own, Background(specialties=["cardiology"]))
    late = join(study, "Late", specialties=("Cardiology", "Geriatrics"))
    finish(study, click("tie"))
    assert [member for member in reviewers(study) if 0 in cases_of(member)] == [own, late]
    assert not progress_of(study).unfinished


@pytest.mark.parametrize("system", SYSTEMS[:2])
def test_a_late_conflict_takes_the_item_in_hand_whoever_wrote_it(system):
    study = open_study(answer_file(4), "rubric", team_of("Ana", "Ben", "Cy", "Di"))
    in_hand = take_next(ana := reviewers(study)[0])
    set_background(ana, ana, Background(), [system])
    in_hand.refresh_from_db()
    assert in_hand.state == "withdrawn"
    finish(study, lambda _: FINE_RUBRIC)
    assert {systems_shown(a)[0] for a in ana.assignments.counted()} == {*SYSTEMS[:2]} - {system}
    assert Item.objects.filter(verdicts=None).count() == 0


def test_the_key_holder_ties_a_conflict_that_names_no_system():
    team = team_of({"name": "Ana", "conflicts": ("My brother's firm",)}, "Ben", "Cy", "Di")
    study = open_study(answer_file(4), "rubric", team)
    holder = key_holder(study)
    assert [conflict.systems for conflict in declared_conflicts(holder)] == [[]]
    ids = {name: pk for pk, name in key.disclose_system_names(holder).items()}
    tie_to_system(holder, "My brother's firm", ids[SYSTEMS[0]])
    sweep("reviews")
    assert [conflict.systems for conflict in declared_conflicts(holder)] == [[SYSTEMS[0]]]
    assert {systems_shown(a)[0] for a in reviewers(study)[0].assignments.all()} == {SYSTEMS[1]}
