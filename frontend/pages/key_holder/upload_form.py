from dataclasses import replace
from typing import Any

from django import forms

from cases.importing.outline import asks_about_every_column, with_uses
from cases.material.answer_file import Columns
from cases.models import Upload
from cases.tables.headers import role_of
from frontend.pages.column_choices import Column, ColumnsForm
from frontend.pages.study_page import optional_line
from reviews.protocol.case_needs import named_fields
from reviews.protocol.document import Protocol
from reviews.uploads.work import columns_of

_USES = {
    "case": "Case id",
    "question": "Question",
    "systems": "One system’s answers",
    "answer": "Answer (one a row)",
    "system": "System’s name",
    "reference": "Reference answer",
    "fields": "Subgroup, hidden from reviewers",
    "shown": "Subgroup, shown to reviewers",
    "group": "Group, such as a patient",
    "run": "Run",
    "author": "Answer’s author",
    "ignored": "Leave out",
}
_ONLY_BY_HEADER = {
    "images": "Images",
    "facts": "Facts",
    "guideline": "Guideline",
    "criteria": "Criteria",
    "chart": "Held back for the work-up",
    "case_authors": "Case’s authors",
    "variant": "Variant of the case",
    "masking": "Masking level",
    "confidence": "Stated confidence",
    "tokens": "Tokens used",
    "seconds": "Seconds taken",
    "cost": "Cost of the answer",
}
_OF_ANSWERS = ("systems", "answer", "system", "run", "author")
_ALL_SHEETS = "*"  # No sheet's name may hold it.


class UploadForm(ColumnsForm):
    sheet = forms.ChoiceField(label="Sheet", required=False)
    header_row = forms.IntegerField(
        label="Header row",
        help_text="Leave it empty to have it found.",
        required=False,
        min_value=1,
    )
    system_name = optional_line(
        "System’s name",
        "For answers that have no system column. By default, the file’s or sheet’s name.",
    )
    guess_option = optional_line(
        "Right guess for the new systems",
        "What reviewers choose when they guess the source. Never a system’s name.",
    )
    affiliations = optional_line(
        "Makers of the new systems",
        "Split by semicolons. Nobody reviews a system whose maker is their conflict.",
        max_length=1000,
    )

    def __init__(self, *args: Any, upload: Upload, **options: Any) -> None:
        self._chosen, tables = columns_of(upload), upload.preview.get("tables", [])
        options["initial"] = {
            "sheet": _ALL_SHEETS if self._chosen.all_sheets else self._chosen.sheet or "",
            "header_row": self._chosen.header_row,
            "system_name": self._chosen.system_name,
            "guess_option": upload.guess_option,
            "affiliations": "; ".join(upload.affiliations),
        }
        super().__init__(*args, **options)
        sheets = {name: name for name in upload.preview.get("sheets", [])}
        self.has_sheets = len(sheets) > 1 or bool(self._chosen.sheet)
        self.offer("sheet", {"": "Recognise", **sheets, _ALL_SHEETS: "All sheets with a table"})
        form = Protocol.stored(upload.study.protocol).form
        uses = {u: text for u, text in _USES.items() if not (form.case_alone and u in _OF_ANSWERS)}

        def uses_for(column: Column) -> dict[str, str]:
            use, header = column["use"], column["header"]
            own = {u: label for u, label in _ONLY_BY_HEADER.items() if u in (use, role_of(header))}
            if named_fields({header: ""}, form.case_fields):
                own["fields"] = "Subgroup, shown by the form"
            return uses | own

        self.offer_columns(tables, uses_for)

    @property
    def leaves_out_the_rest(self) -> bool:
        return any(map(asks_about_every_column, self._tables))

    @property
    def changes_the_reading(self) -> bool:
        return bool(set(self.changed_data) - {"guess_option", "affiliations"})

    def columns(self) -> Columns:
        given = self.cleaned_data
        tables = Columns(
            sheet=given["sheet"] if given["sheet"] not in ("", _ALL_SHEETS) else None,
            all_sheets=given["sheet"] == _ALL_SHEETS,
            header_row=given["header_row"],
            system_name=given["system_name"] or None,
        )
        # Another sheet or header row has other columns.
        if {"sheet", "header_row"} & set(self.changed_data) or not self._tables:
            return tables
        chosen = with_uses(self._chosen, self._tables, self.uses())
        return replace(chosen, system_name=tables.system_name)

    def makers(self) -> list[str]:
        return [
            name for text in self.cleaned_data["affiliations"].split(";") if (name := text.strip())
        ]
