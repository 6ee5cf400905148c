"""Bringing in files of answers, and ratings that were collected elsewhere. Both name systems."""

from typing import Any

from rest_framework import serializers as s

from adjudication.external.imported import importing, withdrawing
from adjudication.external.imported.entries import ROLES
from annotate.accounts.models import Scope
from cases import access
from cases.importing.ratings import RatingColumns
from cases.importing.ratings.columns import NAMEABLE
from cases.material.answer_file import Columns
from cases.models import Upload
from cases.tables import limits
from frontend.api.jobs import import_job
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Reply, texts, whole_number
from frontend.transfers import saved_upload
from reviews.setup.additions import clear_draft
from reviews.uploads import steps as uploads

_MOST_COLUMNS = 500


def _name(help_text: str | None = None) -> s.CharField:
    return s.CharField(max_length=limits.LABEL_CHARACTERS, required=False, help_text=help_text)


def _names(help_text: str, most: int = limits.SYSTEMS) -> s.ListField:
    name = s.CharField(max_length=limits.LABEL_CHARACTERS)
    return s.ListField(child=name, max_length=most, required=False, help_text=help_text)


class ColumnChoices(Given):
    """Whatever is left out is recognised from the headers."""

    case = _name()
    question = _name()
    system = _name()
    answer = _name()
    systems = _names("One column for each system.")
    run = _name()
    author = _name()
    group = _name()
    reference = _name()
    shown = _names("Fields that reviewers see.")
    ignored = _names("Columns to leave out.")
    sheet = _name()
    all_sheets = s.BooleanField(default=False)
    header_row = whole_number(most=10**6, required=False)
    system_name = _name("For answers whose file names no system.")
    questions_only = s.BooleanField(default=False)

    def get_fields(self) -> dict[str, Any]:
        """A serializer has an attribute of that name already."""
        return super().get_fields() | {"fields": _names("Case fields, whatever their headers.")}


class Files(ColumnChoices):
    files = s.ListField(child=s.FileField(), min_length=1)


class NewSystems(Given):
    guess_option = _name("What a right guess is, for the new systems.")
    affiliations = _names("Their makers and owners.")


class UploadLine(Reply):
    id = s.IntegerField()
    state = s.ChoiceField(Upload.State.values)
    names = texts()
    created_at = s.DateTimeField()


class UploadDetail(UploadLine):
    columns = s.DictField(help_text="What you chose.")
    problems = texts()
    preview = s.DictField(help_text="Counts, samples, warnings, and the columns that were found.")


class RatingsFile(Given):
    file = s.FileField()
    sheet = _name()
    raters = _names("One column for each rater.")
    rating_columns = _names("The columns that hold ratings.", _MOST_COLUMNS)
    ignore = _names("Columns to pass over.", _MOST_COLUMNS)
    each_header = s.ListField(
        child=s.ChoiceField(NAMEABLE), required=False, help_text="What their headers name."
    )
    each_sheet = s.ChoiceField([*NAMEABLE, "part"], required=False)
    each_file = s.ChoiceField([*NAMEABLE, "part"], required=False)
    header_rows = _name("Such as 2, or 2-3.")
    respell = _names("Each misspelt name with the right one, as in Mrata=Marta.")
    skip_rows = _names("Rows that hold no ratings, by label or number.")
    keep_rows = _names("Rows that only look like totals.")
    names_as_spelt = s.BooleanField(default=False, help_text="Similar names are different people.")
    preview = s.BooleanField(default=False, help_text="Say how it is read, and store nothing.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {role: _name("Its column.") for role in ROLES}


class ImportedRatings(Reply):
    reviews = s.IntegerField(help_text="That were added.")
    items = s.IntegerField()
    raters = s.IntegerField()
    disputes = s.IntegerField()
    known = s.IntegerField(help_text="Reviews that the study had already.")
    notes = texts()
    readings = texts(help_text="For each question, what each spelling was taken to mean.")
    stored = s.BooleanField(help_text="False for a preview.")


class ImportLine(Reply):
    number = s.IntegerField()
    at = s.DateTimeField()
    what = s.CharField()


class Withdrawal(Given):
    reason = s.CharField(max_length=2_000, help_text="The report prints it.")


def _columns(given: dict[str, Any]) -> Columns:
    choices: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in given.items()}
    return Columns(**choices)


def _upload(call: Call, upload_id: int) -> Upload:
    return uploads.upload_for(call.study, call.member, upload_id)


@operation(Scope.KEY, access.holds_key, lists=UploadLine)
def list_uploads(call: Call) -> object:
    """The study's uploads, newest first"""
    return call.page(uploads.uploads_of(call.study, call.member))


@operation(Scope.KEY, access.holds_key, takes=Files, may_wait=True)
def upload_files(call: Call) -> object:
    """Have files of cases and answers read for a preview. Nothing is imported yet"""
    files = [(file.name, file.chunks()) for file in call.given.pop("files")]
    return import_job(uploads.receive_files(call.study, call.member, files, _columns(call.given)))


@operation(Scope.KEY, access.holds_key, gives=UploadDetail)
def get_upload(call: Call, upload_id: int) -> object:
    """Its problems, or its preview"""
    return _upload(call, upload_id)


@operation(Scope.KEY, access.holds_key, takes=ColumnChoices, may_wait=True)
def choose_columns(call: Call, upload_id: int) -> object:
    """Have the files read again, with these choices in place of the earlier ones"""
    upload = _upload(call, upload_id)
    return import_job(uploads.choose_columns(upload, call.member, _columns(call.given)))


@operation(Scope.KEY, access.holds_key, takes=NewSystems, may_wait=True)
def commit_upload(call: Call, upload_id: int) -> object:
    """Import what was previewed. The blinding job follows"""
    return import_job(uploads.commit_upload(_upload(call, upload_id), call.member, **call.given))


@operation(Scope.KEY, access.holds_key)
def discard_upload(call: Call, upload_id: int) -> None:
    """Remove its files and preview. Whatever it has imported stays"""
    uploads.discard_upload(_upload(call, upload_id), call.member)


@operation(Scope.KEY, access.holds_key)
def clear_answers(call: Call) -> None:
    """Remove every case and answer from a draft"""
    clear_draft(call.study, call.member)


@operation(Scope.KEY, access.holds_key, takes=RatingsFile, gives=ImportedRatings)
def import_ratings(call: Call) -> object:
    """Import ratings that were collected elsewhere, as first reviews"""
    given = call.given
    columns = RatingColumns.of(given, {role: given.get(role) for role in ROLES})
    with saved_upload(given["file"]) as path:
        return importing.import_ratings(
            call.study, call.member, path, columns, preview=given["preview"]
        )


@operation(Scope.KEY, access.holds_key, lists=ImportLine)
def list_imports(call: Call) -> object:
    """The imports of ratings, and of judges' verdicts, that have not been withdrawn"""
    return call.page(withdrawing.imports_of(call.study, call.member))


@operation(Scope.KEY, access.holds_key, takes=Withdrawal)
def withdraw_import(call: Call, number: int) -> None:
    """Take one back, until the lock. A corrected file can then be imported"""
    withdrawing.withdraw_import(call.study, call.member, number, call.given["reason"])
