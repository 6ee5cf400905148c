from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.http import require_safe

from adjudication.looks.pilots import copy_with_pilot
from annotate.errors import NotFound
from cases import access
from cases.models import Member
from frontend.pages.setup.aim import aim_field
from frontend.pages.setup.purpose import purpose_field, rung_field
from frontend.pages.study_page import PageForm, show, study_page, user_of
from reviews.protocol.design import usual_margin
from reviews.protocol.document import load_protocol
from reviews.setup.aims import with_design
from reviews.setup.drafting import new_study
from reviews.setup.purposes import with_placing
from reviews.setup.templates import PURPOSES, example_file, template_cards


class TitleForm(PageForm):
    title = forms.CharField(
        label="Title (optional)",
        help_text="Reviewers see it, so name no system.",
        required=False,
        max_length=200,
    )


class TemplateForm(TitleForm):
    template = forms.ChoiceField(
        label="What kind of study is it?",
        help_text="You can change every question afterwards.",
        widget=forms.RadioSelect,
    )
    aim = aim_field()
    purpose = purpose_field()
    rung = rung_field()


def new_study_page(request: HttpRequest) -> HttpResponse:
    user, cards = user_of(request), template_cards()
    if not user.creates_studies:
        raise NotFound
    translation.activate(settings.LANGUAGE_CODE)
    form = TemplateForm.of(request, initial={"aim": "best", "template": cards[0].name})
    form.offer("template", {card.name: card.title for card in cards})
    if form.is_valid():
        with form.showing_refusals():
            protocol = load_protocol(form.cleaned_data["template"]).protocol
            aim, question = form.cleaned_data["aim"], protocol.open_to_an_aim
            if aim and question and not protocol.study.pilot:
                margin = usual_margin(question) if aim == "non-inferior" else None
                protocol = with_design(protocol, {"aim": aim, "margin": margin})
            elif aim:
                messages.info(request, "This kind of study describes, and does not stop early.")
            protocol = with_placing(protocol, *map(form.cleaned_data.get, ("purpose", "rung")))
            founder = new_study(user, protocol, form.cleaned_data["title"])
            return redirect("overview", founder.study.slug)
    chosen = form["template"].value()
    groups = [
        (words, own, any(card.name == chosen for card in own))
        for purpose, words in PURPOSES.items()
        if (own := [card for card in cards if card.purpose == purpose])
    ]
    return render(request, "setup/new_study.html", {"form": form, "groups": groups, "cards": cards})


@require_safe
def example(request: HttpRequest, template: str) -> HttpResponse:
    if not user_of(request).creates_studies:
        raise NotFound
    # With the mark by which Excel knows UTF-8.
    content = example_file(template).read_text("utf-8").encode("utf-8-sig")
    headers = {"Content-Disposition": f'attachment; filename="{template}-example.csv"'}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


@study_page(access.coordinates)
def copy_page(request: HttpRequest, member: Member) -> HttpResponse:
    form = TitleForm.of(request, initial={"title": member.study.title})
    if form.is_valid():
        with form.showing_refusals():
            founder = copy_with_pilot(member.study, member, form.cleaned_data["title"])
            messages.success(request, "Copied. Add the new answers, and send the panel its links.")
            return redirect("overview", founder.study.slug)
    return show(request, member, "setup/copy.html", form=form)
