"""What each system chose on each question of an exam."""

import re
from collections import Counter
from math import ceil

import numpy as np

from adjudication.report.evaluations.rated import Rated
from adjudication.stats.estimate import Estimate, Floats
from adjudication.stats.means import proportions
from cases.importing.variants import lineage_of


class Sitting:
    """The questions as the exam set them: their first run, and none of their variants."""

    def __init__(self, rated: Rated, alone: str = "") -> None:
        assert rated.snapshot.exam
        self.rated, self.exam = rated, rated.snapshot.exam
        self.systems = [alone] if alone else rated.systems
        own = (label for label in self.exam.keys if lineage_of(label).root == label)
        self.keys = {label: self.exam.keys[label] for label in sorted(own, key=naturally)}
        self.keyed = [label for label, key in self.keys.items() if key]
        self.scored = self.keyed[: self.exam.rule["scored_questions"]]
        self.answers = {(case, rated.system_of[a]): a for a, case in rated.case_of.items()}
        # A failed call is not a wrong answer. Left out for every system, the scores still compare.
        asked = {rated.system_of[row.answer] for row in rated.snapshot.origins} & {*self.systems}
        lacking = {s: {c for c in self.keyed if (c, s) not in self.answers} for s in asked}
        # But one that was stopped early must not shorten the exam for the rest.
        fewest = min(map(len, lacking.values())) if len(asked) == len(self.systems) else 0
        allowed = fewest + max(1, len(self.keyed) // 10)
        self.apart = sorted(system for system in asked if len(lacking[system]) > allowed)
        self.systems = [system for system in self.systems if system not in self.apart]
        self.missing = {case for s in asked - {*self.apart} for case in lacking[s]}
        self.keyed = [case for case in self.keyed if case not in self.missing]
        self.scored = [case for case in self.scored if case not in self.missing]
        self.groups = {case: rated.group_of[a] for a, case in rated.case_of.items()}

    def chosen(self, case: str, system: str) -> str:
        return self.rated.chosen.get(self.answers.get((case, system), ""), "")

    def correct(self, cases: list[str]) -> Floats:
        """Questions × systems."""
        rows = [[self.chosen(case, s) == self.keys[case] for s in self.systems] for case in cases]
        return np.array(rows, dtype=np.float64).reshape(len(cases), len(self.systems))

    def by_group(self, cases: list[str]) -> tuple[Floats, Floats]:
        """Correct answers and questions, summed over the questions that are resampled together."""
        groups = [self.groups.get(case, case) for case in cases]
        names, places = np.unique(groups, return_inverse=True)
        right, asked = np.zeros((2, len(names), len(self.systems)))
        np.add.at(right, places, self.correct(cases))
        np.add.at(asked, places, 1)
        return right, asked

    def accuracy(self, cases: list[str]) -> dict[str, Estimate]:
        found = proportions(*self.by_group(cases), self.rated.seed)
        return dict(zip(self.systems, found, strict=True))

    def doubted(self) -> dict[str, str]:
        """Where most of the better half of the systems, and at least two, share another option."""
        totals = self.correct(self.keyed).sum(axis=0)
        least = np.sort(totals)[::-1][ceil(len(totals) / 2) - 1] if len(totals) else 0
        strong = [s for s, total in zip(self.systems, totals, strict=True) if total >= least]
        found = {}
        for case in self.keyed:
            for option, votes in Counter(self.chosen(case, s) for s in strong).items():
                if option not in ("", self.keys[case]) and votes >= max(2, len(strong) // 2 + 1):
                    found[case] = option
        return found


def naturally(label: str) -> list[tuple[int, str]]:
    """So that question 9 comes before question 10."""
    return [(len(p) * p.isdigit(), p) for p in re.split(r"0*(\d+)", label)]
