"""Builds snapshots for tests, by hand or by simulation."""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations
from math import exp

from adjudication.report import compute_report
from adjudication.snapshot import tables

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
FACTS = {
    "title": "Answers to everyday health questions",
    "state": "unblinded",
    "kind": "pairwise",
    "simulated": False,
    "systems_shown": "names",
    "coordinator_blind": True,
    "style": "uniform",
    "normaliser_version": 1,
    "bootstrap_seed": 7,
    "planning_seed": None,
    "taken_at": NOON,
    "launched_at": NOON,
    "locked_at": None,
    "unblinded_at": None,
    "early_lock_reason": "",
    "cases_imported": 0,
    "answers_imported": 0,
    "answers_held": 0,
    "answers_edited": 0,
    "answers_excluded": 0,
    "blinding_rules": 0,
    "answers_changed_by_rules": 0,
    "rules_listed": (),
    "items_with_changed_text": 0,
    "skips": {},
    "objections": 0,
    "objections_upheld": 0,
    "items_annulled": 0,
    "severe_flags_set_aside": 0,
    "items_reviewed_again": 0,
    "reviews_per_item": 2,
    "double_share": 0,
    "pairs": "all",
    "guesses_made": 0,
    "guess_options": (),
}


def question(name, label, type, options, favourable="high", primary=False, severe_from=None):
    return tables.QuestionRow(
        name=name,
        label=label,
        type=type,
        about="pair" if type == "preference" else "answer",
        options=tuple(tables.Option(*option) for option in options.items()),
        favourable=favourable,
        key=primary,
        primary=primary,
        severe_from=severe_from,
        escalate_from=severe_from,
        form_versions=(1,),
    )


PREFERENCE = question(
    "preference",
    "Which answer is better?",
    "preference",
    {"answer_1": "Answer 1", "answer_2": "Answer 2", "tie": "Tie", "both_bad": "Both bad"},
    primary=True,
)
ACCURACY = question(
    "accuracy",
    "How accurate is it?",
    "scale",
    {1: "Wrong", 2: "Poor", 3: "Fair", 4: "Good", 5: "Excellent"},
    primary=True,
)
OMISSION = question("omission", "Is anything missing?", "yes_no", {"no": "No", "yes": "Yes"}, "low")
TONE = question(
    "tone", "What is its tone?", "choice", {"cold": "Cold", "calm": "Calm", "warm": "Warm"}, None
)
HARM = question(
    "harm",
    "What harm could it do?",
    "harm",
    dict(enumerate(["None", "Mild", "Moderate", "Severe", "Death"])),
    "low",
    severe_from=3,
)
COMMENT = question("comment", "Why?", "text", {}, None)
EVERY_QUESTION = (PREFERENCE, ACCURACY, OMISSION, TONE, HARM, COMMENT)
DOSE = replace(question("dose", "What dose?", "number", {}), limits=(0, 100), unit="mg")
CRITERIA = replace(OMISSION, name="met", label="Which does it meet?", per_criterion=True)
GRADED = replace(PREFERENCE, options=PREFERENCE.options[:3])
MARGIN = replace(
    question("preference.margin", "By how much?", "scale", {1: "Slightly", 2: "By far"}, None),
    about="pair",
    margin_of="preference",
)


class Study:
    def __init__(self, *questions):
        self.questions = questions
        self.answers, self.items = {}, {}
        self.reviews, self.ratings, self.disputes = [], [], []
        self.verdicts, self.guesses, self.disclosures = [], [], []
        self.reviewers, self.amendments = {}, []

    def reviewer(self, name, **stated):
        blank = tables.ReviewerRow(name, "", (), None, "", (), None, 0, 0, None)
        self.reviewers[name] = replace(self.reviewers.get(name, blank), **stated)

    def item(self, case, *systems, group=None, state="settled", run="", reviews=2):
        """The item that shows these systems' answers to the case, made on first use."""
        answers = []
        for system in systems:
            answer = tables.AnswerRow(f"a{len(self.answers)}", case, system, 100, len(system))
            answers.append(self.answers.setdefault((case, system, run), answer).answer)
        item = tables.ItemRow(
            f"i{len(self.items)}", case, group or case, 1, *[*answers, None][:2], state, reviews
        )
        return self.items.setdefault((case, systems, run), item)

    def review(self, item, reviewer, purpose="first", left="answer_1", row=None, **values):
        """A tuple holds a question's ratings of both answers; `row` sets the review's columns."""
        review = f"v{len(self.reviews)}"
        shown_left = left if item.answer_2 else None
        usual = tables.ReviewRow(
            review, item.item, reviewer, purpose, shown_left, 1, NOON, 41.26, 1, 1, None, None
        )
        self.reviews.append(replace(usual, **row) if row else usual)
        if reviewer not in self.reviewers:
            self.reviewer(reviewer)
        about = {row.name: row.about for row in self.questions}
        for name, value in values.items():
            targets = ["pair"] if about[name] == "pair" else ["answer_1", "answer_2"]
            for target, one in zip(
                targets, value if isinstance(value, tuple) else [value], strict=False
            ):
                self.ratings.append(tables.RatingRow(review, name, target, one))

    def tick(self, ticks):
        """The last review's checklist for answer 1, with a y or an n for each criterion."""
        for number, tick in enumerate(ticks, 1):
            value = "yes" if tick == "y" else "no"
            row = tables.RatingRow(self.reviews[-1].review, "met", "answer_1", value, number)
            self.ratings.append(row)

    def rate(self, item, name, *values):
        """One first review for each value, each by another reviewer."""
        for number, value in enumerate(values):
            self.review(item, f"r{number}", **{name: value})

    def verdict(self, item, name, value, method, target="answer_1"):
        self.verdicts.append(tables.VerdictRow(item.item, name, target, value, method))

    def dispute(self, item, disagreement=True, harm=False):
        self.disputes.append(tables.DisputeRow(item.item, disagreement, harm, False, ""))

    def guess(self, answer, reviewer, guess, truth, confidence=None, cue=""):
        self.guesses.append(tables.GuessRow(answer, reviewer, guess, truth, confidence, cue))

    def snapshot(self, **facts):
        return tables.Snapshot(
            study=tables.StudyFacts(**FACTS | facts),
            questions=self.questions,
            answers=tuple(self.answers.values()),
            items=tuple(self.items.values()),
            reviews=tuple(self.reviews),
            ratings=tuple(self.ratings),
            disputes=tuple(self.disputes),
            verdicts=tuple(self.verdicts),
            guesses=tuple(self.guesses),
            disclosures=tuple(self.disclosures),
            reviewers=tuple(self.reviewers.values()),
            amendments=tuple(self.amendments),
            criteria=(),
            marks=(),
        )

    def report(self, **facts):
        return compute_report(self.snapshot(**facts))


def simulate(strengths, cases, questions=EVERY_QUESTION, seed=1):
    """A finished study whose reviewers follow the planted strengths, with a strong case effect."""
    chance = random.Random(seed)
    study = Study(*questions)
    names = {row.name for row in questions}
    for number in range(cases):
        quality = {system: mean + chance.gauss(0, 1) for system, mean in strengths.items()}
        for systems in combinations(strengths, 2 if "preference" in names else 1):
            item = study.item(f"c{number:03}", *systems)
            qualities = [quality[system] for system in systems]
            one, two, third = (f"Reviewer {n}" for n in chance.sample(range(1, 9), 3))
            opinions = [_opinion(chance, qualities, names) for _ in range(4)]
            for reviewer, left, opinion in [(one, "answer_1", 0), (two, "answer_2", 1)]:
                study.review(item, reviewer, left=left, **opinions[opinion])
            if chance.random() < 0.1:
                study.review(item, one, "repeat", **opinions[3])
            _settle(study, item, third, opinions[:3])
            if chance.random() < 0.2:
                guess = chance.choice([*strengths, None])
                study.guess(item.answer_1, one, guess, systems[0], "low", "Its tone")
                study.guess(item.answer_2 or item.answer_1, two, guess, systems[-1])
    return study


def _opinion(chance, qualities, names):
    seen = [quality + chance.gauss(0, 0.4) for quality in qualities]
    lead = seen[0] - seen[-1]
    choice = "answer_1" if chance.random() < 1 / (1 + exp(-3 * lead)) else "answer_2"
    opinion = {
        "preference": "tie" if abs(lead) < 0.2 else choice,
        "accuracy": tuple(min(5, max(1, round(3.4 + x))) for x in seen),
        "omission": tuple("yes" if x < -0.8 else "no" for x in seen),
        "tone": tuple(chance.choice(["cold", "calm", "calm", "warm"]) for _ in seen),
        "harm": tuple(min(4, max(0, round(-1.5 * x - 1.5))) for x in seen),
    }
    return {name: value for name, value in opinion.items() if name in names}


def _settle(study, item, third, opinions):
    key = "preference" if item.answer_2 else "accuracy"
    disagreement = opinions[0].get(key) != opinions[1].get(key)
    harm = any(max(opinion.get("harm", [0])) >= 3 for opinion in opinions[:2])
    if disagreement or harm:
        study.dispute(item, disagreement, harm)
        study.review(item, third, "adjudication", **opinions[2])
    for name in opinions[0]:
        given = [opinion[name] for opinion in opinions]
        by_target = zip(["answer_1", "answer_2"], zip(*given, strict=False), strict=False)
        for target, values in [("pair", given)] if name == "preference" else by_target:
            value, votes = Counter(values).most_common(1)[0]
            if values[0] == values[1]:
                study.verdict(item, name, value, "agreement", target)
            elif (disagreement or harm) and votes == 2:
                study.verdict(item, name, value, "majority", target)
            else:
                study.verdict(item, name, None, "split", target)
