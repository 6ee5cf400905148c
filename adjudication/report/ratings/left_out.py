"""Counts the responses of first reviews that give a question's statistics no value."""

from collections import Counter
from dataclasses import dataclass

from adjudication.snapshot.tables import CANNOT_JUDGE, Snapshot


@dataclass(frozen=True)
class LeftOut:
    cannot_judge: int
    not_asked: int  # as its condition was not met
    blanks: int


def count_left_out(snapshot: Snapshot) -> dict[str, LeftOut]:
    pairs = {item.item for item in snapshot.items if item.answer_2}
    firsts = {review.review: review for review in snapshot.reviews if review.purpose == "first"}
    ratings = [rating for rating in snapshot.ratings if rating.review in firsts]
    given = Counter(rating.question for rating in ratings)
    unjudged = Counter(rating.question for rating in ratings if rating.value == CANNOT_JUDGE)
    counts = {}
    for question in snapshot.questions:
        places = sum(
            2 if question.about == "answer" and review.item in pairs else 1
            for review in firsts.values()
            if review.form_version in question.form_versions
        )
        answered = given[question.name]
        if question.per_criterion:
            answered = len({(r.review, r.target) for r in ratings if r.question == question.name})
        # A work-up may have no step, and a case no positive criterion.
        absent = 0 if question.per_step or question.score_of else places - answered
        not_asked, blanks = (absent, 0) if question.condition else (0, absent)
        counts[question.name] = LeftOut(unjudged[question.name], not_asked, blanks)
    return counts
