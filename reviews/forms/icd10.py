"""ICD-10 codes, as an aid to a diagnosis that is given in words."""

from functools import cache

from annotate.errors import Refusal
from reviews.forms.wording import N_

EDITIONS = {"icd10-who-2019": "ICD-10 (WHO, 2019)"}
_MOST_FOUND = 30


@cache
def _titles() -> dict[str, str]:
    import simple_icd_10 as icd  # It reads the whole classification, which few studies need.

    codes = filter(icd.is_category_or_subcategory, icd.get_all_codes())
    return {code: icd.get_description(code) for code in codes}


def search(words: str) -> dict[str, str]:
    """Titles that have every word, by code. First come those that begin so, and the shortest."""
    if not (wanted := words.casefold().split()):
        return {}
    found = [
        (code, title)
        for code, title in _titles().items()
        if all(word in f"{code} {code.replace('.', '')} {title}".casefold() for word in wanted)
    ]
    found.sort(key=lambda pair: (not pair[1].casefold().startswith(wanted[0]), len(pair[1])))
    return dict(found[:_MOST_FOUND])


def read_code(text: str) -> str:
    """The code and its title, from the code with or without either its dot or its title."""
    first, *rest = text.split()
    bare = first.upper().replace(".", "")
    code = f"{bare[:3]}.{bare[3:]}".rstrip(".")
    title = _titles().get(code)
    if title is None or " ".join(rest).casefold() not in ("", " ".join(title.casefold().split())):
        raise Refusal(N_("Give one code of this edition, such as J18.9, or leave it empty."))
    return f"{code} {title}"
