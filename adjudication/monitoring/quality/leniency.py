"""Whether a reviewer rates higher or lower than colleagues who saw the same items."""

import numpy as np

from adjudication.monitoring.quality.measure import ENOUGH, RARE, TOO_FEW, Flag, Measure
from adjudication.monitoring.quality.work import Column, Rows, Work, sums_by
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.differences import Difference, paired_t
from adjudication.stats.estimate import Floats

LEAST_FLAGGED = 0.15  # 0.6 points on a five-point scale
_Outlier = tuple[float, QuestionRow, int]  # the mean gap, on which question, in how many cases


def leniency(work: Work) -> dict[str, Measure]:
    gaps = _gaps(work)
    if not gaps:
        return dict.fromkeys(work.firsts, Measure.missing("no scale with a favourable end"))
    pairs = {name: np.flatnonzero(work.by([name])[work.own]) for name in work.firsts}
    outliers = {name: found for name in pairs if (found := _furthest(work, gaps, pairs[name]))}
    distance = {name: round(abs(mean), 9) for name, (mean, _, _) in outliers.items()}

    flags = {}
    for name, (mean, question, cases) in outliers.items():
        # A lenient reviewer makes co-reviewers look harsh, so a flag must hold without those who
        # stand further out.
        further = work.by(other for other in distance if distance[other] > distance[name])
        if _furthest(work, gaps, pairs[name][~further[work.beside[pairs[name]]]]):
            sentence = (
                f"Rated {'more' if mean > 0 else 'less'} favourably than co-reviewers on "
                f"“{question.label}”, by {abs(mean):.0%} of the scale on average, "
                f"in {cases:,} cases."
            )
            flags[name] = Flag("leniency", sentence, "retraining")
    return {name: _overall(work, gaps, pairs[name], flags.get(name)) for name in pairs}


def _gaps(work: Work) -> dict[QuestionRow, Floats]:
    """Pairs of reviews × targets: a rating minus the co-reviewer's, in shares of the scale."""
    gaps: dict[QuestionRow, list[Floats]] = {}
    for index, column in enumerate(work.columns):
        question = column.question
        if question.favourable and (points := _points(column)) is not None:
            worth = np.append(points, np.nan)[work.responses[:, index]]
            worth *= 1 if question.favourable == "high" else -1
            gaps.setdefault(question, []).append(worth[work.own] - worth[work.beside])
    return {question: np.column_stack(columns) for question, columns in gaps.items()}


def _points(column: Column) -> Floats | None:
    """Where each value lies on its scale, from 0 to 1."""
    question = column.question
    if question.limits:
        low, high = question.limits
        return (np.array(column.values, dtype=np.float64) - low) / (high - low)
    # Meeting a criterion can be good or bad, so a checklist of them has no lenient end.
    if question.type in ("scale", "harm", "yes_no") and not question.per_criterion:
        return np.linspace(0, 1, len(column.values))
    return None


def _furthest(work: Work, gaps: dict[QuestionRow, Floats], pairs: Rows) -> _Outlier | None:
    """Questions are tested apart: one on which all agree, as harm often is, dilutes the rest."""
    found = []
    for question, table in gaps.items():
        test = _over_cases(work, pairs, table[pairs])
        mean = test.estimate.value or 0
        clear = test.p is not None and test.p * len(gaps) <= RARE
        if test.cases >= ENOUGH and abs(mean) >= LEAST_FLAGGED and clear:
            found.append((mean, question, test.cases))
    return max(found, key=lambda outlier: abs(outlier[0]), default=None)


def _overall(
    work: Work, gaps: dict[QuestionRow, Floats], pairs: Rows, flag: Flag | None
) -> Measure:
    pooled = np.hstack([table[pairs] for table in gaps.values()])
    items = len(np.unique(work.own[pairs][np.isfinite(pooled).any(axis=1)]))
    if not items:
        return Measure.missing("no scale rated with a co-reviewer")
    test = _over_cases(work, pairs, pooled)
    why = None if test.estimate.ci else TOO_FEW if test.cases < 2 else "no variation"
    return Measure(test.estimate.value, items, ci=test.estimate.ci, ci_reason=why, flag=flag)


def _over_cases(work: Work, pairs: Rows, gaps: Floats) -> Difference:
    _, cases = np.unique(work.case[work.own[pairs]], return_inverse=True)
    sums, counts = sums_by(cases.repeat(gaps.shape[1]), gaps.ravel())
    return paired_t(sums[counts > 0] / counts[counts > 0])
