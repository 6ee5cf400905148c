"""Works out the scale of ratings from a file, and each value's place on it."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from adjudication.report.agreement.coding import mirrored_scale
from adjudication.report.agreement.file_values import (
    Declared,
    Meaning,
    are_degrees,
    ask_if_unclear,
    is_no_rating,
    meaning,
    meanings,
    without_thousands,
)
from adjudication.report.agreement.worded_points import in_their_order
from adjudication.report.ratings.units import CHOICES_OF_ANSWER
from adjudication.snapshot.grades import GRADES
from adjudication.snapshot.tables import CANNOT_JUDGE, Option
from adjudication.stats.alpha import Level
from adjudication.stats.ratings import Scale
from annotate.errors import Refusal
from cases.importing.ratings import Ask, Offer, RatedQuestion
from cases.tables.cells import is_placeholder
from cases.tables.problems import Problems, quoted

MOST_POINTS = 101
MOST_RATIO_VALUES = 5000  # The time that ratio alpha takes grows with their square.


@dataclass(frozen=True)
class FileScale:
    scale: Scale
    codes: dict[str, float]  # for each value as typed; a missing one has none
    stepped: bool  # If not, its points are merely the numbers that occur, and cannot be weighted.
    numeric: bool
    declared: bool = False  # If not, it may lack a point that nobody used.


def scale_of(question: RatedQuestion, declared: Declared) -> FileScale:
    if not declared.decimal_mark:
        return _scale_of(question, declared)
    found = _scale_of(plain := without_thousands(question, declared.decimal_mark), declared)
    pairs = zip(question.ratings, plain.ratings, strict=True)
    codes = {r.value: found.codes[p.value] for r, p in pairs if p.value in found.codes}
    return replace(found, codes=codes)


def _scale_of(question: RatedQuestion, declared: Declared) -> FileScale:
    if question.type:
        return _of_export(question, declared)
    if _is_of_votes(question) and not declared.scale and declared.level in (None, "nominal"):
        return _of_export(replace(question, type="preference"), declared)
    if not declared.scale:
        given = _read(question, declared)[0]
        ask_if_unclear(question, given, declared)
        if declared.level in (None, "ordinal") and (order := in_their_order(given)):
            ordered = replace(declared, level="ordinal", scale=order)
            return replace(_of_values(question, ordered), declared=False)
    elif not declared.level and not _is_of_votes(question):
        declared = replace(declared, level=_level_of_words(declared.scale))
    return _of_values(question, declared)


def _level_of_words(scale: tuple[str, ...]) -> Level | None:
    points = meanings((), scale, nominal=False).values()
    if len(scale) < 3 or all(isinstance(one, Fraction) for one in points):
        return None
    if not are_degrees(scale):
        raise Ask(
            "--scale lists words.",
            Offer("If they run from least to most", {"level": "ordinal"}),
            Offer("If they have no order", {"level": "nominal"}),
        )
    return "ordinal"


def _of_values(question: RatedQuestion, declared: Declared) -> FileScale:
    given, points = _read(question, declared)
    if len(set(points)) < len(points) or len(points) == 1:
        raise Refusal("--scale needs two or more points, each given once.")
    numeric = all(isinstance(one, Fraction) for one in points or given.values())
    if not numeric and declared.level in ("interval", "ratio") and points:
        raise Refusal(f"At the {declared.level} level, --scale must list numbers.")
    _check_values(question, declared, given, points)

    numbers = sorted({one for one in points or given.values() if isinstance(one, Fraction)})
    steps = _steps(numbers) if numeric else None
    if steps and not points and declared.level in (None, "ordinal"):
        _check_for_a_slip(question, given, numbers)
    level = declared.level or _usual_level(numeric, bool(points) or steps is not None, numbers)
    if level == "ratio" and numbers and numbers[0] < 0:
        raise Refusal(f"{question.source}: a ratio scale has no negative numbers.")
    if numeric and points and level != "nominal" and points not in (numbers, numbers[::-1]):
        raise Refusal("--scale must list its numbers in order.")
    stepped = bool(points) or level == "nominal" or steps is not None
    if not stepped and level == "interval":
        free = {text: float(number) for text, number in given.items()}
        return FileScale(Scale((), level), free, stepped, numeric)

    if not points:
        words = sorted({one for one in given.values() if isinstance(one, str)})
        points = [*(steps if steps and level != "nominal" else numbers), *words]
    if level == "ratio" and len(points) > MOST_RATIO_VALUES:
        raise Refusal(
            f"{question.source}: {quoted(question.name)} has {len(points):,} different values; "
            f"at the ratio level the limit is {MOST_RATIO_VALUES:,}. Use --level interval."
        )
    spelled = {one: text for text, one in reversed(given.items())}
    labels = declared.scale or tuple(
        spelled[one] if isinstance(one, str) else f"{float(one):.15g}" for one in points
    )
    place = {one: index for index, one in enumerate(points)}
    scale = Scale(labels, level, tuple(map(float, points)) if numeric else (), len(points) == 2)
    codes: dict[str, float] = {text: place[one] for text, one in given.items()}
    return FileScale(scale, codes, stepped, numeric, bool(declared.scale))


def _used(question: RatedQuestion) -> list[str]:
    given = {r.value for r in question.ratings if r.kind in ("first", "repeat")}
    return sorted(given - {"", CANNOT_JUDGE})


def _is_of_votes(question: RatedQuestion) -> bool:
    """As an export spells them, in a file that was cut out of one."""
    chosen = {*_used(question)} - {"tie", "both_bad"}
    return bool(chosen) and chosen <= {*CHOICES_OF_ANSWER}


def _of_export(question: RatedQuestion, declared: Declared) -> FileScale:
    """The type of question settles the level. The options can only say more of a scale."""
    used = _used(question)
    plain = replace(question, type="")
    match question.type:
        case "scale":
            return _of_values(plain, replace(declared, level=declared.level or "ordinal"))
        case "harm":
            return _of_values(plain, Declared("ordinal", tuple("01234")))
        case "number":
            numbers = {t: float(meaning(t)) for t in _of_values(plain, Declared("interval")).codes}
            return FileScale(Scale((), "interval"), numbers, stepped=False, numeric=True)
        case "preference":
            used = [*dict.fromkeys([*CHOICES_OF_ANSWER, *used])]
            scale = mirrored_scale([Option(value, value) for value in used], graded=False)
        case "margin":
            grades = [grade for grade in GRADES if grade.value or "0" in used]
            used = [str(grade.value) for grade in grades]
            scale = mirrored_scale(grades, graded=True)
        case _:
            used = ["no", "yes"] if question.type == "yes_no" else used
            scale = Scale(tuple(used), flag=question.type == "yes_no")
    codes: dict[str, float] = {value: place for place, value in enumerate(used)}
    return FileScale(scale, codes, stepped=True, numeric=False, declared=question.type == "yes_no")


def _read(question: RatedQuestion, declared: Declared) -> tuple[dict[str, Meaning], list[Meaning]]:
    """What each value that counts means, and each point of the declared scale."""
    counted = dict.fromkeys(r.value for r in question.ratings if r.kind in ("first", "repeat"))
    missing = {*map(meaning, declared.missing)}
    # Beside a plus, a dash is a finding.
    kept = {*map(meaning, declared.scale), *("-" if "+" in counted else "")}
    used = [
        text
        for text in counted
        if meaning(text) in kept
        or not (meaning(text) in missing or is_no_rating(text) or is_placeholder(text))
    ]
    found = meanings(used, declared.scale, declared.level == "nominal")
    return {text: found[text] for text in used}, [found[text] for text in declared.scale]


def _check_values(
    question: RatedQuestion, declared: Declared, given: dict[str, Meaning], points: list[Meaning]
) -> None:
    # A stray word must not quietly turn a scale of numbers into unordered categories.
    needs_numbers = declared.level != "nominal" and (
        declared.level is not None or any(isinstance(one, Fraction) for one in given.values())
    )
    remedy = "declare the scale with --scale, or name it with --missing"
    causes = {}
    for text, one in given.items():
        if points and one not in points:
            causes[text] = "is not on --scale. Correct it, add it, or name it with --missing."
        elif not points and needs_numbers and isinstance(one, str):
            causes[text] = f"is not a number. Correct it, {remedy}."
    problems = Problems(question.source)
    for rating in question.ratings:
        if cause := causes.pop(rating.value, None):
            problems.add(rating.place, f"the rating {quoted(rating.value)} {cause}")
    problems.refuse_if_any()


def _check_for_a_slip(
    question: RatedQuestion, given: dict[str, Meaning], numbers: list[Fraction]
) -> None:
    """One 44 among ratings from 1 to 5 would stretch the scale, and change most coefficients."""
    if len(numbers) > 3 and numbers[-1] - numbers[-2] > max(
        2 * (numbers[-2] - numbers[0]), Fraction(5)
    ):
        stray = [rating for rating in question.ratings if given.get(rating.value) == numbers[-1]]
        if len(stray) == 1:
            raise Ask(
                f"{question.source}, {stray[0].place}: the rating {quoted(stray[0].value)} is far "
                "above all the others. Correct it.",
                Offer("If it is right", {"level": "interval"}),
            )


def _steps(numbers: list[Fraction]) -> list[Fraction] | None:
    """Even steps from the least to the greatest, so that a point nobody used still counts."""
    if len(numbers) < 2:
        return numbers
    unit = math.lcm(*(number.denominator for number in numbers))
    step = Fraction(math.gcd(*(int((n - numbers[0]) * unit) for n in numbers)), unit)
    if unit == 1 and numbers[-1] - numbers[0] <= 10:
        step = Fraction(1)  # 1, 3 and 5 are from a scale of five.
    count = int((numbers[-1] - numbers[0]) / step) + 1
    return [numbers[0] + step * index for index in range(count)] if count <= MOST_POINTS else None


def _usual_level(numeric: bool, stepped: bool, numbers: list[Fraction]) -> Level:
    if not numeric or not numbers or numbers == [0, 1]:
        return "nominal"
    return "ordinal" if stepped else "interval"
