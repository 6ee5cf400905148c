"""Instructions, practice and the test, in that order. Every caller holds the study's lock."""

from django.db.models import QuerySet

from cases.chance import stream
from cases.changes import record
from cases.models import Study
from reviews.models import Assignment, Attempt, Notice, Profile
from reviews.protocol import Protocol, TrainingSection
from reviews.staffing.restaffing import ask_recheck
from reviews.training.attempts import assign_exercise


def is_in_training(profile: Profile) -> bool:
    return profile.training in (Profile.Training.DUE, Profile.Training.BEGUN)


def next_in_course(study: Study, profile: Profile) -> Assignment | Notice | None:
    """None if there was nothing to learn."""
    training = Protocol(**study.protocol).training
    if not training.comes_first:
        _set(profile, Profile.Training.DONE)
        return None
    if profile.training == Profile.Training.DUE:
        _set(profile, Profile.Training.BEGUN)
        _assign_round(study, profile, training, with_practice=True)
        return profile.member.notices.create(
            title="Before you begin", lines=_outline(training), markdown=training.instructions
        )
    waiting = _round(profile).filter(assignment__state=Assignment.State.WAITING)
    if attempt := waiting.order_by("assignment__position").first():
        return attempt.assignment
    return _conclude(study, profile, training)


def _round(profile: Profile) -> QuerySet[Attempt]:
    return Attempt.objects.filter(assignment__reviewer=profile.pk, round=profile.round)


def _set(profile: Profile, state: Profile.Training) -> None:
    profile.training = state
    profile.save(update_fields=["training"])


def _assign_round(
    study: Study, profile: Profile, training: TrainingSection, *, with_practice: bool
) -> None:
    place = study.members.filter(pk__lt=profile.pk).count()
    chance = stream(study.seed, "test", place, profile.round)
    test = training.of_use("test")
    chance.shuffle(test)
    exercises = [*(training.of_use("practice") if with_practice else []), *test]
    for number, exercise in enumerate(exercises):
        assign_exercise(
            study,
            profile.member,
            exercise,
            round=profile.round,
            position=number / len(exercises),
            # Feedback speaks of answers A and B, so practice keeps its sides.
            swapped=exercise.use == "test" and chance.random() < 0.5,
        )


def _outline(training: TrainingSection) -> list[str]:
    lines = []
    if practice := len(training.of_use("practice")):
        lines.append(f"You start with {_items(practice)} for practice, each with feedback.")
    if test := len(training.of_use("test")):
        lines.append(
            f"A test of {_items(test)} qualifies you. The pass mark is {training.pass_mark:.0%}, "
            f"and you have {training.attempts} attempt{'s' * (training.attempts > 1)}."
        )
    return [*lines, "None of this counts in the study’s results."] if lines else []


def _items(count: int) -> str:
    return f"{count} item{'s' * (count > 1)}"


def _conclude(study: Study, profile: Profile, training: TrainingSection) -> Notice:
    marks = list(_round(profile).filter(use="test").values_list("passed", flat=True))
    notices, begin = profile.member.notices, "The study’s own items begin on the next page."
    if not marks:
        _set(profile, Profile.Training.DONE)
        return notices.create(title="You are ready", lines=[begin])
    right = marks.count(True)
    score = f"You got {right} of {len(marks)} right. The pass mark is {training.pass_mark:.0%}."
    passed = right / len(marks) >= training.pass_mark
    record(study, profile.member, "test.taken", right=right, items=len(marks), passed=passed)
    if passed:
        _set(profile, Profile.Training.PASSED)
        return notices.create(title="You have passed", lines=[score, begin])
    profile.tests_failed += 1
    profile.round += 1
    profile.save(update_fields=["tests_failed", "round"])
    if (left := training.attempts - profile.tests_failed) > 0:
        _assign_round(study, profile, training, with_practice=False)
        again = f"You have {left} more attempt{'s' * (left > 1)}, which you can take now or later."
        return notices.create(
            title="Not passed this time", lines=[score, again], markdown=training.instructions
        )
    _set(profile, Profile.Training.FAILED)
    ask_recheck(study, profile)
    return notices.create(title="Not passed", lines=[score, "That was the last attempt."])
