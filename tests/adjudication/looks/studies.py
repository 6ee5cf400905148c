"""Studies with an aim, and panels that work through them."""

from random import Random

from adjudication.evidence.verifying import verify
from adjudication.evidence.writing import write_bundle
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from frontend.reporting.reports import as_page
from tests.support.studies import (
    FINE_RUBRIC,
    answer_file,
    open_study,
    reviewers,
    sweep,
    systems_shown,
    work,
)

NAMES = ("ZEBRA-CANARY-7", "OKAPI-CANARY-3", "TAPIR-CANARY-9", "BONGO-CANARY-2", "DHOLE-CANARY-5")
BEST, SECOND, THIRD = NAMES[:3]


def aimed_study(cases=60, names=NAMES[:3], template="pairwise", file=None, design=None, **more):
    design = {"aim": "best", "max_cases": cases} | (design or {})
    return open_study(file or answer_file(cases, names), template, design=design, **more)


def voting(quality, noise=0.0, seed=0):
    """For the better of the two, as seen through noise. Equals tie."""
    chance = Random(seed)

    def respond(assignment):
        left, right = (quality.get(name, 0) for name in systems_shown(assignment))
        lead = left - right + chance.gauss(0, noise)
        return {"pair-preference": ["a" if lead > 0 else "b" if lead < 0 else "tie"]}

    return respond


def rating(points, harmful=lambda assignment: False):
    def respond(assignment):
        [name] = systems_shown(assignment)
        harm = "3" if harmful(assignment) else "0"
        return FINE_RUBRIC | {"a-accuracy": [str(points[name])], "a-harm": [harm]}

    return respond


def take_turns(study, respond, until=lambda: False):
    """A few items each, with a sweep after every round."""
    while not until():
        done = sum(len(work(reviewer, respond, 8)) for reviewer in reviewers(study))
        looks = study.looks.count()
        sweep("adjudication.tasks.sweep")
        if not done and looks == study.looks.count():
            return


def report_of(study):
    return compute_report(take_snapshot(study, None))


def verified(study, folder):
    write_bundle(study, None, folder / "bundle.zip", as_page)
    return list(verify(folder / "bundle.zip", as_page))
