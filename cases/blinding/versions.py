from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from annotate.db.prepared import save_fields, save_new
from cases import key
from cases.material.parts import running_text, without_reasoning
from cases.material.transcript import read_transcript
from cases.models import Answer, BlindedText, Study
from cases.normalise.protected import protected_sequence
from cases.normalise.values import VERSION, Blinded, Options, Rule
from cases.protocol import CasesProtocol


def options_for(study: Study) -> Options:
    blinding = CasesProtocol(**study.protocol).blinding
    rules = list(study.blinding_rules.all())
    return Options(
        style=blinding.style,
        system_names=key.names_to_remove(study),
        keep_courtesies=blinding.keep_courtesies,
        rules=tuple(Rule(rule.phrase, rule.replacement) for rule in rules if not rule.is_marker),
        markers=tuple(rule.phrase for rule in rules if rule.is_marker),
    )


def blind(originals: Collection[key.Original], options: Options) -> Iterator[Blinded]:
    """Each one's blinded text, or that of the key holder's edit of it."""
    from cases.normalise.turns import normalise_all, normalise_answer  # It would slow every start.

    texts = [(each.parts or each.text, each.question, each.own) for each in originals]
    for original, blinded in zip(originals, normalise_all(texts, options), strict=True):
        if original.edit:
            edit = read_transcript(original.edit) if original.parts else original.edit
            own = replace(options, own=original.own)
            yield _edited(blinded, normalise_answer(edit, own, original.question))
        else:
            yield blinded


def _edited(before: Blinded, after: Blinded) -> Blinded:
    """An edit that touches a number, unit, sign, negation or turn must be released by hand too."""
    old, new = (protected_sequence(running_text(text.parts)) for text in (before, after))
    changes = [
        f"“{' '.join(old[i:j])}” became “{' '.join(new[k:m])}”".replace("“”", "nothing")
        for step, i, j, k, m in SequenceMatcher(a=old, b=new).get_opcodes()
        if step != "equal"
    ]
    changes += _changed_turns(before, after)
    hold = f"The edit may change the meaning: {'; '.join(changes)}."
    return replace(
        after,
        holds=(*after.holds, hold) if changes else after.holds,
        words_removed=max(before.words_removed + before.words - after.words, 0),
    )


def _changed_turns(before: Blinded, after: Blinded) -> list[str]:
    old, new = (
        [f"{part.kind} {part.status}".strip() for part in without_reasoning(text.parts)]
        for text in (before, after)
    )
    return [
        f"at turn {i + 1}, {', '.join(old[i:j]) or 'nothing'} "
        f"became {', '.join(new[k:m]) or 'nothing'}"
        for step, i, j, k, m in SequenceMatcher(a=old, b=new).get_opcodes()
        if step != "equal"
    ]


def store_version(answer: Answer, blinded: Blinded, *, edited: bool) -> None:
    """Keep the text if it is new, and release it unless something new holds it.

    A hold recalls the released text, since no later rule or name would be applied to that.
    The caller holds the study's lock.
    """
    rendered = zip(blinded.parts, blinded.html, strict=True)
    parts = [vars(part) | {"html": html} for part, html in rendered]
    holds = list(blinded.holds)
    if answer.latest and (answer.latest.parts, answer.latest.holds) == (parts, holds):
        if answer.state == Answer.State.HELD and answer.released and not answer.recalled:
            answer.recalled = True  # An earlier version of Annotate held it.
            save_fields(answer, "recalled")
        return
    version = BlindedText(
        answer=answer,
        parts=parts,
        words=blinded.words,
        words_removed=blinded.words_removed,
        removals=[vars(removal) for removal in blinded.removals],
        holds=holds,
        edited=edited,
        normaliser_version=VERSION,
    )
    answer.latest = save_new(version)
    already_accepted = answer.released.holds if answer.released else []
    if set(holds) <= set(already_accepted):
        answer.state, answer.released = Answer.State.READY, answer.latest
        answer.recalled = False
    else:
        answer.state = Answer.State.HELD
        answer.recalled = answer.released is not None
    save_fields(answer, "state", "released", "latest", "recalled")
