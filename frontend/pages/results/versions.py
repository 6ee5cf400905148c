"""Across studies: the map, and a system's versions with the comparison of two studies."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.views.decorators.http import require_safe

from adjudication.evidence_map.grid import map_of
from adjudication.evidence_map.showing import Setting, map_page
from adjudication.kept_reports.builds import sized
from adjudication.rounds.comparing.changes import comparison_page
from adjudication.rounds.comparing.studies import compare_studies
from adjudication.rounds.history import history_page
from annotate.errors import NotFound, Refusal
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, optional_line, show, study_page, user_of
from frontend.reporting.maps import map_attachment, seen_by

_HINT = "Leave it blank if that study has only one system that the other lacks."


@require_safe
def evidence_map(request: HttpRequest) -> HttpResponse:
    translation.activate(settings.LANGUAGE_CODE)
    seen = seen_by(user := user_of(request))
    own = access.memberships(user).defer("study__protocol")
    runs = frozenset(member.study.slug for member in own if access.runs(member))
    setting = Setting(timezone.get_current_timezone(), has_links=True, runs=runs)
    page = tuple(map_page(map_of(seen.results), setting))
    return render(request, "results/map.html", {"seen": seen, "page": page})


@require_safe
def download_map(request: HttpRequest, extension: str) -> HttpResponseBase:
    try:
        return map_attachment(user_of(request), extension)
    except NotFound:
        raise
    except Refusal:
        return redirect("map")  # which says what it waits for


class CompareForm(PageForm):
    earlier = forms.ChoiceField(label="Earlier study")
    before = optional_line("Its system", _HINT)
    after = optional_line("This study’s system", _HINT)


@study_page(access.reads_reports)
@require_safe
def versions(request: HttpRequest, member: Member) -> HttpResponse:
    study, seen, page = member.study, seen_by(user_of(request)), None
    form = CompareForm(request.GET if "earlier" in request.GET else None)
    others = {each.slug: f"{each.title} ({each.slug})" for each in seen.studies if each != study}
    form.offer("earlier", others)
    if form.is_valid():
        earlier, before, after = form.cleaned_data.values()
        with form.showing_refusals():
            found = sized(study, compare_studies, earlier, study.slug, member.pk, before, after)
            page = comparison_page(found)
    setting = Setting(timezone.get_current_timezone(), has_links=True)
    page = page or history_page(seen.results, study.slug, request.GET.get("system", ""), setting)
    context = {"form": form, "others": others, "page": tuple(page), "seen": seen}
    return show(request, member, "results/versions.html", **context)
