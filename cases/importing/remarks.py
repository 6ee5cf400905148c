"""Finds columns of remarks on the answers: they read like answers, but name the systems."""

import re
from collections.abc import Collection, Iterator, Sequence

from annotate.grouping import grouped
from cases.normalise.names import is_ordinary
from cases.normalise.own_names import common_words
from cases.tables import headers
from cases.tables.table import FileTable

_CELLS = 3_000  # that are read, in all the columns together
_CHARACTERS = 1_000  # of each
_SURE_SHARE, _LIKELY_SHARE = 0.05, 0.1  # of a column's cells

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  # In these scripts a name has no edges.
_PIECE = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_ANYONE_UNSPACED = re.compile("[医醫][生师師]|大夫|[护護]士|看護師|[专專]家|患者|回答|答案|人")
_STEM, _ENDING = 5, 2  # Letters: a name this long may be inflected.
_SPEAKS_OF_ANSWERS = re.compile(
    r"\b(?:(?:both|neither|(?:first|second|other) (?=\w+ (?:is|was|has|\w+(?:ed|s)\b))) ?"
    r"(?:answer|response|repl(?:y|ies)|model)s?\b(?! to\b)"
    r"|(?:ambas|las dos|as duas) resp(?:ue|o)stas"
    r"|(?:primei?ra|segunda) resp(?:ue|o)sta (?:es|é)\b|beide antworten|les deux réponses)"
    r"|: *(?:tie|empate)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_COMPARES = re.compile(
    r"better|best|worse|worst|prefer(?:red|able)?|wins?|won|beats?|superior|inferior|clearer|safer"
    r"|stronger|weaker|shorter|vs|versus|mejor|peor|prefiero|gana|melhor|pior|prefiro|ganha"
)
_JUDGES = re.compile(
    r"answer(?:s|ed)?|responses?|repl(?:y|ies|ied)|chose|missed|misses|omit(?:s|ted)|forg[eo]ts?"
    r"|got|gave|wrote|(?:in)?correct(?:ly)?|wrong|right|(?:in)?accurate|(?:in)?complete|vague|terse"
    r"|verbose|concise|thorough|(?:un)?safe|(?:dis)?agree[sd]?|hallucinat\w+|respuesta|resposta"
    r"|eligió|omitió|acertó|acierta|olvidó|escolheu|omitiu|acertou|errou|(?:in)?correc?t[oa]"
)
# After one of these, "physician" is whoever the patient should see.
_ANYONE = re.compile(
    r"an?|your|their|his|her|my|our|any|another|see|ask|consult|call|tell|care|un[oa]?|[st]us?"
    r"|uma?|seu|sua|teu|consulte|procure"
)
# And before one of these, too.
_FORESEES = re.compile(r"will|may|can|might|should|must|for|if|puede|podrá|pode|poderá|para|si|se")

_Name = tuple[str, ...]
_ByFirstPiece = dict[str, list[_Name]]


def remark_columns(table: FileTable, columns: Sequence[str], systems: Collection[str]) -> list[str]:
    """Of `columns`, which seem to hold answers. `systems` are those that the study has."""
    owners = grouped((name, owner) for owner in (*columns, *systems) for name in _names_for(owner))
    asked = headers.best_for("question", table.headers)
    most = max(20, _CELLS // max(1, len(columns)))
    found = []
    for column in columns:
        rows = [row.cells for row in table.rows if isinstance(row.cells.get(column), str)]
        rows = rows[:: len(rows) // most + 1]
        others = grouped((name[0], name) for name, whose in owners.items() if column not in whose)
        signs = [
            _sign(str(row[column]), str(row.get(asked[0], "")) if asked else "", others)
            for row in rows
        ]
        sure, likely = signs.count("sure"), len(signs) - signs.count("")
        if likely and (sure >= _SURE_SHARE * len(rows) or likely >= _LIKELY_SHARE * len(rows)):
            found.append(column)
    return found


def _pieces(text: str) -> _Name:
    return tuple(_PIECE.findall(text.casefold()))


def _names_for(header: str) -> set[_Name]:
    """Also what people shorten it to: "Claude" for "claude-3-5-sonnet", and "B" for "Model B"."""
    name = _pieces(headers.system_name(header))
    short: set[_Name] = {(piece,) for piece in name if headers.names_a_model(piece)}
    short |= {(piece,) for piece in name if headers.names_a_source(piece) and len(name) > 1}
    if len(name) > 1 and len(name[0]) > 2 and not headers.describes_the_case(name[0]):
        short.add(name[:1])
    if name and len(name[-1]) == 1 and name[-1].islower():
        short.add(name[-1:])
    sides = map(_pieces, re.findall(r"\(([^()]+ \w)\)", header))  # as in "gpt-4 (Option A)"
    return {each for each in (name, *short, *sides) if not "".join(each).isdigit()} - {()}


def _sign(cell: str, question: str, names: _ByFirstPiece) -> str:
    """ "sure" if it names a system as only a remark would, "likely" if it may, or else empty."""
    of_the_case = set(_pieces(question))
    sign = "likely" if _SPEAKS_OF_ANSWERS.search(cell[:_CHARACTERS]) else ""
    for sentence in _SENTENCE_END.split(cell[:_CHARACTERS]):
        written = _PIECE.findall(sentence)
        pieces = [piece.casefold() for piece in written]
        letters = set()
        for start, end in _mentions(pieces, names):
            name = pieces[start:end]
            if len(name) == 1 and len(name[0]) == 1:
                letters |= set(filter(str.isupper, written[start:end]))
            elif _is_proper(written[start:end], not start) and not of_the_case.issuperset(name):
                return "sure"
            elif not (
                (start and _ANYONE.fullmatch(pieces[start - 1]))
                or any(map(_FORESEES.fullmatch, pieces[end : end + 1]))
            ):
                near = pieces[max(0, start - 3) : end + 6]
                if any(_COMPARES.fullmatch(word) or _JUDGES.fullmatch(word) for word in near):
                    sign = "likely"
        if letters - {"A"} and any(map(_COMPARES.fullmatch, pieces)) and len(pieces) < 20:
            sign = "likely"
    return sign


def _mentions(pieces: Sequence[str], names: _ByFirstPiece) -> Iterator[tuple[int, int]]:
    for start, piece in enumerate(pieces):
        for name in names.get(piece, ()):
            if tuple(pieces[start : start + len(name)]) == name:
                yield start, start + len(name)
        stems = (piece[:-cut] for cut in range(1, _ENDING + 1) if len(piece) - cut >= _STEM)
        if any((stem,) in names.get(stem, ()) for stem in stems):
            yield start, start + 1


def _is_proper(written: Sequence[str], opens_a_sentence: bool) -> bool:
    """True of "gpt4", "Model A" and "Zyntra", but not of "Physician" or "control"."""
    if len(written) > 1 and any(piece.isdigit() or piece.isupper() for piece in written):
        return True
    if re.match(f"[{_UNSPACED}]", first := written[0]):
        return not _ANYONE_UNSPACED.search("".join(written))
    if headers.names_a_source(first) or headers.describes_the_case(first):
        return False
    has_capitals = all(piece[0].isupper() for piece in written)
    if first.casefold() in common_words():
        return has_capitals and (len(written) > 1 or not opens_a_sentence)
    return has_capitals or (first.isascii() and len(first) > 3 and not is_ordinary(first))
