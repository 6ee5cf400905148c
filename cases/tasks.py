from annotate.celery import app
from cases.blinding.runs import finish_run, unfinished_runs
from cases.storing.intakes import remove_leftovers


@app.task
def run_blinding(run_id: int) -> None:
    finish_run(run_id)


@app.task
def sweep() -> None:
    for run in unfinished_runs():
        finish_run(run.pk)
    remove_leftovers()
