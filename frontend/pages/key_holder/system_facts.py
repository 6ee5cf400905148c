"""The systems' snapshots: the fields, and the key holder's page for them after the launch."""

import hashlib

from django import forms
from django.http import HttpRequest, HttpResponse

from cases import key
from cases.models import Member
from cases.protocol import SystemFacts, validate
from frontend.pages.study_page import LinesField, PageForm, done, optional_day, optional_line, show
from reviews.setup.system_facts import give_snapshots


class SnapshotForm(PageForm):
    SNAPSHOT = ("version", "prompt", "temperature", "tools", "date")

    version = optional_line("Version", "The exact name of the model.")
    prompt = LinesField(label="Prompt", required=False, max_length=20_000)
    temperature = forms.FloatField(label="Temperature", required=False, min_value=0)
    tools = optional_line("Tools", "Such as search, or none.", max_length=1000)
    date = optional_day("Date of its answers")


def snapshots(request: HttpRequest, member: Member) -> HttpResponse:
    systems, posted = [], None
    for name, facts in key.disclose_system_facts(member).items():
        # Not by place in the list, which an import could shift while the page is open.
        prefix = "s" + hashlib.sha256(name.encode()).hexdigest()[:12]
        form = SnapshotForm.of(request, action=prefix, prefix=prefix)
        if form.is_valid():
            with form.showing_refusals():
                given = validate(SystemFacts, form.cleaned_data, "The snapshot")
                give_snapshots(member.study, member, {name: given})
                return done(request, member, "The snapshot is saved.", "systems")
        posted = form if form.is_bound else posted
        systems.append((name, facts, form))
    return show(request, member, "setup/snapshots.html", form=posted, systems=systems)
