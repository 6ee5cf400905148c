"""The headers of a file of votes, and the words for its winners."""

import re

from cases.importing.ratings.identifiers import Wanted
from cases.tables.table import folded
from cases.tables.vocabulary import Vocabulary

HEADERS = {
    "case": ("case", "caseid questionid promptid question prompt"),
    "system_a": ("systema", "modela left system1 model1"),
    "system_b": ("systemb", "modelb right system2 model2"),
    "winner": ("winner", "preference preferred vote choice whichisbetter whichdoyouprefer"),
    "rater": ("rater", "raterid reviewer annotator worker judge evaluator assessor"),
    "kind": ("kind", "purpose"),
    "criterion": ("criterion", "dimension"),
    "length_a": ("lengtha", "wordsa"),
    "length_b": ("lengthb", "wordsb"),
}
VOTES: Vocabulary[str] = Vocabulary(HEADERS)
WANTED = Wanted("votes", VOTES, value="winner", question="criterion")
# Numbers are never guessed: 1 means the first answer in one file and the second in the next.
_OUTCOMES = {
    1.0: ("a", "left", "first", "systema", "modela", "answera", "responsea", "optiona"),
    0.0: ("b", "right", "second", "systemb", "modelb", "answerb", "responseb", "optionb"),
    0.5: ("tie", "draw", "equal", "same", "bothbad", "bothgood", "tiebothbad", "nopreference"),
}
POINTS = {word: points for points, words in _OUTCOMES.items() for word in words}


def bare(text: str) -> str:
    return re.sub(r"[\s_()-]", "", folded(text))
