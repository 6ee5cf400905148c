from adjudication.external.collecting import collect_what_is_owed
from adjudication.external.uploads.steps import remove_old_uploads
from adjudication.external.uploads.work import uploads_owed, work_on
from adjudication.lifecycle.catching_up import catch_up_all
from adjudication.lifecycle.retiring import remove_deleted_studies
from adjudication.looks.making import look_and_go_on
from annotate.celery import app
from reviews.batches.lots import running_designs


@app.task
def sweep() -> None:
    catch_up_all()
    remove_deleted_studies()
    for running in running_designs():
        look_and_go_on(running.study_id)
    for upload_id in list(uploads_owed().values_list("pk", flat=True)):
        work_on(upload_id)
    remove_old_uploads()


@app.task
def process_ratings(upload_id: int) -> None:
    work_on(upload_id)
    remove_old_uploads()


@app.task
def look(study_id: int) -> None:
    look_and_go_on(study_id)


@app.task
def collect() -> None:
    collect_what_is_owed()
