from adjudication.external.collecting import collect_what_is_owed
from adjudication.lifecycle.catching_up import catch_up_all
from adjudication.lifecycle.retiring import remove_deleted_studies
from annotate.celery import app


@app.task
def sweep() -> None:
    catch_up_all()
    remove_deleted_studies()


@app.task
def collect() -> None:
    collect_what_is_owed()
