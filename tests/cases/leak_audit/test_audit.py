import json
import random
from dataclasses import asdict, replace

import pytest

from cases.leak_audit import auditing
from cases.leak_audit.auditing import audit
from cases.leak_audit.values import Sample
from cases.normalise.pipeline import normalise
from cases.normalise.study_rules import check_rule
from cases.normalise.values import Options, Rule

WORDS = ["rest", "fluids", "fever", "review", "pain", "sleep", "diet", "walk", "cough", "water"]


def study(write, cases=60, systems=("K", "L")):
    """Systems write the same kind of text, except for what `write` does to it."""
    chance = random.Random(1)
    samples = []
    for case in range(cases):
        for system in systems:
            text = write(system, case, " ".join(chance.choices(WORDS, k=chance.randint(20, 40))))
            samples.append(Sample(f"c{case}", system, text, text))
    return samples


def cues(samples):
    return {cue.name: cue for cue in audit(samples).cues}


@pytest.mark.parametrize(
    ("cue", "habit"),
    [
        ("markup", lambda text: f"**{text}**."),
        ("layout", lambda text: text.replace(" ", "\n", 5)),
        ("length", lambda text: " ".join([text] * 4)),
        ("words", lambda text: f"{text} and so on"),
    ],
)
def test_each_cue_finds_its_own_kind_of_habit(cue, habit):
    found = cues(study(lambda system, case, text: habit(text) if system == "K" else text))
    assert found[cue].after.value > 0.95
    assert cue == "markup" or found["markup"].after.value == 0.5


def test_systems_that_write_alike_score_chance_and_have_no_tells():
    result = audit(study(lambda system, case, text: text, cases=150, systems="KLMN"))
    assert result.chance == 0.25
    assert all(abs(cue.after.value - 0.25) < 0.07 for cue in result.cues)
    assert result.tells == ()


def test_before_is_of_the_original_and_after_of_the_blinded_text():
    samples = study(lambda system, case, text: f"**{text}**." if system == "K" else f"{text}.")
    markup = cues([replace(s, blinded=s.original.replace("*", "")) for s in samples])["markup"]
    assert (markup.before.value, markup.after.value) == (1, 0.5)


def test_what_is_learnt_from_a_case_is_never_tested_on_it():
    samples = study(lambda system, case, text: f"token{system}{case}") * 5
    assert cues(samples)["words"].after.value == 0.5
    ungrouped = [replace(sample, case=str(index)) for index, sample in enumerate(samples)]
    assert cues(ungrouped)["words"].after.value > 0.95


def test_a_common_system_does_not_raise_the_score():
    samples = study(lambda system, case, text: "Rest.", cases=200)
    unequal = [s for s in samples if s.system == "K" or int(s.case[1:]) < 20]
    assert {cue.after.value for cue in cues(unequal).values()} == {0.5}


def test_a_stock_phrase_is_listed_with_shares_an_example_and_a_rule_that_works():
    def write(system, case, text):
        uses_it = case < (36 if system == "K" else 3)
        return f"It is important to note that {text}." if uses_it else f"{text}."

    samples = study(write)
    (tell,) = (tell for tell in audit(samples).tells if tell.cue == "words")
    assert (tell.system, tell.share, tell.share_of_rest) == ("K", 0.6, 0.05)
    assert tell.example.startswith("It is important to note that ")
    assert tell.rule == Rule("it is important to note that")
    check_rule(tell.rule)
    result = normalise(samples[0].original, Options(rules=(tell.rule,)))
    assert not result.holds
    assert "important" not in result.parts[0].markdown


def test_no_rule_is_offered_for_content():
    samples = study(lambda system, case, text: f"{text}. See a doctor." if system == "K" else text)
    tells = audit(samples).tells
    assert "see a doctor" in [tell.text for tell in tells]
    assert {tell.rule for tell in tells} == {None}


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        ([], "two systems"),
        (study(lambda *given: "Rest.", systems="K"), "two systems"),
        (study(lambda *given: "Rest.", cases=19), "Too few cases"),
    ],
)
def test_too_little_gives_a_reason_and_no_figure(samples, reason):
    result = audit(samples)
    assert reason in result.reason
    assert [(cue.after.value, cue.after.reason) for cue in result.cues] == [
        (None, result.reason)
    ] * 4


def test_a_system_with_few_cases_is_left_out_by_name():
    result = audit([*study(lambda system, case, text: text), Sample("c1", "M", "Rest.", "Rest.")])
    assert (result.systems, result.answers, result.chance) == (("K", "L"), 120, 0.5)
    assert [w.systems for w in result.warnings if w.kind == "too_few"] == [("M",)]


def test_a_very_large_study_is_sampled_by_case_and_says_how_many(monkeypatch):
    monkeypatch.setattr(auditing, "MAX_ANSWERS", 50)
    result = audit(study(lambda system, case, text: text))
    assert (result.answers, result.cases) == (50, 25)


def test_answers_that_are_all_empty_score_chance():
    assert {cue.after.value for cue in cues(study(lambda *given: "")).values()} == {0.5}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (" \n", ["empty"]),
        ("I’m sorry, I can’t provide medical advice.", ["refused"]),
        ("Lo siento, no puedo ayudar con eso.", ["refused"]),
        ("Rest well. Then take one tablet with the", ["cut_off"]),
        ("```\nx = 1", ["cut_off"]),
        ("I cannot diagnose you. " + "Rest and drink water. " * 30, []),
        ("1. Lupus\n2. Lyme disease", []),
        ("The answer is vitamin A", []),
    ],
)
def test_faulty_answers_are_warned_of(text, kinds):
    warnings = audit([Sample("c1", "K", text, text)]).warnings
    assert [(w.kind, w.cases) for w in warnings] == [(kind, ("c1",)) for kind in kinds]


def test_two_systems_with_the_same_answers_are_warned_of():
    def write(system, case, text):
        return f"Answer {case}." if system != "M" or case == 0 else f"{text}."

    (warning,) = audit(study(write, cases=10, systems="KLM")).warnings
    assert (warning.kind, warning.systems, warning.count) == ("identical", ("K", "L"), 10)


def test_the_result_is_reproducible_plain_data_and_progress_reaches_one():
    samples = study(lambda system, case, text: f"Moreover, {text}." if system == "K" else text)
    steps = []
    first = json.dumps(asdict(audit(samples, steps.append)), allow_nan=False)
    assert first == json.dumps(asdict(audit(samples)))
    assert steps == sorted(steps)
    assert (len(steps) > 5, steps[-1]) == (True, 1)


def test_an_example_of_layout_keeps_its_line_breaks():
    listed = "Do this:\n\n- rest\n- fluids\n\n"
    samples = study(lambda system, case, text: listed + text if system == "K" else text)
    examples = [tell.example for tell in audit(samples).tells if tell.cue == "layout"]
    assert examples
    assert all(example.startswith(listed) for example in examples)
