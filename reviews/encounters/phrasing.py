"""People type "any fever" where a model writes "Any fever?", and that must not tell them apart."""

import re

# Only a plain word: "pH", "p53" and "β-thalassaemia" mean what they do by their small letter.
_PLAIN_START = re.compile(r"\A[¿¡]?[a-zà-öø-ÿ]+(?=$|[\s,.:;?!]|['’-][a-z])")


def as_sentence(text: str) -> str:
    return _PLAIN_START.sub(lambda word: word[0].title(), text)


def as_question(text: str) -> str:
    is_unended = text[-1:].isalnum() and "\n" not in text
    return as_sentence(text) + "?" * is_unended
