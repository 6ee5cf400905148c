from django.conf import settings
from django.db import models
from django.utils import timezone

from annotate.audit.chain import canonical
from cases.models import Answer, Case, Member, Study
from reviews.models import Assignment, Item
from reviews.models.submitted import new_salt
from reviews.recording.ledger import listed, salt_for


class Dispute(models.Model):
    item = models.OneToOneField(Item, models.CASCADE, related_name="dispute")
    disagreement = models.BooleanField()  # on a key question
    harm = models.BooleanField()  # A blind review flags harm that always escalates.
    opened_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True)


class Decision(models.Model):
    """The third expert's last word, after reading the other reviews. It is never changed."""

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="decisions")
    reviews = models.JSONField()  # the ids of those that it weighed; a correction outdates it
    values = models.JSONField(null=True)  # [[question, target, value], ...]; null: unanswerable
    reason = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)
    salt = models.CharField(max_length=32, default=new_salt)  # of its digest in the trail

    @property
    def line(self) -> str:
        """Like a review's in `reviews.recording.ledger`."""
        values = self.values and listed(self.assignment.shown_form, self.salt, self.values)
        salt = salt_for(self.salt, "line")
        own = {"decision": self.pk, "salt": salt, "item": self.assignment.item_id}
        return canonical({**own, "reviews": self.reviews, "values": values})


class Verdict(models.Model):
    """An item has all of its verdicts or none. They follow from its reviews and its decision."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="verdicts")
    question = models.CharField(max_length=60)
    target = models.CharField(max_length=60)
    value = models.JSONField(null=True)
    method = models.CharField(max_length=12)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "question", "target"], name="one_verdict")
        ]


class FrozenLook(models.Model):
    """It is never changed, and nobody sees more of it than the trail has until the lock."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="looks")
    number = models.PositiveSmallIntegerField()
    frozen = models.JSONField()  # as `adjudication.snapshot.tables.LookRow`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_looks")]


class CatchUp(models.Model):
    """An open study that was settled by an earlier release's rules, until it follows today's."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")


class StoredReport(models.Model):
    """A study's newest report, as its state allowed anyone to see it. Never an interim look."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="stored_report")
    state = models.CharField(max_length=12)  # of the study
    changes = models.PositiveBigIntegerField()  # how many the study had had
    edition = models.CharField(max_length=64)  # of the program that built it
    taken_at = models.DateTimeField()
    document = models.TextField()  # its sections, from which every download is made
    html = models.TextField()  # the same, ready for the page
    json = models.TextField()
    has_marks = models.BooleanField()
    has_hidden_text = models.BooleanField(default=False)


class CountedCases(models.Model):
    """The cases behind one count of a stored report."""

    report = models.ForeignKey(StoredReport, models.CASCADE, related_name="counts")
    key = models.CharField(max_length=12)  # in the address of the list
    said = models.TextField()
    title = models.TextField()
    cases = models.BinaryField()  # compressed JSON: how many of it each case has, by label


class StoredFindings(models.Model):
    """The map's few figures from an unblinded study's report, apart from its long columns."""

    report = models.OneToOneField(StoredReport, models.CASCADE, related_name="+")
    locked_at = models.DateTimeField()  # They hold until the study is unlocked.
    found = models.JSONField()  # each an `adjudication.evidence_map.findings.Finding`


class Casebook(models.Model):
    """What an unblinded study's reviews made of its cases. It can always be built again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    trail_length = models.PositiveBigIntegerField()  # when its snapshot was taken
    edition = models.CharField(max_length=64)  # of the program that built it
    is_whole = models.BooleanField(default=False)
    leader = models.CharField(max_length=200, blank=True)
    decided_by = models.TextField(blank=True)  # the question that gives the outcomes
    choices = models.JSONField()  # of the filters
    faults = models.JSONField()  # by system


class CaseEntry(models.Model):
    """Its long columns come last, so that SQLite need not read them to filter and sort."""

    book = models.ForeignKey(Casebook, models.CASCADE, related_name="entries")
    case = models.ForeignKey(Case, models.CASCADE, related_name="entries")
    label = models.CharField(max_length=200)
    place = models.PositiveIntegerField()  # the most telling first
    label_place = models.PositiveIntegerField()
    severity = models.PositiveSmallIntegerField()
    disagreement = models.FloatField()
    tags = models.TextField()  # These two are as in `adjudication.casebook.filters`.
    words = models.TextField()
    judged = models.TextField()  # an `adjudication.casebook.shapes.JudgedCase`, as JSON


class Judge(models.Model):
    """A model that rated the answers. It is no member, so it can count in no expert's figure."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=200)
    version = models.CharField(max_length=200)
    prompt = models.TextField()
    temperature = models.FloatField(null=True)
    rubric_version = models.CharField(max_length=200)
    own_system = models.CharField(max_length=200, blank=True)  # shown only once unblinded
    pass_from = models.FloatField(null=True)  # where its verdicts were scores

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name", "version"], name="distinct_judges")
        ]


class JudgeVerdict(models.Model):
    judge = models.ForeignKey(Judge, models.CASCADE, related_name="verdicts")
    answer_1 = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    answer_2 = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")
    value = models.CharField(max_length=10, blank=True)  # as in `cases.importing.judge_verdicts`
    # Where the study asked the judge itself: [[question, target, value], ...], and who replied.
    ratings = models.JSONField(default=list)
    version = models.CharField(max_length=200, blank=True)


class RatingUpload(models.Model):
    """One account's files of ratings or votes, kept for a short while."""

    class Purpose(models.TextChoices):
        AGREEMENT = "agreement"
        RANK = "rank"
        IMPORT = "import"

    class State(models.TextChoices):
        ARRIVING = "arriving"
        READING = "reading"
        UNCLEAR = "unclear"
        READY = "ready"
        WORKING = "working"
        DONE = "done"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # who imports
    purpose = models.CharField(max_length=10, choices=Purpose)
    state = models.CharField(max_length=10, choices=State, default=State.ARRIVING)
    turn = models.PositiveIntegerField(default=0)  # of the user's steps
    names = models.JSONField(default=list)  # of its files
    choices = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    result = models.JSONField(default=dict)
    kept_until = models.DateTimeField()


class RatingUploadPiece(models.Model):
    upload = models.ForeignKey(RatingUpload, models.CASCADE, related_name="pieces")
    file = models.PositiveIntegerField()  # its place in `RatingUpload.names`
    content = models.BinaryField()
