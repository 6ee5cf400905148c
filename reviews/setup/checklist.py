"""What is done in a draft, and what blocks its launch. It names no system."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from annotate.wording import counted
from cases import key
from cases.blinding.runs import newest_run, percent_done
from cases.importing.variants import lineage_of
from cases.lineage.checks import lineage_advice, overlap_counts
from cases.membership.members import reviewers_who_know_the_key
from cases.models import Answer, Study, Upload
from reviews.batches.creation import MAX_PLAN_ITEMS, check_panel, panel_of
from reviews.batches.stock import Stock, is_blinded_for_launch, stock_of
from reviews.planning.items import check_budget
from reviews.planning.staffing import Panelist
from reviews.protocol.case_needs import check_cases
from reviews.protocol.document import Protocol
from reviews.setup.aims import check_aim, lacks_baseline, sized
from reviews.setup.coverage import check_coverage
from reviews.setup.giveaways import refuse_giveaways
from reviews.setup.rounds import changes_in, round_of
from reviews.staffing.collections import is_collecting_answers

Name = Literal["answers", "blinding", "form", "panel", "plan"]
State = Literal["done", "advised", "working", "blocking"]


@dataclass(frozen=True)
class Step:
    name: Name
    state: State
    says: str

    @property
    def blocks(self) -> bool:
        return self.state in ("working", "blocking")


def checklist_of(study: Study, *, with_forecast: bool = True) -> list[Step]:
    protocol, stock = Protocol.stored(study.protocol), stock_of(study)
    items_a_case = [*stock.ready.values(), *stock.waiting.values()]
    one = "one case" if protocol.form.case_alone else "one answer"
    shown = "two answers" if protocol.pairwise else one
    return [
        _answers(study, protocol, stock),
        _blinding(study, stock),
        _checked(
            "form",
            lambda: _check_form(study, protocol),
            f"{counted(len(protocol.form.questions), 'question')}, about {shown} at a time."
            + _unseen_references(study, protocol),
        ),
        _panel(study, protocol, stock.ready | stock.waiting),
        _aim(study, protocol, with_forecast)
        if protocol.design or round_of(study)
        else _plan(study, protocol, items_a_case),
    ]


def refuse_if_blocked(study: Study, *, apart_from: Name | None = None) -> None:
    steps = checklist_of(study, with_forecast=False)
    if blocked := [s.says for s in steps if s.blocks and s.name != apart_from]:
        raise Refusal("\n".join(blocked))


def _checked(name: Name, check: Callable[[], None], done: str) -> Step:
    try:
        check()
    except Refusal as refusal:
        return Step(name, "blocking", str(refusal))
    return Step(name, "done", done)


def _panel(study: Study, protocol: Protocol, items: dict[int, int]) -> Step:
    panel = panel_of(study)
    try:
        doubt = _check_panel(study, protocol, panel, items)
    except Refusal as refusal:
        return Step("panel", "blocking", str(refusal))
    says = f"{counted(len(panel), 'reviewer')} invited. {doubt}".strip()
    return Step("panel", "advised" if doubt else "done", says)


def _aim(study: Study, protocol: Protocol, with_forecast: bool) -> Step:
    step = _checked("plan", lambda: check_aim(study, protocol), "The study stops when it knows.")
    if step.blocks or not with_forecast or (found := sized(study)) is None:
        return step
    if found.shortfall:
        return Step("plan", "advised", found.shortfall)
    return Step("plan", "done", " ".join(found.lines[:2]))


def _plan(study: Study, protocol: Protocol, items_a_case: list[int]) -> Step:
    says = f"{counted(protocol.planning.reviews_per_item, 'review')} of each item."
    if protocol.planning.first_reviews != "panel":
        says = "First reviews will be imported after the launch."
    step = _checked("plan", lambda: _check_size(study, protocol, items_a_case), says)
    if step.blocks or not (planned := protocol.registration.sample_size):
        return step
    cases = len({lineage_of(label).root for label in study.cases.values_list("label", flat=True)})
    if not 0 < cases < planned:
        return step
    short = f"The planned sample is {planned:,} cases, and the study has {cases:,} so far."
    return Step("plan", "advised", f"{says} {short}")


def _unseen_references(study: Study, protocol: Protocol) -> str:
    form = protocol.form
    if form.show_reference or form.case_alone or protocol.exam.question:
        return ""
    says = " The cases’ reference answers are hidden. To show them, edit the form, under Advanced."
    return says * study.cases.exclude(reference="").exists()


def _answers(study: Study, protocol: Protocol, stock: Stock) -> Step:
    if study.uploads.filter(state=Upload.State.STORING).exists():
        return Step("answers", "working", "Files are being imported.")
    if is_collecting_answers(study, paused=True):
        return Step("answers", "blocking", "Collecting is paused. Resume, finish or discard it.")
    if is_collecting_answers(study):
        return Step("answers", "working", "Answers are being collected.")
    cases, answers = study.cases.count(), Answer.objects.filter(case__study=study).count()
    if protocol.form.case_alone and not cases:
        return Step("answers", "blocking", "No cases yet.")
    if not answers:
        says = f"{counted(cases, 'case')}, but no answers yet." if cases else "No answers yet."
        return Step("answers", "blocking", says)
    if round_of(study) and len(key.names_to_remove(study)) < 2:
        says = f"The baseline’s answers to {counted(answers, 'case')} are in."
        return Step("answers", "blocking", f"{says} The new version’s are still to come.")
    if not (stock.to_come or protocol.exam.question) and protocol.planning.pairs != "baseline":
        return Step(
            "answers",
            "blocking",
            "No case has two answers, so there is nothing to compare. To rate single answers, "
            "use a rubric form."
            if protocol.pairwise
            else "Every answer has been left out.",
        )
    systems = counted(len(key.names_to_remove(study)), "system")
    says = f"{counted(cases, 'case')}, with {counted(answers, 'answer')} from {systems}."
    advice = [*_identifier_advice(study), *lineage_advice(study)]
    advice += _unmeasured(study, protocol)
    if overlap_counts(study):
        advice.append("The key holder’s Lineage page lists the overlaps.")
    if protocol.form.case_alone:
        says = f"{counted(cases, 'case')}, to which reviewers will write the answers."
    elif protocol.exam.question:
        says += f" Reviewers will read the {counted(stock.items, 'answer')} with no plain option."
    elif changes := changes_in(study):
        says += f" {changes.in_words}"
        if lacking := cases - len(changes.changed) - len(changes.unchanged):
            worst = "Acceptance takes each that the new version lacks for the worst possible."
            advice.insert(0, f"An answer is lacking in {counted(lacking, 'case')}. {worst}")
    elif unusable := cases - stock.to_come:
        advice.insert(
            0, f"Too few answers in {counted(unusable, 'case')}, which will not be reviewed."
        )
    return Step("answers", "advised" if advice else "done", " ".join((says, *advice)))


def _unmeasured(study: Study, protocol: Protocol) -> list[str]:
    """Otherwise this would come to light only after all the reviewing."""
    if not (design := protocol.design):
        return []
    limits = {"seconds": design.max_seconds, "cost": design.max_cost}
    return [
        f"The terms limit the {name}, which {counted(lacking, 'new answer')} came without. "
        "That can keep the new version from being accepted."
        for name, limit in limits.items()
        if limit and not lacks_baseline(study) and (lacking := key.count_unmeasured(study, name))
    ]


def _identifier_advice(study: Study) -> list[str]:
    """What the imports found, since the draft was last emptied."""
    kinds: Counter[str] = Counter()
    actions = ("answers.added", "answers.removed")
    for entry in AuditEntry.objects.filter(study_id=study.pk, action__in=actions).order_by("-pk"):
        if entry.action == "answers.removed":
            break
        kinds.update(entry.details.get("identifiers", {}))
    if not kinds:
        return []
    found = ", ".join(f"{kind} in {counted(n, 'place')}" for kind, n in sorted(kinds.items()))
    return [
        f"Some imported text looks like a patient identifier ({found}). The import removed none."
    ]


def _blinding(study: Study, stock: Stock) -> Step:
    answers = Answer.objects.filter(case__study=study).exclude(state=Answer.State.EXCLUDED)
    if not answers.exists():
        return Step("blinding", "advised", "This follows the answers.")
    run = newest_run(study)
    if answers.exclude(blinded_in=run).exists():
        says = f"The answers are being blinded: {percent_done(run)}%."
        if is_blinded_for_launch(study, stock):
            return Step("blinding", "advised", f"{says} Those of the first batch are ready.")
        return Step("blinding", "working", says)
    if held := answers.filter(state=Answer.State.HELD).count():
        says = f"Held for the key holder to check: {counted(held, 'answer')}."
        waiting = f" {counted(stock.held, 'case')} will wait until then." if stock.held else ""
        return Step("blinding", "advised", says + waiting)
    if Protocol.stored(study.protocol).form.case_alone:
        return Step("blinding", "done", "No answer is shown, so there is nothing to blind.")
    looks = AuditEntry.objects.filter(study_id=study.pk, action="key.leak_audit_shown")
    if not looks.filter(details__run=run.pk).exists():
        if key.count_collected(study) == Answer.objects.filter(case__study=study).count():
            says = "The answers are blinded. The report will say if anyone looks at them."
            return Step("blinding", "done", says)
        says = "The answers are blinded. The key holder can see what could still leak."
        return Step("blinding", "advised", says)
    return Step("blinding", "done", "The key holder has seen what could still leak.")


def _check_form(study: Study, protocol: Protocol) -> None:
    check_cases(study, protocol)
    refuse_giveaways(study, protocol)


def _check_panel(
    study: Study, protocol: Protocol, panel: list[Panelist], items: dict[int, int]
) -> str:
    if knowing := reviewers_who_know_the_key(study):
        raise Refusal(
            f"{', '.join(member.name for member in knowing)} could learn who wrote these answers "
            "in another study, and so cannot review them. Remove them from the panel."
        )
    if protocol.planning.first_reviews == "panel":
        check_panel(protocol, panel, items.values())
        return check_coverage(study, protocol, panel, items)
    # However many ratings the protocol expects, a file may bring two that differ.
    if protocol.form.can_be_disputed(2) and not any(each.adjudicates for each in panel):
        raise Refusal("Disputes among imported ratings need a third expert. Invite an adjudicator.")
    return ""


def _check_size(study: Study, protocol: Protocol, items_a_case: list[int]) -> None:
    planning = protocol.planning
    if planning.pairs == "baseline" and key.baseline_system(study) is None:
        raise Refusal("Each system is compared with a baseline, but none is marked as that.")
    if not items_a_case:
        if planning.pairs == "baseline":
            raise Refusal("No case has an answer by the baseline and by another system.")
    elif planning.review_budget is not None:
        check_budget(len(key.names_to_remove(study)), planning.review_budget, planning)
        if planning.review_budget < (needed := planning.most_reviews * len(items_a_case)):
            raise Refusal(
                f"A review budget of {planning.review_budget:,} leaves cases without a pair. "
                f"Raise it to at least {needed:,}, or use fewer cases."
            )
    elif max(items_a_case) > MAX_PLAN_ITEMS:
        raise Refusal(
            f"One case makes {max(items_a_case):,} pairs, and the limit is {MAX_PLAN_ITEMS:,} "
            'items at a time. Compare a sample of them, with planning.pairs = "sample".'
        )
