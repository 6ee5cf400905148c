"""The key holder's own rules: which are allowed, and how they apply."""

import re
from functools import lru_cache

from annotate.errors import Refusal

from . import labels
from .characters import plain_characters
from .cutting import cut
from .protected import protected_content
from .typography import house_typography
from .values import Removal, Rule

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
    if rule_pattern(rule.phrase).search(rule.replacement):
        raise Refusal("The replacement contains the phrase that it replaces.")


def apply_rules(text: str, rules: tuple[Rule, ...], log: list[Removal]) -> str:
    for rule in rules:
        put = _in_house_style(rule.replacement)
        text = cut(rule_pattern(rule.phrase), text, labels.STUDY_RULE, log, put)
    return text


@lru_cache(maxsize=1024)
def _in_house_style(text: str) -> str:
    return " ".join(house_typography(plain_characters(text)).split())


@lru_cache(maxsize=1024)
def rule_pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(re.escape(word) for word in _in_house_style(phrase).split()) or "(?!)"
    return re.compile(rf"(?<![\w'-]){words}(?![\w-]|'\w)", re.IGNORECASE)
