"""Disputed items and objections, for a coordinator to read while the study is open."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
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
    listed = _listed(request, disputed.readable_disputes(member))
    return show(request, member, "study/disputes.html", **listed)


@study_page(disputed.reads_disputes)
@require_safe
def objections(request: HttpRequest, member: Member) -> HttpResponse:
    readable = disputed.readable_objections(member)
    withheld = disputed.objections_in(member.study).count() - readable.count()
    listed = _listed(request, readable)
    return show(request, member, "study/objections.html", withheld=withheld, **listed)


def _listed(request: HttpRequest, readable: QuerySet[Any]) -> dict[str, Any]:
    page = Paginator(readable, 50).get_page(request.GET.get("page"))
    return {"page": page, "rows": list(enumerate(page, page.start_index()))}


@study_page(disputed.reads_disputes)
@require_safe
def dispute(request: HttpRequest, member: Member, turn: int) -> HttpResponse:
    item, slug = disputed.read_dispute(member, turn), member.study.slug
    images = [reverse("disputed_image", args=[slug, turn, each]) for each in item.case.images]
    turning = _turning("dispute", slug, turn, disputed.readable_disputes(member).count())
    return show(request, member, "study/dispute.html", item=item, images=images, **turning)


@study_page(disputed.reads_disputes)
@require_safe
def objection(request: HttpRequest, member: Member, turn: int) -> HttpResponse:
    item, slug = disputed.read_objection(member, turn), member.study.slug
    numbers = item.case.images if item.case else ()
    images = [reverse("objected_image", args=[slug, turn, each]) for each in numbers]
    turning = _turning("objection", slug, turn, disputed.readable_objections(member).count())
    return show(request, member, "study/objection.html", item=item, images=images, **turning)


def _turning(page: str, slug: str, turn: int, total: int) -> dict[str, Any]:
    return {
        "place": turn,
        "total": total,
        "list_address": reverse(f"{page}s", args=[slug]),
        "previous": turn > 1 and reverse(page, args=[slug, turn - 1]),
        "next": turn < total and reverse(page, args=[slug, turn + 1]),
    }


@study_page(disputed.reads_disputes)
@require_safe
def image(request: HttpRequest, member: Member, turn: int, number: int) -> HttpResponse:
    return image_reply(disputed.disputed_image(member, turn, number))


@study_page(disputed.reads_disputes)
@require_safe
def objected_image(request: HttpRequest, member: Member, turn: int, number: int) -> HttpResponse:
    return image_reply(disputed.objected_image(member, turn, number))
