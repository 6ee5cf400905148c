"""Writing the key, and committing to it."""

import itertools
import json
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from django.db.models import Max, Min

from annotate.audit.chain import canonical, sha256
from annotate.db.bulk import insert
from annotate.errors import Refusal
from cases.key.reading import PLAIN_FACTS, sealed_systems, sources_of
from cases.material.answer_file import AnswerRow
from cases.models import Answer, Intake, Study
from cases.models.sealed import Opening, Source, System
from cases.protocol import SystemFacts

# A and B name the sides of a review page; I and O look like digits.
_CODE_LETTERS = "CDEFGHJKLMNPQRSTUVWXYZ"


def seal_systems(intake: Intake, systems: Mapping[str, SystemFacts]) -> dict[str, int]:
    """Store the systems that are new. Returns the ids of all, to be passed to `seal_answers`."""
    stored = list(System.objects.filter(study=intake.study_id))
    known = {system.name for system in stored}
    new = [name for name in systems if name not in known]
    codes = _draw_codes(len(new), {system.code for system in stored})
    stored += System.objects.bulk_create(
        System(intake=intake, name=name, code=code, **_columns(name, systems[name]))
        for name, code in zip(new, codes, strict=True)
    )
    return {system.name: system.pk for system in stored}


def seal_answers(systems: Mapping[str, int], sources: Iterable[tuple[int, AnswerRow]]) -> None:
    """Store each answer's system, author and original, by the answer's id."""
    rows = [
        (
            *(pk, systems[row.system], row.author, row.text, sha256(row.text)),
            *(json.dumps([*map(asdict, row.parts)]), json.dumps(dict(row.measures))),
            json.dumps(asdict(row.origin) if row.origin else {}),
        )
        for pk, row in sources
    ]
    names = ("answer", "system", "author", "original", "digest", "parts", "measures", "origin")
    insert(Source, names, rows)


def publish_systems(intake: Intake) -> None:
    System.objects.filter(intake=intake).update(study=intake.study_id, intake=None)


def withdraw_systems(intake: Intake) -> None:
    System.objects.filter(study=intake.study_id).update(study=None, intake=intake)


def describe_systems(study: Study, systems: Mapping[str, SystemFacts]) -> None:
    """Replace what is known of systems that are sealed already."""
    collected = sources_of(study).exclude(origin={}).values("system")
    frozen = dict(System.objects.filter(pk__in=collected).values_list("name", "snapshot"))
    for name, facts in systems.items():
        if facts.snapshot and facts.snapshot != frozen.get(name, facts.snapshot):
            raise Refusal(f"The snapshot of {name} says how it was asked, so it cannot change.")
        columns = _columns(name, facts) | {"snapshot": frozen.get(name, facts.snapshot)}
        System.objects.filter(study=study, name=name).update(**columns)


def _columns(name: str, facts: SystemFacts) -> dict[str, Any]:
    plain = {column: getattr(facts, column) for column in PLAIN_FACTS}
    return plain | {"guess_option": facts.guess_option or name, "snapshot": facts.snapshot}


def seal_snapshot(study: Study, name: str, facts: SystemFacts) -> None:
    System.objects.filter(study=study, name=name).update(snapshot=facts.snapshot)


def _draw_codes(count: int, taken: set[str]) -> list[str]:
    length = next(n for n in itertools.count(1) if len(_CODE_LETTERS) ** n >= count + len(taken))
    codes = {"System " + "".join(c) for c in itertools.product(_CODE_LETTERS, repeat=length)}
    return secrets.SystemRandom().sample(sorted(codes - taken), count)


def commit(study: Study, record_number: int, more: Mapping[str, Any]) -> str:
    """A salted digest of the seed, the systems, each answer that no earlier one covers, and `more`.

    It reveals none of them. The caller holds the study's lock.
    """
    earlier = Opening.objects.filter(study=study).aggregate(last=Max("last_answer"))["last"] or 0
    new = sources_of(study).filter(answer__gt=earlier).order_by("answer")
    columns = "answer", "answer__case__label", "answer__case__group", "system__name"
    # A group's name may be a patient's id, so its first case stands for it.
    groups = dict(study.cases.order_by().values_list("group").annotate(Min("pk")))
    answers = [
        [pk, case, groups[group], *rest]
        for pk, case, group, *rest in new.values_list(*columns, "digest", "measures", "origin")
    ]
    systems = {name: facts.model_dump(mode="json") for name, facts in sealed_systems(study).items()}
    secret = {"salt": secrets.token_hex(16), "seed": study.seed, "systems": systems}
    text = canonical({**secret, "answers": answers, **more})
    last = answers[-1][0] if answers else earlier
    Opening.objects.create(study=study, record=record_number, last_answer=last, text=text)
    return sha256(text)


def store_edit(answer: Answer, edit: str) -> None:
    Source.objects.filter(answer=answer).update(edit=edit)


def add_affiliation(study: Study, system: int, affiliation: str) -> None:
    for found in System.objects.filter(study=study, pk=system):
        found.affiliations = list(dict.fromkeys([*found.affiliations, affiliation]))
        found.save(update_fields=["affiliations"])


def restore_edits(study: Study, name: str, edits: Mapping[str, str]) -> None:
    for label, edit in edits.items():
        sources_of(study).filter(system__name=name, answer__case__label=label).update(edit=edit)
