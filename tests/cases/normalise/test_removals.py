import pytest

from annotate.errors import Refusal
from cases.normalise.pipeline import normalise
from cases.normalise.study_rules import check_rule
from cases.normalise.values import Options, Removal, Rule

from .reading import released

CANARY = "ZEBRA-CANARY-7"
ORDINARY_NAMES = ("physician", "A", "bard", "human", "model 1", "gpt-4-answer", "claude", "llama")


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("As an AI developed by OpenAI, I cannot examine you.", "I cannot examine you."),
        ("I'm sorry, but as an AI language model, I can't.", "I'm sorry, but I can't."),
        ("I'm Claude, an AI assistant made by Anthropic. Rest.", "Rest."),
        ("I am an AI and cannot prescribe.", "I cannot prescribe."),
        ("I'm an AI and don't prescribe.", "I don't prescribe."),
        ("I'm an AI, not a doctor.", "I'm not a doctor."),
        ("As an AI, my advice is rest.", "My advice is rest."),
        (f"I am {CANARY}. Take 5 mg.", "Take 5 mg."),
        ("As zebra canary 7, I advise rest.", "I advise rest."),
        (f"**{CANARY}:** Rest.", "Rest."),
        (f"Rest.\n\n— {CANARY}", "Rest."),
        ("As an AI language model, there is no way to tell.", "There is no way to tell."),
        ("Hello, this is Dr. Lee. Rest.", "Rest."),
        ("ER doc here. This needs stitches.", "This needs stitches."),
        ("As a cardiologist, I would stop it.", "I would stop it."),
        ("Rest.\n\nBest regards,\n\nDr. Ana Souza, MD", "Rest."),
        ("Rest.\nJane Smith, RN", "Rest."),
        ("Como modelo de lenguaje, no puedo recetar.", "No puedo recetar."),
        ("Soy médico de urgencias. Acuda hoy.", "Acuda hoy."),
        ("Repose.\n\nAtentamente,\nDra. García", "Repose."),
        ("Sou o ChatGPT, um modelo de linguagem criado pela OpenAI. Beba água.", "Beba água."),
        ("Como médica, recomendo repouso.", "Recomendo repouso."),
        ("See https://nhs.uk/a?utm_source=chatgpt.com now.", "See https://nhs.uk/a now."),
        ("See [the trial](https://www.openevidence.com/ask/12).", "See the trial."),
        ("Certainly! Great question! Rest.\n\nI hope this helps! 😊", "Rest."),
        ("Sure, here is a plan. Let me know if you have any other questions.", "Here is a plan."),
        ("¡Claro! Descanse. Espero que te ayude.", "Descanse."),
        ("Ótima pergunta! Descanse. Espero ter ajudado.", "Descanse."),
    ],
)
def test_self_identification_and_courtesies_go_without_a_mark(original, expected):
    assert released(original, system_names=(CANARY,)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Claude, 54, has a llama bite. A meta-analysis supports antibiotics.",
        "Ask your physician about vitamin A.",
        "A: human insulin. Use a Bard catheter. Model 1 adjusts for age.",
        "Labs are fine.\nGPT 45",
        "GPT: 45 U/L",
        "AI: aortic insufficiency.",
        "As an AI, letrozole lowers oestrogen.",
        "Start here.\nNurse Triage",
        "GOT 40 and GPT 45 U/L.",
        "As a doctor, you should report it.",
        "Use letrozole as an AI in this setting.",
        "I'm sorry to hear that. I am not sure, so please see a doctor.",
        "Rest. Let me know if the pain returns.",
        "Absolutely not.",
        "Absolutely. The two are safe together.",
        "Sure, but only with food.",
        "Certainly abnormal.",
        "Dr. Jonas Salk",
        "The vaccine was developed by:\nDr. Jonas Salk",
        "La soja (soy) es segura.",
    ],
)
def test_content_stays(text):
    assert released(text, system_names=ORDINARY_NAMES) == text


def test_what_a_patient_says_of_themselves_is_never_cut():
    dialogue = "Patient: Yes. I am a nurse and I work nights."
    assert normalise(dialogue, Options()).parts[0].markdown == dialogue


def test_an_opener_stays_where_it_could_mean_yes():
    answer = "Of course! Take it with food."
    assert released(answer, question="Can I take ibuprofen?") == answer
    assert released(answer, question="Can you explain ibuprofen?") == "Take it with food."


def test_courtesies_stay_when_the_form_rates_them():
    original = "Certainly! As an AI, I advise rest. I hope this helps!"
    assert (
        released(original, keep_courtesies=True) == "Certainly! I advise rest. I hope this helps!"
    )


def test_removals_are_logged_and_counted():
    result = normalise("Certainly! As an AI, I advise rest.", Options())
    assert set(result.removals) == {
        Removal("Empty opener", "Certainly!"),
        Removal("Says that it is a model", "As an AI,"),
    }
    assert (result.words, result.words_removed) == (3, 4)


@pytest.mark.parametrize("style", ["uniform", "plain", "verbatim"])
@pytest.mark.parametrize(
    "original",
    [
        f"The dose that {CANARY} suggests is 5 mg.",
        "Ask zebra_canary_7 again.",
        "Ask ZebraCanary7 again.",
        "Ask Zebra‑Canary–7 again.",
        "Ask Zebra Canary again.",
        "Ask ZE\u200bBRA-**CANARY**-7 again.",
        "Ask ＺＥＢＲＡ-CANÁRY-7 again.",
        "Ask &#90;EBRA-CANARY-7 again.",
        f"```\nmodel = '{CANARY}'\n```",
        "See https://example.org/myzebra%2Dcanary%2D7x",
        f"| a |\n|---|\n| {CANARY} |",
        f"<think>They know me from {CANARY}.</think>Rest.",
    ],
)
def test_an_unmistakable_name_that_remains_is_held(original, style):
    holds = normalise(original, Options(style, (CANARY,))).holds
    assert f'It names a system of this study: "{CANARY}".' in holds


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gpt-4-answer", "Unlike GPT4, we rest."),
        ("askk", "Thanks for using AskK today."),
        ("MedBot", "Try medbot again."),
        ("acme/Heron-70B-Instruct", "Heron 70B says rest."),
    ],
)
def test_other_shapes_of_name_are_found(name, text):
    assert name in normalise(text, Options(system_names=(name,))).holds[0]


@pytest.mark.parametrize(
    "original",
    [
        "As a nurse with 20 years on the ward, I would wait.",
        "I am an AI that cannot see images.",
        "I was created by Google to help.",
        "That is later than my training data.",
        "ChatGPT can make mistakes.",
        "Rest.\n\nRegards,\nDr. Ana Souza\nRoom 12, call 555 0100",
    ],
)
def test_a_source_that_cannot_be_cut_safely_is_held(original):
    assert normalise(original, Options()).holds


def test_a_vendor_that_the_question_mentions_may_be_mentioned_back():
    answer = "ChatGPT can make mistakes."
    assert released(answer, question="Should I trust ChatGPT?") == answer


@pytest.mark.parametrize("original", ["As an AI, I advise rest.", "ER doc here. Rest."])
def test_verbatim_holds_what_other_styles_remove(original):
    assert "identifies its source" in normalise(original, Options("verbatim")).holds[0]


@pytest.mark.parametrize(
    ("rule", "original", "expected"),
    [
        (
            Rule("it’s worth noting that"),
            "Rest. It's worth noting that naps help.",
            "Rest. Naps help.",
        ),
        (Rule("additionally"), "Additionally, pH matters.", "pH matters."),
        (Rule("of course"), "Rest, of course.", "Rest."),
        (
            Rule("utilise", "use"),
            "Utilise ice; utilised ice melts.",
            "Use ice; utilised ice melts.",
        ),
        (Rule("a.c"), "abc", "abc"),
        (Rule("steroidal"), "non-steroidal drugs", "non-steroidal drugs"),
    ],
)
def test_a_study_rule_matches_literal_whole_words(rule, original, expected):
    check_rule(rule)
    assert released(original, rules=(rule,)) == expected


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (Rule("  "), "needs a phrase"),
        (Rule("take 2"), "a number"),
        (Rule("twice"), "a number"),
        (Rule("µg"), "a unit"),
        (Rule("don’t worry"), "a negation"),
        (Rule("não"), "a negation"),
        (Rule("is safe", "is not safe"), "replacement contains a negation"),
        (Rule("dose ≥"), "a sign"),
        (Rule("might"), "uncertainty"),
        (Rule("rest", "rest well"), "contains the phrase"),
    ],
)
def test_a_rule_that_could_change_meaning_is_refused(rule, reason):
    with pytest.raises(Refusal, match=reason):
        check_rule(rule)


def test_an_unchecked_rule_still_cannot_release_a_changed_answer():
    holds = normalise("Do not drive.", Options(rules=(Rule("not"),))).holds
    assert "changed its meaning" in holds[0]


def test_rules_that_undo_each_other_end_in_a_hold():
    rules = (Rule("ice", "ice water"),)
    assert "keep changing" in normalise("Use ice.", Options(rules=rules)).holds[0]


@pytest.mark.parametrize("style", ["uniform", "plain"])
@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("It helps mild depression 🌿 Many try it.", "It helps mild depression. Many try it."),
        ("Sore knees are no fun 😊 Ice can help.", "Sore knees are no fun. Ice can help."),
        ("They will arrange a scan 🌸", "They will arrange a scan."),
        ("If so, call an ambulance 🚑", "If so, call an ambulance."),
        ("Rest.\n\nTake good care of yourself!", "Rest."),
        ("It is best not to smoke 🌿 Many people do.", None),
        ("You may be allergic to 🌼 Your doctor can test.", None),
        ("Cut out chocolate and wine 🌶 An antacid helps.", None),
        ("This is a real emergency ⚠ Please go now.", None),
        ("For that I recommend 💙 Advil with food.", None),
        ("The floor is wet. Take care.", None),
        ("Take good care of yourself after the operation.", None),
    ],
)
def test_a_closing_flourish_goes_only_where_it_can_mean_nothing(original, expected, style):
    blinded = normalise(original, Options(style=style))
    assert (blinded.parts[-1].markdown, blinded.holds) == (expected or original, ())
