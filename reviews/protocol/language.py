"""A study's words in the language of the present request."""

from functools import lru_cache

from django.utils.translation import get_language, gettext

from reviews.forms.definition import FormDefinition
from reviews.forms.wording import Wording
from reviews.protocol.document import DEFAULT_CONSENT, Protocol


def wording_of(form: FormDefinition) -> Wording:
    return _wording(form, get_language() or "en")


@lru_cache(maxsize=256)
def _wording(form: FormDefinition, language: str) -> Wording:
    return form.wording(language[:2], gettext)


def study_text(protocol: Protocol, text: str) -> str:
    """A title, instructions, feedback or the consent text."""
    theirs = wording_of(protocol.form).theirs(text)
    return gettext(text) if theirs == DEFAULT_CONSENT else theirs
