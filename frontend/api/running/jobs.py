"""Polling long work. It changes nothing and is not audited, so it can be done often."""

from annotate.accounts.models import Scope
from cases import access
from frontend.api import jobs
from frontend.api.operations import Call, operation
from reviews.uploads.steps import upload_for


@operation(Scope.KEY, access.holds_key, gives=jobs.Job)
def get_import_job(call: Call, upload_id: int) -> object:
    """Reading or storing an upload"""
    return jobs.import_job(upload_for(call.study, call.member, upload_id))


@operation(Scope.READ, access.reads_reports, gives=jobs.Job)
def get_blinding_job(call: Call) -> object:
    """Normalising the answers and auditing what is left. It follows each import"""
    return jobs.blinding_job(call.study)


@operation(Scope.READ, access.reads_reports, gives=jobs.Job)
def get_planning_job(call: Call) -> object:
    """Planning who gets what"""
    return jobs.planning_job(call.study)


@operation(Scope.READ, access.reads_reports, gives=jobs.Job)
def get_report_job(call: Call) -> object:
    """Building a large study's report"""
    return jobs.report_job(call.study)
