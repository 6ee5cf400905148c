"""Two dermatologists' published ratings, imported into a study that has one adjudicator."""

import csv

import pytest

from adjudication.external.imported.importing import import_ratings
from adjudication.models import Dispute
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.models.sealed import Source
from reviews.setup.launch import Team
from tests.adjudication.test_craft_md import QUESTIONS, reviews
from tests.support.studies import open_study, sweep

pytestmark = pytest.mark.django_db


def test_the_same_19_of_60_conversations_go_to_the_third_expert(shared, tmp_path):
    folder = shared / "data" / "ratings" / "craft-md"
    one, two, third = (reviews(folder, expert) for expert in ("d1", "d2", "d3"))
    both = sorted(one.keys() & two.keys())
    with (path := tmp_path / "ratings.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["case", "model", "question", "Rater 1", "Rater 2"])
        for (model, case), name in ((key, name) for key in both for name in QUESTIONS):
            said = [expert[model, case][name, "answer_1"] for expert in (one, two)]
            rows.writerow([case, model, name, *said])
    answers = AnswerFile(
        tuple(CaseRow(case, "A rash?", case, {}, ()) for case in sorted({c for _, c in both})),
        tuple(AnswerRow(case, model, "A conversation.") for model, case in both),
        tuple(sorted({model for model, _ in both})),
        (),
    )
    questions = [{"name": name, "label": name, "type": "yes_no", "key": True} for name in QUESTIONS]
    settings = {"form": {"questions": questions}, "planning": {"first_reviews": "imported"}}
    study = open_study(answers, "rubric", Team(1), **settings)

    imported = import_ratings(study, None, path)
    sweep("reviews")

    assert (imported.reviews, imported.items, imported.disputes) == (120, 60, 19)
    disputed = Source.objects.filter(answer__in=Dispute.objects.values("item__answer_1"))
    assert set(disputed.values_list("system__name", "answer__case__label")) == third.keys()
    assert study.members.get(adjudicates=True).assignments.count() == 19
