"""Agreement between reviewers, and of each reviewer with themselves, on one question."""

from dataclasses import dataclass

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.agreement.coding import Coding
from adjudication.report.ratings.units import Unit
from adjudication.stats.agreement import DOMINANT_SHARE, AlphaLabel, alpha_label, measure_agreement
from adjudication.stats.alpha import Level
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import RARE_BELOW_CASES, Share, shares
from adjudication.stats.ratings import Ratings, Scale, places

FEW_CASES = 30
HIGH_RAW_AGREEMENT = 0.8

_MEANINGS = {
    "reliable": "That is reliable: another reviewer would usually give much the same rating.",
    "tentative": "That is tentative: reviewers agree well beyond chance, but not dependably.",
    "low": "That is low: a single rating depends a good deal on who gave it.",
}
_CHANCE = "Reviewers agreed no more than chance would have it."
_OPPOSED_BELOW = -0.2  # A rare flag alone can put the whole interval just under zero.
_OPPOSED = (
    "Reviewers disagreed more than chance would have it. Check whether someone read the scale "
    "the other way round."
)
_NO_VARIATION = "Every rating was the same, so agreement cannot be told from chance."
_PARADOX = (
    "Raw agreement is high all the same. When most ratings are one response, chance alone gives "
    "high raw agreement, and alpha turns on the few items where anyone gave another."
)


@dataclass(frozen=True)
class Category:
    label: str
    ratings: int  # among the items rated at least twice
    specific_agreement: Estimate


@dataclass(frozen=True)
class Agreement:
    level: Level
    alpha: Estimate
    alpha_label: AlphaLabel | None
    percent_agreement: Estimate  # from 0 to 1
    ac1: Estimate | None  # Numbers have no categories, and so none.
    ac2_linear: Estimate | None  # ordered categories only
    ac2_quadratic: Estimate | None
    fleiss_kappa: Estimate | None
    mean_difference: Estimate | None  # numbers only: how far apart two ratings are, in their unit
    categories: tuple[Category, ...]
    items: int  # with any rating
    pairable_items: int
    pairable_ratings: int
    unpaired_items: int
    items_with_disagreement: int
    cases: int  # with a pairable item
    mirrored: bool  # the counts above are not doubled
    tie_share: Share | None  # if mirrored: the pairable ratings that chose neither answer
    flag: bool
    dominated: bool  # by one category, which can leave alpha low beside high raw agreement
    paradox: bool  # alpha is low although most pairs agree, because one response is common
    few_cases: bool
    rare_flag: bool

    @property
    def meaning(self) -> str:
        """What alpha says, in a sentence or two. Empty where there is nothing to measure."""
        if self.alpha.value is None:
            return _NO_VARIATION if self.alpha.reason == "no_variation" else ""
        said = [_MEANINGS[alpha_label(self.alpha.value)] if self.alpha.value > 1e-9 else _CHANCE]
        if self.alpha.ci and self.alpha.ci[1] < _OPPOSED_BELOW:
            said = [_OPPOSED]
        return " ".join(filter(None, [*said, self.doubt, _PARADOX * self.paradox]))

    @property
    def doubt(self) -> str:
        """Why alpha's reading may not hold: few cases, or an interval that allows another."""
        if self.alpha.ci_reason == "few_cases":
            return "So few cases cannot support that reading."
        low, high = map(alpha_label, self.alpha.ci or (0, 0))
        return f"Its interval allows anything from {low} to {high}." if low != high else ""


def first_ratings(units: list[Unit], coding: Coding) -> tuple[Ratings, list[str]]:
    """With the reviewers that its raters number. Its items are the units with a first rating."""
    groups = _groups(units)
    names = {reviewer for unit in units for reviewer in unit.first}
    reviewers = places(sorted(names, key=lambda name: (len(name), name)))  # 9 before 10
    rows = (
        (groups[unit.group], item, reviewers[reviewer], coding.code_of(unit, value))
        for item, unit in enumerate(units)
        for reviewer, value in unit.first.items()
    )
    return Ratings.of(rows, [unit.item.case for unit in units]), list(reviewers)


def between_reviewers(units: list[Unit], coding: Coding, seed: int) -> Agreement:
    return describe_agreement(first_ratings(units, coding)[0], coding, seed)


def beyond_the_lead(units: list[Unit], decoded: Coding | None, seed: int) -> Estimate | None:
    """Alpha of votes for two systems, whose chance agreement allows for how often each won."""
    if decoded is None:
        return None
    return measure_agreement(first_ratings(units, decoded)[0], decoded, seed).alpha


def within_reviewers(units: list[Unit], coding: Coding, seed: int) -> Agreement:
    """Each repeat and that reviewer's first rating make one item with two ratings."""
    repeated = [
        (unit, (unit.first[reviewer], value))
        for unit in units
        if unit.repeat
        for reviewer, value in sorted(unit.repeat.items())
        if reviewer in unit.first
    ]
    groups = _groups([unit for unit, _ in repeated])
    rows = (
        (groups[unit.group], item, occasion, coding.code_of(unit, value))
        for item, (unit, values) in enumerate(repeated)
        for occasion, value in enumerate(values)
    )
    return describe_agreement(Ratings.of(rows, [u.item.case for u, _ in repeated]), coding, seed)


def describe_agreement(ratings: Ratings, scale: Scale, seed: int | None) -> Agreement:
    """Without a seed there are no intervals."""
    items, cases = items_and_cases(paired := ratings.pairable)
    found = measure_agreement(ratings, scale, seed)
    categories, largest, rarest = [], 0.0, 0
    if scale.labels:
        q = len(scale.labels)
        totals = np.bincount(paired.code, minlength=q)
        rarest = int(np.bincount(np.unique(paired.case * q + paired.code) % q, minlength=q).min())
        for code, label in enumerate(scale.labels):
            # Apart, counts for the first and second answer would mean nothing, or describe systems.
            twins = {code, scale.mirror[code] if scale.mirror else code}
            if code == min(twins):
                given = paired.labelled(np.isin(paired.code, [*twins]))
                count = Traced(sum(totals[twin] for twin in twins), given)
                categories.append(Category(label, count, found.specific_agreement[code]))
                largest = max(largest, count / len(twins))

    differs = ratings.alike < ratings.fellows
    differing = len(np.unique(ratings.item[differs]))
    label_of_alpha = None if found.alpha.value is None else alpha_label(found.alpha.value)
    raw = round(found.percent_agreement.value or 0, 9)
    return Agreement(
        level=scale.level,
        alpha=found.alpha,
        alpha_label=label_of_alpha,
        percent_agreement=found.percent_agreement,
        ac1=found.ac1,
        ac2_linear=found.ac2_linear if scale.ordered else None,
        ac2_quadratic=found.ac2_quadratic if scale.ordered else None,
        fleiss_kappa=found.fleiss_kappa,
        mean_difference=found.mean_difference,
        categories=tuple(categories),
        items=ratings.items,
        pairable_items=items,
        pairable_ratings=Traced(len(paired.value), paired.labelled()),
        unpaired_items=Traced(ratings.items - paired.items, ratings.labelled(ratings.fellows == 0)),
        items_with_disagreement=Traced(differing, ratings.labelled_once(ratings.item, differs)),
        cases=cases,
        mirrored=bool(scale.mirror),
        tie_share=_tie_share(paired, scale, seed) if scale.mirror else None,
        flag=scale.flag,
        dominated=paired.items > 0 and largest / len(paired.value) >= DOMINANT_SHARE,
        paradox=label_of_alpha == "low"
        and raw >= HIGH_RAW_AGREEMENT
        and largest > len(paired.value) / 2,
        few_cases=0 < paired.cases < FEW_CASES,
        rare_flag=scale.flag and paired.items > 0 and rarest < RARE_BELOW_CASES,
    )


def _tie_share(paired: Ratings, scale: Scale, seed: int | None) -> Share:
    tied = np.array(scale.mirror)[paired.code] == paired.code
    table = paired.by_case(paired.case, tied * 1.0, np.ones(len(tied)))
    return shares(table[:, :1], table[:, 1:], seed)[0]


def _groups(units: list[Unit]) -> dict[str, int]:
    """In the order of their ids, so that a seed draws the same groups every time."""
    return places(sorted({unit.group for unit in units}))


def items_and_cases(ratings: Ratings) -> tuple[int, int]:
    return (
        Traced(ratings.items, ratings.labelled_once(ratings.item)),
        Traced(ratings.cases, ratings.labelled_once(ratings.case)),
    )
