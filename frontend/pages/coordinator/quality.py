from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from adjudication.monitoring.quality import assess_reviewers
from adjudication.snapshot.build import take_snapshot
from cases import access
from cases.models import Member
from frontend.pages.study_page import show, study_page


@study_page(access.coordinates)
def quality(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    assessed = assess_reviewers(take_snapshot(study, member))
    rows = [
        {
            "name": reviewer.name,
            "address": reverse("member", args=[study.slug, reviewer.pk]),
            "quality": assessed[reviewer.pseudonym],
        }
        for reviewer in study.members.filter(pseudonym__in=assessed)
    ]
    return show(request, member, "study/quality.html", rows=rows)
