"""The key holder's own rules: which are allowed, and how they apply."""

import re
from functools import lru_cache

from annotate.errors import Refusal

from .protected import protected_content
from .values import Rule

MAX_RULE_LENGTH = 300


def check_rule(rule: Rule) -> None:
    if not any(character.isalnum() for character in rule.phrase):
        raise Refusal("A rule needs a phrase with at least one word in it.")
    for role, text in (("phrase", rule.phrase), ("replacement", rule.replacement)):
        if len(text) > MAX_RULE_LENGTH:
            raise Refusal(f"The {role} is longer than {MAX_RULE_LENGTH} characters.")
        if found := protected_content(text):
            raise Refusal(
                f'The {role} contains {found[1]} ("{found[0]}"), '
                "so this rule could change what an answer means."
            )
    if _pattern(rule.phrase).search(rule.replacement):
        raise Refusal("The replacement contains the phrase that it replaces.")


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(re.escape(word) for word in phrase.split())
    return re.compile(rf"(?<![\w'-]){words}(?![\w-]|'\w)", re.IGNORECASE)
