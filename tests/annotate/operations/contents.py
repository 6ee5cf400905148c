"""A database's rows as the ORM reads them, and some that are hard to carry."""

from datetime import UTC, datetime

from django.apps import apps

from annotate.audit.models import AuditEntry
from cases.models import CaseImage, Upload
from reviews.models import Assignment, Batch, Objection, Rating
from tests.support.studies import at_random, finish, open_study, reviewers

TEXT = "Tab\t, line\n, return\r, \\N, \\., 'é' \"🩺\" \u2028 %s"


def everything(but=("sessions", "operations")):
    return {
        model._meta.label: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in but
    }


def awkward_study():
    """Answers and their texts refer to each other, as do members."""
    study = open_study()
    finish(study, at_random())
    CaseImage.objects.create(case=study.cases.first(), number=1, content=bytes(range(256)))
    upload = Upload.objects.create(study=study, preview={TEXT: [1.5, None, 2**53, True]})
    upload.pieces.create(file=0, content=b"")
    Batch.objects.update(deadline="2031-02-28")
    moment = datetime(2030, 1, 2, 3, 4, 5, 678901, UTC)
    Assignment.objects.update(seconds=0.1 + 0.2, shown_at=moment)
    Rating.objects.filter(pk=Rating.objects.first().pk).update(value="4")
    objection = Objection.objects.create(assignment=Assignment.objects.first(), reason=TEXT)
    objection.seen_by.set(reviewers(study))
    stray_entry(2**40)
    stray_entry(0).delete()  # The newest id is then in no row.
    return study


def stray_entry(study_id):
    """Of a study that is gone."""
    number = AuditEntry.objects.filter(study_id=study_id).count() + 1
    values = {"study_id": study_id, "number": number, "at": datetime.now(UTC)}
    return AuditEntry.objects.create(**values, action="study.deleted", details={"slug": "gone"})
