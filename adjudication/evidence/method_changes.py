import re
from collections.abc import Callable
from dataclasses import dataclass

from adjudication.report.ratings.units import flags_of
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import ItemRow, OtherAnswerRow, QuestionRow, Snapshot


@dataclass(frozen=True)
class MethodChange:
    """`verify` lets an older bundle differ where this says, and nowhere else. So keep it narrow.

    `places` gives patterns for the start of a place in the report's JSON, which reads like
    `questions[accuracy].agreement.alpha.ci[1]`.
    """

    version: int
    why: str
    places: Callable[[Snapshot], list[str]]


_INTERVAL = r"\.(ci|ci_reason|dropped_replicates)\b"
_ROW = r"\[\d+\]"
_CELL = rf"evaluations\[[^]]+\]\.tables\[[^]]+\]\.rows{_ROW}\."
_JUDGES = r"evaluations\[judges\]\.tables"
_AGREEMENT = (
    r"\.(agreement|agreement_with|self_consistency|severe_agreement|among_raters|breakdowns)"
)
_SHARES = (
    "percent_agreement|specific_agreement|same|left_share|win_share|tie_share|loss_share|share|"
    rf"first_ratings_share|shares{_ROW}|dont_know_share|overturned|same_response"
)
_OF_HARM = (
    "cases_by_worst_severity|severe_share|upper_bound|lower_bound|floor|unresolved_cases|"
    "overruled_cases|severe_cases"
)
_FINDINGS = (
    rf"(comparisons{_ROW}\.(p|p_holm|significant|better)|rank|plain_rank|tested|winner|"
    r"winner_floor|winner_changes)\b"
)


_BLINDING_INDICES = r"guesses\.((bang_mean|james|sources\[.*\]\.bang)\.ci|verdict)\b"
_CORRECTED = rf"{_JUDGES}\[corrected_\d+\]\.(note|rows{_ROW}\.corrected)\b"
_COST = r"evaluations\[work-ups\]\.tables\[frontier\]\.columns\[cost\]\.heading$"


def _within(snapshot: Snapshot, chosen: Callable[[QuestionRow], object], place: str) -> list[str]:
    """That place, wherever the chosen questions have figures. Only the main list goes by name."""
    asked = with_points(snapshot).questions
    if not (names := "|".join(re.escape(row.name) for row in asked if chosen(row))):
        return []
    elsewhere = rf"(details|(exclusions|unblinded)\.questions){_ROW}"
    return [rf"((unblinded\.)?questions\[({names})\]|{elsewhere}).*{place}"]


def _is_of_sides(question: QuestionRow) -> bool:
    return question.type == "preference" or bool(question.margin_of)


def _mirrored(snapshot: Snapshot) -> list[str]:
    if len({row.system for row in snapshot.answers}) != 2:
        return []
    changed = (
        "alpha|alpha_label|alpha_range|alpha_without|ac1|ac2_linear|ac2_quadratic|fleiss_kappa|"
        "plain|linear|quadratic|categories|confusion|mirrored|dominated|paradox"
    )
    return _within(snapshot, _is_of_sides, rf"{_AGREEMENT}.*\.({changed})\b")


def _rare_shares(snapshot: Snapshot) -> list[str]:
    means = "score|gap|change|cost|tokens|seconds|brier|error|kappa|corrected"
    yes_no = rf"\.(score|first_ratings_score){_INTERVAL}"
    return [
        rf".*\.({_SHARES}){_INTERVAL}",
        rf"(disputes\.\w+|fatigue{_ROW}\.agreement|guesses\.ratings.*\.mean){_INTERVAL}",
        rf"{_CELL}(?!({means})\.)\w+{_INTERVAL}",
        rf"weighted\.systems.*\.parts{_ROW}\.score{_INTERVAL}",
        *_within(snapshot, lambda row: row.type == "yes_no", yes_no),
    ]


def _flags(snapshot: Snapshot) -> list[str]:
    coefficients = "alpha|ac1|ac2_linear|ac2_quadratic|fleiss_kappa|plain|linear|quadratic"
    place = rf"{_AGREEMENT}.*\.({coefficients}){_INTERVAL}"
    return [
        *_within(snapshot, lambda row: row.type != "number" and not _is_of_sides(row), place),
        rf"{_JUDGES}.*\.kappa{_INTERVAL}",
    ]


def _strengths(snapshot: Snapshot) -> list[str]:
    intervals = rf"(strength|difference|bias.*\.plain|bias\.position|bias\.length){_INTERVAL}"
    place = rf"\.({intervals}|(test|swept|position_shown|length_shown)\b|{_FINDINGS})"
    return _within(snapshot, lambda row: row.type == "preference", place)


def _least_p(snapshot: Snapshot) -> list[str]:
    """Through Holm's correction, one primary question's p moves the findings on the others."""
    scored = ("scale", "number", "yes_no")
    placed: tuple[ItemRow | OtherAnswerRow, ...] = (*snapshot.items, *snapshot.other_answers)
    related = len({row.group for row in placed}) < len({row.case for row in placed})
    return [
        *_within(snapshot, lambda row: row.type in scored or row.primary, rf"\.{_FINDINGS}"),
        *[r"evaluations\[exam\].*\.rank$"] * related,
    ]


def _late(snapshot: Snapshot) -> list[str]:
    place = rf"\.({_FINDINGS}|family_size)"
    found = [*_within(snapshot, lambda row: row.primary, place), r"evaluations\[exam\].*\.rank$"]
    return found if snapshot.late_systems.count else []


def _where_a_repeat_flags(snapshot: Snapshot) -> list[str]:
    if not (harms := "|".join({re.escape(flag.question) for flag in flags_of(snapshot)})):
        return []
    places = [
        rf"questions\[({harms})\]\.(results|few_result_cases)",
        r"safety\.(floors|questions)",
        r"evaluations\[(harm-sources|work-ups)\]",
        r"weighted\.(ranked|systems\[.*\]\.(floor|standing))",
        rf"(details{_ROW}\.fields|exclusions\.questions).*\.({_OF_HARM}|more_severe_with)\b",
        # Comparisons go by the order of the systems.
        rf"(details{_ROW}\.fields|exclusions\.questions).*\.results(_with)?\.comparisons",
        rf"exclusions\.questions{_ROW}\.systems",
    ]
    if any(row.primary and re.fullmatch(harms, row.name) for row in snapshot.questions):
        places += _within(snapshot, lambda row: row.primary, rf"\.{_FINDINGS}")  # by Holm
    return places


def _where_a_rater_has_no_review(snapshot: Snapshot) -> list[str]:
    idle = {row.reviewer for row in snapshot.reviewers if row.imported}
    idle -= {row.reviewer for row in snapshot.reviews}
    return [r"panel\.imported$"] * bool(idle)


METHOD_CHANGES = (
    MethodChange(2, "Escalating harm on a hidden repeat counts as harm", _where_a_repeat_flags),
    MethodChange(2, "Only raters whose reviews count are counted", _where_a_rater_has_no_review),
    MethodChange(2, "The methods are worded anew", lambda _: [r"methods\.", r"checklists\["]),
    MethodChange(2, "Agreement on a preference is mirrored with two systems too", _mirrored),
    MethodChange(2, "A share with a rare outcome has an exact interval", _rare_shares),
    MethodChange(2, "Intervals of agreement on a flag allow for unseen items", _flags),
    MethodChange(2, "Comparisons with a system that joined late are exploratory", _late),
    MethodChange(2, "Strengths have a score test, and wider intervals near a sweep", _strengths),
    MethodChange(2, "No p is smaller than the cases that differ allow", _least_p),
    MethodChange(2, "A judge's weight in a corrected estimate is tuned", lambda _: [_CORRECTED]),
    MethodChange(
        2,
        "The intervals of the blinding indices allow for few guesses",
        lambda _: [_BLINDING_INDICES],
    ),
    MethodChange(2, "The heading of the tests' cost says that it is a mean", lambda _: [_COST]),
)
