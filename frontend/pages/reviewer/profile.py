"""A reviewer's own pages: their consent and profile, and what they have done."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from cases import access
from cases.models import Member
from cases.normalise import rendering
from frontend.pages.background_form import BackgroundForm
from frontend.pages.reviewer.queue import go_on
from frontend.pages.study_page import study_page
from frontend.pages.zones import follow_device, zone_for
from frontend.transfers import saved_as
from reviews.panel import profiles
from reviews.protocol.document import Protocol
from reviews.protocol.language import study_text
from reviews.queue.own_work import contribution_of, past_reviews
from reviews.showing.blinded import study_card
from reviews.showing.notices import rulings_for


class JoiningForm(BackgroundForm):
    # Its value is the digest of the text that was shown, which may since have been amended.
    accepted = forms.CharField(
        label=_("Consent"),
        error_messages={"required": _("Tick the box if you agree to take part.")},
    )


@study_page(access.reviews)
def profile_page(request: HttpRequest, reviewer: Member) -> HttpResponse:
    profile, protocol = profiles.profile_of(reviewer), Protocol.stored(reviewer.study.protocol)
    joining = not profiles.has_consented(profile, protocol)
    form = (JoiningForm if joining else BackgroundForm).of(request, profile=profile)
    if form.is_valid():
        with form.showing_refusals():
            profiles.set_background(reviewer, reviewer, form.background(), form.new_conflicts())
            follow_device(request, reviewer)
            if joining:
                profiles.give_consent(reviewer, form.cleaned_data["accepted"])
            elif "accepted" not in request.POST:  # That would be a second click.
                messages.success(request, _("Your profile is saved."))
                return redirect("home")
            return go_on(reviewer)
    context = {
        "card": study_card(reviewer.study),
        "form": form,
        "joining": joining,
        "again": joining and bool(profile.consent),
        "consent_html": rendering.render(study_text(protocol, protocol.panel.consent)),
        "digest": profiles.consent_digest(protocol),
        "declared": profile.conflicts,
    }
    return render(request, "review/profile.html", context)


@study_page(access.reviews)
def own_reviews(request: HttpRequest, reviewer: Member) -> HttpResponse:
    page = Paginator(past_reviews(reviewer), 50).get_page(request.GET.get("page"))
    context = {"card": study_card(reviewer.study), "page": page, "state": reviewer.study.state}
    context["rulings"] = rulings_for(reviewer)
    with timezone.override(zone_for(request, profiles.profile_of(reviewer))):
        return render(request, "review/own_reviews.html", context)


@study_page(access.reviews)
def contribution(request: HttpRequest, reviewer: Member) -> HttpResponseBase:
    card = study_card(reviewer.study)
    context = {"card": card, "name": reviewer.name, "work": contribution_of(reviewer)}
    with timezone.override(zone_for(request, profiles.profile_of(reviewer))):
        response = render(request, "review/contribution.html", context)
    return saved_as(f"{card.slug}-contribution.html", response)
