"""What a reviewer has done."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header

from cases import access
from cases.models import Member
from frontend.pages.study_page import study_page
from reviews.panel.profiles import profile_of
from reviews.queue.own_work import contribution_of, past_reviews
from reviews.showing.blinded import study_card
from reviews.staffing.fatigue import zone_of


@study_page(access.reviews)
def own_reviews(request: HttpRequest, reviewer: Member) -> HttpResponse:
    page = Paginator(past_reviews(reviewer), 50).get_page(request.GET.get("page"))
    context = {"card": study_card(reviewer.study), "page": page, "state": reviewer.study.state}
    with timezone.override(zone_of(profile_of(reviewer))):
        return render(request, "review/own_reviews.html", context)


@study_page(access.reviews)
def contribution(request: HttpRequest, reviewer: Member) -> HttpResponse:
    card = study_card(reviewer.study)
    context = {"card": card, "name": reviewer.name, "work": contribution_of(reviewer)}
    with timezone.override(zone_of(profile_of(reviewer))):
        response = render(request, "review/contribution.html", context)
    name = f"{card.slug}-contribution.html"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
