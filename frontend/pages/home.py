from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from cases import access
from cases.members import roles_of
from frontend.pages.study_page import user_of
from reviews.blinded import study_card
from reviews.own_work import own_progress


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    studies = [
        {
            "card": study_card(member.study),
            "state": member.study.state,
            "roles": roles_of(member),
            "own": own_progress(member) if access.reviews(member) else None,
            "reads_reports": access.reads_reports(member),
        }
        for member in access.memberships(user_of(request)).order_by("study")
    ]
    return render(request, "home.html", {"studies": studies})
