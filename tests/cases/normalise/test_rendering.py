import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cases.normalise.rendering import cleaned, render

from .reading import Page, shown

HARMLESS_TAGS = {
    *("p", "br", "hr", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "pre", "code"),
    *("em", "strong", "s", "table", "thead", "tbody", "tr", "th", "td"),
}
FETCHING = [
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)">',
    "![scan](https://example.org/a.png)",
    "[click](javascript:alert(1))",
    "<https://example.org>",
    "[1]: https://example.org",
    '<p style="color:red">',
]


@pytest.mark.parametrize(
    "text",
    [
        *FETCHING,
        "2*3*4 mg",
        "<5 or >10",
        "<max or >",
        ">10 mg is too much",
        "> 10 mg is too much",
        "> upper limit: stop",
        "HLA-B*57:01 and HLA-B*15:02",
        "CYP2D6*4/*4",
        "(a+b)*(c+d)*2",
        "10**9 or 10**6",
        "- 2 SD",
        "+ ve",
        "-",
        "# of tablets: 2",
        "120. That is the target.",
        "~5 mg to ~10 mg",
        "10⁹/L, 5 µg, ½ tablet, –2 SD",
    ],
)
def test_text_is_shown_as_typed(text):
    assert shown(text) == text


def test_list_items_keep_their_own_numbers():
    assert shown("3. a\n7. b\n7. c") == "3. a 7. b 7. c"


def test_mixed_plus_and_minus_lines_are_findings_not_bullets():
    assert shown("+ fever\n- rash") == "+ fever - rash"


def test_cells_beyond_the_last_column_are_not_lost():
    assert shown("| a | b |\n|---|---|\n| 1 | 2 | 3 mg |") == "a b 1 2 | 3 mg"


def test_words_on_the_opening_line_of_a_code_block_are_not_lost():
    assert shown("```do not exceed\n4 g\n```") == "do not exceed 4 g"


def test_single_line_breaks_show():
    assert render("Pulse 80\nBP 120/80") == "<p>Pulse 80<br>\nBP 120/80</p>\n"


def test_headings_start_at_the_third_level():
    assert Page(render("# a\n## b\n#### c")).tags == {"h3", "h4"}


def test_column_alignment_brings_no_style():
    assert Page(render("| a |\n|:-:|\n| 1 |")).attributes == {"scope"}


def test_a_direction_override_cannot_reverse_a_dose():
    assert shown("take \u202e12 mg") == "take 12 mg"


def test_text_nested_too_deep_to_parse_is_still_shown():
    assert shown("> " * 500 + "<b>dose").endswith("> <b>dose")


@given(
    st.lists(
        st.sampled_from([*FETCHING, *'\n`*|<>"&\\', "```", "- ", "1. ", "|-|", "\ud800", "\x00"])
        | st.text(max_size=4),
        max_size=15,
    )
)
def test_no_text_brings_its_own_tags_or_attributes(pieces):
    page = Page(render("".join(pieces)))
    assert page.tags <= HARMLESS_TAGS
    assert page.attributes <= {"value", "scope"}


@pytest.mark.parametrize(
    ("markdown", "start"),
    [
        ("Aspirin هو العلاج الأول، ثم الهيبارين 5000 وحدة.", '<p dir="rtl">'),
        ("- Aspirin הוא הטיפול", '<ul dir="rtl"><li dir="rtl">'),
        ("ألم is the word that she used.", '<p dir="ltr">'),
        ("Café.", "<p>"),
    ],
)
def test_a_block_runs_in_the_direction_of_most_of_its_words(markdown, start):
    assert render(markdown).startswith(start)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(["**", "**", "a", "b", " ", ":", ".", "(", "\n\n", "&lt;", "\\"])))
def test_the_quick_readings_agree_with_commonmark(pieces):
    text = "a " + "".join(pieces)
    assume("\n\n " not in text)  # Indented code is off.
    assert render(text).replace("\n", "") == cleaned(MarkdownIt().render(text)).replace("\n", "")
