from annotate.celery import app
from cases.models import Study
from reviews.batches.release import delete_discarded, discarded_plans
from reviews.batches.storing_plans import make_and_store, plans_to_make
from reviews.panel.readers import bar_in_open_rounds
from reviews.staffing import restaffing
from reviews.uploads.files import remove_spent_files
from reviews.uploads.work import uploads_owed, work_on


@app.task
def plan_batch(plan_id: int) -> None:
    make_and_store(plan_id)


@app.task
def restaff(study_id: int) -> None:
    restaffing.restaff(Study.objects.get(pk=study_id))


@app.task
def process_upload(upload_id: int) -> None:
    work_on(upload_id)
    remove_spent_files()


@app.task
def sweep() -> None:
    for plan in discarded_plans():
        delete_discarded(plan)
    for plan in plans_to_make():
        make_and_store(plan.pk)
    bar_in_open_rounds()
    for study in restaffing.studies_to_restaff():
        restaffing.restaff(study)
    for upload_id in list(uploads_owed().values_list("pk", flat=True)):
        work_on(upload_id)
    remove_spent_files()
