"""Editing the training: its instructions and its exercises. After the launch, by amendment."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.errors import NotFound, Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED
from frontend.pages.protocol_form import ProtocolForm
from frontend.pages.study_page import LinesField, done, reason_field, show, study_page
from reviews.forms.definition import FormDefinition
from reviews.forms.exercises import Exercise, rated_in
from reviews.forms.questions import Question, Target
from reviews.protocol.document import Protocol
from reviews.setup.revising import revise

USES = {
    "practice": "Practice, with feedback",
    "test": "The qualifying test",
    "check": "A check, hidden among the real items",
}
_OF: dict[Target, str] = {"pair": "", "answer_1": "First answer: ", "answer_2": "Second answer: "}


class _Revision(ProtocolForm):
    watched = ("form", "training")

    def ask_why(self) -> None:
        if self.study.state != Study.State.DRAFT:
            self.fields["reason"] = reason_field("Why does it change?", "The report prints this.")
            number = self.study.amendments.count() + 1
            self.fields["number"] = forms.IntegerField(widget=forms.HiddenInput, initial=number)

    def save(self, member: Member, training: dict[str, Any]) -> None:
        self.is_valid()  # An exercise is removed whatever its fields hold.
        with self.unless_stale():
            reason, number = self.cleaned_data.get("reason", ""), self.cleaned_data.get("number")
            revise(self.study, member, {"training": training}, reason, number)


class TrainingForm(_Revision):
    instructions = LinesField(label="Instructions to read first (optional)", required=False)
    pass_mark = forms.FloatField(
        label="Pass mark of the test, in percent", min_value=1, max_value=100
    )
    attempts = forms.IntegerField(label="Attempts at the test", min_value=1, max_value=100)


class ExerciseForm(_Revision):
    use = forms.ChoiceField(label="It is for", choices=[*USES.items()], widget=forms.RadioSelect)
    question = LinesField(label="Question")
    answer_1 = LinesField(label="Answer")
    answer_2 = LinesField(label="Second answer")
    reference = LinesField(label="Reference answer (optional)", required=False)
    guideline = LinesField(label="Guideline (optional)", required=False)
    criteria = LinesField(label="Criteria", help_text="One on each line.")
    feedback = LinesField(label="Feedback after practice (optional)", required=False)

    def ask_of(self, form: FormDefinition, exercise: Exercise | None) -> None:
        """A group of tick boxes for each rating that could be expected."""
        self.form, self.expectations = form, {}
        if exercise:
            answers = dict(zip(("answer_1", "answer_2"), exercise.answers, strict=False))
            self.initial.update(dict(exercise) | answers, criteria="\n".join(exercise.criteria))
        unused = {"answer_2": form.kind != "pairwise", "criteria": not form.needs_criteria}
        self.fields = {name: each for name, each in self.fields.items() if not unused.get(name)}
        accepted = exercise.accepted(form) if exercise else {}
        for question, target in self._rated():
            name = f"expected-{question.name}-{target}"
            self.expectations[name] = question, target
            self.initial[name] = [*map(str, accepted.get((question.name, target), ()))]
            self.fields[name] = forms.MultipleChoiceField(
                label=_OF[target] * (form.kind == "pairwise") + question.label,
                choices=[(str(option.value), option.label) for option in question.choices],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

    def _lines(self, name: str) -> list[str]:
        text = (self[name].value() or "") if name in self.fields else ""
        return [line.strip() for line in text.splitlines() if line.strip()]

    def _rated(self) -> Iterator[tuple[Question, Target]]:
        try:
            questions = rated_in(self.form, self._lines("criteria"), self["answer_1"].value() or "")
        except Refusal:  # Saving says what is wrong with the dialogue.
            questions = []
        yield from ((q, t) for q in questions if q.choices for t in self.form.targets(q))

    def exercise(self) -> dict[str, Any]:
        given = self.cleaned_data
        expected: dict[str, dict[str, list[Any]]] = {}
        for name, (question, target) in self.expectations.items():
            if values := [o.value for o in question.choices if str(o.value) in given[name]]:
                expected.setdefault(question.name, {})[target] = values
        if not expected:
            rated_in(self.form, (), given["answer_1"])  # A faulty dialogue leaves nothing to tick.
            raise Refusal("Tick the ratings that count as right, for at least one question.")
        texts = ("use", "question", "reference", "guideline", "feedback")
        return {name: given[name] for name in texts} | {
            "answers": [given[name] for name in ("answer_1", "answer_2") if name in given],
            "criteria": self._lines("criteria"),
            "expected": expected,
        }


@study_page(access.coordinates)
def training_page(request: HttpRequest, member: Member) -> HttpResponse:
    if member.study.state not in UNLOCKED:
        return redirect("protocol", member.study.slug)
    training = Protocol.stored(member.study.protocol).training
    now = dict(training) | {"pass_mark": f"{100 * training.pass_mark:.10g}"}
    (form := TrainingForm.of(request, study=member.study, initial=now)).ask_why()
    if form.is_valid():
        with form.showing_refusals():
            given = {name: form.cleaned_data[name] for name in ("instructions", "attempts")}
            form.save(member, given | {"pass_mark": form.cleaned_data["pass_mark"] / 100})
            return done(request, member, "The training is saved.", "training")
    exercises = [(USES[each.use], each.question) for each in training.exercises]
    return show(request, member, "setup/training.html", form=form, exercises=exercises)


@study_page(access.coordinates)
def exercise_page(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    """The number after the last is that of a new one."""
    protocol, action = Protocol.stored(member.study.protocol), request.POST.get("action")
    if member.study.state not in UNLOCKED or protocol.form.case_alone:
        return redirect("protocol", member.study.slug)
    if not 0 < number <= len(exercises := protocol.training.exercises) + 1:
        raise NotFound
    own = exercises[number - 1] if number <= len(exercises) else None
    (form := ExerciseForm.of(request, study=member.study)).ask_of(protocol.form, own)
    form.ask_why()
    if action == "remove" or (action == "save" and form.is_valid()):
        with form.showing_refusals():
            stored = [each.model_dump(mode="json") for each in exercises]
            stored[number - 1 : number] = [] if action == "remove" else [form.exercise()]
            form.save(member, {"exercises": stored})
            return done(request, member, "The training is saved.", "training")
    varies = protocol.form.needs_criteria or protocol.form.needs_steps
    context = {"form": form, "number": number, "is_new": own is None, "varies": varies}
    return show(request, member, "setup/exercise.html", **context)
