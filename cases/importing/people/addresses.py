"""Names and mail addresses as people write them. A Refusal from here holds only the cause."""

import re
from email.utils import parseaddr, unquote
from itertools import groupby

from annotate.errors import Refusal
from cases.tables.problems import quoted

_LONGEST = 254
# parseaddr accepts much that no mail server would, such as a domain without a dot.
_DELIVERABLE = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*@(?:[^\W_][\w-]*\.)+\w[\w-]+"
)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.){0,500}"|<[^<>]*>|\([^()\s@]*@[^()\s]*\)|[^\s,;<]+|\s+|.')
_LACKS_ITS_AT = re.compile(r"\S\.[a-z]{2,}$")
_BETWEEN = " ,;:-–"


def as_address(text: str) -> str:
    bare = text.strip(" <>()\"',;").lower().removeprefix("mailto:")
    if len(bare) > _LONGEST or not _DELIVERABLE.fullmatch(bare) or parseaddr(bare)[1] != bare:
        raise Refusal(f"{quoted(text)} is not an email address.")
    return bare


def people_on(line: str) -> list[tuple[str, str]]:
    """The names and addresses on a line, either of which may be empty.

    email.utils.getaddresses would make two people of Outlook's `Ruiz, Ana <ana@example.org>`.
    """
    people: list[tuple[str, str]] = []
    words: list[str] = []
    tokens = _TOKEN.findall(line)
    for index, token in enumerate(tokens):
        # Mail programs write `ana@example.org <ana@example.org>` for someone with no name.
        is_label = "".join(tokens[index + 1 : index + 3]).lstrip().startswith("<")
        if token[0] != "<" and ("@" not in token or is_label):
            words.append(token)
            continue
        if token[0] not in "<(" and _is_one_word(words):
            raise Refusal(
                f"{quoted(''.join(words).strip(_BETWEEN) + ' ' + token)} is not an email address. "
                "Remove the space, or put a comma after the name."
            )
        *others, name = _names(words) or [""]
        people += [*((other, "") for other in others), (name, as_address(token))]
        words = []

    rest = _names(words)
    if len(people) == len(rest) == 1 and not people[0][0]:
        return [(rest[0], people[0][1])]
    if people and rest and not "".join(words).lstrip().startswith(";"):
        raise Refusal(
            f"{quoted(rest[0])} follows the address. Remove it, or add a header row that names "
            "the columns."
        )
    for name in rest:
        if _LACKS_ITS_AT.search(name):
            raise Refusal(f"{quoted(name)} looks like an email address without its @.")
    return [*people, *((name, "") for name in rest)]


def _is_one_word(words: list[str]) -> bool:
    """One word and a space before an address may be a name, or a part of the address."""
    text = re.split("[,;]", "".join(words))[-1]
    return len(text.split()) == 1 and bool(text.strip(_BETWEEN)) and text.rstrip()[-1] != ":"


def _names(words: list[str]) -> list[str]:
    names = (name for is_gap, name in groupby(words, lambda word: word == ";") if not is_gap)
    tidied = ("".join(name).strip(_BETWEEN) for name in names)
    return [name[1:-1] if name[0] == name[-1] == "'" else unquote(name) for name in tidied if name]
