import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.utils.text import slugify

from annotate.errors import Refusal
from frontend.pages.setup.conditions import condition_of, offered_after, responses_in, ticked
from frontend.pages.setup.scale_points import NEITHER, POINTS, has_points, offered
from frontend.pages.study_page import PageForm, optional_line, tick
from reviews.forms.questions import NAME, TYPES

_USUAL = ("label", "options", "minimum", "maximum", "unit", *POINTS, "forced", "key", "primary")
_UNCHOSEN = "Choose…"
_NOT_BEFORE = "A response to a question that is no longer before this one"


def _choice(label: str, choices: Mapping[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(choices.items()), required=False)


class QuestionForm(PageForm):
    # As it is written, so that what only the protocol's text can set is not lost here.
    written = forms.CharField(widget=forms.HiddenInput)
    label = forms.CharField(label="Question", max_length=200)
    options = forms.CharField(
        label="Options", help_text="One on each line, in order.", widget=forms.Textarea({"rows": 5})
    )
    minimum = forms.FloatField(label="Least")
    maximum = forms.FloatField(label="Greatest")
    unit = optional_line("Unit (optional)", max_length=40)
    favourable = forms.CharField(label="Which end is good?")
    good_from = forms.CharField(label="Pass mark: the worst option that still counts as good")
    cutoff = forms.CharField(label="Reviewers disagree if only one chooses this or a better option")
    forced = tick("Reviewers must choose one, with no tie")
    key = tick("Key question: a disagreement goes to a third expert")
    primary = tick("Primary question: it can name a winner")
    help = forms.CharField(label="Hint (optional)", required=False)
    about = _choice("Asked about", {"answer": "Each answer", "pair": "The pair"})
    graded = tick("Also ask whether slightly or by far")
    cannot_judge = tick("Offer “Cannot judge”")
    required = tick("It must be filled in")
    gap = forms.FloatField(
        label="Least difference that is a disagreement (optional)", required=False
    )
    settle = _choice(
        "The verdict is",
        {
            "": "As suits the number of reviews",
            "mean": "The mean",
            "majority": "The majority’s",
            "adjudication": "The third expert’s",
        },
    )
    when = forms.MultipleChoiceField(
        label="Ask it only after these responses (optional)",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    name = forms.RegexField(
        NAME,
        strip=True,
        error_messages={"invalid": "Begin with a letter; use up to 40 of a-z, 0-9 and _."},
        label="Name in exports (optional)",
        help_text="Lower-case letters, digits and _.",
        required=False,
    )

    def __init__(
        self, earlier: Sequence["QuestionForm"], source: Mapping[str, Any], *, posted: bool = False
    ) -> None:
        """`source` is the question as it is written, or what the page posted."""
        prefix = f"q{len(earlier)}"
        self.written_as = _read(source.get(f"{prefix}-written")) if posted else dict(source)
        initial = self.written_as | {
            "written": json.dumps(self.written_as),
            "when": (ticks := ticked(self.written_as)),
            "options": "" if posted else "\n".join(self.written_as.get("options", ())),
        }
        super().__init__(source if posted else None, prefix=prefix, initial=initial)
        kind = self.written_as["type"]
        self.kind = TYPES[kind].title
        kept = ["written", "label", "help", "name", *TYPES[kind].edited]
        self.responses = responses_in(self.written_as)
        after = offered_after([each.responses for each in earlier], ticks)
        after |= {tick: _NOT_BEFORE for tick in ticks if tick not in after}
        self.offer("when", after)
        kept += ["when"] * bool(after)
        kept += ["cutoff"] * (has_points(kind) and "cutoff" in self.written_as)
        self.fields = {name: field for name, field in self.fields.items() if name in kept}
        for name in self.fields.keys() & POINTS:
            self._offer_points(name, kind)

    def _offer_points(self, name: str, kind: str) -> None:
        field = self.fields[name]
        field.error_messages["required"] = "Choose one."
        if has_points(kind):
            points = offered(name, _lines(self["options"].value() or ""))
            choices = {point: "None" if point == NEITHER else point for point in points}
            self.initial.setdefault(name, "" if name == "favourable" else NEITHER)
        else:
            choices = TYPES[kind].good_ends
            self.initial.setdefault(name, next(iter(choices)))
        marks = (
            {"data-points": "ends" if name == "favourable" else "all"} if has_points(kind) else {}
        )
        field.widget = forms.Select(marks, [("", _UNCHOSEN), *choices.items()])

    def usual_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if self._is_usual(field)]

    def advanced_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if not self._is_usual(field)]

    def _is_usual(self, field: forms.BoundField) -> bool:
        return field.name in _USUAL or (field.name == "when" and bool(field.value()))

    def clean_when(self) -> dict[str, Any] | None:
        try:
            return condition_of(self.cleaned_data["when"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def as_entered(self) -> dict[str, Any]:
        """Whether or not it is complete."""
        self.is_valid()
        question = {k: v for k, v in self.written_as.items() if k not in self.fields}
        for name, value in self.cleaned_data.items():
            if name == "options":
                value = _lines(value)
            if isinstance(value, float) and value.is_integer():
                value = int(value)
            if name != "written" and value not in ("", None):
                question[name] = value
        return question | dict.fromkeys(self.errors.keys() & POINTS, "")  # still to be chosen


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def posted_questions(data: QueryDict) -> list[QuestionForm]:
    count = sum(bool(re.fullmatch(r"q\d+-written", name)) for name in data)
    return question_forms([data] * count, posted=True)


def question_forms(
    sources: Iterable[Mapping[str, Any]], *, posted: bool = False
) -> list[QuestionForm]:
    made: list[QuestionForm] = []
    for source in sources:
        made.append(QuestionForm(made, source, posted=posted))
    return made


def free_name(label: str, taken: Collection[str]) -> str:
    stem = "_".join(re.findall("[a-z][a-z0-9]*", slugify(label))[-3:])[:34] or "question"
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in range(1, 1000))
    return next(name for name in candidates if name not in taken)


def _read(text: str | None) -> dict[str, Any]:
    try:
        question = json.loads(text or "")
        if question["type"] in TYPES:
            return dict(question)
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise BadRequest
