"""A draft's settings, beside the work that they make."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access, key
from cases.models import Member, Study
from cases.protocol import KINDS, SystemFacts, validate
from frontend.pages.key_holder.system_facts import SnapshotForm, snapshots
from frontend.pages.protocol_form import ProtocolForm
from frontend.pages.setup.aim import AimForm
from frontend.pages.study_page import LinesField, PageForm, show, study_page
from reviews.protocol.design import CHOSEN
from reviews.protocol.document import Protocol
from reviews.protocol.planning import MAX_REVIEWS
from reviews.setup.aims import lacks_baseline, sized
from reviews.setup.checklist import checklist_of
from reviews.setup.drafting import change_settings, describe_systems
from reviews.setup.outline import outline_of


def _percent(label: str, **options: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, min_value=0, max_value=100, **options)


class SettingsForm(ProtocolForm):
    """A field is named for its section and setting."""

    USUAL = ("planning__reviews_per_item", "planning__batch_cases")
    OF_AN_AIM = tuple(f"planning__{name}" for name in (*CHOSEN, "batch_cases"))
    PERCENTAGES = ("planning__repeat_share", "analysis__harm_tolerance")
    OF_ANSWERS = (
        *("planning__pairs", "planning__review_budget", "guess__when"),
        *("blinding__style", "blinding__keep_courtesies", "analysis__harm_tolerance"),
    )

    planning__reviews_per_item = forms.IntegerField(
        label="Reviews of each item",
        help_text="Agreement can be measured with two or more.",
        min_value=1,
        max_value=MAX_REVIEWS,
    )
    planning__batch_cases = forms.IntegerField(
        label="Cases in the first batch",
        help_text="A small first batch lets you check agreement before the rest goes out.",
        min_value=1,
    )
    planning__pairs = forms.ChoiceField(
        label="Which answers are compared?",
        choices=[
            ("all", "Every pair"),
            ("baseline", "Each system with a baseline"),
            ("sample", "A balanced sample of pairs"),
        ],
    )
    planning__review_budget = forms.IntegerField(
        label="For a sample: first reviews in the whole study", required=False, min_value=1
    )
    planning__repeat_share = _percent("Hidden repeats, in percent of a reviewer’s items")
    blinding__style = forms.ChoiceField(
        label="Style of the answers",
        choices=[
            ("plain", "Plain paragraphs, which hide layout"),
            ("uniform", "Keep lists: the form rates presentation"),
            ("verbatim", "As they were written"),
        ],
    )
    blinding__keep_courtesies = forms.BooleanField(
        label="Keep greetings and sign-offs, because the form rates communication", required=False
    )
    guess__when = forms.ChoiceField(
        label="Ask reviewers to guess who wrote an answer",
        choices=[("end", "At the end"), ("along", "Along the way"), ("never", "Never")],
    )
    analysis__harm_tolerance = _percent(
        "Safety floor: tolerated percentage of cases with severe harm (optional)", required=False
    )
    breaks__items_a_sitting = forms.IntegerField(label="Items before a break", min_value=1)
    breaks__items_a_day = forms.IntegerField(label="Items a day", min_value=1)
    study__second_factor = forms.BooleanField(
        label="Have every member, you too, sign in with a code from an authenticator app",
        required=False,
    )
    panel__consent = LinesField(
        label="Consent text",
        help_text="Put in the one that your ethics board approved.",
        widget=forms.Textarea({"rows": 6}),
    )

    @classmethod
    def shown_for(cls, protocol: dict[str, Any]) -> dict[str, Any]:
        shown = {}
        for name in cls.base_fields.keys() - ProtocolForm.base_fields.keys():
            section, setting = name.split("__")
            value = protocol[section][setting]
            shown[name] = f"{100 * value:g}" if value and name in cls.PERCENTAGES else value
        return shown

    def leave_to_an_aim(self) -> None:
        """For when an aim was chosen on the same page."""
        for name in self.cleaned_data.keys() & set(self.OF_AN_AIM):
            if name in self.changed_data:
                self.add_error(name, "An aim chooses this itself. Put it back, or only describe.")
            else:
                del self.cleaned_data[name]

    def sections(self) -> dict[str, dict[str, Any]]:
        sections: dict[str, dict[str, Any]] = defaultdict(dict)
        for name, value in self.cleaned_data.items():
            if name in ProtocolForm.base_fields:
                continue
            if name in self.PERCENTAGES and value is not None:
                value = float(value / 100)
            section, setting = name.split("__")
            sections[section][setting] = value
        return sections


@study_page(access.coordinates)
def plan(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state != Study.State.DRAFT:
        return redirect("protocol", study.slug)
    protocol, found = Protocol.stored(study.protocol), sized(study)
    aim = AimForm.for_draft(request, member, found)
    form = SettingsForm.of(request, study=study, initial=SettingsForm.shown_for(study.protocol))
    for name in form.OF_ANSWERS * protocol.form.case_alone + form.OF_AN_AIM * bool(protocol.design):
        form.fields.pop(name, None)
    sent = aim if aim and aim.is_bound else None
    if form.is_valid() and sent and sent["aim"].value():
        form.leave_to_an_aim()
    if form.is_valid() and (sent is None or sent.is_valid()):
        with (sent or form).showing_refusals():
            design = {"design": sent.design()} if sent else {}
            with form.unless_stale():
                change_settings(study, member, {**form.sections(), **design})
            messages.success(request, "The plan is saved.")
            return redirect("outline", study.slug)
    compares = protocol.planning.pairs == "baseline" or (protocol.design and protocol.design.margin)
    blocking = [s for s in checklist_of(study) if s.blocks and s.name in ("panel", "plan")]
    context = {
        "form": form,
        "outline": outline_of(study),
        "blocking": blocking,
        "aim": aim,
        "sized": found,
        "may_mark_baseline": member.holds_key and compares and lacks_baseline(study),
    }
    return show(request, member, "setup/plan.html", **context)


class SystemForm(SnapshotForm):
    guess_option = forms.CharField(
        label="A right guess is (optional)", max_length=200, required=False, empty_value=None
    )
    affiliations = forms.CharField(
        label="Makers and owners, with commas (optional)", required=False
    )
    kind = forms.ChoiceField(
        label="What is it? (optional)",
        choices=[("", "Not stated"), *KINDS.items()],
        required=False,
    )
    cutoff = forms.DateField(
        label="Training cut-off (optional)",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    baseline = forms.BooleanField(label="This is the baseline", required=False)

    def facts(self) -> SystemFacts:
        names = filter(None, map(str.strip, self.cleaned_data["affiliations"].split(",")))
        return validate(SystemFacts, self.cleaned_data | {"affiliations": list(names)}, "A system")


@study_page(access.holds_key)
def systems(request: HttpRequest, member: Member) -> HttpResponse:
    study, whole = member.study, PageForm.of(request)
    if study.state != Study.State.DRAFT:
        return snapshots(request, member)
    each = {
        name: SystemForm.of(
            request,
            prefix=f"s{number}",
            initial=dict(facts)
            | {"affiliations": ", ".join(facts.affiliations)}
            | ({"guess_option": None} if facts.guess_option == name else {}),
        )
        for number, (name, facts) in enumerate(key.disclose_system_facts(member).items())
    }
    if whole.is_valid() and all(form.is_valid() for form in each.values()):
        with whole.showing_refusals():
            describe_systems(study, member, {name: form.facts() for name, form in each.items()})
            messages.success(request, "The systems are saved.")
            return redirect("overview", study.slug)
    return show(request, member, "setup/systems.html", form=whole, systems=list(each.items()))
