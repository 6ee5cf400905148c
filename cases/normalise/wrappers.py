"""An answer that a script saved as the list or record that held it: ['Rest.']."""

import re

from .values import Removal

_LABEL, _ENTITY_LABEL = "List wrapper", "Link wrapper"
_STRING = r"""(?:'(?>(?:[^'\\]|\\.)*)'|"(?>(?:[^"\\]|\\.)*)")"""
_KEY = r"""['"](?:text|content|answer|response|output|completion|generated_text)['"]\s*+:\s*+"""
_KIND = r"""['"](?:type|role)['"]\s*+:\s*+['"](?:text|output_text|assistant)['"]"""
_RECORD = rf"\{{\s*+(?:{_KIND},\s*+)?{_KEY}(?:{_STRING}|\[{_STRING}\])(?:,\s*+{_KIND})?\s*+\}}"
_WRAPPED = re.compile(
    rf"(?:\[\s*+){{1,3}}(?>(?:(?:{_STRING}|{_RECORD})\s*+,?\s*+)+)(?:\]\s*+){{1,3}}"
    rf"|\((?>(?:{_STRING},\s*+)+){_STRING}?\)|{_RECORD}|b{_STRING}",
    re.DOTALL,
)
# An object of a vendor's library, as Python prints it: TextBlock(text='Rest.', type='text').
_PRINTED = re.compile(
    rf"\[?[A-Z][a-z]+[A-Z]\w*\([a-z_]+=.*\)\]?|AIMessage\(.*\)|content={_STRING} \w+=[{{\['].*",
    re.DOTALL,
)
_FIELD = re.compile(rf"(?:\b(text|content|thinking|reasoning_content)=)?({_STRING})", re.DOTALL)
# What ChatGPT's page shows as a link: entity["disease","flu",0].
_ENTITY = re.compile(r'\ue200?entity\ue202?\["\w+", ?"([^"\n]+)"(?:, ?(?:\d+|"[^"\n]*"))*\]\ue201?')
_VALUE = re.compile(rf"{_KIND}|{_KEY}|({_STRING})", re.DOTALL)
# Brackets that were put round the text without escaping its apostrophes.
_PASTED = re.compile(r"""\[(['"])((?:(?!\1, ?['"]).)*)\1\]""", re.DOTALL)
# Not \times or \neq, which such a script leaves with one backslash.
_ESCAPE = re.compile(
    r"""\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[\da-fA-F]{5})"""
    r"""|([\\'"/]|n(?!eq?\b)|r(?=\\n)|t(?!imes|ext|frac|o\b)))"""
)
_CONTROLS = {"n": "\n", "r": "", "t": "\t"}


def unwrapped(original: str, log: list[Removal]) -> str:
    if "entity" in original:
        log += [Removal(_ENTITY_LABEL, found[0], found[1]) for found in _ENTITY.finditer(original)]
        original = _ENTITY.sub(r"\1", original)
    text = original.strip()
    if _WRAPPED.fullmatch(text):
        strings = [found[1][1:-1] for found in _VALUE.finditer(text) if found[1]]
    elif pasted := _PASTED.fullmatch(text):
        strings = [pasted[2]]
    elif not (_PRINTED.fullmatch(text) and (strings := _fields(text))):
        return original
    log.append(Removal(_LABEL, f"{text[0]}…{text[-1]}"))
    inner = _ESCAPE.sub(_character, "\n\n".join(strings))
    # JSON writes an emoji as two halves.
    return inner.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _fields(printed: str) -> list[str]:
    return [
        string[1:-1] if name in ("text", "content") else f"<think>{string[1:-1]}</think>"
        for name, string in _FIELD.findall(printed)
        if name
    ]


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _CONTROLS.get(escape[4], escape[4])
