"""The choices that would most likely settle what a table leaves unclear."""

from statistics import median
from typing import Any

from cases.importing.choices import CHOOSABLE, chosen_roles
from cases.material.answer_file import Columns
from cases.tables import headers
from cases.tables.problems import Unclear
from cases.tables.table import FileTable
from cases.tables.vocabulary import words

Suggestion = dict[str, Any]  # fields of `Columns`

_ASKING = {"text", "turns", "presentation", "complaint", "problem", "stem", "frage"}
_LOOKED_AT = 500  # rows
_NAME = 60  # characters


def suggestions_for(table: FileTable, choices: Columns, unclear: Unclear) -> list[Suggestion]:
    """Best first. Where nothing speaks for a column, there is none."""
    taken = {*chosen_roles(choices).values(), *choices.ignored, *choices.systems}
    free = [header for header in table.headers if header not in taken and table.column(header)]
    texts = {
        h: [str(row.cells.get(h, "")) for row in table.rows[:_LOOKED_AT]] for h in table.headers
    }
    if unclear.choice in CHOOSABLE and unclear.suggested:
        return [{unclear.choice: header} for header in unclear.suggested]
    if unclear.choice == "question":
        return [{"question": header} for header in _like_questions(texts, free)[:1]]
    asked = choices.question or table.roles.get("question")
    known = [*headers.best_for("question", free), *headers.best_for("case", free)]
    cases = texts.get(asked or next(iter(known), ""), [])
    free = [h for h in free if h != asked and headers.role_of(h) not in ("question", "case")]
    answer = _longest(texts, [h for h in free if not headers.describes_the_case(h)])
    if unclear.choice == "answer":
        return [{"answer": answer}] if answer else []
    found: list[Suggestion] = [{unclear.choice: unclear.suggested}] if unclear.suggested else []
    if unclear.choice == "systems" and answer:
        rest = [header for header in free if header != answer]
        if systems := headers.best_for("system", rest) or _telling_rows_apart(texts, rest, cases):
            found.insert(0, {"system": systems[0], "answer": answer})
    return found


def _like_questions(texts: dict[str, list[str]], free: list[str]) -> list[str]:
    def signs(header: str) -> int:
        named = (word.removesuffix("s") for word in words(header))
        asks = 2 * sum("?" in text[-3:] for text in texts[header]) > len(texts[header])
        is_named = any(headers.role_of(word) == "question" for word in named)
        return 2 * asks + 2 * is_named + bool(_ASKING.intersection(words(header)))

    # An object in JSON may have the questions for its keys, which are then the ids.
    free = [header for header in free if headers.role_of(header) in (None, "case")]
    written = [header for header in free if any(" " in text for text in texts[header])]
    return sorted(filter(signs, written), key=signs, reverse=True)


def _longest(texts: dict[str, list[str]], free: list[str]) -> str:
    free = headers.best_for("answer", free) or [h for h in free if not headers.role_of(h)]
    return max(free, key=lambda header: median(map(len, texts[header])), default="")


def _telling_rows_apart(
    texts: dict[str, list[str]], free: list[str], cases: list[str]
) -> list[str]:
    """Where cases repeat, the columns of names that differ between the rows of each."""
    if len(set(cases)) == len(cases):
        return []
    return [
        header
        for header in free
        if not headers.describes_the_case(header)
        and all(0 < len(text) <= _NAME and not text.isdigit() for text in texts[header])
        and len(set(zip(cases, texts[header], strict=True))) == len(cases)
    ]
