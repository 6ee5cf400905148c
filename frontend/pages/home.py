from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from adjudication.monitoring.agenda import agenda_of
from adjudication.monitoring.looks import looks_progress
from adjudication.rounds.kept_verdicts import kept_verdicts
from cases import access
from cases.membership.members import roles_of
from cases.models import Member
from frontend.pages.study_page import user_of
from frontend.pages.zones import zone_for
from frontend.reporting.reports import edition
from reviews.queue.own_work import outlook_of, own_progress
from reviews.showing.blinded import study_card
from reviews.showing.notices import rulings_for, unread_ruling


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships, archived = access.memberships(user_of(request)), "archived" in request.GET
    listed = memberships.filter(study__archived_at__isnull=not archived).order_by("study")
    verdicts = kept_verdicts(listed, edition())
    studies = [
        {
            "card": study_card(member.study),
            "state": member.study.state,
            "roles": roles_of(member),
            "reads_reports": access.reads_reports(member),
            "agenda": agenda_of(member, verdict=verdicts.get(member.study.slug, "")),
            "looks": member.study.state == "open"
            and access.reads_reports(member)
            and looks_progress(member.study),
            **(_as_reviewer(request, member) if access.reviews(member) else {}),
        }
        for member in listed
    ]
    studies.sort(key=lambda study: study["state"] == "unblinded")  # Work to do comes first.
    put_away = memberships.exclude(study__archived_at=None).count()
    finished = memberships.filter(study__state="unblinded").select_related(None)
    has_map = any(map(access.reads_reports, finished))
    context = {"studies": studies, "archived": archived, "put_away": put_away, "has_map": has_map}
    return render(request, "home.html", context)


def _as_reviewer(request: HttpRequest, member: Member) -> dict[str, Any]:
    own = own_progress(member)
    return {
        "own": own,
        "ruling": unread_ruling(member),
        "has_rulings": rulings_for(member).exists(),
        "outlook": outlook_of(member, own.left),
        "zone": zone_for(request, member.profile),
    }
