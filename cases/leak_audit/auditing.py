"""Runs the classifier on each cue, before and after blinding, and gathers the findings."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

import numpy as np

from annotate.grouping import grouped

from .classifier import Classifier, shuffled
from .faults import collection_faults
from .features import LAYOUT, MARKUP, length_features, pattern_features
from .tells import strongest_tells
from .values import Accuracy, AuditWarning, Cue, CueName, LeakAudit, Sample

MIN_CASES = 20
MAX_ANSWERS = 20_000  # Bounds memory; the intervals are within a point by then.
_CUES: tuple[CueName, ...] = get_args(CueName)


def audit(samples: Sequence[Sample], progress: Callable[[float], None] | None = None) -> LeakAudit:
    """`progress` is called with the share of the work done, rising to 1."""
    report = progress or (lambda share: None)
    cases_of = grouped({(sample.system, sample.case) for sample in samples})
    systems = tuple(sorted(name for name, cases in cases_of.items() if len(cases) >= MIN_CASES))
    warnings = tuple(collection_faults(samples))

    if len(systems) < 2:
        reason = (
            f"Too few cases: the audit needs two systems with at least {MIN_CASES} cases each."
            if len(cases_of) > 1
            else "The audit needs answers from at least two systems."
        )
        missing = Accuracy(reason=reason)
        report(1.0)
        return LeakAudit(
            answers=len(samples),
            cases=len({sample.case for sample in samples}),
            systems=tuple(sorted(cases_of)),
            chance=None,
            reason=reason,
            cues=tuple(Cue(name, missing, missing) for name in _CUES),
            layout_beyond_length=None,
            tells=(),
            warnings=warnings,
        )

    used = _at_most([s for s in samples if len(cases_of[s.system]) >= MIN_CASES], MAX_ANSWERS)
    classifier = Classifier([s.case for s in used], [s.system for s in used])
    scores: dict[tuple[str, str], Accuracy] = {}
    for stage in ("original", "blinded"):
        for cue, estimate in _scores(classifier, [getattr(sample, stage) for sample in used]):
            scores[stage, cue] = estimate
            report(len(scores) / 11)
    tells = strongest_tells(used)
    report(1.0)
    together, alone = scores["blinded", "layout and length"], scores["blinded", "length"]
    return LeakAudit(
        answers=len(used),
        cases=len({sample.case for sample in used}),
        systems=systems,
        chance=round(1 / len(systems), 4),
        reason=None,
        cues=tuple(Cue(cue, scores["original", cue], scores["blinded", cue]) for cue in _CUES),
        layout_beyond_length=round((together.value or 0) - (alone.value or 0), 4),
        tells=tells,
        warnings=warnings + tuple(_left_out(cases_of)),
    )


def _at_most(samples: list[Sample], limit: int) -> list[Sample]:
    """Each system keeps the same arbitrary cases, up to its share of the limit."""
    if len(samples) <= limit:
        return samples
    place = {case: index for index, case in enumerate(shuffled([s.case for s in samples]))}
    in_order = sorted(samples, key=lambda sample: place[sample.case])
    by_system = grouped((sample.system, sample) for sample in in_order)
    return [sample for own in by_system.values() for sample in own[: limit // len(by_system)]]


def _scores(classifier: Classifier, texts: Sequence[str]) -> Iterator[tuple[str, Accuracy]]:
    markup = np.array([pattern_features(text, MARKUP) for text in texts])
    yield "markup", classifier.score_features(markup)
    layout = np.array([pattern_features(text, LAYOUT) for text in texts])
    yield "layout", classifier.score_features(layout)
    length = np.array([length_features(text) for text in texts])
    yield "length", classifier.score_features(length)
    yield "layout and length", classifier.score_features(np.hstack([layout, length]))
    yield "words", classifier.score_words(texts)


def _left_out(cases_of: dict[str, list[str]]) -> Iterator[AuditWarning]:
    for system, cases in sorted(cases_of.items()):
        if len(cases) < MIN_CASES:
            message = (
                f"{system} is left out of the figures: it answered {len(cases)} of the "
                f"{MIN_CASES} cases needed."
            )
            yield AuditWarning("too_few", (system,), len(cases), (), message)
