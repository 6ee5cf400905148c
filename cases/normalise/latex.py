"""LaTeX around simple quantities, written as ordinary text. Anything harder is left as typed."""

import re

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

_DISPLAY = re.compile(r"\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]|\$\$(?:[^$\n]|\n(?!\n)){1,2000}+\$\$")
_SYMBOL = re.compile(rf"\\({'|'.join(SYMBOLS)})(?![A-Za-z])")
_LETTER = re.compile(rf"\\({'|'.join(LETTERS)})(?![A-Za-z])(?: (?=(?:g|L|l|m|mol)\b))?")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\^\\circ\b|\^\{\\circ\}", "°"),
        (r"\\[,;](?<!\\\\.)", " "),
        (r"\\(?:text|mathrm|textbf|mathbf|textit|boxed)\{([^{}\n]*)\}", r"\1"),
        (r"\\frac\{([\w.]+)\}\{([\w.]+)\}", r"(\1/\2)"),
        (r"([\^_])\{(-?[\w.]+|\d?[+-])\}(?!\w)", r"\1\2"),
    )
]
_SPAN = re.compile(
    r"\\\(((?:[^\\\n]|\\[^()\n]){1,300}+)\\\)"
    r"|\\\[(?![\d, -]+\\\])((?:[^\\\n]|\\[^\[\]\n]){1,300}+)\\\]"
    r"|\$\$([^$\n]{1,300})\$\$"
    r"|\$(?<![\w\\$]\$)(?=\S)([^$\n]{1,300})(?<=[^\s\\])\$(?![\w$])"
)
_STILL_LATEX = re.compile(r"\\[A-Za-z]|[{}]")
_QUANTITY = re.compile(rf"\d|^\s*\w\s*$|[=<>_^{''.join([*SYMBOLS.values(), *LETTERS.values()])}]")


def plain_quantities(text: str) -> str:
    if "\\" not in text and "$" not in text:
        return text
    # On a line of its own, "- 5" inside a formula would be read as a bullet.
    text = _DISPLAY.sub(lambda found: " ".join(found[0].split()), text)
    text = _SYMBOL.sub(lambda found: SYMBOLS[found[1]], text)
    text = _LETTER.sub(lambda found: LETTERS[found[1]], text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _SPAN.sub(_unwrap, text)


def _unwrap(span: re.Match[str]) -> str:
    content = span[span.lastindex or 0]
    if _STILL_LATEX.search(content) or not _QUANTITY.search(content):
        return span[0]
    # Escaped, a leading sign cannot become a bullet or a quotation mark.
    return re.sub(r"^(?=[-+>])", r"\\", content.strip())
