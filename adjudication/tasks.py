from adjudication.retiring import remove_deleted_studies
from annotate.celery import app


@app.task
def sweep() -> None:
    remove_deleted_studies()
