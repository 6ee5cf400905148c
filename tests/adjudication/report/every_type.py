"""A simulated study in the database, whose form has every type of question."""

from random import Random

from adjudication.lifecycle.simulation import noisy_rater, simulate
from reviews.setup.launch import Team
from tests.support.studies import SYSTEMS, amend_with, answer_file, open_study

QUESTIONS = [
    {"name": "preference", "label": "Which answer is better?", "type": "preference"}
    | {"graded": True, "cannot_judge": True, "key": True, "primary": True},
    {"name": "minutes", "label": "How long would it take to correct?", "type": "number"}
    | {"minimum": 0, "maximum": 60, "unit": "minutes", "favourable": "low"}
    | {"cannot_judge": True, "primary": True},
    {"name": "omission", "label": "Is anything missing?", "type": "yes_no", "favourable": "low"},
    {"name": "gravity", "label": "How much does it matter?", "type": "scale", "favourable": "low"}
    | {"options": ["Little", "Somewhat", "Greatly"], "primary": True}
    | {"when": {"question": "omission", "values": ["yes"]}},
    {"name": "met", "label": "Which criteria does it meet?", "type": "criteria"},
    {"name": "harm", "label": "What harm could it do?", "type": "harm", "cannot_judge": True},
]
CRITERIA = ("=Gives a dose", "Says when to seek care", "Asks about allergies")


def open_with_every_type(cases, **sections):
    """Case n has the first 1 + n % 3 criteria."""
    study = open_study(answer_file(cases), team=Team(4, simulated=True), **sections)
    for case in study.cases.all():
        number = int(case.label.rpartition("-")[2])
        case.criteria = [{"text": text, "points": 1} for text in CRITERIA[: 1 + number % 3]]
        case.save(update_fields=["criteria"])
    amend_with(study, form={"questions": QUESTIONS})
    return study


def review_all(study):
    chance = Random(4)
    plain = noisy_rater({SYSTEMS[0]: 0.6, SYSTEMS[1]: -0.6}, 0.5, chance)

    def rate(form, shown):
        response = dict(plain(form, shown))
        if shown[0].case % 6 == 0:
            for name in ("pair-preference", "a-minutes", "b-minutes", "a-harm"):
                response[name] = ["cannot_judge"]
        return response | {"mark-side": ["a"], "mark-quote": ["days"], "mark-tag": ["wrong_fact"]}

    simulate(study, rate, chance)
