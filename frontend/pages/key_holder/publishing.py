"""The key holder's page on what the static site shows."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.publishing.material import candidates_for
from cases import access
from cases.lineage.publication import NO_SPLIT, PUBLISHABLE, choose_publication, publication_of
from cases.models import Member
from frontend.pages.study_page import show, study_page


@study_page(access.holds_key)
def publishing(request: HttpRequest, member: Member) -> HttpResponse:
    candidates = candidates_for(member)
    splits = {s: "Cases with no split" if s == NO_SPLIT else s.title() for s in PUBLISHABLE}
    if request.method == "POST":
        offered = {"splits": splits, **asdict(candidates)}
        ticked = {name: {*request.POST.getlist(name)} & {*offered[name]} for name in offered}
        choose_publication(member, **ticked)
        messages.success(request, "Saved.")
        return redirect("publishing", member.study.slug)
    chosen = publication_of(member.study)
    return show(
        request, member, "study/publishing.html", splits=splits, offered=candidates, chosen=chosen
    )
