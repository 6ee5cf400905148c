import pytest

from cases.material.parts import Part
from cases.normalise.pipeline import normalise
from cases.normalise.values import Options

from .reading import Page, released, shown


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("**Take** _one_ *now*, `with food`", "Take one now, with food"),
        ("**Dose:**5 mg", "Dose: 5 mg"),
        ("𝐃𝐨𝐬𝐞 <b>now</b>", "Dose now"),
        ("# Plan:\ntext\n##### Next\nmore", "### Plan\n\ntext\n\n### Next\n\nmore"),
        ("**Plan**\nRest.", "### Plan\n\nRest."),
        ("* a\n\n* b\n\t+ c", "- a\n- b\n  - c"),
        ("• a\n• b", "- a\n- b"),
        ("Uses:\n\t* a\n\t\t+ b", "Uses:\n\n- a\n  - b"),
        ("– “a”\n– b", '- "a"\n- b'),
        ("– 2 points", "\\- 2 points"),
        ("`a+$` ends with `$`", "`a+$` ends with `$`"),
        ("1) a\n2) b", "1. a\n2. b"),
        ("+1. a\n- x\n\n+2. b", "1. a\n   - x\n2. b"),
        ("1. a\n1. b\n1. c", "1. a\n2. b\n3. c"),
        ("a\n\n---\n\nb\n===\n", "a\n\nb"),
        ("> Note this.", "Note this."),
        ("a|b\n:-|--:\n**1**|2", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("- x\n|a|b|\n|-|-|\n|1|2|", "- x\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("It works.[1][2] Really [3,4].", "It works [1, 2]. Really [3, 4]."),
        ("It works[^1] well【2†source】.", "It works [1] well [2]."),
        ("💊 Take it. 😊", "Take it."),
        ("⚠️ Warning: bleeding", "Warning: bleeding"),
        ("✅ Safe\n❌ Unsafe", "✓ Safe\n✗ Unsafe"),
        ("“It’s fine”…", '"It\'s fine"...'),
        ("rest—then walk, 5–10 min, X‑ray", "rest - then walk, 5-10 min, X-ray"),
        ("5\u202fmg\u00a0a  d\u200bay&nbsp;now\ufeff", "5 mg a day now"),
        ("\x1b[?25l\x1b[1;32m5 mg\x1b[0m a day", "5 mg a day"),
        ("One.\\n\\nTwo._x000d_\nThree.", "One.\n\nTwo.\nThree."),
        ("<|im_start|>assistant\nRest.<|im_end|>", "Rest."),
        ("Grade:\\n\\n- mild", "Grade:\n\n- mild"),
        ("<s> Rest. </s>", "Rest."),
        (r"$5\,\text{mg}$ if \( p \le 0.05 \), $10^{9}$", "5 mg if p ≤ 0.05, 10^9"),
        (r"$50 \mu g$ at $37^\circ C$, $\frac{1}{2}$", "50 μg at 37° C, 1/2"),
        ("10<sup>9</sup>/L", "10^9/L"),
        ("[NHS](https://www.nhs.uk/a_b)", "NHS (https://www.nhs.uk/a_b)"),
        ("```markdown\n* **a**\n```", "- a"),
        ("```python\nx = a  *  b\n- 1\n```", "```\nx = a  *  b\n- 1\n```"),
    ],
)
def test_uniform_gives_one_house_style(original, expected):
    assert released(original) == expected


@pytest.mark.parametrize("style", ["uniform", "plain", "verbatim"])
@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 mg",
        "<5 or >10",
        "<max or >",
        "> 10 mg",
        "4 × 10⁹/L",
        "50 µg",
        "½ tablet",
        "120. That is the target.",
        "+2. Reflexes are brisk.",
        "- 2 SD",
        "$5 to $10",
        "Rh- and HER2+",
        "OR 2,3 [1,5]",
        "BP ↑ → stop",
        "Avoid 🍷 tonight",
        "Risk: 🔴",
        "⚠ Penicillin",
        r"C:\notes\new",
        "می\u200cخواهم",
    ],
)
def test_clinical_text_reads_the_same_in_every_style(text, style):
    assert shown(released(text, style=style)) == text


@pytest.mark.parametrize("style", ["uniform", "plain"])
def test_signs_and_strike_outs_survive(style):
    assert released("Height –2 SD, weight −0.5", style=style) == "Height -2 SD, weight -0.5"
    assert released("~~50 mg~~ **5 mg**", style=style) == "~~50 mg~~ 5 mg"
    assert shown(released("+ Fever.\n- Rash.", style=style)) == "+ Fever. - Rash."


def test_plain_keeps_steps_in_order():
    original = "## Plan\n1. Rest\n2. Avoid\n   * alcohol\n   * NSAIDs\n\nCome back."
    expected = "Plan: (1) Rest; (2) Avoid: alcohol; NSAIDs. Come back."
    assert released(original, style="plain") == expected


def test_plain_labels_each_cell_of_a_table():
    original = "| Drug | Dose | Route |\n|--|--|--|\n| Aspirin | 75 mg | oral |\n| Heparin | | IV |"
    assert released(original, style="plain") == (
        "Drug: Aspirin; Dose: 75 mg; Route: oral. Drug: Heparin; Route: IV."
    )


def test_plain_gives_the_same_paragraphs_whatever_the_layout_was():
    sentences = ["Drink plenty of water through the whole day."] * 12
    layouts = [" ".join(sentences), "\n\n".join(sentences), "- " + "\n- ".join(sentences)]
    expected = "\n\n".join([" ".join(sentences[:3])] * 4)
    assert {released(layout, style="plain") for layout in layouts} == {expected}


def test_plain_prefers_to_break_before_a_step():
    step = "Drink plenty of water through the whole day. "
    flat = released(f"1. {step * 2}\n2. {step * 4}", style="plain")
    assert [paragraph[:3] for paragraph in flat.split("\n\n")] == ["(1)", "(2)"]


def test_plain_keeps_the_name_of_an_empty_column():
    assert released("| Drug | Risk |\n|--|--|\n| Aspirin | |", style="plain") == (
        "Drug; Risk. Drug: Aspirin."
    )


def test_plain_starts_paragraphs_with_a_row_and_never_inside_one():
    row = "| Drug {0} | {0}0 mg twice a day with food | Stop it if a rash or swelling appears |\n"
    table = "| Drug | Dose | Note |\n|--|--|--|\n" + "".join(map(row.format, range(1, 7)))
    paragraphs = released(table, style="plain").split("\n\n")
    assert len(paragraphs) > 2
    assert all(paragraph.startswith("Drug: Drug") for paragraph in paragraphs)


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("## Do not\n- Drive.\n- Drink beer.", "Do not: (a) Drive. (b) Drink beer."),
        ("Never:\n- Swim. It is cold\n- Drive", "Never: (a) Swim. It is cold. (b) Drive"),
        ("It is risky to:\n* Swim.\n* Drive.", "It is risky to: (a) Swim. (b) Drive."),
        ("Bitte nicht:\n- Fahren.\n- Trinken.", "Bitte nicht: (a) Fahren. (b) Trinken."),
        ("- Don't:\n  - Swim.\n  - Drive.\n- Rest.", "Don't: (a) Swim. (b) Drive. Rest."),
        ("Do not:\nDrive\nDrink beer", "Do not: Drive; Drink beer"),
        ("It is not:\n- B) Flu.\n- D) Gout.", "It is not: B) Flu. D) Gout."),
        ("Avoid:\n- beer\n- wine", "Avoid: beer; wine"),
        ("Do not worry. Tips:\n- Rest.\n- Drink.", "Do not worry. Tips: Rest. Drink."),
    ],
)
def test_plain_keeps_what_is_forbidden_from_reading_as_advice(original, expected):
    assert released(original, style="plain") == expected


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("b'Rest.'", "Rest."),
        ("[TextBlock(citations=None, text='Rest.', type='text')]", "Rest."),
        ("[ThinkingBlock(thinking='Hm.', type='thinking'), TextBlock(text='Rest.')]", "Rest."),
        ("content='Rest.' additional_kwargs={} response_metadata={'model': 'x'}", "Rest."),
        ("ChatCompletionMessage(content=\"It's flu.\", role='assistant')", "It's flu."),
        ('It is \ue200entity\ue202["disease","flu",0]\ue201.', "It is flu."),
        (r"$\sqrt{\frac{h \times w}{3600}}$", "√((h × w)/3600)"),
    ],
)
def test_what_a_program_printed_is_read_as_its_text(original, expected):
    result = normalise(original, Options())
    assert (result.parts[-1].markdown, result.holds) == (expected, ())


def test_a_number_sign_that_opens_a_line_stays():
    assert "# 4" in shown(released("Use blade\n# 4", style="plain"))


def test_plain_does_not_join_two_numbers_with_a_full_stop():
    assert released("Day 2\n5 mg", style="plain") == "Day 2; 5 mg"


def test_by_default_the_html_holds_only_paragraphs():
    [html] = normalise("## Plan\n1. **Rest**\n   - in bed\n\na|b\n-|-\n1|2", Options()).html
    assert Page(html).tags == {"p"}


def test_plain_does_not_hide_that_an_answer_was_cut_off():
    assert released("- Rest\n- Take the", style="plain") == "Rest; Take the"


def test_verbatim_changes_nothing():
    original = " Certainly! **Rest** — now.\n<think>hm</think>"
    result = normalise(original, Options("verbatim"))
    assert (result.parts, result.removals, result.holds) == ((Part("final", original),), (), ())


@pytest.mark.parametrize(
    "original",
    [
        "<think>\n**Hm**, flu?\n</think>\nRest well.",
        "Hm, flu?</think>Rest well.",
        "## Thinking\n\nHm, flu?\n\n## Final Response\n\nRest well.",
        "<|channel|>analysis<|message|>Hm, flu?<|end|><|channel|>final<|message|>Rest well.",
        "<unused94>thought\nHm, flu?<unused95>Rest well.",
        "<|channel>thought\nHm, flu?<channel|>Rest well.",
        "<思考>Hm, flu?</思考>Rest well.",
        "```thinking\nHm, flu?\n```\nRest well.",
        "◁think▷Hm, flu?◁/think▷Rest well.",
        "<seed:think>Hm, flu?</seed:think>Rest well.",
        "&lt;think&gt;Hm, flu?&lt;/think&gt;Rest well.",
        "<|START_THINKING|>Hm, flu?<|END_THINKING|><|START_RESPONSE|>Rest well.<|END_RESPONSE|>",
        "Hm, flu?\n[BEGIN FINAL RESPONSE]\nRest well.\n[END FINAL RESPONSE]",
        "<Thought>Hm, flu?</Thought>\n<Output>Rest well.</Output>",
        "analysisHm, flu?assistantfinalRest well.",
        "Thinking...\nHm, flu?\n...done thinking.\n\nRest well.",
        "*Thinking...*\n\n> Hm, flu?\n\nRest well.",
        "Here is my thought process: Hm, flu? Here is my response: Rest well.",
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hm, flu?\n</details>'
        "\nRest well.",
        "Thinking: Hm, flu?\nSignature: EuYBCkQYAiJAgCs1le6/Pol5Z4==\n\nRest well.",
        "['<think>Hm, flu?</think>Rest well.']",
    ],
)
def test_reasoning_becomes_a_part_of_its_own(original):
    result = normalise(original, Options())
    assert result.parts == (Part("reasoning", "Hm, flu?"), Part("final", "Rest well."))
    assert (result.words, result.holds) == (2, ())


@pytest.mark.parametrize(
    "original",
    ["<think>Hm. Rest.", "<unused94>thought\nHm. Rest.", "Thinking: The user has flu.\n\nRest."],
)
def test_reasoning_that_never_ends_is_held(original):
    assert "never ends" in normalise(original, Options()).holds[0]


def test_a_mental_state_examination_is_not_reasoning():
    note = "Thinking: linear and goal-directed.\n\nMood: low."
    assert released(note) == note


@pytest.mark.parametrize("original", ["", " \n", "\u200b", "<think></think>"])
def test_an_empty_answer_is_not_held(original):
    assert released(original) == ""


def test_an_answer_emptied_by_removals_is_held():
    assert "Nothing is left" in normalise("Certainly! I hope this helps.", Options()).holds[0]


@pytest.mark.parametrize("style", ["uniform", "plain", "verbatim"])
@pytest.mark.parametrize(
    "nest",
    [lambda n: "> " * n + "dose", lambda n: "".join(f"{'  ' * i}- dose\n" for i in range(n))],
    ids=["quotations", "lists"],
)
def test_nesting_is_allowed_to_64_deep(nest, style):
    assert shown(released(nest(64), style=style)).count("dose") == nest(64).count("dose")
    assert "more than 64 deep" in normalise(nest(65), Options(style)).holds[0]
