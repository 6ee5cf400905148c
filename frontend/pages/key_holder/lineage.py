"""The key holder's page on overlaps and hidden cases."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.importing.splits import HIDDEN
from cases.lineage.checks import lineage_advice, list_overlaps
from cases.lineage.permissions import set_hidden_exports
from cases.lineage.showing import views_by_member
from cases.models import Member
from frontend.pages.study_page import PageForm, reason_field, show, study_page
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
            set_hidden_exports(member, allowed, **exports.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("lineage", study.slug)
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
