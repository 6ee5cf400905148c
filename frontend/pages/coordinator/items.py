from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from adjudication.monitoring.dashboard.items import find_items, line_of, sees_cases
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page

_STATUSES = {
    "": "Any",
    "waiting": "Waiting for reviews",
    "disputed": "With a third expert",
    "settled": "Has a verdict",
    "harm": "Flagged for severe harm",
}


class SearchForm(PageForm):
    search = forms.CharField(label="Case or reviewer", required=False, max_length=200)
    status = forms.ChoiceField(label="State", required=False, choices=list(_STATUSES.items()))
    batch = forms.IntegerField(label="Batch", required=False, min_value=1, max_value=100_000)


@study_page(access.coordinates)
def items(request: HttpRequest, member: Member) -> HttpResponse:
    form, with_case = SearchForm(request.GET), sees_cases(member.study, member)
    if not with_case:
        del form.fields["search"]
    form.is_valid()
    found = find_items(member.study, member, **form.cleaned_data)
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    lines = [line_of(item, with_case=with_case) for item in page]
    context = {"form": form, "page": page, "lines": lines, "with_case": with_case}
    return show(request, member, "study/items.html", **context)
