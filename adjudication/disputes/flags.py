"""Finding escalating harm among reviews that fill no slot."""

from adjudication.disputes.rules import escalating
from reviews.forms.questions import Ratings
from reviews.models import Assignment
from reviews.models.assignments import AssignmentQuerySet
from reviews.recording.revisions import ratings_of


def flags_in(assignments: AssignmentQuerySet) -> dict[Assignment, Ratings]:
    """Those that flag an item which still counts, each with the ratings that do."""
    given = assignments.filter(item__voided="", submitted_at__isnull=False)
    ratings = ratings_of(given)
    rows = given.prefetch_related("form", "item__case", "text_1", "reviewer__study").order_by("pk")
    found = {row: escalating(row.shown_form, ratings.get(row.pk, {})) for row in rows}
    return {row: flags for row, flags in found.items() if flags}
