"""The names of a page's choices. The readers' messages call them by the commands' options."""

import re
from collections.abc import Mapping

ROLES = {
    "item": "Item",
    "case": "Case",
    "system": "System",
    "system_a": "System A",
    "system_b": "System B",
    "rater": "Rater",
    "rating": "Rating or vote",
    "question": "Question",
    "criterion": "Question",
    "kind": "Kind of review",
    "length_a": "Length of A",
    "length_b": "Length of B",
    "ignore": "Leave out",
}
LABELS = {
    "sheet": "Sheet",
    "each_header": "Each header of ratings names",
    "each_sheet": "Each sheet is",
    "each_file": "Each file is",
    "header_rows": "Header rows",
    "names_as_spelt": "Similar names are different",
    "respell": "Misspelt names",
    "skip_rows": "Rows to leave out",
    "keep_rows": "Rows to keep",
    "level": "Level of measurement",
    "scale": "Scale",
    "missing": "No rating",
    "decimal_mark": "Decimal mark",
    "a_wins": "A wins",
    "b_wins": "B wins",
    "tie": "Tie",
    "winner_is_name": "The winner is a system’s name",
    "no_cases": "No two votes share a case",
    "systems": "The two systems",
}
_RATED = ("raters", "rating_columns", "value_column", "winner_column")
_CHOICES = {
    **{f"{role}_column": label for role, label in ROLES.items()},
    **dict.fromkeys(_RATED, ROLES["rating"]),
    "ignore": ROLES["ignore"],
    **LABELS,
}
# What is in double quotes comes from the file.
_OPTION = re.compile(
    r'"[^"\n]*"|(?<![\w-])--([a-z]+(?:-[a-z]+)*)(?: A,B(?:,C)?| (interval|nominal|ordinal)\b)?'
)
_VERB = re.compile(r"\b(?:[Gg]ive|[Uu]se)(?= (?:either )?--[a-z])")


def in_the_pages_words(text: str) -> str:
    def choice(found: re.Match[str]) -> str:
        name = _CHOICES.get((found[1] or "").replace("-", "_"))
        return f"“{name}”" + f" as {found[2]}" * bool(found[2]) if name else found[0]

    return _OPTION.sub(
        choice, _VERB.sub(lambda verb: "Choose" if verb[0].istitle() else "choose", text)
    )


def as_answer(condition: str, changes: Mapping[str, object]) -> str:
    """An offer's "If they are raters", for a button."""
    if "missing" in changes:
        return "It stands for no rating"
    said = condition.removeprefix("If ")
    return "Yes" if said == "so" else said[:1].upper() + said[1:]
