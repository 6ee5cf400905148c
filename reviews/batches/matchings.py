"""Which systems a study's matchings left out."""

from cases import key
from reviews.models import Item, Plan, PlannedAnswer, RunningDesign


def sitting_out(running: RunningDesign, last_number: int) -> list[tuple[int, int]]:
    """Each case and system where that system was in, but was the odd one of the matching."""
    if not running.design.matchings:
        return []
    study = running.study
    cases = study.cases.filter(number__lte=last_number)
    items = Item.objects.filter(case__in=cases).values_list("answer_1", "answer_2")
    shown = {answer for pair in items for answer in pair}
    plans = Plan.objects.filter(batch__study=study, state=Plan.State.RELEASED)
    were_in = dict(plans.values_list("pk", "inputs__lot__systems"))
    plan_of = dict(PlannedAnswer.objects.filter(plan__in=plans).values_list("answer", "plan"))
    return sorted(
        (each.case, each.system)
        for each in key.provenance(cases)
        if each.answer not in shown and each.system in were_in.get(plan_of.get(each.answer, 0), ())
    )
