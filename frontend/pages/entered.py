"""What a reviewer sent and the study refused, in the form's own words."""

from django.http import HttpRequest
from django.utils.translation import gettext

from annotate.errors import Refusal
from frontend.pages.study_page import user_of
from reviews.assigning.opening import assignment_for
from reviews.forms.fields import fields_of
from reviews.forms.marks import TAGS, entered_marks
from reviews.forms.responses import is_asked
from reviews.showing.blinded import blinded_item

_WITH_THE_FORM = ("review", "undo", "correct", "decide")


def entered_in(request: HttpRequest) -> list[tuple[str, str]]:
    """Each question or marked passage, with what was said of it."""
    match, response = request.resolver_match, dict(request.POST.lists())
    if not (response and match and match.url_name in _WITH_THE_FORM):
        return []
    try:
        item = blinded_item(assignment_for(user_of(request), match.kwargs["token"]))
    except Refusal:
        return []
    rows = []
    for field in fields_of(item.form, item.wording):
        if is_asked(field, response):
            labels = {str(option.value): option.label for option in field.options}
            given = [labels.get(value, value) for value in response.get(field.name, ())]
            rows.append((field.title, "\n".join(given)))
    for mark in entered_marks(response):
        tag = gettext(TAGS[mark["tag"]]) if mark["tag"] in TAGS else ""
        rows.append((f"“{mark['quote']}”", f"{tag}\n{mark['comment']}".strip() or "–"))
    rows.append((gettext("Why?"), request.POST.get("reason", "")))
    return [(asked, said.strip()) for asked, said in rows if said.strip()]
