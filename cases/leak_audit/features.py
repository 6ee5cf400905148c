"""What the classifier may look at, cue by cue. Nothing here knows what the normaliser does.

Markup is how a thing is written; layout is whether there is a heading, a list or a break at all.
So "-" bullets count as layout only, and any other bullet as markup too. Ordinary punctuation
goes with the words.
"""

import math
import re


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {name: re.compile(pattern, re.MULTILINE) for name, pattern in patterns.items()}


# Line patterns begin with "\n", not "^", which lets the search skip ahead.
MARKUP = _compiled(
    {
        "bold": r"\*\*[^*\n]+\*\*",
        "bold with the colon inside": r":\*\*",
        "bold with the colon outside": r"\*\*:",
        "italics": r"\*(?<![*\w\\]\*)[^*\s][^*\n]*\*(?!\*)",
        "underscores for emphasis": r"_(?<![\w\\]_)_?[^_\s][^_\n]*_(?![^\W_])",
        "struck-out text": r"~~",
        "inline code": r"`(?<!``)[^`\n]+`(?!`)",
        "a language on a code block": r"```\w",
        "* bullets": r"\n[ \t]*+\* ",
        "+ bullets": r"\n[ \t]*+\+ ",
        "typographic bullets": r"[•◦▪‣●○■]",
        "numbers like 1)": r"\n[ \t]*+\d+\) ",
        "numbers like +1.": r"\n[ \t]*+\+\d",
        "wide gaps after list markers": r"\n[ \t]*+(?:[-*+]|\d+\.)(?:  |\t)",
        "# headings": r"\n# ",
        "## headings": r"\n## ",
        "#### headings": r"\n####+ ",
        "headings ending in a colon": r"\n#+ [^\n]*:$",
        "rules and underlines": r"\n[ \t]*+[-*_=]{3,}+[ \t]*$",
        "quotation blocks": r"\n> ",
        "aligned or padded tables": r"\|(?: ?:-|-| ?----)",
        "curly double quotes": r"[“”„«»]",
        "curly apostrophes": r"[‘’]",
        "em dashes": r"—",
        "en dashes": r"–",
        "double hyphens": r"--(?<!---)(?!-)",
        "special hyphens": r"[\u2010\u2011\u2012\u2212]",
        "the ellipsis character": r"…",
        "special spaces": r"[\u00a0\u2000-\u200a\u202f\u205f\u3000]",
        "invisible characters": r"[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]",
        "tabs": r"\t",
        "double spaces": r"  (?<=\S  )(?=\S)",
        "spaces at the end of a line": r"\n(?<= \n)",
        "white space at the start": r"\A\n\s",
        "white space at the end": r"\n\Z(?<=\s\n)",
        "several blank lines": r"\n\n\n",
        "emoji and symbols": r"[\u2190-\u21ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]",
        "literal \\n": r"\\n|_x000[dD]_",
        "backslash escapes": r"\\[^\w\s]",
        "LaTeX": r"\\(?:[(\[]|text|frac|times)|\$[^$\s][^$\n]*\$(?<!\s\$)(?!\d)",
        "HTML or template tags": r"<[/|]?\w+[ /|]?>",
        "links": r"\]\(",
        "citations like [1][2]": r"\](?<=\d\]),? ?\[\d",
        "citations like [1,2]": r"\[\d+,\d",
        "citations after the full stop": r"\. ?\[\d",
        "footnote citations": r"\[\^|【",
    }
)
LAYOUT = _compiled(
    {
        "headings": r"\n(?:#{1,6} |\*\*[^*\n]+\*\*:? *$)",
        "bulleted lists": r"\n[ \t]*+[-*+•] ",
        "numbered lists": r"\n[ \t]*+\+?\d+[.)] ",
        "nested lists": r"\n[ \t]++(?:[-*+•]|\d+[.)]) ",
        "blank lines between list items": r"\n\n[ \t]*+(?:[-*+•]|\+?\d+[.)]) ",
        "tables": r"\n[ \t]*+\|",
        "code blocks": r"\n[ \t]*+```",
        "paragraph breaks": r"\n[ \t]*+\n(?=[ \t]*+\S)",
        "single line breaks": r"\n(?<=[^\n]\n)(?=[^\n])",
        "lines ending in a colon": r":[* ]*+\n",
    }
)
_TERM = re.compile(r"\w+(?:['’]\w+)?|[^\w\s]")


def framed(text: str) -> str:
    return f"\n{text}\n"


def pattern_features(text: str, patterns: dict[str, re.Pattern[str]]) -> list[float]:
    """For each pattern, whether it occurs and then how often per hundred words."""
    per_hundred_words = 100 / max(len(text.split()), 1)
    text = framed(text)
    counts = [len(pattern.findall(text)) for pattern in patterns.values()]
    return [float(n > 0) for n in counts] + [math.log1p(n * per_hundred_words) for n in counts]


def length_features(text: str) -> list[float]:
    """Squares let a linear model pick out a system whose answers are of middling length."""
    words, characters = len(text.split()), len(text)
    log_words, log_characters = math.log1p(words), math.log1p(characters)
    return [words, characters, log_words, log_characters, log_words**2, log_characters**2]


def terms(text: str) -> list[str]:
    """Words and punctuation marks. The classifier counts them singly and in pairs."""
    return _TERM.findall(text.lower())
