"""Large simulated studies. The real planner plans them, and reviews are inserted in bulk.

Django must be set up before any of these is called.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from random import Random
from typing import Any

from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.material.parts import Part
from cases.normalise.rendering import render

SYSTEMS = ("Aster", "Birch", "Cedar", "Dahlia")
PAIRS_A_CASE = 6


def planned_study(
    cases: int,
    form: str,
    reviewers: int,
    sections: dict[str, Any],
    fields: Callable[[int], dict[str, str]] = lambda case: {},
    text: Callable[[int], str] = lambda answer: "",
) -> Any:
    """Open, with all of its cases in one batch. `text` gives each answer's blinded Markdown."""
    from joblib.externals.loky import get_reusable_executor

    from reviews.batches.storing_plans import make_and_store
    from reviews.protocol.document import Protocol, ProtocolFile, load_protocol
    from reviews.setup.launch import Team, draft_study, launch

    file = AnswerFile(
        tuple(CaseRow(f"c{n}", f"What helps {n}?", f"c{n}", fields(n), ()) for n in range(cases)),
        tuple(
            AnswerRow(f"c{n}", system, f"Rest for {n + days} days.")
            for n in range(cases)
            for days, system in enumerate(SYSTEMS, 1)
        ),
        SYSTEMS,
        (),
    )
    planning = {"planning": {"batch_cases": cases, "repeat_share": 0}}
    protocol = Protocol(**load_protocol(form).protocol.model_dump() | planning | sections)
    draft = draft_study(file, ProtocolFile(protocol), Team(reviewers), slug=f"s{cases}", seed="1")
    _blind(draft, text)
    study = launch(draft)
    make_and_store(study.batches.get().plans.get().pk)
    get_reusable_executor(reuse=True).shutdown()
    return study


def _blind(study: Any, text: Callable[[int], str]) -> None:
    """Normalising has a benchmark of its own."""
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from annotate.db.bulk import insert
    from cases.blinding.runs import newest_run
    from cases.models import Answer, BlindedText

    answers, chance = Answer.objects.filter(case__study=study), Random(1)

    def parts(answer: int) -> str:
        part = Part("final", text(answer))
        return json.dumps([asdict(part) | {"html": render(part.markdown)}])

    names = "answer parts words words_removed removals holds edited normaliser_version"
    rows = [
        (pk, parts(pk), chance.randint(50, 400), 0, "[]", "[]", False, 1)
        for pk in answers.values_list("pk", flat=True)
    ]
    with transaction.atomic():
        insert(BlindedText, names.split(), rows)
        version = Subquery(BlindedText.objects.filter(answer=OuterRef("pk")).values("pk"))
        answers.update(
            state="ready", latest=version, released=version, blinded_in=newest_run(study)
        )
        study.blinding_runs.update(finished_at=study.created_at)


def insert_reviews(study: Any, assignments: Any, settled: Any) -> None:
    """With planted strengths, and verdicts for the `settled` items.

    Through the product's own functions, 100,000 reviews would take far too long.
    """
    from django.db import transaction
    from django.db.models import OuterRef, Subquery
    from django.utils import timezone

    from adjudication.models import Verdict
    from annotate.db.bulk import insert
    from cases import key
    from reviews.models import Item, Rating, Review

    chance, form, now = Random(1), study.forms.get(), timezone.now()
    quality = {
        row.answer: chance.gauss(row.system / 3, 1) for row in key.provenance(study.cases.all())
    }
    questions = [
        rated
        for asked in form.definition.questions
        for rated in asked.as_rated()
        if rated.choices and not asked.when
    ]

    def opinion(one: int, two: int | None) -> list[tuple[str, str, str]]:
        seen = [quality[answer] + chance.gauss(0, 0.7) for answer in (one, two) if answer]
        given = []
        for question in questions:
            if question.type == "preference":
                given.append((question.name, "pair", f"answer_{1 + (seen[1] > seen[0])}"))
                continue
            values = [option.value for option in question.choices]
            for number, level in enumerate(seen, 1):
                place = -level - 1 if question.type == "harm" else level + len(values) / 2
                value = values[min(len(values) - 1, max(0, int(place)))]
                given.append((question.name, f"answer_{number}", value))
        return [(name, target, json.dumps(value)) for name, target, value in given]

    with transaction.atomic():
        item = Item.objects.filter(pk=OuterRef("item"))
        texts = {f"text_{n}": Subquery(item.values(f"answer_{n}__released")) for n in (1, 2)}
        assignments.update(state="submitted", form=form, submitted_at=now, seconds=60, **texts)
        Item.objects.filter(pk__in=assignments.values("item")).update(form=form)
        insert(Review, ["assignment"], list(assignments.values_list("pk")))
        reviews = Review.objects.filter(assignment__in=assignments).values_list(
            "pk", "assignment__item__answer_1", "assignment__item__answer_2"
        )
        ratings = [(pk, *rating) for pk, *answers in reviews for rating in opinion(*answers)]
        insert(Rating, ["review", "question", "target", "value"], ratings)
        verdicts = [
            (pk, *rating, "majority")
            for pk, *answers in settled.values_list("pk", "answer_1", "answer_2")
            for rating in opinion(*answers)
        ]
        insert(Verdict, ["item", "question", "target", "value", "method"], verdicts)
    print(f"{study.cases.count():,} cases, {len(reviews):,} reviews, {len(ratings):,} ratings")
