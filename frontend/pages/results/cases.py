"""An unblinded study's cases: the list, one case, and where each system fails."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from adjudication.casebook import listing, reading
from adjudication.casebook.filters import Filters
from adjudication.kept_reports.builds import stage_of
from adjudication.kept_reports.counts import Counted, counted_cases
from adjudication.models import Casebook
from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, View, optional_line, show, study_page
from frontend.reporting.casebooks import casebook_of
from frontend.transfers import image_reply

_CASES_A_PAGE = 25


class FilterForm(PageForm):
    search = optional_line(
        "Search", widget=forms.SearchInput({"placeholder": "Words, or a case id"})
    )

    def __init__(self, request: HttpRequest, book: Casebook) -> None:
        super().__init__(request.GET)
        telling = listing.telling_filters(book)
        for name, choices in listing.choices_in(book).items():
            if name in telling or request.GET.get(name):
                offered = choices if name == "sort" else {"": "All", **choices}
                self.fields[name] = forms.ChoiceField(required=False, choices=[*offered.items()])

    def filters(self) -> Filters | None:
        return Filters(**self.cleaned_data) if self.is_valid() else None


def _with_book(view: Callable[..., HttpResponse]) -> View:
    """Give the view the study's casebook, or say why there is none yet."""

    @study_page(access.reads_reports)
    @require_safe
    @wraps(view)
    def page(request: HttpRequest, member: Member, **route: Any) -> HttpResponse:
        study, is_waiting = member.study, "waiting" in request.GET
        if study.state != Study.State.UNBLINDED:
            return show(request, member, "results/cases/waiting.html")
        if (book := casebook_of(study, member, ask=not is_waiting)) is None:
            return show(request, member, "results/cases/waiting.html", stage=stage_of(study))
        if is_waiting:
            return redirect(request.path + _query(request, "waiting"))
        return view(request, member, book, **route)

    return page


def _query(request: HttpRequest, *without: str, **changed: object) -> str:
    """The address's own, with whatever else it carries."""
    query = request.GET.copy()
    for name in without:
        query.pop(name, None)
    for name, value in changed.items():
        query[name] = str(value)
    return f"?{query.urlencode()}" if query else ""


def _count(request: HttpRequest, member: Member) -> tuple[Counted | None, Mapping[str, int] | None]:
    """The report's count that the address names, and its cases. One that is gone has none."""
    if not (key := request.GET.get("count")):
        return None, None
    count = counted_cases(member.study, key)
    return count, count.by_case if count else {}


def _address(member: Member, number: int | None, query: str) -> str:
    return "" if number is None else reverse("case", args=[member.study.slug, number]) + query


@_with_book
def case_list(request: HttpRequest, member: Member, book: Casebook) -> HttpResponse:
    count, counted = _count(request, member)
    form = FilterForm(request, book)
    filters = form.filters()
    hits = listing.find_cases(book, filters, counted) if filters else []
    page = Paginator(hits, _CASES_A_PAGE).get_page(request.GET.get("page"))
    lines = listing.lines_of(book, member, list(page), filters or Filters(), counted)
    if count and counted == {count.said: 1} and lines:  # The link was a case's id.
        return redirect(_address(member, lines[0].number, ""))
    onward, own = _query(request, "page"), (*form.fields, "page")
    return show(
        request,
        member,
        "results/cases/list.html",
        book=book,
        form=form,
        page=page,
        rows=[(_address(member, line.number, onward), line) for line in lines],
        carried=[(name, value) for name, value in request.GET.items() if name not in own],
        is_narrowed=any(request.GET.get(name) for name in form.fields if name != "sort"),
        cleared=request.path + _query(request, *own),
        count=count,
        has_counts=counted is not None,
        total=sum(counted[hit.label] for hit in hits) if counted else 0,
    )


@_with_book
def case_page(request: HttpRequest, member: Member, book: Casebook, case: int) -> HttpResponse:
    counted = _count(request, member)[1]
    slug, original = member.study.slug, request.GET.get("text") == "original"
    shown = reading.read_case(book, member, case, original=original)
    filters = FilterForm(request, book).filters()
    hits = listing.find_cases(book, filters, counted) if filters else []
    place, before, after = listing.neighbours(book, hits, shown.judged.label)
    page = {"page": 1 + (place - 1) // _CASES_A_PAGE} if place > _CASES_A_PAGE else {}
    images = shown.case.images if shown.case else []
    return show(
        request,
        member,
        "results/cases/case.html",
        shown=shown,
        images=[reverse("unblinded_image", args=[slug, case, image]) for image in images],
        original=original,
        texts=[request.path + _query(request, "text"), _query(request, text="original")],
        place=place,
        total=len(hits),
        list_address=reverse("cases", args=[slug]) + _query(request, **page),
        previous=_address(member, before, _query(request)),
        next=_address(member, after, _query(request)),
    )


@study_page(access.reads_reports)
@require_safe
def image(request: HttpRequest, member: Member, case: int, number: int) -> HttpResponse:
    return image_reply(reading.case_image(member, case, number))


@_with_book
def faults(request: HttpRequest, member: Member, book: Casebook) -> HttpResponse:
    systems = listing.faults_by_system(book, member)
    wanted = request.GET.get("system") or book.leader
    chosen = next((each for each in systems if each["system"] == wanted), None)
    context = {"systems": systems, "chosen": chosen or next(iter(systems), None)}
    return show(request, member, "results/cases/faults.html", **context)
