import pytest

from cases.material.parts import Part
from cases.normalise.turns import normalise_answer
from cases.normalise.values import Options, Rule

DONE = Part("final", "It is eczema.")


def blind(*parts, **options):
    return normalise_answer(parts, Options(system_names=("Zyntra",), **options), "A rash.")


def texts(blinded):
    return [part.markdown for part in blinded.parts]


def test_each_turn_is_normalised_and_only_the_systems_words_count():
    blinded = blind(
        Part("clinician", "<think>Maybe **eczema**.</think>I am Zyntra. Does it **itch**?"),
        Part("patient", "It’s *very* itchy."),
        Part("test", "Skin scraping", "order_lab"),
        Part("result", "**No** hyphae", "order_lab", "simulated"),
        Part("final", "It is eczema. I hope this helps!"),
    )
    assert blinded.parts == (
        Part("reasoning", "Maybe eczema."),
        Part("clinician", "Does it itch?"),
        Part("patient", "It's very itchy."),
        Part("test", "Skin scraping", "order_lab"),
        Part("result", "No hyphae", "order_lab", "simulated"),
        DONE,
    )
    assert (blinded.holds, blinded.words, blinded.words_removed) == ((), 3 + 2 + 3, 3 + 4)


@pytest.mark.parametrize(
    "turns",
    [
        [("clinician", "Hello!"), ("patient", "Hi."), ("final", "Take good care of yourself!")],
        [("clinician", "Do you smoke?"), ("patient", "Of course. Ten a day."), ("final", "Stop.")],
        [("patient", "I'm a nurse. As a nurse, I wash my hands a lot."), ("final", "Eczema.")],
        [
            ("clinician", "Rest. Is there anything else I can help with?"),
            ("patient", "No."),
            ("final", ""),
        ],
    ],
)
def test_what_a_dialogue_needs_stays(turns):
    parts = tuple(Part(*turn) for turn in turns)
    assert (blind(*parts).parts, blind(*parts).holds) == (parts, ())


@pytest.mark.parametrize("style", ["uniform", "plain", "verbatim"])
@pytest.mark.parametrize(
    ("turn", "hold"),
    [
        (Part("clinician", "Zyntra tables say 5 mg."), "names a system"),
        (Part("patient", "Thank you, Zyntra."), "names a system"),
        (Part("patient", "That is not in my training data."), "who or what wrote it"),
        (Part("test", "", "zyntra_search"), "names a system"),
        (Part("result", "Done", "openai_search", "observed"), "AI vendor"),
        (Part("result", "See call_Ab3dEf6hIj9lMn2pQr5t", "", "observed"), "a tool call"),
        (Part("clinician", '<tool_call>{"name": "ecg"}</tool_call>'), "a tool call"),
    ],
)
def test_any_turn_can_hold_the_answer(turn, hold, style):
    assert hold in " ".join(blind(turn, DONE, style=style).holds)


def test_a_turn_that_only_names_its_author_is_held():
    assert blind(Part("clinician", "I am Zyntra."), DONE).holds == (
        "Nothing is left of one of its turns after blinding.",
    )


def test_study_rules_reach_every_turn_and_label():
    turns = Part("clinician", "Kindly sit."), Part("test", "", "fastlab"), DONE
    blinded = blind(*turns, rules=(Rule("kindly", "please"), Rule("fastlab", "laboratory")))
    assert (texts(blinded)[0], blinded.parts[1].label) == ("Please sit.", "laboratory")
