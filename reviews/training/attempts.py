"""Turning an exercise into an assignment, and marking it. Every caller holds the study's lock."""

from dataclasses import asdict

from cases.blinding.versions import options_for
from cases.models import Member, Study
from reviews.forms.exercises import Exercise
from reviews.forms.fields import fields_of
from reviews.forms.questions import Ratings
from reviews.forms.wording import N_
from reviews.models import Assignment, Attempt
from reviews.protocol.language import wording_of
from reviews.showing.notices import Line

_AS_EXPECTED = N_("%(question)s You chose “%(chosen)s”, as expected.")
_OTHERWISE = N_("%(question)s You chose “%(chosen)s”, and we expected “%(expected)s”.")


def assign_exercise(
    study: Study,
    reviewer: Member,
    exercise: Exercise,
    *,
    round: int,
    position: float,
    swapped: bool,
) -> Assignment:
    from cases.normalise.turns import normalise_answer  # It would slow every start.

    assignment = Assignment.objects.create(
        reviewer=reviewer,
        purpose=Assignment.Purpose.TRAINING,
        position=position,
        swapped=swapped and len(exercise.answers) == 2,
    )
    options = options_for(study)
    texts = [normalise_answer(answer, options, exercise.question) for answer in exercise.turns()]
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
    attempt.change(passed=exercise.is_passed(assignment.shown_form, ratings))
    if exercise.use == "practice":
        assignment.reviewer.notices.create(
            title=N_("You agree with the study team")
            if attempt.passed
            else N_("The study team sees this differently"),
            lines=_compared(assignment, exercise, ratings),
            markdown=exercise.feedback,
            practice=assignment,
        )


def _compared(assignment: Assignment, exercise: Exercise, ratings: Ratings) -> list[Line]:
    form, swapped = assignment.shown_form, assignment.swapped
    accepted = exercise.accepted(form)
    lines: list[Line] = []
    for field in fields_of(form.flattened(), wording_of(form)):
        if values := accepted.get(key := field.key(swapped=swapped)):
            words = {
                "question": field.title,
                "chosen": field.in_words(ratings[key], swapped=swapped) if key in ratings else "–",
                "expected": " / ".join(field.in_words(value, swapped=swapped) for value in values),
            }
            lines.append((_AS_EXPECTED if ratings.get(key) in values else _OTHERWISE, words))
    return lines
