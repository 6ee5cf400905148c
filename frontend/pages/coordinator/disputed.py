"""Disputed items, for a coordinator to read while the study is open."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from adjudication.casebook import disputed
from cases.models import Member
from frontend.pages.study_page import show, study_page
from frontend.transfers import image_reply


@study_page(disputed.reads_disputes)
@require_safe
def disputes(request: HttpRequest, member: Member) -> HttpResponse:
    page = Paginator(disputed.readable_disputes(member), 50).get_page(request.GET.get("page"))
    rows = list(enumerate(page, page.start_index()))
    return show(request, member, "study/disputes.html", page=page, rows=rows)


@study_page(disputed.reads_disputes)
@require_safe
def dispute(request: HttpRequest, member: Member, turn: int) -> HttpResponse:
    item, slug = disputed.read_dispute(member, turn), member.study.slug
    total = disputed.readable_disputes(member).count()
    return show(
        request,
        member,
        "study/dispute.html",
        item=item,
        images=[reverse("disputed_image", args=[slug, turn, each]) for each in item.case.images],
        place=turn,
        total=total,
        list_address=reverse("disputes", args=[slug]),
        previous=turn > 1 and reverse("dispute", args=[slug, turn - 1]),
        next=turn < total and reverse("dispute", args=[slug, turn + 1]),
    )


@study_page(disputed.reads_disputes)
@require_safe
def image(request: HttpRequest, member: Member, turn: int, number: int) -> HttpResponse:
    return image_reply(disputed.disputed_image(member, turn, number))
