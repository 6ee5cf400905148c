"""Editing the form; after the launch, by amendment. Until saved, the page holds the changes."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.audit.chain import sha256
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.protocol import validate
from cases.studies.changes import UNLOCKED
from frontend.pages.protocol_form import ProtocolForm
from frontend.pages.reviewer.controls import Control
from frontend.pages.setup.conditions import STORED_AS, Written, follow, without_orphans
from frontend.pages.setup.question_form import (
    QuestionForm,
    free_name,
    posted_questions,
    question_forms,
)
from frontend.pages.setup.scale_points import in_numbers, in_words
from frontend.pages.study_page import (
    LinesField,
    done,
    reason_field,
    show,
    study_page,
    tick,
)
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.forms.questions import TYPES, Question
from reviews.protocol.document import Protocol
from reviews.setup.dependants import fitted_to
from reviews.setup.revising import revise
from reviews.setup.trial import SAMPLE_CRITERIA

Sections = dict[str, dict[str, Any]]


class HeadForm(ProtocolForm):
    watched = ("study", "form", "analysis", "training")
    title = forms.CharField(
        label="Title", help_text="Reviewers see it, so name no system.", max_length=200
    )
    instructions = LinesField(label="Instructions (optional)", required=False)
    kind = forms.ChoiceField(
        label="Reviewers see",
        choices=[("pairwise", "Two answers side by side"), ("rubric", "One answer at a time")],
    )
    show_reference = tick("Show the case’s reference answer")
    show_reasoning = tick("Show each answer’s reasoning")
    marks = tick("Let reviewers mark passages")


class AmendingHeadForm(HeadForm):
    number = forms.IntegerField(widget=forms.HiddenInput)
    reason = reason_field(
        "Why does it change?",
        "The report prints this, and keeps the ratings of a changed question apart from the old. "
        "A primary question that you change becomes exploratory, and names no winner.",
    )


@study_page(access.coordinates)
def form_editor(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state not in UNLOCKED:
        return redirect("protocol", study.slug)
    protocol, action = Protocol.stored(study.protocol), request.POST.get("action", "")
    initial = study.protocol["study"] | study.protocol["form"]
    head = (HeadForm if study.state == Study.State.DRAFT else AmendingHeadForm).of(
        request, study=study, initial=initial | {"number": study.amendments.count() + 1}
    )
    marks, opened = protocol.analysis.good_from, None
    written = [
        in_words(q.as_written(), marks.get(q.name)) | {STORED_AS: q.name}
        for q in protocol.form.questions
    ]
    posted, losses = posted_questions(request.POST), list[str]()
    if request.method == "POST":
        written = [form.as_entered() for form in posted]
        with head.showing_refusals():
            follow(written, [form.written_as for form in posted])
    # Whatever is unclear about a condition is put right before the page is drawn anew.
    is_unclear = bool(head.non_field_errors()) or any("when" in form.errors for form in posted)
    if action == "save":
        questions, marks = _questions(written, posted)
        if head.is_valid() and not any(form.errors for form in posted):
            with head.showing_refusals():
                sections, losses = _revised(protocol, head.cleaned_data, written, questions, marks)
                if not losses or request.POST.get("dropping") == _digest(losses):
                    losses = []  # They are agreed to, so a refusal is all that is left to show.
                    with head.unless_stale():
                        saved = _save(member, head.cleaned_data, sections)
                    return done(request, member, saved)
    elif not is_unclear:
        opened = _rearrange(written, action, request.POST.get("type", ""))
        posted = question_forms(written)
    preview = _preview(str(head["kind"].value()), _questions(written)[0], protocol.form.case_alone)
    if action == "live":
        return render(request, "setup/form_preview.html", preview)
    titles = {name: each.title for name, each in TYPES.items()}
    context: dict[str, Any] = {"form": head, "questions": posted, "types": titles, "opened": opened}
    context |= {"losses": losses, "dropping": _digest(losses)}
    failed = is_unclear or (action == "save" and not losses)
    return show(request, member, "setup/form_editor.html", problems=failed, **context, **preview)


def _rearrange(written: list[Written], action: str, new_type: str) -> int | None:
    """Returns the place of the question to go on with."""
    deed, _, digits = action.partition("-")
    if deed == "add" and new_type in TYPES:
        written.append({"type": new_type, "label": "", **TYPES[new_type].beginning})
        return len(written) - 1
    if digits not in map(str, range(len(written))):
        return None
    question = written.pop(place := int(digits))
    if deed == "remove":
        return None
    place = min(max(place + (1 if deed == "down" else -1), 0), len(written))
    written.insert(place, question)
    return place


def _questions(
    written: list[Written], posted: list[QuestionForm] | None = None
) -> tuple[list[Question], dict[str, int]]:
    """Those that are complete, and the pass marks. What is wrong goes onto the others' forms."""
    taken, questions = {str(question.get("name")) for question in written}, []
    marks: dict[str, int] = {}
    for number, entered in enumerate(written):
        question, mark, unclear = in_numbers(entered)
        name = question.get("name") or free_name(str(question.get("label", "")), taken)
        taken.add(name)
        marks |= {name: mark} if mark else {}
        form = posted[number] if posted else None
        given = {setting: value for setting, value in question.items() if value != ""}
        given.pop(STORED_AS, None)
        try:
            questions.append(validate(Question, given | {"name": name}, "Not yet right"))
        except Refusal as refusal:
            if form and not form.errors:
                form.add_error(None, str(refusal))
        for setting in unclear:
            if form and setting not in form.errors:
                form.add_error(setting, form.fields[setting].error_messages["required"])
    return questions, marks


def _revised(
    protocol: Protocol,
    head: dict[str, Any],
    written: list[Written],
    questions: list[Question],
    marks: dict[str, int],
) -> tuple[Sections, list[str]]:
    """The settings to save, and what is lost with them."""
    both = zip(written, questions, strict=True)
    renamed = {each[STORED_AS]: question.name for each, question in both if STORED_AS in each}
    questions, losses = without_orphans(questions)
    form = {name: head[name] for name in ("kind", "show_reference", "show_reasoning", "marks")}
    form["questions"] = [question.model_dump() for question in questions]
    whole = validate(FormDefinition, protocol.form.model_dump() | form, "The form")
    mended = fitted_to(protocol, whole, marks, renamed)
    own = {"study": {name: head[name] for name in ("title", "instructions")}, "form": form}
    return own | mended.sections, losses + mended.losses


def _digest(losses: list[str]) -> str:
    return sha256("".join(losses))


def _save(member: Member, head: dict[str, Any], sections: Sections) -> str:
    made = revise(member.study, member, sections, head.get("reason", ""), head.get("number"))
    return f"Amendment {made.number} is in force." if made else "The form is saved."


def _preview(kind: str, questions: list[Question], case_alone: bool) -> dict[str, Any]:
    written = {"kind": kind, "case_alone": case_alone, "questions": questions}
    try:
        form = validate(FormDefinition, written, "No preview yet")
    except Refusal as refusal:
        return {"no_preview": str(refusal)}
    fields = fields_of(form.with_criteria(SAMPLE_CRITERIA))
    return {
        "controls": [Control(field, (), None, "") for field in fields if field.side != "b"],
        "of_each": kind == "pairwise",
    }
