"""Turning an exercise into an assignment, and marking it. Every caller holds the study's lock."""

from dataclasses import asdict

from cases.blinding.versions import options_for
from cases.models import Member, Study
from cases.normalise import normalise
from reviews.forms.definition import Ratings
from reviews.forms.exercises import Exercise
from reviews.forms.responses import fields_of
from reviews.models import Assignment, Attempt


def assign_exercise(
    study: Study,
    reviewer: Member,
    exercise: Exercise,
    *,
    round: int,
    position: float,
    swapped: bool,
) -> Assignment:
    assignment = Assignment.objects.create(
        reviewer=reviewer,
        purpose=Assignment.Purpose.TRAINING,
        position=position,
        swapped=swapped and len(exercise.answers) == 2,
    )
    options = options_for(study)
    texts = [normalise(answer, options, exercise.question) for answer in exercise.answers]
    Attempt.objects.create(
        assignment=assignment,
        use=exercise.use,
        round=round,
        exercise=exercise.model_dump(mode="json"),
        parts=[[asdict(part) for part in text.parts] for text in texts],
    )
    return assignment


def mark(assignment: Assignment, ratings: Ratings) -> None:
    attempt = assignment.attempt
    exercise = Exercise(**attempt.exercise)
    attempt.passed = exercise.is_passed(assignment.shown_form, ratings)
    attempt.save(update_fields=["passed"])
    if exercise.use == "practice":
        assignment.reviewer.notices.create(
            title="You agree with the study team"
            if attempt.passed
            else "The study team sees this differently",
            lines=_compared(assignment, exercise, ratings),
            markdown=exercise.feedback,
            practice=assignment,
        )


def _compared(assignment: Assignment, exercise: Exercise, ratings: Ratings) -> list[str]:
    form, swapped = assignment.shown_form, assignment.swapped
    accepted = exercise.accepted(form)
    lines = []
    for field in fields_of(form.flattened()):
        if values := accepted.get(key := field.key(swapped=swapped)):
            expected = " or ".join(f"“{field.in_words(v, swapped=swapped)}”" for v in values)
            chosen = field.in_words(ratings[key], swapped=swapped)
            verdict = "as expected" if ratings[key] in values else f"and we expected {expected}"
            lines.append(f"{field.title} You chose “{chosen}”, {verdict}.")
    return lines
