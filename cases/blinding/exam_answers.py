"""Reading each exam answer's option, from the original: blinding must not change a score."""

from collections import defaultdict
from collections.abc import Mapping

from cases import key
from cases.material.exams.choices import chosen_option
from cases.material.exams.options import ANNULLED, key_of, options_of
from cases.models import Answer
from cases.normalise.reasoning import split_reasoning

NOT_SCORED = "none"  # The question is annulled, so nobody needs to read its answers.


def read_options(originals: Mapping[int, key.Original]) -> dict[int, str]:
    """Empty for an answer that a reviewer must read."""
    keys = Answer.objects.filter(pk__in=originals).values_list("pk", "case__reference")
    return {answer: _option(originals[answer], reference) for answer, reference in keys}


def store_options(options: Mapping[int, str]) -> None:
    """The caller holds the study's lock."""
    by_option = defaultdict(list)
    for answer, option in options.items():
        by_option[option].append(answer)
    for option, answers in by_option.items():
        Answer.objects.filter(pk__in=answers).update(chosen=option)


def _option(original: key.Original, reference: str) -> str:
    options = options_of(original.question, reference)
    split = split_reasoning(original.parts[-1].markdown if original.parts else original.text)
    chosen = None if split.unclosed else chosen_option(split.final, options)
    return chosen or NOT_SCORED * (key_of(reference, options) == ANNULLED)
