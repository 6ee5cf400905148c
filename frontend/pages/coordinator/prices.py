from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.wording import counted
from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, reason_field, show, study_page
from frontend.uploaded_files import saved_upload
from reviews.protocol.document import Protocol
from reviews.setup.prices import set_prices


class PricesForm(PageForm):
    file = forms.FileField(
        label="Price list",
        help_text="A spreadsheet with the columns Test and Price. A test that is not in it is "
        "reported as unpriced, and never as free.",
    )
    region = forms.CharField(label="Where do these prices hold?", max_length=200)
    day = forms.DateField(label="As of", widget=forms.DateInput({"type": "date"}))
    currency = forms.CharField(label="Currency", help_text="Such as EUR.", max_length=20)
    reason = reason_field("Why does the protocol change?", "The report prints this.")


@study_page(access.coordinates)
def prices(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PricesForm.of(request)
    if study.state == Study.State.DRAFT:
        del form.fields["reason"]
    if form.is_valid():
        given = dict(form.cleaned_data)
        with form.showing_refusals(), saved_upload(given.pop("file")) as path:
            tests = counted(set_prices(study, member, path, **given), "test")
            messages.success(request, f"The price list is saved, with {tests}.")
            return redirect("prices", study.slug)
    present = Protocol.stored(study.protocol).analysis.prices
    return show(request, member, "study/prices.html", form=form, present=present)
