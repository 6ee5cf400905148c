from contextlib import AbstractContextManager
from typing import Any

from django import forms

from cases.models import Study
from frontend.pages.study_page import PageForm
from reviews.setup.revising import starting_from, version_of


class ProtocolForm(PageForm):
    """It remembers the protocol that it was filled in from, so that a stale tab undoes nothing."""

    watched: tuple[str, ...] = ()  # the sections that it writes, if not all
    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *given: Any, study: Study, **options: Any) -> None:
        super().__init__(*given, **options)
        self.study = study
        self.fields["version"].initial = version_of(study, self.watched)

    def unless_stale(self) -> AbstractContextManager[None]:
        return starting_from(self.study, self.cleaned_data["version"], self.watched)
