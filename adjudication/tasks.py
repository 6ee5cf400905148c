from adjudication.catching_up import catch_up_all
from adjudication.collecting import collect_what_is_owed
from adjudication.retiring import remove_deleted_studies
from annotate.celery import app


@app.task
def sweep() -> None:
    catch_up_all()
    remove_deleted_studies()


@app.task
def collect() -> None:
    collect_what_is_owed()
