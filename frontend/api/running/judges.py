from rest_framework import serializers as s

from adjudication.external.judges.importing import JudgeFacts, import_judge
from annotate.accounts.models import Scope
from cases import access
from cases.protocol import validate
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Reply, optional_text, texts
from frontend.transfers import saved_upload


class Judge(Reply):
    name = s.CharField()
    version = s.CharField()
    prompt = s.CharField()
    temperature = s.FloatField(allow_null=True)
    rubric_version = s.CharField()


class Verdicts(Given):
    file = s.FileField()
    name = s.CharField(max_length=200)
    version = s.CharField(max_length=200)
    prompt = s.CharField(max_length=20_000)
    temperature = s.FloatField()
    rubric_version = s.CharField(max_length=200)
    own_system = optional_text(help_text="The system that is this model, or of its family.")
    pass_from = s.FloatField(required=False, help_text="Where its verdicts are scores.")
    preview = s.BooleanField(default=False, help_text="Say how it is read, and store nothing.")


class ImportedVerdicts(Reply):
    summary = s.CharField()
    readings = texts()


@operation(Scope.KEY, access.holds_key, lists=Judge)
def list_judges(call: Call) -> object:
    """The judges whose verdicts the study has, imported or collected"""
    return call.page(call.study.judges.order_by("pk"))


@operation(Scope.KEY, access.holds_key, takes=Verdicts, gives=ImportedVerdicts)
def import_verdicts(call: Call) -> object:
    """Import a model judge's verdicts, before the lock"""
    file, preview = call.given.pop("file"), call.given.pop("preview")
    facts = validate(JudgeFacts, call.given, "The judge")
    with saved_upload(file) as path:
        return import_judge(call.study, call.member, path, facts, preview=preview)
