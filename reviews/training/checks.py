"""Hidden check items, mixed into a reviewer's queue. Every caller holds the study's lock."""

from math import ceil
from typing import Any

from django.db.models import Max, Min, Q, QuerySet

from annotate.db.prepared import Prepared
from cases.models import Member, Study
from cases.studies.chance import stream
from reviews.models import Assignment, Objection
from reviews.models.assignments import AssignmentQuerySet
from reviews.protocol.document import Protocol
from reviews.training.attempts import assign_exercise

_RETIRING = (Objection.Outcome.ANNULLED, Objection.Outcome.AGAIN, Objection.Outcome.CORRECTED)


def copies_of(check: Assignment) -> AssignmentQuerySet:
    """Everyone's assignments of the same exercise."""
    checks = Assignment.objects.filter(
        reviewer__study=check.reviewer.study_id, attempt__use="check"
    )
    exercises = checks.values_list("pk", "attempt__exercise")
    same = [pk for pk, exercise in exercises if exercise == check.attempt.exercise]
    return Assignment.objects.filter(pk__in=same)


def checks_of(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.filter(attempt__use="check")


@Prepared
def _firsts(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.live().firsts().released()


@Prepared
def _exercises_had(reviewer: Member) -> QuerySet[Assignment, Any]:
    return checks_of(reviewer.assignments.all()).values_list("attempt__exercise", flat=True)


def top_up_checks(study: Study, reviewer: Member, protocol: Protocol) -> None:
    """They are queued ahead of time, so that the count of what is left does not jump at one."""
    exercises = protocol.training.of_use("check")
    if not exercises:
        return
    had = _exercises_had.all(reviewer)
    wanted = ceil(protocol.training.check_share * _firsts.count(reviewer)) - len(had)
    if wanted <= 0:
        return
    span = (
        reviewer.assignments.firsts().unbegun().aggregate(low=Min("position"), high=Max("position"))
    )
    if span["low"] is None:
        return
    spoilt = Objection.objects.filter(
        Q(seen_by=reviewer) | Q(outcome__in=_RETIRING),
        assignment__reviewer__study=study,
        assignment__item=None,
    ).values_list("assignment__attempt__exercise", flat=True)
    seen = [(exercise["question"], tuple(exercise["answers"])) for exercise in (*had, *spoilt)]
    unseen = [
        exercise for exercise in exercises if (exercise.question, exercise.answers) not in seen
    ]
    place = study.members.filter(pk__lt=reviewer.pk).count()
    chance = stream(study.seed, "checks", place, len(had))
    for exercise in chance.sample(unseen, min(wanted, len(unseen))):
        position, swapped = chance.uniform(span["low"], span["high"]), chance.random() < 0.5
        assign_exercise(study, reviewer, exercise, round=0, position=position, swapped=swapped)
