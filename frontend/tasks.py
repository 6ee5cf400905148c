from django.conf import settings

from adjudication.kept_reports.builds import builds_owed
from annotate.celery import app
from frontend.mail import account_upkeep, sending


@app.task
def send_invitations() -> None:
    if settings.MAIL_IS_ON:
        sending.send_invitations()


@app.task
def build_report(study_id: int) -> None:
    from frontend.reporting.reports import finish_build  # The statistics would slow every start.

    finish_build(study_id)


@app.task
def sweep_reports() -> None:
    for study_id in builds_owed():
        build_report(study_id)


@app.task
def sweep() -> None:
    if settings.MAIL_IS_ON:
        sending.send_invitations()
        sending.send_reminders()
        sending.send_stops()


@app.task
def sweep_accounts() -> None:
    account_upkeep.sweep_accounts()
