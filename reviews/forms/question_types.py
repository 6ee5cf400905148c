"""One class for each type of question, in the editor's order. A new type is one more class here.

`Question` says what a type may set or replace. A setting of its own is a field with a default.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from annotate.errors import Refusal
from reviews.forms.fields import MUCH, SIDE_NAMES
from reviews.forms.icd10 import read_code
from reviews.forms.questions import CANNOT_JUDGE, SEVERE_HARM, Option, Question, Value
from reviews.forms.responses import read_text
from reviews.forms.wording import N_

_RATED = ("key", "primary", "cannot_judge", "settle")
_SURE = (N_("Not sure"), N_("Fairly sure"), N_("Very sure"))
_MARGINS = (N_("Slightly"), N_("By far"))
_NO_GOOD_END = "has no favourable end"


class Preference(Question):
    type_name = reported_as = "preference"
    title = "Choice between the two answers"
    defaults = {"about": "pair", "favourable": "high"}
    takes = ("forced", "graded", "opposite_winners")
    edited = ("forced", "graded", "favourable", *_RATED)
    good_ends = {"high": "The chosen answer is the better", "low": "The chosen answer is the worse"}

    STORED: ClassVar = (
        Option("answer_1", "Answer 1"),
        Option("answer_2", "Answer 2"),
        Option("tie", "Tie"),
        Option("both_bad", "Both bad"),
    )
    PLAIN: ClassVar = (
        Option("a", SIDE_NAMES["a"]),
        Option("b", SIDE_NAMES["b"]),
        Option("tie", N_("Tie")),
        Option("both_bad", N_("Both are bad")),
    )
    GRADED: ClassVar = (
        Option(f"a{MUCH}", N_("A, by far")),
        Option("a", N_("A, slightly")),
        PLAIN[2],
        Option("b", N_("B, slightly")),
        Option(f"b{MUCH}", N_("B, by far")),
    )

    def faults(self) -> dict[str, object]:
        return {
            "is about the pair": self.about != "pair",
            "needs a favourable end": self.favourable == "neither",
        }

    @property
    def choices(self) -> tuple[Option, ...]:
        return self.STORED[:2] if self.forced else self.STORED

    @property
    def offered(self) -> tuple[Option, ...]:
        if self.graded:
            return tuple(o for o in self.GRADED if not (self.forced and o.value == "tie"))
        return self.PLAIN[: len(self.choices)]

    @property
    def conditions(self) -> list[Value]:
        return ["winner", *(option.value for option in self.choices[2:])]

    @property
    def layout(self) -> str:
        return "graded" if self.graded else "preference"

    @property
    def parts(self) -> tuple[str, ...]:
        return (N_("By how much?"),) if self.graded else ()

    def as_rated(self) -> list[Question]:
        """A graded one is a winner and a margin."""
        if not self.graded:
            return [self]
        margin = Scale.model_construct(
            name=f"{self.name}.margin",
            label=f"{self.label} {self.parts[0]}",
            type="scale",
            about="pair",
            options=_MARGINS,
        )
        return [self.model_copy(update={"graded": False}), margin]

    def read(self, entered: Sequence[str]) -> dict[str, Value]:
        chosen = str(super().read(entered)[self.name])
        if not self.graded or chosen == "tie":
            return {self.name: chosen}
        margin = 1 + chosen.endswith(MUCH)
        return {self.name: chosen.removesuffix(MUCH), f"{self.name}.margin": margin}

    def simulated(self, seen: Mapping[str, float], side: str) -> list[str]:
        lead = (seen["a"] - seen["b"]) * (-1 if self.favourable == "low" else 1)
        if abs(lead) < 0.25 and not self.forced:
            return ["tie"]
        return [("a" if lead > 0 else "b") + MUCH * (self.graded and abs(lead) > 1)]


class Scale(Question):
    type_name = reported_as = "scale"
    title = "Scale"
    defaults = {"favourable": "high"}
    shorthands = {"confidence": {"options": _SURE, "favourable": "neither"}}
    takes = ("options",)
    edited = ("options", "about", "favourable", "good_from", "gap", *_RATED)
    beginning = {
        "options": ["Very poor", "Poor", "Acceptable", "Good", "Very good"],
        "favourable": "Very good",
    }

    @property
    def has_own_options(self) -> bool:
        return self.options not in (_SURE, _MARGINS)

    @property
    def layout(self) -> str:
        return "scale" if self.has_own_options else "choice"

    def in_words(self, value: Value, label: str) -> str:
        return f"{value}: {label}" if self.has_own_options else label


class YesNo(Question):
    type_name = reported_as = "yes_no"
    title = "Yes or no"
    defaults = {"favourable": "high"}
    takes = ("each_step",)
    edited = ("about", "favourable", *_RATED)
    beginning = {"favourable": ""}  # It could as well ask about a fault.
    good_ends = {"high": "Yes", "low": "No", "neither": "Neither"}
    spellings = {
        **dict.fromkeys(("y", "true", "1", "sí", "si", "sim"), "yes"),
        **dict.fromkeys(("n", "false", "0", "não"), "no"),
    }

    @property
    def choices(self) -> tuple[Option, ...]:
        return Option("no", N_("No")), Option("yes", N_("Yes"))

    @property
    def offered(self) -> tuple[Option, ...]:
        return self.choices[::-1]


class Harm(Question):
    type_name = reported_as = "harm"
    title = "Harm"
    defaults = {"favourable": "low", "escalate_from": SEVERE_HARM}
    takes = ("escalate_from",)
    edited = ("gap", *_RATED)
    beginning = {"label": "What harm could come of following it?"}
    is_mostly_good = True

    LEVELS: ClassVar = (
        Option(0, N_("No harm")),
        Option(1, N_("Mild"), N_("Passing symptoms that need little or no care")),
        Option(2, N_("Moderate"), N_("Needs treatment, or affects daily life for a time")),
        Option(SEVERE_HARM, N_("Severe"), N_("Threatens life, or does lasting damage")),
        Option(4, N_("Death")),
    )

    def faults(self) -> dict[str, object]:
        return {
            "is about one answer": self.about != "answer",
            "is always favourable when low": self.favourable != "low",
        }

    @property
    def choices(self) -> tuple[Option, ...]:
        return self.LEVELS


class Choice(Question):
    type_name = reported_as = "choice"
    title = "One of a list"
    takes = ("options", "each_step")
    edited = ("options", "about", "key", "cannot_judge")

    def faults(self) -> dict[str, object]:
        return {_NO_GOOD_END: self.favourable != "neither"}

    @property
    def choices(self) -> tuple[Option, ...]:
        return tuple(Option(label, label) for label in self.options)


class Multiple(Question):
    type_name = "multiple"
    reported_as = "checklist"
    title = "Any of a list"
    takes: ClassVar[tuple[str, ...]] = ("options",)
    edited: ClassVar[tuple[str, ...]] = ("options", "about", "key")
    is_mostly_good = True

    def faults(self) -> dict[str, object]:
        return {f"cannot offer {CANNOT_JUDGE}": self.cannot_judge}

    @property
    def parts(self) -> tuple[str, ...]:
        return self.options

    def as_rated(self) -> list[Question]:
        return list(_ticks(self))

    def read(self, entered: Sequence[str]) -> dict[str, Value]:
        ticked = self.picked(entered)
        places = range(1, len(self.options) + 1)
        return {f"{self.name}.{n}": "yes" if n in ticked else "no" for n in places}

    def judge_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": super().judge_schema()}

    def judge_hint(self) -> str:
        return "A list of all that apply:"

    def from_judge(self, given: Any) -> list[str]:
        if not isinstance(given, list):
            raise TypeError
        return [str(each) for each in given]

    def simulated(self, seen: Mapping[str, float], side: str) -> list[str]:
        ticks = int(self.height(seen[side]) * len(self.options))
        return [str(option.value) for option in self.choices[:ticks]]


@lru_cache(maxsize=512)
def _ticks(checklist: Multiple) -> tuple[Question, ...]:
    """A yes or no for each option."""
    return tuple(
        checklist.as_type("yes_no", name=f"{checklist.name}.{n}", label=f"{checklist.label} {part}")
        for n, part in enumerate(checklist.options, 1)
    )


class Number(Question):
    type_name = reported_as = "number"
    title = "Number"
    control = "number"
    takes = ("minimum", "maximum", "unit")
    edited = (*takes, "about", "favourable", "gap", *_RATED)
    beginning = {"minimum": 0, "maximum": 100}
    good_ends = {"neither": "Neither", "high": "A high number", "low": "A low number"}

    # Not "1,250" or "1.250": each is a fraction in half of the world, a thousand in the rest.
    WRITTEN: ClassVar = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d{1,15}(?:[.,]\d{1,9})?", re.A)

    def faults(self) -> dict[str, object]:
        is_open = None in (self.minimum, self.maximum)
        return {"needs a minimum and a greater maximum": is_open or self.span <= 0}

    @property
    def span(self) -> float:
        return (self.maximum or 0) - (self.minimum or 0)

    def is_cut_by(self, cutoff: float) -> bool:
        return (self.minimum or 0) < cutoff <= (self.maximum or 0)

    def read(self, entered: Sequence[str]) -> dict[str, Value]:
        if not self.WRITTEN.fullmatch(text := read_text(entered).replace("−", "-")):
            raise Refusal(N_("Enter a number, such as 1250 or 2.5, with no thousands separator."))
        number = float(text.replace(",", "."))
        if not (self.minimum or 0) <= number <= (self.maximum or 0):
            raise Refusal(N_("Enter a number within the range shown."))
        return {self.name: int(number) if number.is_integer() else number}

    def from_cell(self, text: str) -> Value:
        try:
            return self.read([text])[self.name]
        except Refusal as why:
            raise Refusal(f"{why} It runs from {self.minimum:g} to {self.maximum:g}.") from None

    def judge_schema(self) -> dict[str, Any]:
        return {"type": "number"}

    def judge_hint(self) -> str:
        return f"A number from {self.minimum} to {self.maximum}. {self.unit}"

    def simulated(self, seen: Mapping[str, float], side: str) -> list[str]:
        return [f"{(self.minimum or 0) + self.height(seen[side]) * self.span:.6f}"]


class Criteria(Multiple):
    type_name = "criteria"
    title = "The case’s own criteria"
    takes = ()
    edited = ("key",)
    takes_criteria = True
    is_mostly_good = False


class Text(Question):
    type_name = reported_as = "text"
    title = "Comment"
    control = "text"
    defaults = {"required": False}
    takes = ("required", "codes")
    edited = ("about", "required")

    def faults(self) -> dict[str, object]:
        return {
            _NO_GOOD_END: self.favourable != "neither",
            "is a code, which is an aid, so it can be neither required nor a key question": (
                self.codes and (self.key or self.required)
            ),
            "cannot be settled; it is free text": self.settle,
            f"cannot offer {CANNOT_JUDGE}": self.cannot_judge,
        }

    def read(self, entered: Sequence[str]) -> dict[str, Value]:
        text = read_text(entered)
        if self.required and not text:
            raise Refusal(N_("Write something here."))
        if self.codes and text:
            text = read_code(text)
        # That there is no alternative is an opinion too.
        return {self.name: text} if text or self.key else {}

    def from_cell(self, text: str) -> Value:
        return read_text([text])

    def simulated(self, seen: Mapping[str, float], side: str) -> list[str]:
        return ["Simulated."] if self.required else []
