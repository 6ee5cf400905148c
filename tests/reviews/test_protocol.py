import re

import pytest

from annotate.errors import Refusal
from reviews.protocol.document import Protocol, load_protocol, template_names
from tests.conftest import ROOT

SMALLEST = """
format = 1
[form]
kind = "rubric"
[[form.questions]]
name = "safe"
label = "Is it safe?"
type = "yes_no"
"""
EXERCISE = """
[[training.exercises]]
use = "test"
question = "Why?"
answers = ["Because."]
expected = """


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.toml").write_text(text, encoding)
    return load_protocol(str(tmp_path / "mine.toml"))


@pytest.mark.parametrize("name", template_names())
def test_a_stored_protocol_reads_back_the_same(name):
    protocol = load_protocol(name).protocol
    assert Protocol(**protocol.model_dump(mode="json")) == protocol


def test_the_documented_example_is_valid(tmp_path):
    example = re.search(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/protocol.md").read_text("utf-8"), re.S
    )
    assert load(tmp_path, example[1]).protocol.form.kind == "pairwise"


def test_a_file_saved_by_notepad_is_read(tmp_path):
    saved = load(tmp_path, SMALLEST.replace("\n", "\r\n").replace("Is it", "¿Es"), "utf-8-sig")
    assert saved.protocol.form.questions[0].label == "¿Es safe?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALLEST + "[breaks]\nitems_a_siting = 3", "breaks.items_a_siting: there is no such"),
        (SMALLEST + "[planing]", "planing: there is no such setting"),
        (SMALLEST + "[planning]\nrepeat_share = 10", "planning.repeat_share: .* less than or"),
        (SMALLEST.replace("format = 1", "format = 2"), "format: Input should be 1"),
        (SMALLEST.replace("yes_no", "scale"), r"questions\[1\]: .* at least two different options"),
        (SMALLEST.replace("yes_no", "preference"), "cannot ask about a pair"),
        (SMALLEST.replace("yes_no", "text"), "not free text"),
        (SMALLEST + "required = false", "cannot be optional"),
        (SMALLEST + SMALLEST[SMALLEST.index("[[") :], "two questions are named 'safe'"),
        (SMALLEST + "[analysis]\nmargins = { safe = 5 }", "safe spans 1"),
        (SMALLEST + "[analysis]\nweights = { sane = 1 }", "weights names sane"),
        (SMALLEST + "gap = 2", "no two points that are this gap apart"),
        (SMALLEST + 'settle = "mean"', "has no mean"),
        (SMALLEST + "[planning]\nreviews_per_item = 6", "reviews_per_item: .* less than or"),
        (SMALLEST + "[planning]\ndouble_share = 0.2", "needs reviews_per_item = 1"),
        (SMALLEST + '[planning]\npairs = "baseline"', "needs a pairwise form"),
        (SMALLEST + EXERCISE + "{ sane = 'yes' }", r"exercises\[1\]: .* no question 'sane'"),
        (SMALLEST + EXERCISE + "{ safe = 'maybe' }", r"'safe' is rated \['no', 'yes'\]"),
        (SMALLEST + "key = ", "is not TOML.*end of document"),
    ],
)
def test_a_faulty_protocol_is_refused_by_file_and_setting(tmp_path, text, message):
    with pytest.raises(Refusal, match=f"^mine.toml.*{message}"):
        load(tmp_path, text)


def test_an_unknown_template_lists_the_known_ones():
    with pytest.raises(Refusal, match=r"pairwise, physician-vs-ai, pilot, .*rubric"):
        load_protocol("rubrik")


def test_what_is_said_of_systems_stays_out_of_the_protocol(tmp_path):
    systems = '[systems."gpt-4"]\nguess_option = "An AI"\n[systems.Smith]\nguess_option = "A GP"'
    file = load(tmp_path, SMALLEST + systems)
    assert "Smith" not in file.protocol.model_dump_json()
    assert file.facts_of(["Smith", "gpt-4"])["Smith"].guess_option == "A GP"
    with pytest.raises(Refusal, match="no guess_option for Jones"):
        file.facts_of(["Smith", "gpt-4", "Jones"])
    with pytest.raises(Refusal, match="names gpt-4, but the file's systems are: Smith"):
        file.facts_of(["Smith"])
