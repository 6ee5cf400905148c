"""Whether text that was read as Windows-1252 was saved in another code page. Any bytes decode."""

import re

from cases.tables import limits

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# What other code pages look like in Windows-1252, and Western text does not.
_GARBLED = re.compile(
    r"(?=[^\x00-\x7f])(?:"
    r"[^\x00-\x7f\xa0‘’“”«»–—…•·]{4,}"  # another alphabet
    r"|(?<=[a-z])[¹³¿¡¢£¤¥¦§¨¯¶¸¼¾‚ƒ„†‡ˆ‰‹›˜ŽŸŒìÐÞÕ](?=[a-z])"  # Central Europe, DOS, Mac
    r"|øí|(?<=[ae])è[a-z]|è[aeiou]|(?<![^\W\d])è[a-z]{3}|ý[a-z]{1,2}ý"  # Czech, Croatian, Turkish
    r"|õ(?![eE])|(?<=[a-z]{2})û\b(?<!rû)|û[aeouz]"  # Hungarian
    r"|(?<![\d.nN])º[a-z]|ã[b-df-hj-lnp-rt-z](?!inh)"  # Romanian
    r"|ñ[b-df-hj-np-tv-z]|(?<=[a-z]i)ê\b|(?<=[iyœ])æ\b|œ[cćæmw]"  # Polish
    r"|Ã[¡-¿]|â€)"  # partly UTF-8
)
# Names keep their accents in any language, so only words in lower case tell the text's own.
_WORD = re.compile(r"(?<![\w¹³¿¾])[a-zß-ÿœšž¹³º¿¾]{2,40}")
_SIGN = re.compile(r"^(?:¿|[a-z]{0,2}[¹³º¾]$)")  # as in "mm³" and "nº"
_WESTERN = (
    *("áéíóúüñ", "áàâãçéêíóôõúü", "àâæçéèêëîïôœùûüÿ", "àèéìíòóùú", "àçèéíïòóúü", "äöüßéà"),
    *("æøåéóòèêôàü", "åäöéšžüà", "áéèëíïóöúüê"),
    "éèïêçñæœöü",  # English's loans
)
_OTHERS = {
    "cp1250": ("ąćęłńóśźż", "áäčďéěíĺľňóôŕřšťúůýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": ("âçğıîöşûü",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
}


def garbled_place(text: str) -> str | None:
    """An example, unless such places are so few among the accents that they may be typing."""
    start = first.start() if (first := _NOT_ASCII.search(text)) else 0
    text = text[max(0, start - 10) : start + limits.MEGABYTE]
    found = list(_GARBLED.finditer(text))
    if found and 20 * len(found) >= len(_NOT_ASCII.findall(text)):
        return text[max(0, found[0].start() - 10) : found[0].end() + 10]
    return _foreign_word(text)


def _foreign_word(text: str) -> str | None:
    """If the accents are those of one language in another code page, and of no Western one."""
    words = [_SIGN.sub("", word) for word in _WORD.findall(text) if not word.isascii()]
    accents = {letter for word in words for letter in word if not letter.isascii()}
    if any(accents <= set(alphabet) for alphabet in _WESTERN):
        return None
    for page, alphabets in _OTHERS.items():
        read = {letter: letter.encode("cp1252").decode(page, "replace") for letter in accents}
        if any({*read.values()} <= set(alphabet) for alphabet in alphabets):
            changed = {letter for letter in accents if read[letter] != letter}
            return next((word for word in words if changed.intersection(word)), None)
    return None
