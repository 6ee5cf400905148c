"""Signs, prices, fractions and direction reach the reviewer as they were meant."""

import pytest

from cases.normalise import direction
from cases.normalise.pipeline import normalise
from cases.normalise.rendering import render
from cases.normalise.values import Options

from .reading import released, shown

pytestmark = pytest.mark.parametrize("style", ["uniform", "plain"])


@pytest.mark.parametrize(
    "text",
    [
        "Base excess:\n- 5 mmol/L",
        "Base excess:\n\n- 5 mmol/L",
        "Change in weight:\n+ 2 kg",
        "Store it at\n- 20 °C, in the dark.",
        "Take 5\n- 10 mg",
        "The culture was\n- for MRSA",
        "Dipstick:\n+ protein",
        "Treat if the level is\n> ULN",
        "Treat if the level is\n> Baseline",
        "ALT:\n> reference range",
        "QTc:\n\n> QRS",
        "Benefit\n> Risk",
        "Dose = 70 kg\n* 15 mg/kg",
        "The film shows\n# neck of femur",
    ],
)
def test_a_sign_that_opens_a_line_is_kept(text, style):
    assert shown(released(text, style=style)) == shown(text) == " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "T-scores:\n- 2.5 at the hip\n- 1.8 at the spine",
        "- Lactate: high\n- Base excess:\n  - 2.5 mmol/L",
        "1. Temperature:\n   - 2.5 °C\n2. Light: none",
    ],
)
def test_a_sign_is_kept_among_lists(text, style):
    assert "- 2.5" in shown(released(text, style=style))


@pytest.mark.parametrize(
    ("text", "flat"),
    [
        ("Breakfast:\n- 2 eggs\n- 1 apple", "Breakfast: 2 eggs; 1 apple"),
        ("Take:\n- 5 mg at night\n\n- water", "Take: 5 mg at night; water"),
        ("Take:\n* 5 mg", "Take: 5 mg"),
        ("Take:\n• 5 mg", "Take: 5 mg"),
        ("Avoid:\n- alcohol", "Avoid: alcohol"),
        ("It says:\n> Rest, and\n> drink.", "It says: Rest, and drink."),
        ("Do:\n 1. * **Sleep:** Often.\n\n 2. * Drink.", "Do: (1) Sleep: Often. (2) Drink."),
        ("- * Sleep\n- • Drink", "Sleep; Drink"),
        ("**Plan**\n\t* Rest\n\t* Drink", "Plan: Rest; Drink"),
    ],
)
def test_ordinary_bullets_are_neither_signs_nor_held(text, flat, style):
    blinded = released(text, style=style)
    assert not set("-*>") & set(shown(blinded))
    assert released(blinded, style="plain") == flat


@pytest.mark.parametrize(
    "text",
    [
        "A scan is $300/$450 with contrast. You pay 5$ or 10$ each time.",
        "It costs $5 or 10$ a month.",
        "Between $20-$ 30.",
        "Aspirin is $$ for 30 tablets, and heparin $$ too.",
        "From $ to $$$$.",
    ],
)
def test_prices_are_shown_as_typed(text, style):
    assert shown(released(text, style=style)) == text


@pytest.mark.parametrize(
    "text",
    [
        "| Drug | Cost |\n|---|---|\n| Aspirin | $ |\n| Apixaban | $$$ |\n| Warfarin | $$ |\n"
        "| Heparin | $$ |",
        "Drug | Cost\n-|-\nWarfarin 5 mg | $$\nHeparin 5 IU | $$",
        "|Drug|Cost|Dose|Test|\n|-|-|-|-|\n|Warfarin|$$|5|$$|\n|Heparin|$|6|$|",
        "- Warfarin: $$\n- Heparin, dose = 5: $$",
        "Warfarin $$\nHeparin 5 IU $$",
    ],
)
def test_rows_between_dollar_signs_stay_apart(text, style):
    blinded = released(text, style=style)
    assert blinded.count("$") == text.count("$")
    between = blinded[blinded.index("Warfarin") : blinded.index("Heparin")]
    assert "\n" in between or "$. " in between


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        (r"Take \( 1\frac{1}{2} \) tablets", "Take 1 1/2 tablets"),
        (r"Take 1$\frac{1}{2}$ tablets", "Take 1 1/2 tablets"),
        (r"Take $2 \tfrac12$ tablets", "Take 2 1/2 tablets"),
        ("Take 1<sup>1</sup>/<sub>2</sub> tablets", "Take 1 1/2 tablets"),
        (r"\( \frac{D}{2V} \) in mg/L", "D/(2V) in mg/L"),
        (
            r"Use \[ \frac{(140 - age) \times weight}{72 \times Cr} \] now",
            "Use ((140 - age) × weight)/(72 × Cr) now",
        ),
        ("$$\n\\dfrac{a\n- b}{\\text{height}^{2}}\n$$", "(a - b)/(height^2)"),
        (r"$\frac{1}{2}mv^2$", "(1/2)mv^2"),
        (r"$2\frac{x}{3}$", "2(x/3)"),
        (r"$6 / \frac{1}{2}$", "6 / (1/2)"),
        (r"$\frac{\frac{a}{b}}{c}$", "(a/b)/c"),
        (r"$\frac{QT}{\sqrt{RR}}$", "QT/(√(RR))"),
        (r"${a + b \over 2}$", "(a + b)/2"),
        (r"$\frac{5\,\text{mg}}{\text{kg}}$", "(5 mg)/kg"),
    ],
)
def test_a_fraction_keeps_its_value(original, expected, style):
    assert shown(released(original, style=style)) == expected


@pytest.mark.parametrize(
    "mark",
    [
        "citeturn0search2turn0search7",
        "\ue200cite\ue202turn0search2\ue202turn1news7\ue201",
        "fileciteturn0file0L3-L9",
        "turn0search2",
        ":contentReference[oaicite:3]{index=3}",
        "[cite_start]",
        "[span_0](start_span)",
        '<grok:render type="render_inline_citation">\n<argument name="citation_id">3</argument>\n'
        "</grok:render>",
    ],
)
def test_a_vendors_citation_mark_goes(mark, style):
    assert released(f"It passes. {mark} Drink {mark}.", style=style) == "It passes. Drink."


@pytest.mark.parametrize("mark", ["[web:3]", "[citation:3]", "[doc3]", "【3†L10-L12】"])
def test_a_numbered_citation_gets_the_house_style(mark, style):
    assert released(f"It passes{mark}.", style=style) == "It passes [3]."


@pytest.mark.parametrize(
    "wrapped",
    [
        r"['It\'s 5 °C.\nRest.']",
        r'["It\u2019s 5 \u00b0C.\nRest."]',
        "['It's 5 °C. Rest.']",
        """[["It's 5 °C.", 'Rest.']]""",
        """("It's 5 °C. Rest.",)""",
        """[{'type': 'text', 'text': "It's 5 °C. Rest."}]""",
        """{"answer": "It's 5 °C. Rest."}""",
    ],
)
def test_a_list_wrapper_goes(wrapped, style):
    assert shown(released(wrapped, style=style)) == "It's 5 °C. Rest."


@pytest.mark.parametrize("text", ["[1, 2]", '["Rest"] is best', '{"dose": "5 mg"}', "(Rest.)"])
def test_other_brackets_stay(text, style):
    assert released(text, style=style) == text


@pytest.mark.parametrize("value", ["\u200e-20\u200e", "\u2066AB-\u2069", "\u202a+3\u202c"])
def test_direction_marks_stay_in_right_to_left_text_alone(value, style):
    hebrew = f"יש לשמור {value} מעלות."
    assert normalise(hebrew, Options(style)).html == [f'<p dir="rtl">{hebrew}</p>\n']
    assert released(f"Keep at {value} today.", style=style).isascii()


def test_a_direction_mark_hides_neither_a_bullet_nor_a_name(style):
    assert "-" not in shown(released("\u200f- מנוחה\n\u200f- שתייה", style=style))
    assert normalise("שלום Ze\u200ebra\u200e-7 לך", Options(style, ("Zebra-7",))).holds


def test_a_cell_keeps_its_direction_among_hebrew_words(style):
    html = render(released("| סוג דם | חום |\n|-|-|\n| AB- | -20 |", style=style))
    for cell in ("AB-", "-20"):
        assert f"<td>{cell}</td>" in html or f"\u2066{cell}\u2069" in html


def test_direction_goes_by_most_words_and_not_the_first(style):
    assert direction(released("Metformin هو الخيار الأول", style=style)) == "rtl"
    assert direction(released("שלום means peace in Hebrew", style=style)) == "ltr"
