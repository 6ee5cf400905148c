from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.monitoring.agenda import agenda_of, has_held_answers
from adjudication.report.plan.changes import cards_in
from adjudication.report.plan.topics import planned_in
from annotate.wording import counted
from cases import access, key
from cases.models import Member, Study
from frontend.pages.coordinator.batches import DeadlineForm
from frontend.pages.coordinator.new_links import show_links
from frontend.pages.reviewer.controls import form_of
from frontend.pages.study_page import PageForm, done, show, study_page, tick
from frontend.transfers import image_reply
from reviews.collecting.encounter_rules import charts_of
from reviews.forms.fields import fields_of
from reviews.forms.responses import InvalidResponse, read_response
from reviews.protocol.document import Protocol
from reviews.setup.aims import sized
from reviews.setup.checklist import checklist_of
from reviews.setup.drafting import hand_over_key, may_hand_over_key
from reviews.setup.launch import launch
from reviews.setup.outline import outline_of
from reviews.setup.round_terms import terms_in_words
from reviews.setup.rounds import round_of
from reviews.setup.system_facts import count_without_snapshot
from reviews.setup.trial import trial_image, trial_item
from reviews.staffing.collections import is_collecting_answers


def checklist(request: HttpRequest, member: Member) -> HttpResponse:
    steps, outline = checklist_of(member.study), outline_of(member.study)
    case_alone = Protocol.stored(member.study.protocol).form.case_alone
    return show(
        request,
        member,
        "setup/checklist.html",
        steps={step.name: step for step in steps},
        task=agenda_of(member, steps=steps).running[0],
        held=has_held_answers(member.study),
        blocked=any(step.blocks for step in steps),
        outline=outline,
        may_try=access.runs(member),
        may_check=member.holds_key and outline.cases and not case_alone,
        case_alone=case_alone,
        to_work_up=charts_of(member.study).exists(),
        has_tests=charts_of(member.study).exclude(content__tests=[]).exists(),
        collected=key.count_collected(member.study) and not is_collecting_answers(member.study),
        all_stated=not about_to_freeze(member.study)["unstated"],
        terms=_terms(member.study),
        may_hand_over_key=may_hand_over_key(member),
    )


def _terms(study: Study) -> str:
    return " ".join(terms_in_words(study)) if round_of(study) else ""


class LaunchForm(DeadlineForm):
    preview = tick("Let me see who gets what before reviewers get anything")
    for_import = tick("The ratings were collected elsewhere: give the panel only their disputes")


@study_page(access.coordinates)
def launch_page(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state != Study.State.DRAFT:
        return redirect("overview", study.slug)
    imports = Protocol.stored(study.protocol).planning.first_reviews == "imported"
    form = LaunchForm.of(request)
    if imports:
        form.fields.clear()  # They are all about the first batch.
    elif study.protocol.get("design"):
        del form.fields["for_import"]
    if form.is_valid():
        with form.showing_refusals():
            study = launch(study, actor=member, **form.cleaned_data)
            messages.success(
                request, "The study is open. Deposit its registration, under Evidence."
            )
            if member.holds_key and (imports or form.cleaned_data.get("for_import")):
                return redirect("import_ratings", study.slug)
            if form.cleaned_data.get("preview") and study.batches.exists():
                return redirect("batch", study.slug, 1)
            return redirect("overview", study.slug)
    return show(
        request,
        member,
        "setup/launch.html",
        form=form,
        imports=imports,
        steps=[step for step in checklist_of(study) if step.state != "done"],
        outline=outline_of(study),
        sized=sized(study),
        terms=_terms(study),
        **about_to_freeze(study),
    )


class KeyHolderForm(PageForm):
    name = forms.CharField(label="Key holder’s name", max_length=200)


@study_page(access.coordinates)
def hand_over_page(request: HttpRequest, member: Member) -> HttpResponse:
    if not may_hand_over_key(member):
        return redirect("overview", member.study.slug)
    form = KeyHolderForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            holder, token = hand_over_key(member, form.cleaned_data["name"])
            return show_links(request, member, {holder: token})
    return show(request, member, "setup/hand_over.html", form=form)


def about_to_freeze(study: Study) -> dict[str, Any]:
    planned = planned_in(study.protocol)
    gaps = {"Plan": [topic.title.lower() for topic, words in planned.items() if not words]}
    for card in cards_in([study.protocol], ()):
        gaps[f"{card.title} card"] = ["all of it"] if card.is_blank else card.unstated
    if not study.protocol["form"]["case_alone"] and (systems := count_without_snapshot(study)):
        gaps["Snapshots"] = [f"{counted(systems, 'system')}, for the key holder to describe"]
    unstated = [f"{where}: {', '.join(lacking)}." for where, lacking in gaps.items() if lacking]
    return {"planned": planned, "unstated": unstated}


@study_page(access.runs)
def trial(request: HttpRequest, member: Member, turn: int) -> HttpResponse:
    item, response = trial_item(member, turn), dict(request.POST.lists())
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            read_response(fields_of(item.form), response, swapped=False)
        except InvalidResponse as invalid:
            problems = invalid.problems
        else:
            return done(
                request, member, "That review was complete. Nothing was stored.", "trial", turn + 1
            )
    context = form_of(item, response, problems, marking=True)
    return show(request, member, "setup/trial.html", image_base=f"{request.path}image/", **context)


@study_page(access.runs)
def trial_image_page(request: HttpRequest, member: Member, turn: int, number: int) -> HttpResponse:
    return image_reply(trial_image(member, turn, number))
