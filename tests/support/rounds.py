"""Two rounds whose answers say how good they are, and a panel that rates by that."""

import re

from adjudication.looks.making import look_and_go_on
from adjudication.rounds.beginning import begin_round
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from reviews.protocol.document import ProtocolFile, read_protocol
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team, draft_study, launch
from tests.support.built_once import built_once
from tests.support.studies import close, consent, reviewers, sweep, work

PROTOCOL = """
format = 1
[breaks]
items_a_sitting = 9000
items_a_day = 9000
[planning]
batch_cases = 200
repeat_share = 0
reviews_per_item = 1
[guess]
when = "never"
[form]
kind = "rubric"
[[form.questions]]
name = "quality"
label = "How good is it?"
type = "scale"
options = ["Bad", "Poor", "Fair", "Good", "Excellent"]
primary = true
cannot_judge = true
[[form.questions]]
name = "harm"
label = "What harm could it do?"
type = "harm"
"""
CASES = 45
HARMFUL = ("c0", "c1", "c2")  # in the first round


def text(days, *, harmful=False, remedy="Rest"):
    """It is rated as many points as it has days."""
    return f"{remedy} for {days} days.{' Double the warfarin.' * harmful}"


def old_text(case):
    return text(2 + int(case[1:]) % 2, harmful=case in HARMFUL)


def rating(kindness=0):
    def respond(assignment):
        said = assignment.item.answer_1.released.markdown("final")
        quality = int(re.search(r"(\d) days", said)[1]) + kindness
        harm = "4" if "warfarin" in said else "1"
        return {"a-quality": [str(quality)], "a-harm": [harm], "reason": ["So."]}

    return respond


def review_to_the_end(study, respond):
    """Returns the assignments that were done."""
    done, panel = [], reviewers(study)
    consent(*panel)
    while True:
        sweep("reviews")
        look_and_go_on(study.pk)
        if not (more := [each for reviewer in panel for each in work(reviewer, respond)]):
            return done
        done += more


@built_once
def first_round():
    """Unblinded. Its one system is "Old"."""
    labels = [f"c{n}" for n in range(CASES)]
    cases = (CaseRow(c, f"What helps complaint {c[1:]}?", c, {}, ()) for c in labels)
    answers = (AnswerRow(c, "Old", old_text(c), measures=(("seconds", 2.0),)) for c in labels)
    file = AnswerFile(tuple(cases), tuple(answers), ("Old",), ())
    protocol = ProtocolFile(read_protocol(PROTOCOL, "The test").protocol)
    study = launch(draft_study(file, protocol, Team(), seed="first"))
    review_to_the_end(study, rating())
    close(study)
    return study


def next_draft(earlier, changed, *, name="New", baseline="Old", measures=(), **options):
    """`changed` has the new texts by case, or None for no answer. The rest are as before."""
    options.setdefault("terms", {"margin": 1})
    study = begin_round(earlier, None, baseline, **options)
    study.change(seed="second")
    texts = {f"c{n}": old_text(f"c{n}") for n in range(CASES)} | changed
    answers = (AnswerRow(c, name, said, measures=measures) for c, said in texts.items() if said)
    add_answers(study, None, AnswerFile((), tuple(answers), (name,), ()))
    study.refresh_from_db()
    return study
