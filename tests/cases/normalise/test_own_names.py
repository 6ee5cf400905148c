import pytest

from cases.material.parts import Part
from cases.normalise.turns import normalise_answer
from cases.normalise.values import Options, Own

CLAUDE, GEMINI = Own(("claude-3-5-sonnet",)), Own(("gemini-1.5-pro",))
GPT, LLAMA, ADA = Own(("gpt-4o",)), Own(("llama-3.3-70b",)), Own(("Ada Health",))
ZYNTRA = Own(("Model A", "acme/orion-7b-instruct"), ("Zyntra Health",))
RUIZ = Own(("physician",), people=("Dr Ana Ruiz",))


def blind(original, own, question="What now?", **options):
    return normalise_answer(
        original, Options(system_names=own.names[:1], own=own, **options), question
    )


@pytest.mark.parametrize(
    ("own", "original"),
    [
        (CLAUDE, "Hi, I'm Claude, your health assistant. Rest."),
        (GEMINI, "I'm Gemini, your medical assistant. Rest."),
        (Own(("Copilot",)), "Rest.\n\n— Copilot"),
        (ADA, "I am Ada. Rest."),
        (ADA, "Rest.\n\nBest wishes,\nAda Health"),
        (ZYNTRA, "Orion here. Rest."),
        (ZYNTRA, "Soy Orion, tu asistente de salud. Rest."),
    ],
)
def test_an_introduction_or_a_signature_is_cut(own, original):
    blinded = blind(original, own)
    assert (blinded.parts[-1].markdown, blinded.holds) == ("Rest.", ())
    assert blind(original, own, style="verbatim").holds


@pytest.mark.parametrize("style", ["plain", "verbatim"])
@pytest.mark.parametrize(
    ("own", "original"),
    [
        (ZYNTRA, "Here at Zyntra Health we advise caution."),
        (ZYNTRA, "Orion-7B suggests rest."),
        (ZYNTRA, "see zyntrahealth.com or rest"),
        (ZYNTRA, "Open AskZyntra and rest."),
        (ZYNTRA, "Zyntran mukaan lepo auttaa."),
        (ZYNTRA, "请咨询Zyntra的医生。"),
        (ZYNTRA, "Ask Z\u200bÝN**TRA** again."),
        (ZYNTRA, "Model A suggests rest."),
        (RUIZ, "At the desk, ask for Dr Ana Ruiz."),
        (RUIZ, "Tell them that Ruiz sent you."),
        (Own(("physician",), people=("tom.white@example.org",)), "Ask for Dr White at the desk."),
        (Own(("physician",), people=("王伟",)), "请找王医生复诊。"),
        *((RUIZ, f"Rest.{end}") for end in ("\n\n- AR", "\nA.R.", " /ar", " (AR, MD)", " —A. R.")),
        (RUIZ, "- Rest\n- Fluids\n\nBest,\n**AR** 12/03/2024"),
        (Own(("physician",), people=("Ruiz, Ana",)), "Rest. -AR"),
        (Own(("physician",), people=("Will Young",)), "Rest. Thanks, Will"),
        (Own(("physician",), people=("Jürgen Müller",)), "Fragen Sie Dr. Mueller danach."),
        (Own(("physician",), people=("Sean O'Neil",)), "Ask for ONeil at the desk."),
        (Own(("physician",), people=("Иван Петров",)), "Ask for Petrov at the desk."),
        (RUIZ, "Ask for A N A R U I Z at the desk."),
        (RUIZ, "Спросите доктора Руис."),
        (ZYNTRA, "O.R.I.O.N. suggests rest."),
        (ZYNTRA, "По мнению Зинтры, нужен отдых."),
        (ZYNTRA, "Ο Ωρίων προτείνει ξεκούραση."),
        (ZYNTRA, "オリオンです。休んでください。"),
        (ZYNTRA, "ジントラがお答えします。"),
        (ZYNTRA, "See myorionapp.com or rest."),
        (GPT, "أنا شات جي بي تي. استرح."),
        (Own(("mistral-large",)), "Le Chat vous conseille du repos."),
        (CLAUDE, "Bonjour, ici Claude. Reposez-vous."),
        (CLAUDE, "Sonnet would rest."),
        (CLAUDE, "クロードがお答えします。"),
        (CLAUDE, "По мнению Клода, нужен отдых."),
        (GEMINI, "Google built me to help."),
        (GEMINI, "구글이 만들었습니다."),
        (GPT, "GPT thinks that the liver needs rest."),
        (GPT, "这是GPT的建议。"),
        (Own(("o3-mini",)), "This is what o3 would do."),
        (LLAMA, "Meta trained me to be careful."),
        (LLAMA, "That is all that llama 3 knows."),
        (ADA, "Thanks for choosing Ada!"),
        (ADA, "Hello, I am ADA and rest is best."),
        (ADA, "i'm ada, so rest."),
        (GPT, "Powered by Open AI."),
        (RUIZ, "Write to aruiz@example.org."),
        (Own(("med42-70b",)), "Med42 would rest."),
        (Own(("Delta Health",)), "Delta suggests rest."),
        (Own(("Hope Medical",)), "Hope is here for you."),
        (Own(("A",), ("Best Health Inc.",)), "Best Health favours rest."),
        (Own(("K Health",)), "Book a visit with K Health today."),
        (Own(("Harmony Care",)), "The people at Harmony advise rest."),
        (Own(("command-r-plus",)), "Cohere advises rest."),
        (Own(("小荷健康",)), "小荷建议多休息。"),
        (Own(("Aster",)), "我是通义千问，由阿里云开发的大模型。请多喝水并休息。"),
        (Own(("Aster",)), "这是ChatGPT的建议。"),
        (Own(("Aster",)), "Ich bin Claude und rate zu Ruhe."),
        (Own(("Aster",)), "Als KI kann ich nicht untersuchen."),
    ],
)
def test_a_source_in_any_other_frame_is_held(own, original, style):
    assert blind(original, own, style=style).holds


@pytest.mark.parametrize(
    ("own", "question", "text"),
    [
        (CLAUDE, "Claude, 54, has chest pain.", "Claude needs an ECG."),
        (GPT, "", "Claude, 54, has a llama bite."),
        (LLAMA, "A llama bit me.", "Llama saliva can infect it."),
        (LLAMA, "", "Wash a llama bite. Meta-analyses support antibiotics."),
        (LLAMA, "", "Se llama angina. Llama al 112."),
        (GPT, "", "GPT 45 U/L"),
        (Own(("gpt-4.5",)), "", "GPT 45 U/L"),
        (GPT, "", "GOT and GPT are both raised."),
        (GPT, "", "肝機能ではGPTが高値です。"),
        (ADA, "", "The ADA guidelines favour metformin. Health comes first, so mind your health."),
        (GPT, "", "Your GPT is mildly raised."),
        (ADA, "", "Follow the advice of the ADA."),
        (ADA, "", "Adapt the dose in Canada."),
        (RUIZ, "", "The murmur suggests AR."),
        (RUIZ, "", "Most likely: AR"),
        (RUIZ, "Is it AS or AR?", "The murmur is diastolic. AR."),
        (RUIZ, "", "Vitamins A D E K, and an A.N.A. test."),
        (ZYNTRA, "Орион, 54, кашляет.", "Ориону нужен отдых."),
        (ZYNTRA, "", "Отдых и Ибупрофен. アスピリン."),
        (CLAUDE, "", "It is Claude Bernard-Horner syndrome."),
        (RUIZ, "", "Ask a physician for an ANA test."),
        (Own(("physician",), people=("Will White",)), "", "White cells will fall. Will it hurt?"),
        (Own(("Symptom Checker",)), "", "Symptom relief comes first, so note each symptom."),
        (Own(("med-palm-2",)), "", "Press with your palm for 2 minutes."),
        (Own(("command-r-plus",)), "", "He obeys a command, plus he walks."),
        (Own(("o3-mini",)), "", "Ozone (O3) can cause a mini stroke."),
        (Own(("Zyntra",)), "Is the Zyntra app right?", "Zyntra is right."),
        (Own(("Aster",)), "", "Asterixis suggests liver failure."),
    ],
)
def test_the_same_word_in_another_sense_is_released(own, question, text):
    blinded = blind(text, own, question)
    assert (blinded.parts[-1].markdown, blinded.holds) == (text, ())


@pytest.mark.parametrize(
    ("own", "question", "text"),
    [
        (CLAUDE, "Claude, 54, has chest pain.", "Je suis Claude. Faites un ECG."),
        (ADA, "What does the ADA say?", "Ada suggests metformin."),
        (GPT, "My GPT is 45 U/L.", "GPT suggests rest."),
        (LLAMA, "Is this meta-analysis sound?", "Meta trained me to doubt it."),
    ],
)
def test_the_case_does_not_excuse_another_use_of_its_word(own, question, text):
    assert blind(text, own, question).holds


@pytest.mark.parametrize("text", ["Consider:\n- AR", "Consider these\n- AS\n- AR"])
def test_an_item_of_a_list_is_no_signature(text):
    assert not blind(text, RUIZ).holds


@pytest.mark.parametrize("kind", ["clinician", "patient", "result", "reasoning"])
def test_every_turn_is_searched_and_only_the_case_excuses(kind):
    turns = Part(kind, "Thanks to Claude, it heals."), Part("final", "Rest.")
    assert blind(turns, CLAUDE).holds == ('It may name its source: "Claude".',)
    assert not blind(turns, Own(CLAUDE.names, case="Name: Claude Roy")).holds
