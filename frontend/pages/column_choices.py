"""A file's first rows with a choice above each column. `parts/column_choices.html` shows it."""

from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from django import forms

from cases.importing.outline import Outlines, columns_in
from frontend.pages.study_page import PageForm

Column = Mapping[str, Any]  # its header, its use and its samples


class ColumnsForm(PageForm):
    """A header that several tables have is chosen once, in the first."""

    def offer_columns(
        self, tables: Outlines, uses_for: Callable[[Column], Mapping[str, str]]
    ) -> None:
        self._tables, self._names = tables, dict[str, str]()
        for number, column in enumerate(columns_in(tables)):
            header, use = column["header"], column["use"]
            choices = ({} if use else {"": "Choose…"}) | dict(uses_for(column))
            self._names[header] = f"use_{number}"
            self.fields[f"use_{number}"] = forms.ChoiceField(
                label=header,
                choices=list(choices.items()),
                initial=use,
                required=False,
                widget=forms.Select({"data-column": header}),
            )

    def grids(self) -> Iterator[dict[str, Any]]:
        left = dict(self._names)
        for table in self._tables:
            if columns := [column for column in table["columns"] if column["header"] in left]:
                yield {
                    "source": table["source"],
                    "count": table["rows"],
                    "fields": [self[left.pop(column["header"])] for column in columns],
                    "rows": list(zip_longest(*(c["samples"] for c in columns), fillvalue="")),
                }

    def uses(self) -> dict[str, str]:
        """What was chosen, by header."""
        return {header: self.cleaned_data[name] for header, name in self._names.items()}
