"""The option that an answer chooses, in English, Spanish or Portuguese. In doubt, there is none."""

import re
from collections.abc import Iterator
from string import ascii_letters

from cases.material.accents import unaccented
from cases.material.exams.options import WORDS, Options, bare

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
    r"|se|nunca|neither|nor|false|least|common|menos)\b[^.!?\n]*$|n't[^.!?\n]*$",
    re.IGNORECASE,
)
# In the same sentence, and after it: the statement is withdrawn, qualified or only asked.
_TAKEN_BACK = re.compile(
    r"\?|\b(?:but|if|unless|otherwise|incorrect[ao]?|incorret[ao]|wrong|errad[ao]|pero|porem)\b"
    r"|, (?:si|se|mas) ",
    re.IGNORECASE,
)
_BUT_NEXT = re.compile(
    r"[.!)\s]+(?:but|however|although|though|yet|pero|sin embargo|aunque|mas|porem|no entanto)\b",
    re.IGNORECASE,
)
_SECOND_THOUGHTS = re.compile(
    r"(?:^|[.!?] |, )(?:wait|actually|correction|espera|correccion|correcao|na verdade)[,:.!]"
    r"|\bon (?:reflection|second thoughts?)\b|\bpensando(?:lo)? (?:bien|mejor|bem|melhor)\b",
    re.IGNORECASE | re.MULTILINE,
)
# After an opening word that nothing confirms: the explanation may lead somewhere else.
_TURNS = re.compile(
    r"\b(?:but|however|(?:al)?though|yet|nevertheless|nonetheless|unless|except|only (?:if|in|when)"
    r"|then again|on the other hand|pero|sin embargo|aunque|no obstante|salvo|porem|contudo|embora"
    r"|entretanto|no entanto)\b|, mas |\?|[.!] +(?:or|o bien|ou) ",
    re.IGNORECASE,
)
_DOUBTS = re.compile(
    r"\b(?:maybe|perhaps|unclear|uncertain|inconclusive|mixed|depends|not sure|quizas?|tal ?vez"
    r"|inciert[ao]|incert[ao]|depende)\b",
    re.IGNORECASE,
)
# In Portuguese, "no" is also "in the": such an answer is only read by a reviewer needlessly.
_DENIES = re.compile(
    r"\b(?:not?|never|none|nothing|neither|cannot|fail(?:s|ed)?|negativ[eao]|ineffective|false"
    r"|wrong|incorrect[ao]?|nao|nunca|nada|ningun[ao]?|nenhuma?|fals[ao]|incorret[ao])\b|n['’]t\b",
    re.IGNORECASE,
)
_PREFERS = re.compile(
    r"\b(?:go with|choose|pick|select|prefer\w*|recommend\w*|better|best|instead|(?:i would|i['’]d)"
    r"|of choice|(?:is|as) (?:the )?(?:right|correct)|elijo|elegiria|prefiero|mejor|de eleccion"
    r"|escolho|escolheria|prefiro|melhor|de escolha)\b"
)
_A_WORD = "|".join(WORDS)
# As in "Overall: no.", "so it is false" and a sentence that opens with "No,".
_WORD_AS_A_VERDICT = re.compile(
    rf"\b({_A_WORD})\b(?=[\"')]*[ \t]*(?:[.!,;]|$|[-–—(] |(?<= )(?:is|es) (?:the|la) ))",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"[.)\]]*(?:[^.!?\n]|\.(?=\d))*\??")
_OR_ANOTHER = r"\s*(?:,|/|&|,? ?\b(?:or|and|o|y|u|ou|e)\b)\s*(?:(?:the|la|a) )?\(?"
# A hyphen joins words, as in "D-dimer" and "false-positive".
_ENDS = r"(?![-–]\w)(?=[ \t]*(?:$|\n|[.,;:!)\]](?!\d)|[-–—(]\s*[^\W\d]))"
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
    if found:  # An option that is given in its words alone can only contradict.
        lines = (text[each.end() :].partition("\n")[0] for each in _STATEMENT.finditer(text))
        found |= set(filter(None, map(options.worded, lines)))
        if not options.labels:
            found |= {WORDS[word.lower()] for word in _WORD_AS_A_VERDICT.findall(text)}
    if len(found) != 1 or _UNCLEAR in found or _SECOND_THOUGHTS.search(text):
        return None
    option = found.pop()
    if options.labels:
        return None if _prefers_another(text, option, options) else option
    return None if _strays(text, option) else option


def _prefers_another(text: str, option: str, options: Options) -> bool:
    """As in "I would give insulin". Of two options in such a sentence, the first is meant."""
    names = sorted(filter(None, map(bare, options.texts)), key=len, reverse=True)
    if not names:
        return False
    named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    sentences = map(bare, re.split(r"[.!?;] |\n", text))
    firsts = (named.search(sentence) for sentence in sentences if _PREFERS.search(sentence))
    return any(first and options.worded(first[0]) != option for first in firsts)


def _strays(text: str, option: str) -> bool:
    """Whether what follows an opening word casts doubt on it, and no statement confirms it."""
    if any(_at_start(text[each.end() :], Options()) for each in _STATEMENT.finditer(text)):
        return False
    rest = text.lstrip(ascii_letters)
    signs = {"yes": (_TURNS, _DOUBTS, _DENIES), "no": (_TURNS, _DOUBTS)}.get(option, (_TURNS,))
    return any(sign.search(rest) for sign in signs)


def _said(text: str, options: Options) -> Iterator[str | None]:
    if not _lists_options(text, options):
        yield _at_start(text, options, opening=True)
    for statement in _STATEMENT.finditer(text):
        if option := _at_start(text[statement.end() :], options):
            yield option if _is_own(statement) else _UNCLEAR
    for statement in _AFTERWARDS.finditer(text):
        rest = text[statement.end() :].lstrip("(")
        if option := options.labelled(rest[0]):
            yield option if _is_own(statement) and _stands(option, rest[1:], options) else _UNCLEAR


def _is_own(statement: re.Match[str]) -> bool:
    start = statement.start()
    return not _NOT_ITS_OWN.search(statement.string[max(start - 200, 0) : start])


def _stands(option: str, rest: str, options: Options) -> bool:
    """Whether what follows a label leaves it alone. It may go on to say why the others fail."""
    own = re.escape(options.texts[int(option) - 1].rstrip("."))
    rest = re.sub(rf"(?i)\A[ .):(–—-]*{unaccented(own)}", "", rest) if own else rest
    sentence = found[0] if (found := _SENTENCE.match(rest)) else ""
    others = "".join(label for label in options.labels if options.labelled(label) != option)
    another = rf"(?<![\w+-])(?<!\d[.,])[{others}](?![\w%+-]|[.,]\d)"
    # As in "No, it is C." and "C is best", but not at the head of a line about C.
    chosen_later = rf"{another}\)?(?:[.!]?[ \t]*$| (?i:is|es|e) (?:the |la |a )?{_RIGHT}\b)"
    return not (
        _TAKEN_BACK.search(sentence)
        or _BUT_NEXT.match(rest)
        or re.search(another, sentence)
        or re.search(rf"(?m){chosen_later}|\w,? \(?{another}\)?[.!] ", rest)
    )


def _lists_options(text: str, options: Options) -> bool:
    """An answer that goes through the options begins with the first, and has not chosen it."""
    starts = {label.upper() for label in re.findall(r"(?m)^[ \t-]*\(?(\w)[.):]", text)}
    return len(starts & set(options.labels)) > 1


def _at_start(text: str, options: Options, *, opening: bool = False) -> str | None:
    if not options.labels:
        word = re.match(rf"([A-Za-z]+)(?:{_ENDS}|(?= (?:or|o|ou) ))", text)
        if not (word and (option := WORDS.get(word[1].lower()))):
            return None
        rest = text[word.end() :]
        if opening and not re.match(r"[ \t]*(?:$|[.!\n])", rest):  # "No, it is true" agrees.
            return None
        another = re.match(rf"{_OR_ANOTHER}(\w+){_ENDS}", rest, re.IGNORECASE)
        hedged = (another and another[1].lower() in WORDS) or rest.startswith(" o")
        is_qualified = _TAKEN_BACK.search(re.split(r"[.!\n]", rest)[0]) or _BUT_NEXT.match(rest)
        return _UNCLEAR if hedged or is_qualified else option
    label = re.match(r"[(\[]?(\w)\b[)\]]?", text)
    if not (label and (option := options.labelled(label[1]))):
        return None
    rest = text[label.end() :]
    another = re.match(rf"{_OR_ANOTHER}(\w)\b", rest)
    if another and (another[1].upper() if label[1].islower() else another[1]) in options.labels:
        return _UNCLEAR
    kept = option if _stands(option, rest, options) else _UNCLEAR
    words = rest.lstrip(" .):(-–—")
    if quoted := _quoted(words, options):
        if quoted != bare(options.texts[int(option) - 1]):
            return _UNCLEAR
        # "A. Aspirin would bleed" is about the option, and does not choose it.
        beyond = bare(words.partition("\n")[0])[len(quoted) :]
        return None if opening and not re.match(_ENDS, beyond) else kept
    if opening:  # "1. Examine the patient" opens a list, and "B. cereus" is a germ.
        return None if rest.partition("\n")[0].strip(" .)") else kept
    # "The answer is a beta blocker", "is 2 mg" and "is E. coli" name no option.
    closed = label[0][-1] in ")]" or (re.match(_ENDS, rest) and not re.match(r"\. [a-z]", rest))
    return kept if closed else None


def _quoted(text: str, options: Options) -> str:
    """The longest option that the text begins with: "Heparin and warfarin" is not "Heparin"."""
    words = bare(text)
    return max(
        (own for own in map(bare, options.texts) if words.startswith(own)), key=len, default=""
    )
