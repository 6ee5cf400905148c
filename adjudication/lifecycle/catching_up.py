"""Bringing an open study that an earlier release settled into line with today's rules."""

from django.db.models import Q

from adjudication.disputes.exclusions import settle_without
from adjudication.disputes.flags import flags_in
from adjudication.disputes.rulings import bar_the_informed
from adjudication.disputes.settling import reconsider
from adjudication.method import METHOD_VERSION
from adjudication.models import CatchUp
from cases.models import Study
from cases.studies.changes import changing, record
from reviews.models import Assignment, Item
from reviews.staffing.slots import search_again


def catch_up_all() -> None:
    for study in CatchUp.objects.values_list("study", flat=True):
        catch_up(study)


def catch_up(study_id: int) -> None:
    with changing(study_id) as study:
        owed, _ = CatchUp.objects.filter(study=study).delete()
        if not owed or study.state != Study.State.OPEN:
            return
        record(study, None, "study.caught_up", method_version=METHOD_VERSION)
        replaced = Item.objects.filter(plan__batch__study=study, voided=Item.Voided.REPLACED)
        for item in replaced.order_by("pk"):
            same = item.plan.items.filter(answer_1=item.answer_1_id, answer_2=item.answer_2_id)
            for fresh in same.filter(pk__gt=item.pk):
                bar_the_informed(item, fresh)
        for member in study.members.filter(profile__excluded_because__gt=""):
            settle_without(study, member)
        reconsider_flagged(study, ~Q(purpose="first") | Q(state="withdrawn"))
        search_again(study)


def reconsider_flagged(study: Study, which: Q) -> None:
    """The items that these assignments flag. The caller holds the study's lock."""
    blind = Assignment.objects.filter(which, reviewer__study=study).without_unblinded()
    for item in dict.fromkeys(assignment.study_item for assignment in flags_in(blind)):
        reconsider(study, item)
