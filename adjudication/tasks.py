from adjudication.completion import staff_disputes
from annotate.celery import app


@app.task
def sweep() -> None:
    staff_disputes()
