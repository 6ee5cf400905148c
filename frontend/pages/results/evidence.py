from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from adjudication.monitoring.dashboard.trail import TrailReader, in_words
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, optional_day, show, study_page
from frontend.reporting.downloads import record_file


class TrailForm(PageForm):
    action = forms.ChoiceField(label="What", required=False)
    who = forms.ChoiceField(label="Who", required=False)
    since = optional_day("From")
    until = optional_day("To")


@study_page(access.reads_reports)
def evidence(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, TrailForm(request.GET)
    reader = TrailReader(study, member)
    form.offer("action", {"": "Anything"} | {each: in_words(each) for each in reader.actions()})
    form.offer("who", {"": "Anyone"} | {name: name for name in sorted(reader.names.values())})
    form.is_valid()
    page = Paginator(reader.find(**form.cleaned_data), 50).get_page(request.GET.get("page"))
    records = list(study.records.defer("text"))
    context = {"form": form, "page": page, "lines": [*map(reader.line, page)], "records": records}
    return show(request, member, "study/evidence.html", **context)


@study_page(access.reads_reports)
@require_safe
def download_record(request: HttpRequest, member: Member, number: int) -> HttpResponseBase:
    return record_file(member, number)
