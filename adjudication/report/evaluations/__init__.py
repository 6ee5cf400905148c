"""The sections for particular kinds of evaluation. Each appears where a study has its data."""

from adjudication.report.evaluations import (
    confidence,
    criteria,
    encounters,
    exam,
    harm_sources,
    judges,
    origins,
    passing,
    reasoning,
    reference,
    resources,
    runs,
    variants,
    work_ups,
)
from adjudication.report.evaluations.figures import Evaluation
from adjudication.report.evaluations.rated import Rated

_IN_ORDER = (
    *(exam, criteria, passing, harm_sources, reasoning, work_ups, encounters),
    *(variants, runs, confidence, origins, resources, judges, reference),
)


def describe_evaluations(rated: Rated) -> tuple[Evaluation, ...]:
    """None until unblinding: they divide cases finely enough to tie a code to an answer."""
    if rated.snapshot.study.systems_shown != "names":
        return ()
    return tuple(filter(None, (subject.describe(rated) for subject in _IN_ORDER)))
