"""The option that an answer chooses, in English, Spanish or Portuguese. In doubt, there is none."""

import re
from collections.abc import Iterator

from cases.exams.options import WORDS, Options, bare, unaccented

_OPTION = r"(?:option|choice|letter|opcion|opcao|alternativa|letra|numero|afirmacion|afirmacao)"
_ANSWER = r"(?:answer|respuesta|resposta)"
_RIGHT = r"(?:final|best|right|correct[ao]?|corret[ao]|certa)"
_IS = r"(?:\s*[:=]\s*|\s+(?:is|es|e|seria|would be)\s*:?\s*)"
_STATEMENT = re.compile(
    rf"(?:{_RIGHT} (?:{_ANSWER}|{_OPTION})|(?:{_ANSWER}|{_OPTION}) {_RIGHT}|{_ANSWER}"
    rf"|(?:statement|claim|afirmacion|afirmacao|afirmativa)(?= ))"
    rf"{_IS}(?:(?-i:the|la|el|a|o) (?=\S))?(?:{_OPTION} )?",
    re.IGNORECASE,
)
_AFTERWARDS = re.compile(
    rf"{_OPTION} (?=\(?\w\)? (?:is|es|e|esta) (?:the |la |a )?{_RIGHT}\b"
    r"(?! (?:only|if|solo|si|se)))",
    re.IGNORECASE,
)
# In the same sentence, and before it: the statement is denied, supposed or someone else's.
_NOT_ITS_OWN = re.compile(
    r"\b(?:not|never|incorrect|wrong|tempting|if|whether|unless|would|might|some|no|nao|ni|nem|si"
    r"|se|nunca)\b[^.!?\n]*$|n't[^.!?\n]*$",
    re.IGNORECASE,
)
_OR_ANOTHER = r"\s*(?:,|/|&|,? ?\b(?:or|and|o|y|u|ou|e)\b)\s*(?:(?:the|la|a) )?\(?"
_ENDS = r"(?=[ \t]*(?:$|\n|[.,;:!)\]](?!\d)|[-–—(]\s*[^\W\d]))"
_LONGEST = 20_000  # characters; a longer answer goes to a reviewer
_UNCLEAR = "?"


def chosen_option(answer: str, options: Options) -> str | None:
    """Only where the answer says so outright, and says nothing else."""
    if len(answer) > _LONGEST:
        return None
    text = re.sub(r"[*_`#$]|\\boxed|[{}]", "", unaccented(answer.replace("\\n", "\n"))).strip()
    text = re.sub(r"\A(\d)\.0\Z", r"\1", text)  # as a spreadsheet stores a number
    if worded := options.worded(text):
        return None if options.labelled(text) not in (None, worded) else worded
    found = set(filter(None, _said(text, options)))
    return found.pop() if len(found) == 1 and _UNCLEAR not in found else None


def _said(text: str, options: Options) -> Iterator[str | None]:
    if not _lists_options(text, options):
        yield _at_start(text, options, opening=True)
    for statement in _STATEMENT.finditer(text):
        if option := _at_start(text[statement.end() :], options):
            is_own = not _NOT_ITS_OWN.search(
                text[max(statement.start() - 200, 0) : statement.start()]
            )
            yield option if is_own else _UNCLEAR
    for statement in _AFTERWARDS.finditer(text):
        yield options.labelled(text[statement.end() :].lstrip("(")[0])


def _lists_options(text: str, options: Options) -> bool:
    """An answer that goes through the options begins with the first, and has not chosen it."""
    starts = {label.upper() for label in re.findall(r"(?m)^[ \t-]*\(?(\w)[.):]", text)}
    return len(starts & set(options.labels)) > 1


def _at_start(text: str, options: Options, *, opening: bool = False) -> str | None:
    if not options.labels:
        word = re.match(rf"([A-Za-z]+)(?:{_ENDS}|(?= (?:or|o|ou) ))", text)
        if not (word and (option := WORDS.get(word[1].lower()))):
            return None
        another = re.match(rf"{_OR_ANOTHER}(\w+){_ENDS}", text[word.end() :], re.IGNORECASE)
        hedged = (another and another[1].lower() in WORDS) or text[word.end() :].startswith(" o")
        return _UNCLEAR if hedged else option
    label = re.match(r"[(\[]?(\w)\b[)\]]?", text)
    if not (label and (option := options.labelled(label[1]))):
        return None
    rest = text[label.end() :]
    if (another := re.match(rf"{_OR_ANOTHER}(\w)\b", rest)) and another[1] in options.labels:
        return _UNCLEAR
    words = bare(rest.lstrip(" .):-–—"))
    quoted = [
        str(n) for n, own in enumerate(options.texts, 1) if own and words.startswith(bare(own))
    ]
    if quoted:
        return option if option in quoted else _UNCLEAR
    if opening:  # "1. Examine the patient" opens a list, and "B. cereus" is a germ.
        return None if rest.partition("\n")[0].strip(" .)") else option
    # "The answer is a beta blocker", "is 2 mg" and "is E. coli" name no option.
    closed = label[0][-1] in ")]" or (re.match(_ENDS, rest) and not re.match(r"\. [a-z]", rest))
    return option if closed else None
