from dataclasses import asdict
from itertools import permutations
from typing import Any

from django import forms

from adjudication.external.uploads.choices import Choices
from adjudication.external.uploads.steps import Purpose
from adjudication.models import RatingUpload
from cases.importing.outline import columns_in
from frontend.pages.column_choices import ColumnsForm
from frontend.pages.ratings.wording import LABELS, ROLES, as_answer
from frontend.pages.study_page import LinesField, optional_line, tick

_NAMED = {"item": "an item", "rater": "a rater", "question": "a question", "system": "a system"}
_RECOGNISE = {"": "Recognise"}
_PARTS = _RECOGNISE | {role: text.capitalize() for role, text in _NAMED.items()}
_HEADERS = _PARTS | {
    ",".join(roles): ", then ".join(map(_NAMED.__getitem__, roles)).capitalize()
    for roles in permutations(_NAMED, 2)
}
_LEVELS = {
    "nominal": "Nominal: categories in no order",
    "ordinal": "Ordinal: points in order",
    "interval": "Interval: numbers with equal steps",
    "ratio": "Ratio: amounts from zero",
}
_OF_VALUES = {
    Purpose.AGREEMENT: ("level", "scale", "missing", "decimal_mark"),
    Purpose.RANK: ("a_wins", "b_wins", "tie", "winner_is_name", "systems", "no_cases"),
    Purpose.IMPORT: (),
}


class _Values(LinesField):
    """One a line, so that a value may hold a comma."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).split("\n"))))


def _values(name: str, help_text: str) -> _Values:
    help_text = f"{help_text}, one a line."
    return _Values(label=LABELS[name], help_text=help_text, required=False, max_length=20_000)


def _select(name: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=LABELS[name], choices=list(choices.items()), required=False)


class ChoicesForm(ColumnsForm):
    sheet = _select("sheet", {})
    each_sheet = _select("each_sheet", _PARTS | {"part": "A part of one table"})
    each_file = _select("each_file", _PARTS | {"part": "A part of one table"})
    each_header = _select("each_header", _HEADERS)
    level = _select("level", _RECOGNISE | _LEVELS)
    scale = _values("scale", "Every point, from least to most")
    missing = _values("missing", "Values such as 99 that stand for no rating")
    decimal_mark = _select("decimal_mark", _RECOGNISE | {"point": "Point", "comma": "Comma"})
    a_wins = _values("a_wins", "Values that mean this")
    b_wins = _values("b_wins", "Values that mean this")
    tie = _values("tie", "Values that mean this")
    winner_is_name = tick(LABELS["winner_is_name"])
    systems = _values("systems", "A and B, where no column names them")
    no_cases = tick(LABELS["no_cases"])
    header_rows = optional_line(LABELS["header_rows"], "Such as 2, or 2-3.")
    respell = _values("respell", "Such as Mrata=Marta")
    skip_rows = _values("skip_rows", "Labels such as Total, or numbers of rows")
    keep_rows = _values("keep_rows", "Those that only look like totals")
    names_as_spelt = tick(LABELS["names_as_spelt"])

    def __init__(self, *args: Any, upload: RatingUpload, **options: Any) -> None:
        self._chosen, preview = Choices.of(upload.choices), upload.preview
        parts = ",".join(self._chosen.each_header)
        options["initial"] = asdict(self._chosen) | {"each_header": parts}
        super().__init__(*args, **options)
        self._offers = preview.get("offers", [])
        sheets = {name: name for name in preview.get("sheets", [])}
        self.offer("sheet", {"": "All that hold a table", **sheets})
        self.offer(
            "each_header", {parts: parts.replace(",", ", then ")} | _HEADERS if parts else _HEADERS
        )
        unwanted = {n for p, names in _OF_VALUES.items() if p != upload.purpose for n in names}
        unwanted |= {"sheet", "each_sheet"} if len(sheets) < 2 else set()
        unwanted |= {"each_file"} if len(upload.names) < 2 else set()
        self._settings = [name for name in self.fields if name not in unwanted]
        self.fields = {name: self.fields[name] for name in self._settings}
        offered = {*preview.get("roles", ()), "rating", "ignore"}
        self.offer_columns(
            preview.get("tables", []),
            lambda column: {r: text for r, text in ROLES.items() if r in {*offered, column["use"]}},
        )

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self._settings]

    def answers(self) -> list[str]:
        return [as_answer(*offer) for offer in self._offers]

    def is_unchanged(self) -> bool:
        return self.choices() == self._chosen

    def choices(self) -> Choices:
        given = {name: self.cleaned_data[name] for name in self._settings}
        given["each_header"] = tuple(filter(None, given["each_header"].split(",")))
        shown = {column["header"]: column["use"] for column in columns_in(self._tables)}
        chosen = self._chosen.with_uses(shown, self.uses()).changed(given)
        offers = {str(number): changes for number, (_, changes) in enumerate(self._offers)}
        return chosen.accepting(offers.get(self.data.get("offer", ""), {}))
