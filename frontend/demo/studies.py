from dataclasses import replace
from pathlib import Path
from random import Random

from django.db import transaction

from adjudication.lifecycle.closing import lock_study, unblind_study
from adjudication.lifecycle.simulation import noisy_rater, simulate
from adjudication.rounds.beginning import begin_round
from annotate.accounts.credentials import create_account
from cases.importing.pipeline import read_answers
from cases.material.answer_file import AnswerFile
from cases.models import Study
from frontend.demo.mistakes import finding_the_danger
from reviews.batches.storing_plans import make_and_store
from reviews.protocol.document import Protocol, ProtocolFile, load_protocol
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team, draft_study, launch

_ANSWERS = Path(__file__).parent / "answers.jsonl"
_NOTICE = (
    "This is an example. A language model wrote its questions and answers, with mistakes planted "
    "in some. None of it is medical advice."
)
_ROUND_TITLE, _NEW_VERSION = "Example: the next round", "Aster 2"
_ADDED = "\n\nTake a list of your medicines to any appointment."
_PLANTED_QUALITY = {"Aster": 1.8, _NEW_VERSION: 2.4, "Birch": 0.2, "Cedar": -0.8}
_OPEN_CASES = 8


@transaction.atomic
def open_demo() -> Study:
    """Small enough to finish in a few minutes, with a second batch left for the coordinator."""
    if study := Study.objects.filter(slug="demo").first():
        return study
    protocol = _protocol("pairwise", "Example: try a review", planning={"batch_cases": 5})
    team = Team(coordinator_account=create_account("Coordinator"))
    return launch(draft_study(_first_cases(_OPEN_CASES), protocol, team, slug="demo"))


@transaction.atomic
def finished_demo(open_study: Study) -> Study:
    """Reviewed by simulated reviewers, and reached through the open study's coordinator."""
    if study := Study.objects.filter(slug="demo-finished").first():
        return study
    protocol = _protocol(
        "combined",
        "Example: a finished study",
        breaks={"items_a_sitting": 1000, "items_a_day": 1000},
        planning={"repeat_share": 0.2},
        design={"aim": "best", "difference": 0.55},
        cards={"purpose": {"category": "Patient Communication and Education", "rung": "static"}},
    )
    coordinator = open_study.members.filter(coordinates=True)[0]
    team = Team(reviewers=6, simulated=True, coordinator_account=coordinator.user)
    study = launch(
        draft_study(read_answers(_ANSWERS), protocol, team, slug="demo-finished", seed="demo")
    )
    _finish(study)
    return study


@transaction.atomic
def next_round_demo(finished: Study) -> Study:
    """A new version of the winner, with a third of its answers changed."""
    if study := Study.objects.filter(slug="demo-round").first():
        return study
    study = begin_round(finished, None, "Aster", terms={"margin": 0.3}, title=_ROUND_TITLE)
    study.change(slug="demo-round", seed="demo")
    old = [answer for answer in read_answers(_ANSWERS).answers if answer.system == "Aster"]
    new = (
        replace(answer, system=_NEW_VERSION, text=answer.text + _ADDED * (place % 3 == 0))
        for place, answer in enumerate(old)
    )
    add_answers(study, None, AnswerFile((), tuple(new), (_NEW_VERSION,), ()))
    _finish(study := launch(study))
    return study


def _finish(study: Study) -> None:
    make_and_store(study.batches.get().plans.get().pk)
    chance = Random("demo")
    labels = dict(study.cases.values_list("number", "label"))
    simulate(study, finding_the_danger(noisy_rater(_PLANTED_QUALITY, 0.4, chance), labels), chance)
    lock_study(study, None)
    unblind_study(study.members.get(holds_key=True), signed_in_freshly=True)


def _protocol(template: str, title: str, **sections: dict[str, object]) -> ProtocolFile:
    document = load_protocol(template).protocol.model_dump()
    instructions = f"{_NOTICE}\n\n{document['study']['instructions']}"
    study = {"title": title, "instructions": instructions}
    return ProtocolFile(Protocol.model_validate(document | sections | {"study": study}))


def _first_cases(count: int) -> AnswerFile:
    file = read_answers(_ANSWERS)
    labels = {case.label for case in file.cases[:count]}
    answers = tuple(answer for answer in file.answers if answer.case in labels)
    return replace(file, cases=file.cases[:count], answers=answers)
