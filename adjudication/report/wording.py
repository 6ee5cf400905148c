"""Words that the figures and the sections share, such as why a figure is missing."""

from collections.abc import Iterable

from adjudication.stats.bootstrap import MINIMUM_CASES
from adjudication.stats.estimate import IntervalReason, Reason

NO_VALUE: dict[Reason, str] = {
    "no_pairs": "nothing was rated twice",
    "no_variation": "the responses never varied",
    "empty_denominator": "nothing to count",
    "not_compared": "not linked by any votes",
    "not_converged": "the fit did not converge",
    "no_shared_cases": "no case in common",
    "one_source": "only one source to guess",
    "source_missing": "no answer from one of the sources was guessed about",
}

NO_INTERVAL: dict[IntervalReason, str] = {
    "few_cases": f"fewer than {MINIMUM_CASES} cases",
    "undefined_replicates": "undefined in over 5% of resamples",
    "zero_width": "the cases do not vary enough",
    "rare_event": "one outcome is too rare",
}

SKIP_REASONS = {
    "specialty": "Outside the reviewer’s specialty",
    "conflict": "Conflict of interest",
    "faulty": "Faulty item",
    "recognised": "The reviewer knew who wrote an answer",
}


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def was(number: int) -> str:
    return "was" if number == 1 else "were"
