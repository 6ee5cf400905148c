"""Agreement on ratings that were collected elsewhere, with the figures of a study's report."""

from collections import Counter
from dataclasses import dataclass, replace

from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.file_scale import scale_of
from adjudication.report.agreement.file_values import Declared
from adjudication.report.agreement.overall import FEW_CASES, Agreement, describe_agreement
from adjudication.report.agreement.raters import RaterAgreement, describe_raters
from adjudication.stats.means import RARE_BELOW_CASES
from adjudication.stats.ratings import Ratings, places
from annotate.wording import counted
from cases.importing.ratings import RatedQuestion

SEED = 1
_ALLOWANCE = 100_000
_LEFT_OUT = {
    "missing": "blank or missing ratings",
    "adjudication": "adjudications",
    "second": "second reviews after a flag of harm",
    "training": "training ratings",
    "excluded": "excluded reviewers’ ratings",
    "unblinded": "unblinded ratings",
    "repeat_without_first": "repeats without a first rating",
}


@dataclass(frozen=True)
class FileQuestion:
    label: str
    scale: tuple[str, ...]  # empty where the values are free numbers
    scale_declared: bool
    level_declared: bool
    has_cases: bool
    agreement: Agreement
    among_raters: RaterAgreement
    self_consistency: Agreement
    left_out: dict[str, int]  # ratings, by the reason why they are in no figure

    @property
    def cautions(self) -> list[str]:
        """What was assumed or left out, in words."""
        found = self.agreement
        left_out = {_LEFT_OUT[why]: n for why, n in self.left_out.items()}
        once = f"{counted(found.unpaired_items, 'item')} rated once"
        counts = "; ".join(f"{what}, {n:,}" for what, n in left_out.items() if n)
        points = self.scale if len(self.scale) <= 12 else (*self.scale[:3], "…", self.scale[-1])
        if found.mirrored:
            points = tuple(dict.fromkeys(points))
        said = {
            f"The level was taken as {found.level}; --level changes it.": not self.level_declared,
            f"The scale was taken as {', '.join(points)}. AC1 and AC2 depend on unused points "
            f"too{'' if found.mirrored else '; --scale declares them'}.": bool(self.scale)
            and not self.scale_declared,
            "Each item was taken as a case of its own. If items share a case, the intervals are "
            "too narrow; --case-column groups them.": not self.has_cases,
            f"Left out: {counts}.": bool(counts),
            f"There are under {FEW_CASES} cases, so the figures are rough.": found.few_cases,
            f"One value appears in under {RARE_BELOW_CASES} cases, so the figures are "
            "unstable.": found.rare_flag,
            f"Left out: {once}.": bool(found.unpaired_items and not found.ac1),
            f"AC1, AC2 and Fleiss’ kappa use the {once}, for chance agreement. No other figure "
            "does.": bool(found.unpaired_items and found.ac1),
            "Each item was counted in both orders of its answers (mirrored); the counts are not "
            "doubled. A clear winner alone raises this alpha.": found.mirrored,
        }
        return [sentence for sentence, applies in said.items() if applies]


def describe_file_question(question: RatedQuestion, declared: Declared) -> FileQuestion:
    found = scale_of(question, declared)
    scale, codes = found.scale, found.codes
    valued = [rating for rating in question.ratings if rating.value in codes]
    valued.sort(key=lambda rating: (rating.case, rating.item, rating.rater))
    firsts = [rating for rating in valued if rating.kind == "first"]
    first_of = {(rating.item, rating.rater): rating for rating in firsts}
    repeats = [rating for rating in valued if rating.kind == "repeat"]
    repeated = [(first_of[key], r) for r in repeats if (key := (r.item, r.rater)) in first_of]

    cases, items = places(r.case for r in valued), places(r.item for r in valued)
    raters = places(sorted({r.rater for r in firsts}, key=lambda name: (len(name), name)))
    ratings = Ratings.of(
        (cases[r.case], items[r.item], raters[r.rater], codes[r.value]) for r in firsts
    )
    twice = Ratings.of(
        (cases[rating.case], item, occasion, codes[rating.value])
        for item, both in enumerate(repeated)
        for occasion, rating in enumerate(both)
    )
    agreement, consistency = (describe_agreement(one, scale, SEED) for one in (ratings, twice))
    among = describe_raters(
        ratings, list(raters), scale, found.numeric and scale.ordered, SEED, Allowance(_ALLOWANCE)
    )
    if not found.stepped:
        agreement, consistency = _without_categories(agreement), _without_categories(consistency)
        among = replace(among, pairs=(), cohen=None, too_many_for_pairs=False)

    kinds = Counter(rating.kind for rating in question.ratings)
    left_out = {
        "missing": kinds["first"] + kinds["repeat"] - len(firsts) - len(repeats),
        "adjudication": kinds["adjudication"],
        "training": kinds["training"],
        "repeat_without_first": len(repeats) - len(repeated),
    } | {kind: kinds[kind] for kind in ("second", "excluded", "unblinded") if kinds[kind]}
    return FileQuestion(
        label=question.name,
        scale=scale.labels if found.stepped else (),
        scale_declared=found.declared,
        level_declared=declared.level is not None or bool(question.type),
        has_cases=question.has_cases,
        agreement=agreement,
        among_raters=among,
        self_consistency=consistency,
        left_out=left_out,
    )


def _without_categories(found: Agreement) -> Agreement:
    return replace(
        found, ac1=None, ac2_linear=None, ac2_quadratic=None, fleiss_kappa=None, categories=()
    )
