from dataclasses import fields
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from cases.tables import limits
from frontend.pages.study_page import PageForm, StrOrPromise, optional_line
from frontend.pages.zones import ZONES
from reviews.models import Profile
from reviews.panel.profiles import Background, asked_for, begun_work
from reviews.reviewing.drafts import has_entries
from reviews.staffing.matching import lines, terms

_LISTS = ("specialties", "languages")
_OTHERS = {"specialties": _("Other specialties"), "languages": _("Other languages")}
_ENTRIES_AT_STAKE = _(
    "An item has entries that are not submitted, and they would be lost. Tick this box, or, if "
    "the conflict has nothing to do with that item, finish it first."
)


def _ticks(label: StrOrPromise) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        help_text=_("The study’s cases ask for these. Tick all that apply."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class BackgroundForm(PageForm):
    profession = optional_line(_("Profession"), _("Such as physician, nurse or pharmacist."))
    specialties_ticked = _ticks(_("Specialties"))
    specialties = optional_line(_("Specialties"), _("Separate them with commas."), 1000)
    years_in_practice = forms.IntegerField(
        label=_("Years in practice"), required=False, min_value=0, max_value=limits.YEARS
    )
    country = optional_line(_("Country"))
    languages_ticked = _ticks(_("Languages to review in"))
    languages = optional_line(_("Languages to review in"), _("Separate them with commas."), 1000)
    time_zone = forms.ChoiceField(
        label=_("Time zone"), help_text=_("The limit on a day’s work follows it."), required=False
    )
    conflicts = forms.CharField(
        label=_("Conflicts of interest"),
        help_text=_(
            "Companies, products or institutions, one on each line. Their cases and answers "
            "go to someone else. So does any item that has been begun, whatever the conflict, or "
            "its going would show who wrote it. A conflict cannot be taken back."
        ),
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 2}),
    )
    hand_back = forms.BooleanField(
        label=_("With a new conflict, give up the entries on begun items"), required=False
    )

    def __init__(self, *args: Any, profile: Profile, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = {**vars(Background.of(profile)), **self.initial}
        self._declared = profile.conflicts
        if not any(has_entries(begun.draft or {}) for begun in begun_work(profile.member)):
            del self.fields["hand_back"]
        zones = {zone: zone.replace("_", " ") for zone in sorted(ZONES)}
        self.offer("time_zone", {"": _("Take it from the reviewer’s device")} | zones)
        for name, wanted in zip(_LISTS, asked_for(profile.member.study), strict=True):
            own = {term.casefold(): term for term in self.initial[name]}
            if wanted:
                self.offer(f"{name}_ticked", {term: term for term in wanted})
                self.initial[f"{name}_ticked"] = [t for t in wanted if own.pop(t.casefold(), None)]
                self.fields[name].label = _OTHERS[name]
            else:
                del self.fields[f"{name}_ticked"]
            self.initial[name] = ", ".join(own.values())

    def clean(self) -> None:
        is_new = set(lines(self.cleaned_data.get("conflicts", ""))) - set(self._declared)
        if is_new and not self.cleaned_data.get("hand_back", True):
            self.add_error("hand_back", _ENTRIES_AT_STAKE)

    def background(self) -> Background:
        given = {field.name: self.cleaned_data[field.name] for field in fields(Background)}
        for name in _LISTS:
            ticked = self.cleaned_data.get(f"{name}_ticked", ())
            given[name] = terms(",".join([*ticked, given[name]]))
        return Background(**given)

    def new_conflicts(self) -> list[str]:
        return lines(self.cleaned_data["conflicts"])
