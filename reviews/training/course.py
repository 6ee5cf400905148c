"""Instructions, practice and the test, in that order. Every caller holds the study's lock."""

from django.db.models import QuerySet

from cases.models import Study
from cases.studies.chance import stream
from cases.studies.changes import record
from reviews.forms.wording import N_
from reviews.models import Assignment, Attempt, Notice, Profile
from reviews.protocol.document import Protocol, TrainingSection
from reviews.showing.notices import Line
from reviews.staffing.restaffing import ask_recheck
from reviews.training.attempts import assign_exercise


def is_in_training(profile: Profile) -> bool:
    return profile.training in (Profile.Training.DUE, Profile.Training.BEGUN)


def next_in_course(study: Study, profile: Profile) -> Assignment | Notice | None:
    """None if there was nothing to learn."""
    training = Protocol.stored(study.protocol).training
    if not training.comes_first:
        profile.change(training=Profile.Training.DONE)
        return None
    if profile.training == Profile.Training.DUE:
        profile.change(training=Profile.Training.BEGUN)
        _assign_round(study, profile, training, with_practice=True)
        return profile.member.notices.create(
            title=N_("Before you begin"), lines=_outline(training), markdown=training.instructions
        )
    waiting = _round(profile).filter(assignment__state=Assignment.State.WAITING)
    if attempt := waiting.order_by("assignment__position").first():
        return attempt.assignment
    return _conclude(study, profile, training)


def _round(profile: Profile) -> QuerySet[Attempt]:
    return Attempt.objects.filter(assignment__reviewer=profile.pk, round=profile.round)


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


def _outline(training: TrainingSection) -> list[Line]:
    lines: list[Line] = []
    if practice := len(training.of_use("practice")):
        lines.append(
            (N_("First comes practice, with feedback. Items: %(items)s."), {"items": practice})
        )
    if test := len(training.of_use("test")):
        terms = {"items": test, "mark": f"{training.pass_mark:.0%}", "attempts": training.attempts}
        line = N_(
            "A test qualifies you. Items: %(items)s. Pass mark: %(mark)s. Attempts: %(attempts)s."
        )
        lines.append((line, terms))
    return [*lines, (N_("None of this counts in the study’s results."), {})] if lines else []


def _conclude(study: Study, profile: Profile, training: TrainingSection) -> Notice:
    marks = list(_round(profile).filter(use="test").values_list("passed", flat=True))
    notices = profile.member.notices
    begin: Line = (N_("The study’s own items begin on the next page."), {})
    if not marks:
        profile.change(training=Profile.Training.DONE)
        return notices.create(title=N_("You are ready"), lines=[begin])
    right = marks.count(True)
    score = (
        N_("You got %(right)s of %(items)s right. The pass mark is %(mark)s."),
        {"right": right, "items": len(marks), "mark": f"{training.pass_mark:.0%}"},
    )
    passed = right / len(marks) >= training.pass_mark
    record(study, profile.member, "test.taken", right=right, items=len(marks), passed=passed)
    if passed:
        profile.change(training=Profile.Training.PASSED)
        return notices.create(title=N_("You have passed"), lines=[score, begin])
    profile.change(tests_failed=profile.tests_failed + 1, round=profile.round + 1)
    if (left := training.attempts - profile.tests_failed) > 0:
        _assign_round(study, profile, training, with_practice=False)
        again = N_("You can try again, now or later. Attempts left: %(left)s."), {"left": left}
        return notices.create(
            title=N_("Not passed this time"), lines=[score, again], markdown=training.instructions
        )
    profile.change(training=Profile.Training.FAILED)
    ask_recheck(study, profile)
    last: Line = N_("That was the last attempt."), {}
    return notices.create(title=N_("Not passed"), lines=[score, last])
