"""A pairwise study in mid-course, in the installation that the environment names.

    python -m benchmarks.cycle.study REVIEWERS OPEN_ITEMS SETTLED_ITEMS [--aim]

Two in three of the open items have their first review, so that every other cycle completes an item.
"""

import argparse
import json
from datetime import timedelta
from math import ceil
from pathlib import Path
from random import Random
from typing import Any

import django

import frontend
from benchmarks.studies import PAIRS_A_CASE, insert_reviews, planned_study

_NO_BREAKS = {"items_a_sitting": 100_000, "items_a_day": 100_000, "minutes_a_day": 1440}
_DEMO = Path(frontend.__file__).parent / "demo/answers.jsonl"
_TEXTS = [json.loads(line)["answer"] for line in _DEMO.read_text().splitlines()]


def answer_text(number: int) -> str:
    """About 250 words of Markdown, and no two alike."""
    return "\n\n".join([*Random(number).sample(_TEXTS, 4), f"Come back in {number} days."])


def prepare(reviewers: int, open_items: int, settled_items: int, *, aim: bool) -> None:
    from django.db.models import Q
    from django.utils import timezone

    from annotate.operations.data_folder import prepare_data_folder
    from reviews.batches.lots import release_what_is_due
    from reviews.models import Assignment, Item, Profile
    from reviews.protocol.document import DEFAULT_CONSENT

    prepare_data_folder()
    cases = ceil((open_items + settled_items) / PAIRS_A_CASE)
    sections: dict[str, Any] = {"breaks": _NO_BREAKS}
    if aim:
        cases = 2 * open_items  # The first look needs only some of them.
        sections["design"] = {"aim": "best", "max_cases": cases}
    study = planned_study(cases, "pairwise", reviewers, sections, text=answer_text)
    Profile.objects.update(consent=DEFAULT_CONSENT, last_active_at=timezone.now())
    if aim:  # Most of its items have one review, so none is begun.
        release_what_is_due(study.pk)
        return
    ids = list(Item.objects.order_by("pk").values_list("pk", flat=True))
    settled, begun = ids[settled_items], ids[settled_items + open_items * 2 // 3]
    done = Assignment.objects.filter(Q(item__lt=settled) | Q(item__lt=begun, slot=1))
    insert_reviews(study, done, Item.objects.filter(pk__lt=settled))
    _agree_with_the_clients()
    done.update(submitted_at=timezone.now() - timedelta(days=2), opened_at=study.launched_at)


def _agree_with_the_clients() -> None:
    """Like them, the stored reviews prefer the answer with the higher number, but for slips."""
    from django.db.models import F
    from django.db.models.functions import Mod

    from reviews.models import Item, Rating

    second_wins = Item.objects.filter(answer_2__gt=F("answer_1"))
    slips = Rating.objects.alias(rest=Mod("pk", 7)).filter(rest=0)
    for ratings, usual, other in ((Rating.objects, 1, 2), (slips, 2, 1)):
        ratings.update(value=f"answer_{usual}")
        ratings.filter(review__assignment__item__in=second_wins).update(value=f"answer_{other}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs=3)
    parser.add_argument("--aim", action="store_true")
    given = parser.parse_args()
    django.setup()
    prepare(*given.sizes, aim=given.aim)
