from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.models import Member
from frontend.pages.key_holder.collecting import forms
from frontend.pages.study_page import PageForm, show, study_page
from reviews.collecting import steering, watching, writers
from reviews.collecting.listing import list_models, unlist
from reviews.collecting.owed import estimate
from reviews.collecting.settings import EncounterSettings
from reviews.models.respondent_kinds import Kind
from reviews.setup.simulator_check import begin_check

_Deeds = dict[PageForm, Callable[[dict[str, Any]], object]]


@study_page(access.holds_key)
def models_page(request: HttpRequest, member: Member) -> HttpResponse:
    return _calls_page(request, member, Kind.MODELS)


@study_page(access.holds_key)
def judges_page(request: HttpRequest, member: Member) -> HttpResponse:
    return _calls_page(request, member, Kind.JUDGES)


def _calls_page(request: HttpRequest, member: Member, kind: Kind) -> HttpResponse:
    study, of_judges = member.study, kind == Kind.JUDGES
    mending = watching.to_mend(member, kind, request.GET.get("change", ""))
    listing = (forms.JudgeForm if of_judges else forms.ModelForm).of(
        request, "list", initial=mending
    )
    listing.offer("endpoint", {name: name for name in settings.ENDPOINTS})
    start, removal = forms.StartForm.of(request, "start"), forms.RemovalForm.of(request, "remove")
    section = "judges" if of_judges else "systems"
    deeds: _Deeds = {
        listing: lambda _: list_models(study, member, {section: listing.by_name()}, "The model"),
        removal: lambda given: unlist(member, given["respondent"]),
        start: lambda given: steering.start(study, member, kind, **start.terms()),
    }
    encounter = None if of_judges else watching.encounter_of(member)
    parts = _encounter_forms(request, member, encounter.settings, deeds) if encounter else {}
    context, done = _steered(request, member, kind, deeds)
    if done:
        return redirect(request.path)
    progress = context["progress"]
    is_idle = not (progress and progress.is_under_way)
    listed = watching.listed(member, kind) if is_idle or progress.state == "paused" else []
    context |= {"estimate": is_idle and estimate(study, member, kind), "mending": mending}
    context |= {"listing": listing, "start": start, "listed": listed}
    context |= {
        "encounter": encounter and encounter.settings,
        "listed_encounter": encounter,
        **parts,
    }
    return show(request, member, "collecting/calls.html", is_on=bool(settings.ENDPOINTS), **context)


def _encounter_forms(
    request: HttpRequest, member: Member, listed: EncounterSettings, deeds: _Deeds
) -> dict[str, PageForm]:
    """Each sets one part of `[encounter]`, and keeps the others."""
    known = listed.model_dump()

    def save(changed: dict[str, Any]) -> None:
        list_models(member.study, member, {"encounter": known | changed}, "The encounter")

    limits = forms.LimitsForm.of(request, "limits", initial=known)
    found: dict[str, PageForm] = {"limits": limits}
    deeds[limits] = save
    for role, kind in (("patient", forms.PatientForm), ("laboratory", forms.LaboratoryForm)):
        found[role] = form = kind.of(request, role, prefix=role, initial=known[role])
        form.offer("endpoint", {name: name for name in settings.ENDPOINTS})
        deeds[form] = partial(lambda role, given: save({role: given}), role)
    deeds[PageForm.of(request, "no_laboratory")] = lambda _: save(
        {"laboratory": None, "invent_results": False}
    )
    return found


@study_page(access.holds_key)
def simulator_page(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.SampleForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            founder = begin_check(member.study, member, form.cleaned_data["turns"])
            return redirect("overview", founder.study.slug)
    return show(request, member, "collecting/simulator.html", form=form)


@study_page(access.holds_key)
def people_page(request: HttpRequest, member: Member) -> HttpResponse:
    progress = watching.progress_of(member.study, member, Kind.PEOPLE)
    present = {"writers": [writer.pk for writer, _ in progress.writers] if progress else []}
    asking = forms.WritingForm.of(request, "ask")
    changing = forms.WritersForm.of(request, "change", initial=present)
    names = dict(writers.possible_writers(member.study).values_list("pk", "name"))
    for form in (asking, changing):
        form.offer("writers", names)
    asking.fit_to(encounter := watching.encounter_of(member))
    deeds: _Deeds = {
        asking: lambda given: writers.ask_clinicians(
            member, given.pop("writers"), given, **asking.terms(given)
        ),
        changing: lambda given: writers.change_writers(member, given["writers"]),
    }
    context, done = _steered(request, member, Kind.PEOPLE, deeds)
    if done:
        return redirect(request.path)
    context |= {"asking": asking, "changing": changing, "has_panel": bool(names)}
    context |= {"listed_encounter": encounter}
    return show(request, member, "collecting/people.html", **context)


def _steered(
    request: HttpRequest, member: Member, kind: Kind, deeds: _Deeds
) -> tuple[dict[str, Any], bool]:
    """Does what was posted. Returns what every such page shows, and whether it was done."""
    study, cap = member.study, forms.CapForm.of(request, "resume")
    deeds |= {
        cap: lambda given: steering.resume(study, member, kind, given["cap"]),
        PageForm.of(request, "pause"): lambda _: steering.pause(study, member, kind),
        PageForm.of(request, "finish"): lambda _: steering.finish(study, member, kind),
        PageForm.of(request, "discard"): lambda _: steering.discard(study, member, kind),
    }
    posted = next((form for form in deeds if form.is_bound), None)
    if posted and posted.is_valid():
        with posted.showing_refusals():
            deeds[posted](dict(posted.cleaned_data))
            return {}, True
    progress = watching.progress_of(study, member, kind)
    return {"form": posted, "cap": cap, "progress": progress, "kind": kind}, False
