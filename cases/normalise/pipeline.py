import re
from collections.abc import Iterator
from dataclasses import replace

from cases.material.parts import Part
from cases.normalise.guard.comparing import change_of_meaning

from . import labels
from .blocks import Document, read
from .characters import plain_characters, without_terminal_codes
from .citations import house_citations
from .courtesies import drop_courtesies
from .dialect import MAX_DEPTH, TooDeep, storable
from .emoji import drop_decoration
from .flatten import flatten
from .identity import drop_self_identification, drop_vendor_links, self_identification_in
from .initials import signer_of
from .markers import without_markers
from .names import study_names_in, unaccented, vendor_names_in
from .own_names import names_to_cut, own_names_in
from .reasoning import split_reasoning
from .repair import repair
from .study_rules import apply_rules
from .typography import house_typography, tidy_spaces
from .values import Blinded, Options, Removal
from .wrappers import unwrapped
from .writing import write

NOTHING_LEFT = "Nothing is left of it after blinding."

_MAX_PASSES = 7
_CLOSE = 400  # Characters at the end, where a signature may stand.
_COUNTED = re.compile(r"[^\W_]\S*")
_SIGNATURE = 40
_TOO_DEEP = f"Its lists, quotations or emphasis are nested more than {MAX_DEPTH} deep."


def normalise(original: str, options: Options, question: str = "") -> Blinded:
    """Blind one answer. Whatever cannot be done safely is a hold, never an exception.

    With the `question`, a vendor that it mentions may be mentioned back, and "Of course!" is
    kept where it could mean yes.
    """
    if not options.own.case:
        options = replace(options, own=replace(options.own, case=question))
    if options.style == "verbatim":
        return _verbatim(original, options, question)
    removals: list[Removal] = []
    split = split_reasoning(unwrapped(without_terminal_codes(original), removals))
    split = replace(split, final=without_markers(split.final, options.markers, removals))
    thoughts = without_markers(split.reasoning, options.markers, removals)
    holds: list[str] = []
    reasoning = _blind_part(thoughts, options, question, removals, holds)
    final = _blind_part(split.final, options, question, removals, holds)
    if split.unclosed:
        holds.append("Its reasoning block never ends, so the final answer cannot be told apart.")
    elif split_reasoning(final).final != final:
        holds.append("It still shows a mark of its reasoning.")
    elif not final and plain_characters(split.final).strip():
        holds.append(NOTHING_LEFT)
    holds += source_holds(f"{reasoning}\n\n{final}", options, question)
    holds += _signature_holds(split.final, final, options)
    return Blinded(
        parts=(*([Part("reasoning", reasoning)] if reasoning else []), Part("final", final)),
        removals=tuple(removals),
        holds=tuple(dict.fromkeys(holds)),
        words=_count_words(final),
        words_removed=sum(
            max(_count_words(r.text) - _count_words(r.replacement), 0) for r in removals
        ),
    )


def _verbatim(original: str, options: Options, question: str) -> Blinded:
    """Nothing changes, so whatever another style would remove as identifying is a hold."""
    log: list[Removal] = []
    try:
        text = write(_one_pass(original, replace(options, rules=()), question, log))
        holds = [
            f'It identifies its source: "{removal.text}".'
            for removal in log
            if removal.rule in labels.NAMES_THE_SOURCE
        ]
    except TooDeep:
        text, holds = original, [_TOO_DEEP]
    holds += source_holds(f"{original}\n\n{text}", options, question)
    holds += _signature_holds(original, original, options)
    parts = (Part("final", original),)
    return Blinded(parts, (), tuple(dict.fromkeys(holds)), _count_words(original), 0)


def _blind_part(
    source: str, options: Options, question: str, removals: list[Removal], holds: list[str]
) -> str:
    """One removal can uncover another, so passes repeat until one changes nothing."""
    if not source:
        return ""
    log: list[Removal] = []
    text, in_lines, flattening = source, "", False
    try:
        for _ in range(_MAX_PASSES):
            logged = len(log)
            document = _one_pass(text, options, question, log)
            # Removals go by lines and blocks, so flattening waits until they are done.
            if options.style == "plain" and not flattening:
                flattening = len(log) == logged or write(document) == text
                in_lines = "\n".join(" ".join([*b.markers, b.text]) for b in document.blocks)
            if flattening:
                document.blocks = flatten(document.blocks)
            before, text = text, write(document)
            if text == before:
                break
        else:
            holds.append("The rules keep changing it. Check for study rules that undo each other.")
    except TooDeep:
        holds.append(_TOO_DEEP)
        return storable(source)
    if change := change_of_meaning(source, text, log, options.style):
        holds.append(f"Blinding may have changed its meaning: {change}.")
    # A signature is known by its lines.
    signed = list(_authorship_holds(in_lines[-_CLOSE:], options))
    if signed and not any(_authorship_holds(text, options)):
        holds += signed
    removals += log
    return text


def _one_pass(source: str, options: Options, question: str, log: list[Removal]) -> Document:
    def restyle(text: str) -> str:
        text = house_citations(house_typography(drop_decoration(text, log)), log)
        return apply_rules(drop_vendor_links(tidy_spaces(text), log), options.rules, log)

    document = read(repair(source, log), log)
    for block in document.blocks:
        if block.kind != "code":
            block.text = restyle(block.text)
            block.rows = [[restyle(cell).replace("\n", " ") for cell in row] for row in block.rows]
    own = () if options.keep_people else names_to_cut(source, options.own)
    drop_self_identification(
        document.blocks, options.system_names, own, log, people=not options.keep_people
    )
    if not options.keep_courtesies:
        drop_courtesies(document.blocks, question, log, sign_offs=not options.keep_sign_offs)
    return document


def source_holds(text: str, options: Options, question: str) -> Iterator[str]:
    case = f"{question}\n\n{options.own.case}"
    systems = study_names_in(text, options.system_names)
    systems = [name for name in systems if not study_names_in(case, (name,))]
    vendors = [name for name in vendor_names_in(text) if name not in vendor_names_in(case)]
    yield from (f'It names a system of this study: "{name}".' for name in systems)
    yield from (f'It names an AI vendor or product: "{name}".' for name in vendors)
    said = " ".join(systems + vendors).lower()
    for word in own_names_in(text, options.own, by_the_system=not options.keep_people):
        if word.lower() not in said:
            yield f'It may name its source: "{word}".'
    yield from _authorship_holds(text, options)


def _authorship_holds(text: str, options: Options) -> Iterator[str]:
    if wording := self_identification_in(text, people=not options.keep_people):
        yield f'It says who or what wrote it, in a way that no rule can remove: "{wording}".'


def _signature_holds(in_lines: str, blinded: str, options: Options) -> Iterator[str]:
    signer = None if options.keep_people else signer_of(in_lines, options.own)
    if signer and signer in unaccented(blinded[-_SIGNATURE:]):  # Or else it has been cut.
        yield f'It may name its source: "{signer}".'


def _count_words(text: str) -> int:
    return len(_COUNTED.findall(text))
