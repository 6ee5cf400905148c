"""Withdrawing an import of ratings or of a judge's verdicts."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.timezone import localtime

from adjudication.external.imported.withdrawing import imports_of, withdraw_import
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, done, show, study_page


class WithdrawalForm(PageForm):
    number = forms.TypedChoiceField(label="Import", coerce=int, widget=forms.RadioSelect)
    reason = forms.CharField(label="Reason", help_text="The report prints it.", max_length=2_000)


@study_page(access.holds_key)
def imports_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, WithdrawalForm.of(request)
    imports = imports_of(study, member)
    form.offer(
        "number", {i.number: f"{i.what}, {localtime(i.at):%Y-%m-%d %H:%M %Z}" for i in imports}
    )
    if form.is_valid():
        with form.showing_refusals():
            return done(request, member, withdraw_import(study, member, **form.cleaned_data))
    return show(request, member, "study/imports.html", form=form, imports=imports)
