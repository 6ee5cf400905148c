"""The cases on which a new version went untested through its own doing."""

from collections.abc import Collection
from statistics import fmean
from typing import NamedTuple

import scipy

from adjudication.document.counts import Traced
from adjudication.report.acceptance.cases import BASELINE, NEW, case_scores
from adjudication.report.decision.replaying import design_in
from adjudication.report.evaluations.rated import Rated
from adjudication.snapshot.tables import Snapshot
from annotate.grouping import grouped
from reviews.design.terms import ALPHA


class Gaps(NamedTuple):
    cases: int
    share: float  # of the baseline's cases, where each group weighs the same


def gaps_of(snapshot: Snapshot, rated: Rated, looked_at: int) -> Gaps:
    """It gave no answer, or one that got no rating. `looked_at` counts the last look's groups.

    Ratings are also lost by chance, so those count only if it has clearly lost more of them.
    """
    design = design_in(snapshot)
    answered, groups = (
        {rated.case_of[a]: rated.group_of[a] for a, of in rated.system_of.items() if of == name}
        for name in design.systems
    )
    unanswered = groups.keys() - answered.keys()
    same = {row.case for row in design.round.cases if row.unchanged} if design.round else set()
    first, scores = set(design.groups[:looked_at]), case_scores(snapshot)
    seen = {case: group for case, group in groups.items() if group in first}
    due = seen.keys() - same - unanswered
    new, old = ({case for case in due if (case, system) in scores} for system in (NEW, BASELINE))
    lost, lost_by_baseline = old - new, new - old
    by_either = len(lost | lost_by_baseline)
    if not lost or scipy.special.bdtr(len(lost_by_baseline), by_either, 0.5) > ALPHA:
        return Gaps(Traced.of(sorted(unanswered)), _share(unanswered, groups))
    share = _share(unanswered, groups) + _share(lost, seen)
    return Gaps(Traced.of(sorted(unanswered | lost)), min(share, 1))


def _share(cases: Collection[str], groups: dict[str, str]) -> float:
    by_group = grouped((group, case in cases) for case, group in groups.items())
    return fmean(map(fmean, by_group.values())) if cases else 0
