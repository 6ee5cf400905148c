from rest_framework import serializers as s

from adjudication.monitoring.dashboard.trail import TrailReader
from annotate.accounts.models import Scope
from cases import access
from frontend.api.operations import Call, operation
from frontend.api.shapes import Paging, Reply, optional_text
from frontend.reporting.downloads import record_file


class RecordLine(Reply):
    number = s.IntegerField()
    kind = s.CharField()
    made_at = s.DateTimeField()
    digest = s.CharField(help_text="The SHA-256 of its file.")


class TrailFilters(Paging):
    action = optional_text(help_text="Or its beginning, such as key.")
    who = optional_text(help_text="A name, or a reviewer's pseudonym.")
    since = s.DateField(required=False)
    until = s.DateField(required=False)


class TrailLine(Reply):
    number = s.IntegerField()
    at = s.DateTimeField()
    who = s.CharField(help_text="Empty for a command or a background task.")
    action = s.CharField()
    about = s.CharField()
    why = s.CharField()


@operation(Scope.READ, access.reads_reports, lists=RecordLine)
def list_records(call: Call) -> object:
    """The registration, amendments, later imports and locks, to deposit elsewhere"""
    return call.page(call.study.records.defer("text"))


@operation(Scope.READ, access.reads_reports, files=("application/json",))
def get_record(call: Call, number: int) -> object:
    """One record. Save its bytes as they are, or its digest will differ"""
    return record_file(call.member, number)


@operation(Scope.READ, access.reads_reports, takes=TrailFilters, lists=TrailLine)
def list_trail(call: Call) -> object:
    """The audit trail, with the latest entry first"""
    reader = TrailReader(call.study, call.member)
    filters = {name: call.given.get(name) for name in ("since", "until")}
    return call.page(reader.find(call.given["action"], call.given["who"], **filters), reader.line)
