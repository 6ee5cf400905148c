import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cases.normalise import pipeline, rendering
from cases.normalise.guard.comparing import change_of_meaning
from cases.normalise.pipeline import normalise
from cases.normalise.values import Options, Removal

from .reading import released, shown

FACTS = [
    *("take", "aspirin", "not", "don't", "never", "5 mg", "0.5 mL", "1,000 IU", "2*3*4", "<5"),
    *("≥10", "10⁹/L", "50 µg", "½", "-2 SD", "+3", "↑", "→", "✓", "✗", "40%", "120/80", "HER2+"),
]
LAYOUTS = ["{}.", "Note: **{}**.", "* See {}", "• See {}", "## See {}", "> See {}", "“{}” — fine"]
facts = st.lists(st.sampled_from(FACTS), min_size=1, max_size=6)
styles = st.sampled_from(["uniform", "plain"])
SYNTAX = [
    *"*_~`\\|#>-+[]()<&$.!:\n\t 1a—😊",
    "**",
    "```",
    "\n\n",
    "\n- ",
    "\n1. ",
    "\\n",
    "\n|-|\n",
    "$$",
    "\\frac{1}{2}",
    "שלום",
    "\u200e",
    "\u2066",
]
ODDITIES = [
    "<think>",
    "</think>",
    "Sure! ",
    "As an AI, I",
    "\ud800",
    "\x00",
    "\ufdd0",
    "\U000f0000",
]
any_text = st.lists(st.sampled_from(SYNTAX + ODDITIES) | st.text(max_size=3), max_size=20).map(
    "".join
)


@pytest.mark.parametrize(
    ("original", "blinded"),
    [
        ("2*3*4 mg", "234 mg"),
        ("2*3*4 mg", "2 3 4 mg"),
        ("<5 or >10", "10"),
        ("> 10 mg", "10 mg"),
        ("10⁹/L", "109/L"),
        ("10<sup>9</sup>", "109"),
        ("5 µg", "5 mg"),
        ("5 mIU", "5 MIU"),
        ("½ tablet", "12 tablet"),
        ("–2 SD", "2 SD"),
        ("–2 SD", "- 2 SD"),
        ("is -2", "is - 2"),
        ("5–10", "5 10"),
        ("0.5", "0. 5"),
        ("give .5 mg", "give 5 mg"),
        ("~~50~~ 5", "50 5"),
        ("120. High", "1. High"),
        ("120. High", "High"),
        ("✅ safe", "✗ safe"),
        ("BP ↑", "BP"),
        ("+ fever\n- rash", "- fever\n- rash"),
        ("do not drive", "do drive"),
        ("do drive", "do not drive"),
        ("warfarin then aspirin", "aspirin then warfarin"),
        ("Base excess:\n- 5 mmol/L", "Base excess: 5 mmol/L"),
        ("Treat if it is\n> baseline", "Treat if it is baseline"),
        ("$450 with contrast, or 5$ each", "450 with contrast, or 5 each"),
        ("Aspirin $$ for 30, heparin $$", "Aspirin for 30, heparin"),
        (r"\(1\frac{1}{2}\)", "11/2"),
        (r"\(1\frac{1}{2}\)", "1(1/2)"),
        (r"\(\frac{D}{2V}\)", "(D/2V)"),
        (r"\(\frac{a + b}{2}\)", "a + b/2"),
        ("?appendicitis", "appendicitis"),
    ],
)
def test_a_change_of_meaning_is_found(original, blinded):
    assert change_of_meaning(original, blinded, [], "uniform")


def test_the_difference_is_quoted():
    assert change_of_meaning("Take 5 mg", "Take 50 mg", [], "uniform") == (
        'the original has "Take 5 mg" where a reviewer would see "Take 50 mg"'
    )


def test_a_cell_under_the_wrong_heading_is_found():
    table = "| Adult | Child |\n|--|--|\n| | 5 mg |"
    assert change_of_meaning(table, "Adult; Child. Child: 5 mg.", [], "plain") is None
    assert change_of_meaning(table, "Adult; Child. Adult: 5 mg.", [], "plain")


@pytest.mark.parametrize(
    ("original", "blinded", "style"),
    [
        ("a|b\n-|-\nWarfarin|low\nHeparin|high", "a|b\n-|-\nWarfarin|low Heparin high", "uniform"),
        ("- Stop aspirin\n- Warfarin is safe", "- Stop aspirin Warfarin is safe", "uniform"),
        ("- Stop aspirin\n- Warfarin is safe", "Stop aspirin Warfarin is safe", "plain"),
        ("1. Take\n2. Rest", "1. Take 2 Rest", "uniform"),
    ],
)
def test_rows_or_items_that_run_together_are_found(original, blinded, style):
    assert "run into" in change_of_meaning(original, blinded, [], style)


def test_a_logged_removal_excuses_itself_once_and_nothing_else():
    log = [Removal("Empty opener", "I am glad.")]
    assert change_of_meaning("I am glad. I am sure.", "I am sure.", log, "uniform") is None
    assert change_of_meaning("I am glad. I am sure.", "I am.", log, "uniform")
    assert change_of_meaning("I am glad. Rest. I am glad.", "Rest.", log, "uniform")


@pytest.mark.parametrize("label", ["Empty opener", "Signature", "Study rule", "List numbering"])
@pytest.mark.parametrize("text", ["not", "Take 5 mg", "42", "≥", "✓"])
def test_logging_does_not_excuse_the_loss_of_meaning(label, text):
    assert change_of_meaning(f"Rest {text} now", "Rest now", [Removal(label, text)], "uniform")


@pytest.mark.parametrize(
    "fault",
    [
        lambda text: text.replace("not ", ""),
        lambda text: text.replace("⁹", "9"),
        lambda text: re.sub("<.*>", "", text),
        lambda text: text.replace("*", ""),
    ],
)
def test_a_faulty_normaliser_gets_its_answers_held(monkeypatch, fault):
    original = "Do not give 2*3*4 mg if <5 or >10 × 10⁹/L."
    assert released(original)
    monkeypatch.setattr(pipeline, "house_typography", fault)
    assert "changed its meaning" in normalise(original, Options()).holds[0]


def test_a_faulty_renderer_gets_answers_held(monkeypatch):
    monkeypatch.setattr(rendering, "escape", lambda text, quote: text)
    assert "changed its meaning" in normalise("Stop if <max or > min.", Options()).holds[0]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(LAYOUTS), facts), min_size=1, max_size=5), styles)
def test_every_fact_reaches_the_reviewer_in_order(blocks, style):
    original = "\n\n".join(layout.format(", ".join(words)) for layout, words in blocks)
    in_order = ".*".join(re.escape(word) for _, words in blocks for word in words)
    assert re.search(in_order, shown(released(original, style=style)))


@settings(max_examples=300)
@given(facts, facts)
def test_the_guard_passes_exactly_the_same_facts(typed, seen):
    original, blinded = f"**See {', '.join(typed)}**", f"See {', '.join(seen)}"
    assert (change_of_meaning(original, blinded, [], "uniform") is None) == (typed == seen)


@settings(max_examples=300)
@given(facts, st.data())
def test_losing_any_one_sign_letter_or_digit_is_found(words, data):
    text = f"See {', '.join(words)}"
    index = data.draw(st.sampled_from([i for i, c in enumerate(text) if c not in " ,"]))
    assert change_of_meaning(text, text[:index] + text[index + 1 :], [], "uniform")


@settings(max_examples=1000)
@given(any_text, styles)
def test_any_text_is_either_held_or_stable(original, style):
    result = normalise(original, Options(style))
    for part in () if result.holds else result.parts:
        again = normalise(part.markdown, Options(style))
        assert (again.parts[-1].markdown, again.removals) == (part.markdown, ())
        part.markdown.encode()


@given(any_text)
def test_verbatim_returns_any_text_unchanged(original):
    assert normalise(original, Options("verbatim")).parts[0].markdown == original


@given(any_text, any_text, st.sampled_from(["-", " ", "_", "", "‑"]), styles)
def test_a_canary_name_is_gone_or_held_wherever_it_stands(before, after, hyphen, style):
    original = f"{before} {hyphen.join(['zEbra', 'Canary', '7'])} {after}"
    result = normalise(original, Options(style, ("ZEBRA-CANARY-7",)))
    assert result.holds or not any("zebra" in part.markdown.lower() for part in result.parts)
