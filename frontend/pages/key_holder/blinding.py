from collections.abc import Callable

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from cases import access, key
from cases.blinding import decisions, inspection
from cases.lineage.showing import note_shown
from cases.models import Answer, Member
from cases.normalise import direction
from cases.normalise.rendering import render
from cases.studies.changes import UNLOCKED
from cases.tables.limits import TEXT_CHARACTERS
from frontend.pages.study_page import PageForm, done, optional_line, reason_field, show, study_page
from frontend.transfers import image_reply
from reviews.panel.conflicts import declared_conflicts, skip_notes, tie_to_system
from reviews.showing.blinded import html_of


class RuleForm(PageForm):
    phrase = forms.CharField(
        label="Phrase", help_text="Whole words, in any letter case.", max_length=200
    )
    replacement = optional_line(
        "Replace it with (optional)", "Leave this empty to remove the phrase."
    )


@study_page(access.holds_key)
def check(request: HttpRequest, member: Member) -> HttpResponse:
    form = RuleForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            if "confirmed" not in request.POST:
                preview = inspection.preview_rule(member, **form.cleaned_data)
                context = {"preview": preview, **form.cleaned_data}
                return show(request, member, "blinding/rule_preview.html", **context)
            decisions.add_rule(member, **form.cleaned_data)
            return done(
                request, member, "Rule added. It is being applied to every answer.", "blinding"
            )
    return show(
        request,
        member,
        "blinding/check.html",
        check=inspection.check_blinding(member),
        notes=skip_notes(member).count(),
        form=form,
        changeable=member.study.state in UNLOCKED,
    )


@study_page(access.holds_key)
@require_POST
def drop_rule(request: HttpRequest, member: Member, rule_id: int) -> HttpResponse:
    decisions.remove_rule(member, rule_id)
    return done(
        request, member, "Rule removed. The answers are being normalised without it.", "blinding"
    )


@study_page(access.holds_key)
@require_POST
def marker(request: HttpRequest, member: Member) -> HttpResponse:
    remove = "keep" not in request.POST
    decisions.decide_on_marker(member, request.POST.get("marker", ""), remove=remove)
    return done(request, member, "Saved. The answers are being blinded again.", "blinding")


@study_page(access.holds_key)
def answers(request: HttpRequest, member: Member) -> HttpResponse:
    held_only, search = "held" in request.GET, request.GET.get("search", "").replace("\0", "")
    found = inspection.list_answers(member, held_only=held_only, search=search.strip()[:200])
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    note_shown(member, *(each.case for each in page))
    return show(
        request, member, "blinding/answers.html", page=page, held_only=held_only, search=search
    )


class DecisionForm(PageForm):
    version = forms.IntegerField(widget=forms.HiddenInput)


class EditForm(DecisionForm):
    text = forms.CharField(
        label="Text, in Markdown",
        help_text="Remove what gives the source away, and change nothing that is clinical.",
        max_length=TEXT_CHARACTERS,
        widget=forms.Textarea({"rows": 14}),
    )
    reason = reason_field("Reason for the edit")


class ExcludeForm(DecisionForm):
    reason = reason_field("Reason for leaving it out", "The report counts the answers left out.")


class DiscloseForm(PageForm):
    reason = reason_field("Reason for the disclosure", "The report lists it with this reason.")


_ACTIONS: dict[str, tuple[type[PageForm], Callable[..., None] | None]] = {
    "release": (DecisionForm, decisions.release_answer),
    "edit": (EditForm, decisions.edit_answer),
    "exclude": (ExcludeForm, decisions.exclude_answer),
    "disclose": (DiscloseForm, None),
}


@study_page(access.holds_key)
def answer(request: HttpRequest, member: Member, answer_id: int) -> HttpResponse:
    shown = inspection.side_by_side(member, answer_id)
    action, system = request.POST.get("action", ""), None
    initial = {"version": shown.text.pk, "text": shown.editable}
    page_forms = {
        name: form.of(request, name, initial=initial, prefix=name)
        for name, (form, _) in _ACTIONS.items()
    }
    page_forms["edit"].fields["text"].widget.attrs["dir"] = direction(shown.editable)
    if action in page_forms and (form := page_forms[action]).is_valid():
        with form.showing_refusals():
            if decide := _ACTIONS[action][1]:
                decide(member, answer_id, **form.cleaned_data)
                return done(request, member, "Saved.", "answer", answer_id)
            system = key.disclose_in_emergency(member, shown.answer, **form.cleaned_data)
    return show(
        request,
        member,
        "blinding/answer.html",
        shown=shown,
        case_html=render(shown.answer.case.question),
        images=shown.answer.case.images.order_by("number").values_list("number", flat=True),
        case_parts=_rendered(shown.answer.case.parts),
        blinded_parts=_rendered(shown.text.parts),
        forms=page_forms,
        form=page_forms.get(action),
        system=system,
        changeable=member.study.state in UNLOCKED and shown.answer.state != Answer.State.EXCLUDED,
    )


def _rendered(parts: list[dict[str, str]]) -> list[dict[str, str]]:
    return [
        part | {"html": html_of(part), "status": part["status"].replace("_", " ")} for part in parts
    ]


@study_page(access.holds_key)
def image(request: HttpRequest, member: Member, answer_id: int, number: int) -> HttpResponse:
    return image_reply(inspection.image_for(member, answer_id, number))


class TieForm(PageForm):
    declared = forms.ChoiceField(label="Whoever declares")
    system = forms.TypedChoiceField(label="gets no answer by", coerce=int)


@study_page(access.holds_key)
def conflicts(request: HttpRequest, member: Member) -> HttpResponse:
    found = declared_conflicts(member)
    form = TieForm.of(request)
    form.offer("declared", {"": "Choose"} | {each.declared: each.declared for each in found})
    form.offer("system", {"": "Choose", **key.disclose_system_names(member)})
    if form.is_valid():
        with form.showing_refusals():
            tie_to_system(member, **form.cleaned_data)
            return done(
                request, member, "Saved. Their work on that system goes to others.", "conflicts"
            )
    context = {"conflicts": found, "form": form, "changeable": member.study.state in UNLOCKED}
    return show(request, member, "blinding/conflicts.html", notes=skip_notes(member), **context)
