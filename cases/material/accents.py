import re
import unicodedata

_EUROPEAN = re.compile("[\u0300-\u036f]")


def unaccented(text: str, *, whole_letters: bool = False) -> str:
    """With `whole_letters`, other scripts keep the marks that make a letter, as in Japanese."""
    if text.isascii():
        return text
    apart = unicodedata.normalize("NFKD", text)
    if whole_letters:
        return unicodedata.normalize("NFC", _EUROPEAN.sub("", apart))
    return "".join(c for c in apart if not unicodedata.combining(c))
