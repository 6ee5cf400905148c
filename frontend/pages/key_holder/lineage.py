"""The key holder's pages on overlaps, hidden cases, and what the static site shows."""

from dataclasses import asdict

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from adjudication.publishing.material import candidates_for
from cases import access
from cases.importing.splits import HIDDEN
from cases.lineage import publication
from cases.lineage.checks import lineage_advice, list_overlaps
from cases.lineage.showing import views_by_member
from cases.models import Member
from frontend.pages.study_page import PageForm, done, reason_field, show, study_page
from reviews.staffing.collections import count_hidden_sent


class HiddenExportsForm(PageForm):
    reason = reason_field("Why?", "The audit trail keeps this.")


@study_page(access.holds_key)
def lineage(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    # The button says which way, so that sending the form twice cannot switch it back.
    allowed = request.POST.get("action") == "include"
    exports = HiddenExportsForm.of(request, "include" if allowed else "withhold")
    if exports.is_valid():
        with exports.showing_refusals():
            publication.set_hidden_exports(member, allowed, **exports.cleaned_data)
            return done(request, member, "Saved.", "lineage")
    overlaps = list_overlaps(study, member)
    return show(
        request,
        member,
        "study/lineage.html",
        advice=lineage_advice(study),
        checked=overlaps is not None,
        page=Paginator(overlaps or [], 100).get_page(request.GET.get("page")),
        hidden=study.cases.filter(split=HIDDEN).count(),
        views=views_by_member(member),
        sent=count_hidden_sent(study),
        form=exports,
    )


@study_page(access.holds_key)
def publishing(request: HttpRequest, member: Member) -> HttpResponse:
    candidates = candidates_for(member)
    splits = {
        s: "Cases with no split" if s == publication.NO_SPLIT else s.title()
        for s in publication.PUBLISHABLE
    }
    if request.method == "POST":
        offered = {"splits": splits, **asdict(candidates)}
        ticked = {name: {*request.POST.getlist(name)} & {*offered[name]} for name in offered}
        publication.choose_publication(member, **ticked)
        return done(request, member, "Saved.", "publishing")
    chosen = publication.publication_of(member.study)
    return show(
        request, member, "study/publishing.html", splits=splits, offered=candidates, chosen=chosen
    )
