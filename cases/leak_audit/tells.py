"""The habits that most give a system away in the blinded text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from annotate.grouping import grouped
from cases.normalise.values import Rule

from .classifier import shuffled
from .features import LAYOUT, MARKUP, framed
from .values import CueName, Sample, Tell

_MIN_GAP = 0.15
_MIN_Z = 4.5  # Thousands of phrases are tried, so the usual 2 would list noise.
_MIN_ANSWERS = 5
_PER_SYSTEM = 4
_LONGEST_PHRASE = 5
_MAX_CHARACTERS = 2_000_000  # Shares from this much text are good to a few points.

_Habit = str | tuple[CueName, str]  # Phrases are so many that they go without their cue.
_NAMED_HABITS: dict[CueName, dict[str, re.Pattern[str]]] = {
    "markup": MARKUP,
    "layout": LAYOUT,
    "words": {
        "a dash (-) between words": re.compile(r" - (?<=\S - )"),
        "semicolons (;)": re.compile(";"),
        "exclamation marks (!)": re.compile("!"),
        'quotation marks (")': re.compile('"'),
        "citation marks ([1])": re.compile(r"\[\d+[],-]"),
        "steps numbered (1), (2)": re.compile(r"\(2\) "),
    },
}
_CLAUSE = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")

# Only these are offered as rules: each can be cut from a sentence and leave its claim whole.
_FILLER = re.compile(
    r"\b(?:it(?: is|'s) (?:also )?(?:important|worth|essential|crucial) "
    r"(?:to (?:note|remember|mention|keep in mind)|noting|mentioning) that"
    r"|it should be noted that|please (?:note|keep in mind|remember) that"
    r"|(?:es importante|cabe) (?:destacar|señalar|mencionar|tener en cuenta) que"
    r"|(?:é importante|vale) (?:ressaltar|destacar|notar|lembrar) que)(?= )"
    r"|(?:(?<=[.!?] )|^)(?:in (?:summary|conclusion|short)|to summari[sz]e|additionally"
    r"|furthermore|moreover|en resumen|además|em resumo|além disso),",
    re.MULTILINE,
)


_Found = tuple[float, float, CueName, str]  # The system's share, the rest's, and the habit.


def strongest_tells(samples: Sequence[Sample]) -> tuple[Tell, ...]:
    samples = _within_budget(samples)
    answers = grouped((sample.system, sample.blinded) for sample in samples)
    lengths = sorted(len(sample.blinded.split()) for sample in samples)
    quartiles = lengths[len(lengths) // 4], lengths[len(lengths) * 3 // 4]

    overall: Counter[_Habit] = Counter()
    common: dict[str, dict[_Habit, int]] = {}
    for system, texts in answers.items():
        counts = Counter(habit for answer in texts for habit in _habits(answer, quartiles))
        overall.update(counts)
        common[system] = {habit: n for habit, n in counts.items() if n >= _MIN_ANSWERS}

    tells = []
    for system, texts in answers.items():
        rest = len(samples) - len(texts)
        quotable = [each.blinded for each in samples if each.system == system and each.quotable]
        found: list[_Found] = [
            (own / len(texts), (overall[habit] - own) / rest, *_described(habit))
            for habit, own in common[system].items()
            if _stands_out(own, len(texts), overall[habit] - own, rest)
        ]
        for share, share_of_rest, cue, text in _distinct(found):
            rule = Rule(text) if _is_filler(text) else None
            example = _example(cue, text, quotable)
            tells.append(
                Tell(cue, text, system, round(share, 4), round(share_of_rest, 4), example, rule)
            )
    return tuple(sorted(tells, key=lambda t: (t.share_of_rest - t.share, t.system, t.text)))


def _within_budget(samples: Sequence[Sample]) -> list[Sample]:
    size: Counter[str] = Counter()
    for sample in samples:
        size[sample.case] += len(sample.blinded)
    chosen, spent = set(), 0
    for case in shuffled(list(size)):
        if spent > _MAX_CHARACTERS:
            break
        chosen.add(case)
        spent += size[case]
    return [sample for sample in samples if sample.case in chosen]


def _habits(text: str, quartiles: tuple[int, int]) -> set[_Habit]:
    habits: set[_Habit] = set(_phrases(text.lower()))
    lines, words = framed(text), len(text.split())
    for cue, patterns in _NAMED_HABITS.items():
        habits.update((cue, name) for name, pattern in patterns.items() if pattern.search(lines))
    if words < quartiles[0]:
        habits.add(("length", f"fewer than {quartiles[0]} words"))
    if words > quartiles[1]:
        habits.add(("length", f"more than {quartiles[1]} words"))
    return habits


def _described(habit: _Habit) -> tuple[CueName, str]:
    return ("words", habit) if isinstance(habit, str) else habit


def _phrases(text: str) -> Iterator[str]:
    yield from _FILLER.findall(text)
    for clause in _CLAUSE.findall(text):
        words = clause.split()
        for length in range(1, min(_LONGEST_PHRASE, len(words)) + 1):
            yield from map(" ".join, zip(*(words[i:] for i in range(length)), strict=False))


def _stands_out(own: int, own_total: int, rest: int, rest_total: int) -> bool:
    if not rest_total:
        return False
    gap = own / own_total - rest / rest_total
    pooled = (own + rest) / (own_total + rest_total)
    variance = pooled * (1 - pooled) * (1 / own_total + 1 / rest_total)
    return gap >= _MIN_GAP and gap**2 >= _MIN_Z**2 * variance


def _distinct(found: list[_Found]) -> list[_Found]:
    """The strongest few, leaving out fragments of one another, and then any that a rule can fix."""

    def strength(habit: _Found) -> tuple[float, str]:
        share, share_of_rest, _, text = habit
        # Of two overlapping phrases that are nearly as strong, the longer reads better.
        return (share_of_rest - share) * (1 + 0.05 * text.count(" ")), text

    ranked = sorted(found, key=strength)
    fixable = [habit for habit in ranked if _is_filler(habit[3])]
    chosen: list[_Found] = []
    for habit in ranked:
        phrases = (other[3] for other in chosen + fixable if other[2] == habit[2])
        if not any(_overlap(habit[3], phrase) for phrase in phrases):
            chosen.append(habit)
        if len(chosen) == _PER_SYSTEM:
            break
    return chosen + fixable


def _is_filler(phrase: str) -> bool:
    found = _FILLER.match(f"{phrase} ")
    return found is not None and found[0] == phrase


def _overlap(first: str, second: str) -> bool:
    a, b = set(first.rstrip(",").split()), set(second.rstrip(",").split())
    return len(a & b) >= min(len(a), len(b), 2)


def _example(cue: CueName, habit: str, texts: Sequence[str]) -> str:
    if cue == "length":
        return ""
    pattern = _NAMED_HABITS[cue].get(habit) or re.compile(
        rf"(?<![^\W\d_]){re.escape(habit)}(?![^\W\d_])", re.IGNORECASE
    )
    for text in map(framed, texts):
        if found := pattern.search(text):
            start, end = max(found.start() - 50, 0), min(found.end(), found.start() + 100) + 50
            # Each word keeps the space before it: a tell of layout is its breaks and indents.
            words = re.findall(r"\s*\S+", text[start:end])
            whole_words = words[bool(start) : len(words) - (end < len(text))]
            example = "".join(whole_words or words).strip()
            return example if cue == "layout" else " ".join(example.split())
    return ""
