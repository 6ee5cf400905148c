"""Cases and answers, as far as they can be seen without the key."""

from django.db import models
from django.utils import timezone

from annotate.db.rows import Changeable
from cases.models.blinding import BlindingRun
from cases.models.study import Study
from cases.models.uploads import Intake


class Case(Changeable):
    # It has one of the two. No query by study finds a case that an intake owns.
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="cases")
    intake = models.ForeignKey(Intake, models.CASCADE, null=True, related_name="cases")
    label = models.CharField(max_length=200)  # the id that the file gave it
    # Its place in a random order: batches follow it, and it names the case in blind exports.
    number = models.PositiveIntegerField()
    group = models.CharField(max_length=200)
    masking = models.PositiveSmallIntegerField(default=0)  # Its level; 0 is the full record.
    parts = models.JSONField(default=list)  # facts and earlier turns, as in `cases.material.parts`
    question = models.TextField()
    guideline = models.TextField(blank=True)
    criteria = models.JSONField(default=list)  # as `cases.importing.Criterion`
    fields = models.JSONField(default=dict)
    reference = models.TextField(blank=True)
    # Who should review it, and who may not.
    specialty = models.TextField(blank=True)
    specialty_required = models.BooleanField(default=False)
    language = models.TextField(blank=True)
    language_required = models.BooleanField(default=False)
    institution = models.TextField(blank=True)
    authors = models.JSONField(default=list)
    # Where it came from. The patient's id is a pseudonym, and is in no export.
    patient = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=12, blank=True)  # as in `cases.importing.splits`
    source = models.TextField(blank=True)
    version = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["study", "group"], name="groups")]
        constraints = [
            models.UniqueConstraint(fields=["study", "label"], name="distinct_case_labels"),
            models.UniqueConstraint(fields=["study", "number"], name="distinct_case_numbers"),
        ]


class CaseImage(models.Model):
    """Pixels alone: the file's name and metadata are dropped on import."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="images")
    number = models.PositiveSmallIntegerField()
    media_type = models.CharField(max_length=20)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "number"], name="distinct_images")]


class CaseChart(models.Model):
    """Apart from its case, so that no page loads it. A later run's case has none."""

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="chart")
    content = models.JSONField()  # a `cases.material.chart.Chart`


class Answer(Changeable):
    class State(models.TextChoices):
        SEALED = "sealed"  # not yet normalised
        HELD = "held"
        READY = "ready"
        EXCLUDED = "excluded"

    case = models.ForeignKey(Case, models.CASCADE, related_name="answers")
    state = models.CharField(max_length=10, choices=State, default=State.SEALED)
    # In an exam: its option, if that is plain. It then needs no reviewer.
    chosen = models.CharField(max_length=5, blank=True)
    # What reviewers get. It differs from `latest` while a newer version is held.
    released = models.ForeignKey("BlindedText", models.RESTRICT, null=True, related_name="+")
    # It was held after its release. No item opens with it meanwhile.
    recalled = models.BooleanField(default=False)
    latest = models.ForeignKey("BlindedText", models.RESTRICT, null=True, related_name="+")
    blinded_in = models.ForeignKey(BlindingRun, models.SET_NULL, null=True, related_name="+")


class BlindedText(models.Model):
    """One version of an answer for reviewers. It is never changed."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="versions")
    # As in `cases.material.parts`, each with its "html": pages are spared the rendering, and marks'
    # offsets keep their meaning through an upgrade. The last, and no other, is "final".
    parts = models.JSONField()
    words = models.PositiveIntegerField()
    words_removed = models.PositiveIntegerField()
    # These two quote the original, so they are for the key holder alone.
    removals = models.JSONField()
    holds = models.JSONField()
    edited = models.BooleanField(default=False)
    normaliser_version = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def markdown(self, kind: str) -> str:
        return "\n\n".join(part["markdown"] for part in self.parts if part["kind"] == kind)


class OverlapCheck(models.Model):
    """The latest search for patients and texts that a study has twice."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    cases = models.CharField(max_length=100)  # tells whether they have changed since
    summary = models.JSONField()
    overlaps = models.JSONField()  # These name cases, so they are for the key holder alone.
