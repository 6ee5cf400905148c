"""A rating as someone typed it, read as one of a question's values."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from unicodedata import normalize

from adjudication.report.agreement.file_values import is_no_rating
from adjudication.report.agreement.worded_points import number_and_label
from annotate.errors import Refusal
from cases.importing.ratings.vote_words import POINTS, bare
from cases.tables.cells import is_placeholder
from cases.tables.problems import listed, quoted
from cases.tables.table import folded
from reviews.forms.questions import CANNOT_JUDGE, Question, Value

_WHOLE = re.compile(r"(?<=\d)[.,](0{1,2}|0{4,})$")  # 1.000 may be a thousand.
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?e\+\d\d")  # as Excel and NumPy write any number
# With `whole` only for an option's own number, and not for a range such as "1-2 errors".
_LEADING = re.compile(
    r"\+?(?P<whole>-?\d+)(?=$|[.:)]?\s+[-–=:]?\s*[^\W\d]|[-:=][^\W\d])(?! to )|[-+]?\d"
)
_RANGED = re.compile(r"(.+?) ?[(\[](\d{1,3}) ?(?:[-–]|to) ?(\d{1,3})[)\]]")
_SIDES: dict[float | None, str] = {1.0: "answer_1", 0.0: "answer_2"}  # by points
_MOST_SHOWN = 20  # spellings of one question


class Readings:
    """How a file's cells were read, so that a wrong coding shows before it is stored."""

    def __init__(self) -> None:
        self._found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def note(self, question: str, typed: str, meaning: str) -> None:
        self._found[question][typed, meaning] += 1

    def lines(self) -> tuple[str, ...]:
        return tuple(f"{question}: {_told(found)}." for question, found in self._found.items())


def read_value(question: Question, text: str) -> Value | None:
    """None for a blank. Not for a preference, which needs its pair."""
    typed = _WHOLE.sub("", folded(text))
    by_label = {folded(option.label): option.value for option in question.choices}
    if typed in by_label:
        return by_label[typed]
    if is_placeholder(text):
        return None
    if question.cannot_judge and bare(text) == bare(CANNOT_JUDGE):
        return CANNOT_JUDGE
    if question.control != "options":
        try:
            return question.from_cell(text)
        except Refusal as refusal:
            raise Refusal(f"{quoted(text)} does not fit {question.name}. {refusal}") from None
    if typed in question.spellings:
        return question.spellings[typed]
    points = _by_number(question)
    number = normalize("NFKC", typed).replace("−", "-").lstrip("+")
    if _SCIENTIFIC.fullmatch(number):
        number = f"{float(number):g}"
    if number in points:
        return points[number]
    if (labelled := number_and_label(typed)) and labelled[0] in points:
        point, label = points[labelled[0]], labelled[1]
        # Another option's words show a scale that runs otherwise.
        if by_label.get(label, point) == point and not is_no_rating(label):
            return point
    span = f", or a number: {', '.join(points)}" if points else ""
    labels = listed([option.label for option in question.choices])
    raise Refusal(f"{quoted(text)} is not a value of {question.name}. Use {labels}{span}.")


def with_its_range(header: str, questions: Mapping[str, Question]) -> Question | None:
    """The question of "Accuracy (1-5)", if those are its points."""
    if not (found := _RANGED.fullmatch(header)):
        return None
    question = questions.get(bare(found[1]))
    points = sorted(map(int, _by_number(question))) if question else []
    return question if points[:1] + points[-1:] == [int(found[2]), int(found[3])] else None


def _by_number(question: Question) -> dict[str, Value]:
    """Where any option begins with a number, as "0 - None" does, a number is never a place."""
    leads = [_LEADING.match(option.label.replace("−", "-")) for option in question.choices]
    if not any(leads):
        return {str(o.value): o.value for o in question.choices if isinstance(o.value, int)}
    own = {
        lead["whole"]: option.value
        for lead, option in zip(leads, question.choices, strict=True)
        if lead and lead["whole"]
    }
    return own if len(own) == len(leads) else {}


def read_winner(
    question: Question, text: str, pair: tuple[str, str], *, sided: bool
) -> Value | None:
    """With `answer_1` for the first of the pair. `sided`: the row says which system is A."""
    by_name = dict(zip(map(folded, pair), ("answer_1", "answer_2"), strict=True)).get(folded(text))
    points = POINTS.get(bare(text))
    by_side = _SIDES.get(points) if sided else None
    if by_name and by_side and by_name != by_side:
        raise Refusal(
            f"the winner {quoted(text)} could be a side or a system's name. Write left or right."
        )
    if winner := by_name or by_side:
        return winner
    if is_placeholder(text):
        return None
    if question.cannot_judge and bare(text) == bare(CANNOT_JUDGE):
        return CANNOT_JUDGE
    if points == 0.5 and not question.forced:
        return "both_bad" if "bothbad" in bare(text) else "tie"
    offered = [*pair, *["A", "B"] * sided, *["tie", "both bad"] * (not question.forced)]
    raise Refusal(f"{quoted(text)} is not a winner of {question.name}. Use {listed(offered)}.")


def _told(found: Counter[tuple[str, str]]) -> str:
    shown = sorted(found.most_common(_MOST_SHOWN))
    told = [f"{quoted(typed)} is {meaning} ({count:,})" for (typed, meaning), count in shown]
    more = len(found) - len(shown)
    return "; ".join(told + [f"and {more:,} more"] * bool(more))
