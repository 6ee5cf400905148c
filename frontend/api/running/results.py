import json

from django.http import JsonResponse
from rest_framework import serializers as s

from adjudication.lifecycle import closing
from annotate.accounts.models import Scope
from annotate.accounts.sign_in import confirm_identity
from annotate.errors import NotFound
from cases import access
from frontend.api.jobs import report_job
from frontend.api.operations import Call, operation
from frontend.api.running.studies import OwnStudy, as_changed
from frontend.api.shapes import Given, Reply, optional_text
from frontend.reporting import reports
from frontend.reporting.downloads import DOWNLOADS, NotBuilt, attachment
from reviews.guessing.guesses import call_for_guesses

_MEDIA_TYPES = tuple({file.media_type.partition(";")[0]: None for file in DOWNLOADS.values()})


class GuessesCalled(Reply):
    guesses = s.IntegerField(help_text="How many this added.")


class Signature(Given):
    password = s.CharField(max_length=1000, trim_whitespace=False, help_text="Your account's.")
    code = s.CharField(max_length=100, default="", help_text="If it has a second factor.")


class Lock(Signature):
    reason = optional_text(1000, "Needed while work is unfinished. The report prints it.")


class Unlocking(Signature):
    reason = s.CharField(max_length=1000, help_text="Every later report prints it.")


class InterimLook(Given):
    reason = s.CharField(max_length=1000, help_text="Every later report lists it.")


class ReportFilters(Given):
    stored = s.BooleanField(
        default=False, help_text="Take the last report that was built, and ask for no new one."
    )


class ExportFilters(ReportFilters):
    full = s.BooleanField(default=False, help_text="For pdf and docx: with the supplement.")


class Report(Reply):
    """The figures, as in the JSON export. docs/reference/results.md describes its other fields."""

    format_version = s.IntegerField()
    out_of_date = s.BooleanField()


def _check_signature(call: Call) -> None:
    confirm_identity(call.request._request, call.user, call.given["password"], call.given["code"])


def _look(call: Call) -> reports.ShownReport | None:
    """None while the report that they asked for is being built."""
    look = reports.look(call.study, call.member, ask=not call.given["stored"])
    if look.report is None and call.given["stored"]:
        look = reports.look(call.study, call.member)
    return look if look.report and (call.given["stored"] or not look.out_of_date) else None


def _figures(look: reports.ShownReport) -> JsonResponse:
    if look.report is None:
        raise NotBuilt
    return JsonResponse(json.loads(look.report.json) | {"out_of_date": look.out_of_date})


@operation(Scope.MANAGE, access.coordinates, gives=GuessesCalled)
def call_guesses(call: Call) -> object:
    """Ask every reviewer for their blind guesses now"""
    return {"guesses": call_for_guesses(call.member)}


@operation(Scope.MANAGE, access.coordinates, takes=Lock, gives=OwnStudy)
def lock_study(call: Call) -> object:
    """Stop all reviewing, and sign a record of it

    A token is not a fresh sign-in, so this takes your password, and any second factor, too.
    """
    _check_signature(call)
    closing.lock_study(call.study, call.member, call.given["reason"], signed_in_freshly=True)
    return as_changed(call)


@operation(Scope.MANAGE, access.coordinates, takes=Unlocking, gives=OwnStudy)
def unlock_study(call: Call) -> object:
    """Open a locked or unblinded study again, which cancels the lock's signature"""
    _check_signature(call)
    closing.unlock_study(call.study, call.member, call.given["reason"], signed_in_freshly=True)
    return as_changed(call)


@operation(Scope.KEY, access.holds_key, takes=Signature, gives=OwnStudy)
def unblind_study(call: Call) -> object:
    """Have reports name the systems. It cannot be undone

    A token is not a fresh sign-in, so this takes your password, and any second factor, too.
    """
    _check_signature(call)
    closing.unblind_study(call.member, signed_in_freshly=True)
    return as_changed(call)


@operation(Scope.READ, access.reads_reports, takes=ReportFilters, gives=Report, may_wait=True)
def get_report(call: Call) -> object:
    """The report: without systems, then under codes once locked, then under names

    A large study's is built by a job.
    """
    return _figures(look) if (look := _look(call)) else report_job(call.study)


@operation(Scope.MANAGE, access.reads_reports, takes=InterimLook, gives=Report)
def take_interim_look(call: Call) -> object:
    """Results under codes before the lock, where the protocol allows it"""
    return _figures(reports.interim_look(call.study, call.member, call.given["reason"]))


@operation(Scope.READ, access.reads_reports, takes=ExportFilters, files=_MEDIA_TYPES, may_wait=True)
def get_export(call: Call, extension: str) -> object:
    """The ratings or the report as a file

    The formats are csv, dictionary, marks, answers, xlsx, json, html, pdf, docx, plots,
    reference, judges, bundle and site.
    """
    if extension not in DOWNLOADS:
        raise NotFound
    if DOWNLOADS[extension].needs_report and not _look(call):
        return report_job(call.study)
    return attachment(extension, call.member, full=call.given["full"])
