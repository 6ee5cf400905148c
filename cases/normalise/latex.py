"""LaTeX around simple quantities, written as ordinary text. Anything harder is left as typed."""

import re

from .protected import UNITS

SYMBOLS = {
    "times": "×",
    "cdot": "·",
    "div": "÷",
    "pm": "±",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "lt": "<",
    "gt": ">",
    "ne": "≠",
    "neq": "≠",
    "approx": "≈",
    "sim": "~",
    "to": "→",
    "rightarrow": "→",
    "leftarrow": "←",
    "uparrow": "↑",
    "downarrow": "↓",
    "degree": "°",
    "infty": "∞",
}
LETTERS = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "Delta": "Δ",
    "kappa": "κ",
    "mu": "μ",
    "pi": "π",
    "chi": "χ",
}

ROOT = r"\\sqrt\{((?>(?:[^{}\n]|\{[^{}\n]*+\}){0,300}))\}"

_SYMBOL = re.compile(rf"\\({'|'.join(SYMBOLS)})(?![A-Za-z])")
_LETTER = re.compile(rf"\\({'|'.join(LETTERS)})(?![A-Za-z])(?: (?=(?:g|L|l|m|mol)\b))?")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\^\\circ\b|\^\{\\circ\}", "°"),
        (r"\\(?:[,;]|q?quad\b)(?<!\\\\.)", " "),
        (r"\\(?:left|right)(?=[()\[\]|])|\\displaystyle\b ?", ""),
        (r"(?<=\d)\{([,.])\}(?=\d)", r"\1"),
        (r"\\(?:text|mathrm|textbf|mathbf|textit|boxed)\{([^{}\n]*)\}", r"\1"),
        (ROOT, r"√(\1)"),
        (r"\{([^{}\n]+?) ?\\over\b ?([^{}\n]+)\}", r"\\frac{\1}{\2}"),
        (r"([\^_])\{(-?[\w.]+|\d?[+-])\}(?!\w)", r"\1\2"),
    )
]
_HTML_FRACTION = re.compile(r"<sup>(\d+)</sup>(?:[/⁄]|&frasl;)<sub>(\d+)</sub>")
_ARGUMENT = r" ?(?:\{((?>(?:(?!frac)[^{}\n]|\{[^{}\n]*+\}){1,300}))\}|(\d))"
FRACTION = re.compile(rf"\\(?:[cdst]|nice)?frac{_ARGUMENT}{_ARGUMENT}")
MAX_NESTED_FRACTIONS = 4
_WHOLE_NUMBER = re.compile(r"(?<![\w.,^/])\d+ *\Z")
_ONE_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]|[^\W\d_][a-z]{3,}|\([^()]*\)")
_BINDS_BEFORE = re.compile(r"(?:[\w)}]|[\d/÷^_√)] *)\Z")
_BINDS_AFTER = re.compile(r"[\w^!]|[.,]\d| *(?:[\d(/÷√]|\\[a-z]*frac|(?![gLlhmsa]\b)[^\W\d_]\b)")
_DISPLAY = re.compile(
    r"\\\[(?![\d, -]+\\\])((?>(?:[^\\]|\\[^\[\]]){1,2000}))\\\]"
    r"|\$\$(?<!\$\$\$)((?>(?:[^$\n]|\n(?!\n)){1,2000}))\$\$(?!\$)"
)
_INLINE = re.compile(
    r"\\\(((?>(?:[^\\\n]|\\[^()\n]){1,300}))\\\)"
    r"|\$(?<![\\$]\$)(?:(?<!\w\$)|(?=\\))(?=\S)([^$`\n]{1,300}+)(?<=[^\s\\])\$(?![\w$])"
)
_LATEX = re.compile(r"\\(?!n(?!eq?\b))[A-Za-z,;%]|[\^_]\{")
_QUANTITY = re.compile(r"\d|^\s*\w\s*$|[=<>_^≤≥±×]")
_PROSE = re.compile(
    r"[^\W\d_]{2} +[^\W\d_]{2}|[.;:!?] |\||^[/,;)]|[-–/,(]$|\b(?:or|to|and|for|vs|per|o|ou|y)\b"
)
_ROW = re.compile(r"^[ \t]*\||\|[ \t]*$| \| .*\n.* \| ", re.MULTILINE)
_ITEM = re.compile(r"\n[ \t]*(?:[-+*•]|\d+[.)]) ")


def plain_quantities(text: str) -> str:
    if "</sub>" in text:
        text = _HTML_FRACTION.sub(r"\\frac{\1}{\2}", text)
    if "\\" not in text and "$" not in text:
        return text
    text = _SYMBOL.sub(lambda found: SYMBOLS[found[1]], without_delimiters(text))
    text = _LETTER.sub(lambda found: LETTERS[found[1]], text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for _ in range(MAX_NESTED_FRACTIONS):
        text = FRACTION.sub(_quotient, text)
    return text


def _quotient(fraction: re.Match[str]) -> str:
    """With brackets wherever the bar did their work."""
    above, below = (fraction[1] or fraction[2]).strip(), (fraction[3] or fraction[4]).strip()
    before = fraction.string[max(fraction.start() - 20, 0) : fraction.start()]
    binds_after = _BINDS_AFTER.match(fraction.string, fraction.end())
    if above.isdigit() and below.isdigit() and _WHOLE_NUMBER.search(before):
        gap = " " * bool(binds_after and binds_after[0].isalnum())
        return f"{' ' * (before[-1] != ' ')}{above}/{below}{gap}"
    if not (_ONE_TERM.fullmatch(above) or above.isalnum()):
        above = f"({above})"
    if not (_ONE_TERM.fullmatch(below) or below.casefold() in UNITS):
        below = f"({below})"
    quotient = f"{above}/{below}"
    return f"({quotient})" if binds_after or _BINDS_BEFORE.search(before) else quotient


def without_delimiters(text: str) -> str:
    """Each formula on one line, since "- 5" on a line of its own would be read as a bullet."""
    for pattern in (_DISPLAY, _INLINE):
        pieces, done, position = [], 0, 0
        while span := pattern.search(text, position):
            # What failed to close a formula may still open one.
            position = span.start() + 2
            if _is_formula(span):
                content = " ".join((span[1] or span[2]).split())
                # Escaped, a leading sign cannot become a bullet or a quotation mark.
                pieces += [text[done : span.start()], "\\" * (content[0] in "-+>"), content]
                done = position = span.end()
        text = "".join([*pieces, text[done:]])
    return text


def _is_formula(span: re.Match[str]) -> bool:
    content = span[1] or span[2]
    before = span.string[max(span.start() - 40, 0) : span.start()].rpartition("\n")[2]
    opens_line = not before.strip()
    if "\n" in content and not opens_line and _ITEM.search(content) and _ITEM.match(f"\n{before}"):
        return False
    if _ROW.search(content) and ("|" in before or not _LATEX.search(content)):
        return False
    if _LATEX.search(content):
        return True
    if not _QUANTITY.search(content):
        return False
    stands_apart = opens_line and content[0] == "\n" and content.rstrip(" \t")[-1] == "\n"
    if span[1] or stands_apart:
        return True
    return not _PROSE.search(content.strip()) and ("\n" not in content or "=" in content)
