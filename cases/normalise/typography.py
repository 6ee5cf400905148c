import re

_HOUSE_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("“”„‟", '"'),
        **dict.fromkeys("‘’‚‛", "'"),
        **dict.fromkeys("\u2010\u2011\u2012\u2212", "-"),
        **dict.fromkeys("✔✅☑", "✓"),
        **dict.fromkeys("✘❌❎☒", "✗"),
        **dict.fromkeys("➡➔➜⟶", "→"),
        "⬅": "←",
        "⬆": "↑",
        "⬇": "↓",
        "…": "...",
    }
)
_GUILLEMETS = re.compile(r"« ?([^«»\n]*[^«»\n ]) ?»")
_DASH = re.compile(r"( ?)([–—―]++|--(?<!---)(?![->]))( ?)")
# Bold that the parser could not pair up, as in "**Dose:**5 mg" or "** Dose **".
_STRAY_BOLD = re.compile(r"\*\*(?<![\w*]\*\*)((?=[^*\n]*?[^\W\d_])[^*\n]++)\*\*(?!\*)")
_SPACES = re.compile(r"  +")
_LINE_EDGES = re.compile(r" ?\n[ \n]*")


def house_typography(text: str) -> str:
    if "**" in text:
        text = _STRAY_BOLD.sub(lambda found: found[1] + " " * found[1].endswith(":"), text)
    if not text.isascii():
        text = _GUILLEMETS.sub(r'"\1"', text.translate(_HOUSE_CHARACTERS))
    if not text.isascii() or "--" in text:
        text = _DASH.sub(_house_dash, text)
    return tidy_spaces(text)


def tidy_spaces(text: str) -> str:
    if "  " in text or "\t" in text:
        text = _SPACES.sub(" ", text.replace("\t", " "))
    return (_LINE_EDGES.sub("\n", text) if "\n" in text else text).strip()


def _house_dash(found: re.Match[str]) -> str:
    """A pause becomes " - "; a range, a sign or a joined name keeps its spacing."""
    space_before, dash, space_after = found.groups()
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 1]
    follows_word = not space_before and (before.isalnum() or before in (")", "%", '"', "]"))
    if dash == "--" and not follows_word and not space_after:
        return found[0]  # A command-line option.
    if dash == "–" or (before.isdigit() and after.isdigit()):
        return f"{space_before}-{space_after}"
    if not follows_word and not space_after and (after.isdigit() or after == "."):
        return f"{space_before}-"
    return " - "
