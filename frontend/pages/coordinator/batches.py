from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, done, optional_day, show, study_page
from reviews.batches import preview, steering
from reviews.batches.creation import add_to_batch, create_batch, pending_plan, plans_of
from reviews.batches.release import discard_plan, release_plan
from reviews.batches.stock import stock_of
from reviews.models import Plan
from reviews.panel.profiles import unmet_wishes
from reviews.protocol.document import Protocol
from reviews.staffing.roster import profiles_of


class CasesForm(PageForm):
    cases = forms.IntegerField(label="Number of cases", min_value=1)


class ReviewersForm(PageForm):
    reviewers = forms.TypedMultipleChoiceField(
        label="Who gives the first reviews?",
        help_text="The work is shared evenly. Third opinions can go to any adjudicator.",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose the reviewers."},
    )


class DeadlineForm(PageForm):
    deadline = optional_day(
        "Deadline (optional)",
        "Once that day has ended in every time zone, unbegun work goes to whoever is free.",
    )


class BatchForm(DeadlineForm, ReviewersForm, CasesForm):
    number = forms.IntegerField(widget=forms.HiddenInput)


def _working(study: Study) -> dict[int, str]:
    return {p.member_id: p.member.name for p in profiles_of(study) if p.takes_work}


def _usual_cases(study: Study, ready: int) -> int:
    return min(Protocol.stored(study.protocol).planning.batch_cases, ready)


@study_page(access.coordinates)
def new_batch(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if plan := pending_plan(study):
        return redirect("batch", study.slug, plan.batch.number)
    stock, panel = stock_of(study), _working(study)
    initial = {
        "number": study.batches.count() + 1,
        "cases": _usual_cases(study, len(stock.ready)),
        "reviewers": list(panel),
    }
    form = BatchForm.of(request, initial=initial)
    form.offer("reviewers", panel)
    if form.is_valid():
        with form.showing_refusals():
            batch = create_batch(study, member, preview=True, **form.cleaned_data)
            return redirect("batch", study.slug, batch.number)
    return show(request, member, "study/new_batch.html", form=form, stock=stock)


@study_page(access.coordinates)
def batch_page(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    study = member.study
    if number == study.batches.count() + 1:  # Back leads here once its plan is discarded.
        messages.info(request, f"There is no batch {number} now. A discarded plan leaves none.")
        return redirect("overview", study.slug)
    batch = get_object_or_404(study.batches, number=number)
    back = redirect("batch", study.slug, number)
    if (action := request.POST.get("action")) in ("pause", "resume"):
        steering.pause_batch(batch, member, paused=action == "pause")
        return back
    ready, panel = len(stock_of(study).ready), _working(study)
    deadline = DeadlineForm.of(request, "deadline", initial={"deadline": batch.deadline})
    more = CasesForm.of(request, "add", initial={"cases": _usual_cases(study, ready)})
    chosen = [reviewer for reviewer in panel if reviewer not in batch.left_out]
    reassignment = ReviewersForm.of(request, "reassign", initial={"reviewers": chosen})
    reassignment.offer("reviewers", panel)
    for form in filter(PageForm.is_valid, (deadline, more, reassignment)):
        with form.showing_refusals():
            if form is deadline:
                steering.set_deadline(batch, member, **form.cleaned_data)
                messages.success(request, "The deadline is saved.")
            elif form is more:
                add_to_batch(batch, member, preview=True, **form.cleaned_data)
            else:
                steering.reassign_batch(batch, member, **form.cleaned_data)
                messages.success(request, "The work that was not begun is being shared out.")
            return back
    plan = plans_of(study).filter(batch=batch).exclude(state=Plan.State.RELEASED).first()
    return show(
        request,
        member,
        "study/batch.html",
        batch=batch,
        plan=plan,
        planned=preview.plan_workload(plan) if plan and plan.state == Plan.State.READY else None,
        released=preview.batch_workload(batch),
        pace={"words": preview.WORDS_A_MINUTE, "seconds": preview.SECONDS_A_QUESTION},
        ready=ready,
        unmet=unmet_wishes(study),
        deadline=deadline,
        more=more,
        reassignment=reassignment,
    )


@study_page(access.coordinates)
@require_POST
def settle_plan(request: HttpRequest, member: Member, plan_id: int) -> HttpResponse:
    plan = plans_of(member.study).filter(pk=plan_id).first()
    if plan and "discard" not in request.POST:
        release_plan(plan, member)
        return done(request, member, f"Batch {plan.batch.number} is with the reviewers.")
    if plan:
        discard_plan(plan, member)
    messages.info(request, "The plan is discarded. Its cases can go into a new one.")
    return redirect("overview", member.study.slug)
