from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from adjudication.kept_reports.builds import sized
from adjudication.publishing.comparing.changes import comparison_page
from adjudication.publishing.comparing.studies import comparable, compare_studies
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page


def _system(label: str) -> forms.CharField:
    hint = "Leave it blank if that study has only one system that the other lacks."
    return forms.CharField(label=label, help_text=hint, required=False, max_length=200)


class CompareForm(PageForm):
    earlier = forms.ChoiceField(label="Earlier study")
    before = _system("Its system")
    after = _system("This study’s system")


@study_page(access.reads_reports)
@require_safe
def compare(request: HttpRequest, member: Member) -> HttpResponse:
    study, form, found = member.study, CompareForm(request.GET or None), None
    others = {
        each.study.slug: f"{each.study.title} ({each.study.slug})" for each in comparable(member)
    }
    form.offer("earlier", others)
    if form.is_valid():
        earlier, before, after = form.cleaned_data.values()
        with form.showing_refusals():
            found = sized(study, compare_studies, earlier, study.slug, member.pk, before, after)
    page = found and tuple(comparison_page(found))
    return show(request, member, "study/compare.html", form=form, others=others, comparison=page)
