"""What reviewers read beside the answers must not give a system away either.

No message names one, since a blind coordinator reads them.
"""

from collections.abc import Iterator
from typing import Any

from annotate.errors import Refusal
from cases import key
from cases.models import Study
from cases.normalise.own_names import uncommon_names_in
from cases.normalise.values import Own
from reviews.protocol.document import Protocol


def refuse_giveaways(study: Study, protocol: Protocol) -> None:
    systems = key.sealed_systems(study)
    own = Own(names=(*systems, *(facts.version for facts in systems.values() if facts.version)))
    read = {
        "title": protocol.study.title,
        "instructions": protocol.study.instructions,
        "consent text": protocol.panel.consent,
        "form": protocol.form.model_dump(include={"questions", "translations"}),
        "training": protocol.training.model_dump(),
    }
    for what, words in read.items():
        if uncommon_names_in("\n".join(_texts_in(words)), own):
            raise Refusal(f"Reviewers would read a system’s name in the study’s {what}. Reword it.")
    if protocol.form.show_reference and key.has_references_as_answers(study):
        raise Refusal(
            "One system’s answers are the cases’ references, so showing those would give it away. "
            "Turn form.show_reference off, or leave that system out."
        )
    by_people = {facts.kind in ("clinician", "assisted") for facts in systems.values()}
    is_mixed = by_people == {True, False}
    if protocol.form.show_reasoning and is_mixed and study.cases.exclude(chart=None).exists():
        raise Refusal(
            "A clinician’s work-up has no reasoning, so showing that would give it away. "
            "Turn form.show_reasoning off."
        )


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts_in([each for name, each in value.items() if name != "name"])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts_in(each)
