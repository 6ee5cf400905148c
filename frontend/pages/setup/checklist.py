"""A draft's front page, and the launch."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access, key
from cases.models import Member, Study
from frontend.pages.coordinator.batches import DeadlineForm
from frontend.pages.coordinator.panel import show_links
from frontend.pages.setup.frozen import about_to_freeze
from frontend.pages.study_page import PageForm, show, study_page
from reviews.protocol.document import Protocol
from reviews.setup.checklist import checklist_of
from reviews.setup.drafting import hand_over_key, may_hand_over_key
from reviews.setup.launch import launch
from reviews.setup.outline import outline_of
from reviews.staffing.collections import is_collecting_answers


def checklist(request: HttpRequest, member: Member) -> HttpResponse:
    steps, outline = checklist_of(member.study), outline_of(member.study)
    case_alone = Protocol.stored(member.study.protocol).form.case_alone
    return show(
        request,
        member,
        "setup/checklist.html",
        steps={step.name: step for step in steps},
        blocked=any(step.blocks for step in steps),
        outline=outline,
        may_try=access.runs(member),
        may_check=member.holds_key and outline.cases and not case_alone,
        case_alone=case_alone,
        collected=key.count_collected(member.study) and not is_collecting_answers(member.study),
        all_stated=not about_to_freeze(member.study)["unstated"],
        may_hand_over_key=may_hand_over_key(member),
    )


class LaunchForm(DeadlineForm):
    preview = forms.BooleanField(
        label="Let me see who gets what before reviewers get anything", required=False
    )
    for_import = forms.BooleanField(
        label="The ratings were collected elsewhere: give the panel only their disputes",
        required=False,
    )


@study_page(access.coordinates)
def launch_page(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state != Study.State.DRAFT:
        return redirect("overview", study.slug)
    imports = Protocol.stored(study.protocol).planning.first_reviews == "imported"
    form = LaunchForm.of(request)
    if imports:
        form.fields.clear()  # They are all about the first batch.
    if form.is_valid():
        with form.showing_refusals():
            study = launch(study, actor=member, **form.cleaned_data)
            messages.success(
                request, "The study is open. Deposit its registration, under Evidence."
            )
            if member.holds_key and (imports or form.cleaned_data["for_import"]):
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
