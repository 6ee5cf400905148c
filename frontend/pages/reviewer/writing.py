from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotate.errors import Refusal
from cases import access
from cases.models import Member
from frontend.pages.carrying import carried
from frontend.pages.reviewer.record_forms import record_forms
from frontend.pages.study_page import study_page, user_of
from frontend.transfers import image_reply
from reviews.collecting import working_up, writing
from reviews.showing.blinded import study_card


@study_page(access.reviews)
def next_case(request: HttpRequest, writer: Member) -> HttpResponse:
    if token := writing.next_script(writer):
        return redirect("write", token)
    if writing.asked_to_write(writer) and writing.must_consent(writer):
        return redirect("profile", writer.study.slug)
    context = {"card": study_card(writer.study), "done": writing.written_by(writer)}
    return render(request, "review/written.html", context)


def write_page(request: HttpRequest, token: str) -> HttpResponse:
    script, problem = writing.script_for(user_of(request), token), ""
    study = script.writer.study
    text, used = request.POST.get("text", ""), request.POST.getlist("used")
    action, said = request.POST.get("action", ""), request.POST.get("said", "")
    typed = {name: request.POST.get(name, "") for name in request.POST}
    is_work_up = writing.is_work_up(script)
    if request.method == "POST":
        try:
            if action == "skip":
                writing.give_up(script)
            elif is_work_up and action == "again":
                working_up.try_again(script)
                return redirect("write", token)
            elif is_work_up and action:
                working_up.take_turn(script, action, typed)
                return redirect("write", token)
            else:
                (working_up.diagnose if is_work_up else writing.submit)(script, text, used)
                messages.success(request, _("Answer saved."))
            return redirect("next_to_write", study.slug)
        except Refusal as refusal:
            problem = _(str(refusal))
    elif kept := carried(request):
        writing.keep_draft(script, kept.get("text", ""), kept.getlist("used"))
    sheet = writing.open_sheet(script)
    if not (sheet or problem):
        return redirect("next_to_write", study.slug)
    context = {"card": study_card(study), "problems": problem, "text": text or said}
    if sheet is None:
        return render(request, "review/written.html", context, status=409)
    context["sheet"] = replace(sheet, text=text, used=used) if problem and not action else sheet
    if not is_work_up:
        return render(request, "review/write.html", context)
    work_up = working_up.work_up_of(script, _)
    in_use = work_up.exchanges[-1].tool if work_up.exchanges else work_up.tools[0]
    context |= {"work_up": work_up, "action": action, "said": said, "in_use": in_use}
    context |= {"typed": typed, "record_forms": record_forms(work_up, typed)}
    return render(request, "review/work_up.html", context)


@require_POST
def autosave(request: HttpRequest, token: str) -> HttpResponse:
    script, changed = writing.script_for(user_of(request), token), request.POST.getlist("changed")
    text = request.POST.get("text", "") if "text" in changed else None
    used = request.POST.getlist("used") if "used" in changed else None
    if writing.keep_draft(script, text, used):
        draft = {"text": [script.text], "used": script.resources}
        return JsonResponse({"state": "saved", "draft": draft})
    return JsonResponse({"state": "gone", "draft": {}})


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    return image_reply(writing.image_of(writing.script_for(user_of(request), token), number))
