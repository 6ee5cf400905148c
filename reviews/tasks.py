from annotate.celery import app
from reviews.release import plan_and_release, unreleased_batches
from reviews.vacancies import refill_first_slots


@app.task
def plan_batch(batch_id: int) -> None:
    plan_and_release(batch_id)


@app.task
def sweep() -> None:
    for batch in unreleased_batches():
        plan_and_release(batch.pk)
    refill_first_slots()
