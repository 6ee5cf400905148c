"""Simulated panels. Run as a module, it prints how often their reviewers are flagged."""

import random
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta

from adjudication.monitoring.quality.assess import assess_reviewers
from tests.adjudication.report.studies import ACCURACY, HARM, NOON, PREFERENCE, Study

SITTING = 20
QUESTIONS = (
    PREFERENCE,
    replace(ACCURACY, key=False, primary=False),
    replace(ACCURACY, name="clarity", key=False, primary=False),
    HARM,
)
# Each planted habit, and the flag that should catch it.
HABITS = {
    "speeder": "pace",
    "left_clicker": "side",
    "straight_liner": "straight_lining",
    "lenient": "leniency",
    "tiring": "drift",
    "tiring_at_same_pace": "drift",
    "guesser": "agreement",
}


def simulate_panel(seed, each, habit=None, reviewers=8, pairwise=True):
    """Two reviews an item, about `each` by each reviewer. "r0" has the habit."""
    chance = random.Random(seed)
    study = Study(*QUESTIONS) if pairwise else Study(ACCURACY, HARM)
    queues = {f"r{number}": [] for number in range(reviewers)}
    for number in range(each * reviewers // 2):
        if number % 3 == 0:
            case = {system: chance.gauss(0, 1) for system in "ABC"}
            length = chance.lognormvariate(0, 0.4)
        systems = ("AB", "AC", "BC")[number % 3] if pairwise else "ABC"[number % 3]
        task = study.item(f"c{number // 3}", *systems), [case[s] for s in systems], length
        for name in chance.sample(list(queues), 2):
            queues[name].append((*task, "first"))
    for name, queue in queues.items():
        chance.shuffle(queue)
        queue += [(*task[:3], "repeat") for task in queue[: len(queue) // 10]]
        _work(study, chance, name, queue, habit if name == "r0" else None)
    return study.snapshot(state="open", systems_shown="none", simulated=True)


def _work(study, chance, name, queue, habit):
    usual_seconds = 60 * chance.lognormvariate(0, 0.25)
    # Honest reviewers differ too, in how kindly they rate and in how sharply they see.
    lift = 1 if habit == "lenient" else chance.gauss(0, 0.15)
    blur = chance.uniform(0.4, 0.65)
    checks = len(queue) // 10
    passed = sum(chance.random() < 0.85 for _ in range(checks))
    study.reviewer(name, checks_done=checks, checks_passed=passed)
    asked = {question.name for question in study.questions}
    for number, (item, qualities, length, purpose) in enumerate(queue):
        place = number % SITTING + 1
        tired = habit in ("tiring", "tiring_at_same_pace") and place > SITTING / 2
        left = chance.choice(["answer_1", "answer_2"])
        if tired or habit == "guesser":
            qualities = [chance.gauss(0, 1) for _ in qualities]
        values = _opinion(chance, qualities, lift, blur)
        if habit == "left_clicker" and chance.random() < 0.6:
            values["preference"] = left
        if habit == "straight_liner" and 5 <= number < 17:
            values = {"preference": left, "accuracy": (4, 4), "clarity": (4, 4), "harm": (0, 0)}
        haste = 0.2 if habit == "speeder" else 0.35 if tired and habit == "tiring" else 1
        row = {
            "seconds": min(600, usual_seconds * length * haste * chance.lognormvariate(0, 0.4)),
            "place_in_sitting": place,
            "submitted_at": NOON + timedelta(minutes=number),
        }
        study.review(item, name, purpose, left, row, **{q: values[q] for q in sorted(asked)})


def _opinion(chance, qualities, lift, blur):
    seen = [quality + lift + chance.gauss(0, blur) for quality in qualities]
    lead = seen[0] - seen[-1]
    return {
        "preference": "tie" if abs(lead) < 0.25 else "answer_1" if lead > 0 else "answer_2",
        "accuracy": tuple(min(5, max(1, round(3.3 + x))) for x in seen),
        "clarity": tuple(min(5, max(1, round(3.5 + x / 2 + chance.gauss(0, 0.6)))) for x in seen),
        "harm": tuple(min(4, max(0, round(-x - 0.7))) for x in seen),
    }


def flags_of(snapshot):
    return {name: {f.kind for f in q.flags} for name, q in assess_reviewers(snapshot).items()}


if __name__ == "__main__":
    for each in (30, 100, 300):
        for pairwise in (True, False):
            panels = (simulate_panel(seed, each, pairwise=pairwise) for seed in range(50))
            honest = [kinds for panel in panels for kinds in flags_of(panel).values()]
            kinds = dict(Counter(kind for found in honest for kind in found))
            print(f"{each=} {pairwise=}: {sum(map(bool, honest))} of {len(honest)} honest", kinds)
        for habit, kind in HABITS.items():
            found = [flags_of(simulate_panel(seed, each, habit)) for seed in range(100, 120)]
            caught = sum(kind in flags.pop("r0") for flags in found)
            others = sum(bool(kinds) for flags in found for kinds in flags.values())
            print(f"{each=} {habit}: {caught} of 20 caught, {others} of 140 colleagues flagged")
    large = simulate_panel(0, 500, reviewers=200)
    started = time.process_time()
    assess_reviewers(large)
    print(f"{len(large.reviews):,} reviews: {time.process_time() - started:.1f} s")
