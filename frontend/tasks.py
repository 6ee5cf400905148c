from django.conf import settings

from annotate.celery import app
from frontend import mail


@app.task
def send_invitations() -> None:
    if settings.MAIL_IS_ON:
        mail.send_invitations()


@app.task
def sweep() -> None:
    if settings.MAIL_IS_ON:
        mail.send_invitations()
        mail.send_reminders()
