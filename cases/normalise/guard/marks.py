"""Text as the sequence of marks that carry its meaning: words, numbers and signs."""

import html
import re
import unicodedata

from ..latex import FRACTION, LETTERS, MAX_NESTED_FRACTIONS, ROOT, SYMBOLS, without_delimiters

_ENTITY = re.compile(r"&(?:amp;)*((?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,31});)")
_UNUSUAL = re.compile(r"[^\n\t -~]")
_HYPHEN = re.compile("[\u2010\u2011\u2012\u2013\u2212]")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_SAME_MEANING = {
    character: group[0]
    for group in ("✓✔✅☑", "✗✘❌❎☒", "→➡➔➜⟶", "←⬅", "↑⬆", "↓⬇", "'‘’‚‛", '"“”„‟«»')
    for character in group
} | {"…": "...", "【": "[", "】": "]"}

_SPELLINGS = [
    (hint, re.compile(pattern), replacement)
    for hint, pattern, replacement in (
        ("_x000", r"_x000[dDaA]_", "\n"),
        ("</", r"<(b|strong|i|em|u)>([^<\n]*)</\1>", r"\2"),
        ("</sub", r"<sup>(\d+)</sup>[/⁄]<sub>(\d+)</sub>", r"\\frac{\1}{\2}"),
        ("</su", r"<sup>(?=\[)|<sub>|</su[bp]>", " "),
        ("<sup", r"<sup>", "^"),
        ("\\", r"\^\{?\\circ\b", "°"),
        ("\\", r"\\(?:[,;]|q?quad\b|(?:left|right)(?=[()\[\]|])|displaystyle\b)", " "),
        ("{", r"(?<=\d)\{([,.])\}(?=\d)", r"\1"),
        ("\\", r"\\(?:text(?:bf|it)?|math(?:rm|bf)|boxed)\{([^{}\n]*)\}", r"\1"),
        ("\\sqrt", ROOT, r"√(\1)"),
        ("\\over", r"\{([^{}\n]+?)\\over\b([^{}\n]+)\}", r"\\frac{\1}{\2}"),
    )
]
_SYNTAX = [
    (hint, re.compile(pattern), replacement)
    for hint, pattern, replacement in (
        ("<br", r"<br ?/?>", " "),
        ("\\", r"\\(?=[^\w\s]|_)", ""),
        ("*", r"\*(?<=[^\W_]\*|[)\]%]\*)(?=[^\W_]|[(\[]|\.\d)|\*(?<=\d \*)(?= \d)", "∗"),
        ("*", r"\*\*(?<=\d\*\*)(?=\d)", "∗∗"),
        ("*", r"\*(?<=:\*)\*", " "),
        ("*", r"\*", ""),
        ("`", r"`", ""),
        ("[^", r"\[\^(\d+)\^?\]", r"[\1]"),
        ("μ", r"μ (?=(?:g|L|l|m|mol)\b)", "μ"),
    )
]
_BRACKETED_LIST = re.compile(r"\[(?<!\d\[)(?<!\d \[)[1-9]\d?(?>(?:(?:, ?|-)[1-9]\d?)+)\]")
_MARK = re.compile(
    r"[^\W\d_]+(?:'[^\W\d_]+)?"
    r"|(?:[-—―](?<![^\W_].)(?<![-—―)%\"\]].))?"  # A minus sign is part of its number.
    r"(?:\d+|\.(?<![\w.)\]]\.)\d+)(?:[.,:]\d+)*"
    r"|[-—―]+"
    r"|[^\s.,:;!'\"()\[\]{}_|\\¡•◦▪‣●○■]"
)


def spelled_out(text: str) -> str:
    """Undo every way of writing a character other than as itself."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (text.isascii() and text.replace("\n", "").isprintable()):
        text = unicodedata.normalize("NFC", _UNUSUAL.sub(lambda found: _plain(found[0]), text))
    if "\\" in text or "$" in text:
        text = without_delimiters(text)
        text = _COMMAND.sub(lambda m: SYMBOLS.get(m[1]) or LETTERS.get(m[1]) or m[0], text)
    for hint, pattern, replacement in _SPELLINGS:
        if hint in text:
            text = pattern.sub(replacement, text)
    for _ in range(MAX_NESTED_FRACTIONS if "frac" in text else 0):
        text = FRACTION.sub(lambda m: f"({m[1] or m[2]})/({m[3] or m[4]})", text)
    return text.replace("\\r\\n", "\n").replace("\\n", "\n")


def marks(text: str) -> list[str]:
    """Of text that is already spelled out. Sentence punctuation and emphasis are not marks."""
    text = _HYPHEN.sub("-", text)
    for hint, pattern, replacement in _SYNTAX:
        if hint in text:
            text = pattern.sub(replacement, text)
    if "[" in text:
        text = _BRACKETED_LIST.sub(lambda found: found[0].replace(",", " "), text)
    found = _MARK.findall(text)
    if "--" in text or "—" in text or "―" in text:
        return [re.sub("[-—―]+", "-", mark) if mark[0] in "-—―" else mark for mark in found]
    return found


def _plain(character: str) -> str:
    code, category = ord(character), unicodedata.category(character)
    if character in "\x0b\x0c\x85\u2028\u2029":
        return "\n"
    if category == "Zs":
        return " "
    if code == 0 or category == "Cs" or 0xFDD0 <= code <= 0xFDEF:
        return "\ufffd"
    if 0x2062 <= code <= 0x2064:  # Invisible times, comma and plus.
        return character
    if category in ("Cc", "Cf") or 0xFE00 <= code <= 0xFE0F or 0xE0000 <= code <= 0xE01EF:
        return ""
    if 0xFB00 <= code <= 0xFB06 or 0x1D400 <= code <= 0x1D7FF:
        character = unicodedata.normalize("NFKC", character)
    return "" if code == 0x34F else _SAME_MEANING.get(character, character)
