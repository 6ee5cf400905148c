"""Time and memory of the task that normalises and audits a study, on a real SQLite file.

    python -m benchmarks.blinding_task ANSWERS [--answers 10000]

The file's cases are repeated, under new ids, until there are that many answers.
"""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path

from joblib.externals.loky import get_reusable_executor

from benchmarks.installation import throwaway_installation
from cases.importing.pipeline import read_answers
from cases.material.answer_file import AnswerFile


def repeated(file: AnswerFile, answers: int) -> AnswerFile:
    copies = range(-(-answers // len(file.answers)))
    return replace(
        file,
        cases=tuple(replace(c, label=f"{c.label}/{n}") for n in copies for c in file.cases),
        answers=tuple(
            replace(a, case=f"{a.case}/{n}", text=f"{a.text}\n\nSee page {n}.")
            for n in copies
            for a in file.answers
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--answers", type=int, default=10_000)
    options = parser.parse_args()
    with throwaway_installation():
        from annotate.jobs.embedded_worker import start_embedded_worker
        from annotate.jobs.nudging import nudge
        from cases.blinding.runs import newest_run, percent_done
        from reviews.protocol.document import load_protocol
        from reviews.setup.launch import Team, draft_study

        file = repeated(read_answers(options.file), options.answers)
        study = draft_study(file, load_protocol("rubric"), Team())
        start_embedded_worker()
        began, steps = time.perf_counter(), set()
        nudge("cases.tasks.run_blinding", newest_run(study).pk)
        while not (run := newest_run(study)).finished_at:
            steps.add(percent_done(run))
            time.sleep(0.25)
        seconds = time.perf_counter() - began
    get_reusable_executor(reuse=True).shutdown()  # A process's peak is known once it has ended.
    main_process, helper = (
        resource.getrusage(who).ru_maxrss / 1024
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(
        f"{len(file.answers):,} answers: {seconds:.1f} s, {main_process:.0f} MB, "
        f"{len(steps)} steps of progress seen. "
        f"The largest helper process: {helper:.0f} MB."
    )


if __name__ == "__main__":
    main()
