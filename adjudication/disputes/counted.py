"""What of a study is out with the panel, and counts."""

from django.db.models import QuerySet

from cases.models import Study
from reviews.models import Assignment, Item, Plan
from reviews.models.assignments import AssignmentQuerySet


def released_items(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(plan__batch__study=study, plan__state=Plan.State.RELEASED, voided="")


def counted_reviews(study: Study) -> AssignmentQuerySet:
    """With excluded reviewers', which the report shows apart."""
    return Assignment.objects.counted().filter(reviewer__study=study, item__voided="")
