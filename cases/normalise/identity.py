"""Self-identification by a model or a person, in English, Spanish and Portuguese.

A name is removed only inside a frame such as "I am X." or "As X, I", so a patient called Claude
stays. What identifies the source outside any frame is reported, not cut.
"""

import re
from functools import lru_cache

from . import labels
from .blocks import Block
from .cutting import SENTENCE_START, cut
from .names import AMBIGUOUS_PRODUCTS, PRODUCTS, VENDOR_HOSTS, is_unmistakable, name_pattern
from .values import Removal

_FLAGS = re.IGNORECASE | re.MULTILINE
_CAPITALISED = r"(?-i:[A-ZÀ-Þ][a-zß-ÿ'-]{1,25}(?:[A-Z][a-z]{1,20})?)"
_PERSON_NAME = (
    rf"(?:{_CAPITALISED}|(?-i:[A-Z])\.)(?: (?:d[aeo]s? )?(?:{_CAPITALISED}|(?-i:[A-Z])\.)){{0,3}}"
)
_TITLED = rf"(?:dra?|prof|doctora|doutora?)\.? {_PERSON_NAME}"
_LETTERS = (
    r"(?-i:(?:,? (?:M\.?D|D\.?O|Ph\.?D|R\.?N|NP|PA-C"
    r"|MBBS|MBChB|PharmD|MPH|MRCP|FRCP|FAC[CPS])\b\.?){1,4})"
)

_MACHINE = (
    r"(?:(?:just|only|solo|apenas) )?(?:(?:an?|un|una|um|uma) )?"
    r"(?:(?:helpful|text-based|medical|responsible|conversational) ){0,2}"
    r"(?:(?:AI|artificial intelligence)(?:-based|-powered)?"
    r"(?: (?:large|language|medical|model|assistant"
    r"|system|chatbot)){0,3}|(?:large )?language model(?: AI)?|LLM|chatbot"
    r"|(?:virtual|digital) assistant|computer program"
    r"|(?:modelo|asistente|assistente)(?: virtual)?(?: de (?:lenguaje|linguagem|IA"
    r"|intelig[eê]ncia artificial)){1,2}|(?:asistente|assistente) virtual|IA"
    r"|intelig[eê]ncia artificial)\b"
)
_ROLE = (
    r"(?:your|an?|the) (?:(?:personal|virtual|digital|friendly|AI|health|healthcare|medical) ){0,4}"
    r"(?:assistant|companion|guide|helper)|(?:tu|su|seu|sua) (?:asistente|assistente)"
    r"(?: (?:virtual|médic[oa]|de salud|de saúde)){0,2}"
)
_PROFESSION = (
    r"(?:(?:an?|your|un|una|um|uma|su|tu|seu|sua) )?"
    r"(?:(?:ER|ED|ICU|A&E|emergency|room|medicine|family|primary|care|internal|registered|licensed"
    r"|practi[cs]ing|retired|board-certified|pa?ediatric|general|medical|clinical|hospital"
    r"|orthopa?edic|experienced) ){0,4}"
    r"(?:doc|doctor|physician|GP|nurse(?: practitioner)?|surgeon|pharmacist|dentist"
    r"|midwife|resident"
    r"|paramedic|therapist|clinician|internist|dietitian|pa?ediatrician|psychiatrist"
    r"|[a-z]{2,15}ologist"
    r"|(?:médic|enfermer|enfermeir|farmacéutic|farmacêutic|cirujan|[a-z]{2,15}ólog)[oa]|pediatra"
    r"|[a-z]{2,15}ologista)(?: de (?:urgencias|familia|família|emergência|cabecera))?\b"
)
_I_AM = (
    r"(?:I am|I'm|my name is|(?:yo )?soy|me llamo|mi nombre es|(?:eu )?sou|meu nome é)"
    r"(?: (?:el|la|o|a)(?= ))??"
)
_AS = r"(?:speaking as|as|being|como|siendo|sendo|enquanto)"
_CLAUSE_START = (
    rf"(?:{SENTENCE_START}|(?<=[,:] )|(?<=\b(?:but|and|que|mas) )|(?<=\b(?:that|pero) ))"
)
_FIRST_PERSON = (
    r"(?:I|my|yo|eu|mi|minha|meu|(?:(?:no|não) )?(?:(?:te|le|lhe) )?(?:puedo|posso|tengo|tenho"
    r"|recomiendo|recomendo|sugiero|sugiro|aconsejo|aconselho|creo|acho|debo|devo|estoy|estou"
    r"|soy|sou|veo|vejo))\b"
)
# Cheap to search for in lower-case text with a space in front; present wherever a frame can match.
_HINT = re.compile(
    r"\s(?:i am |i'm |name is |s(?:oy|ou|i?endo) |llamo |nombre es |nome é |como |enquanto |aqu[ií]"
    r"|here(?:[.!:,]| -)|this is (?:dr|do|prof)|(?:being|as)(?<!such as)(?<!well as) "
    r"(?:[^\n.]|\.\d){1,120}?(?:\b(?:i|my|model|assistant)\b|(?:ed|made|built) by ))"
)
_SOMEONE_ELSE_SPEAKS = re.compile(r'"|\b(?:patient|paciente)(?: \w+)?:', re.IGNORECASE)

_VENDOR_URL = rf"(?:https?://)?(?:[\w-]{{1,40}}\.){{0,3}}(?:{VENDOR_HOSTS})(?:/[!-'*-~]*)?"
_VENDOR_LINK = re.compile(
    rf" ?\({_VENDOR_URL}\)|[?&]utm_source=(?:{VENDOR_HOSTS}|openai|perplexity)(?![\w&])"
    rf"|(?<=[?&])utm_source=(?:{VENDOR_HOSTS}|openai|perplexity)&"
    rf"|{SENTENCE_START}(?:(?:source|fuente|fonte): )?{_VENDOR_URL}$",
    _FLAGS,
)
_VALEDICTION = (
    r"(?:(?:(?:best|kind|warm) )?regards|(?:yours )?sincerely|best wishes|best|atentamente"
    r"|(?:un )?saludos?(?: cordiales)?|atenciosamente|cordialmente|abraços?)"
)
_SIGNED = rf"(?:{_TITLED}(?:{_LETTERS})?|{_PERSON_NAME}{_LETTERS})"
_LEFT_OVER = re.compile(
    rf"\b{_I_AM} (?:{_MACHINE}|{_TITLED}|{_PROFESSION}(?![-']))"
    rf"|\b{_AS} (?=an? |una? |uma? |modelo ){_MACHINE}"
    rf"(?=(?:,| that| who| with)[^.\n]{{0,80}}\b{_FIRST_PERSON}| I\b)"
    rf"|\bI,? as {_MACHINE}"
    rf"|{SENTENCE_START}{_AS} {_PROFESSION}"
    rf"(?: (?:with|who|con|com) [^.,\n]{{0,80}})?,? {_FIRST_PERSON}"
    rf"|\bmy (?:[\w-]+ ){{1,3}}as {_PROFESSION}"
    r"|\bI (?:was|am|have been) (?:developed|trained|built|programmed|created) by\b"
    rf"|{SENTENCE_START}as an AI, (?:it|there|this)\b"
    r"|\b(?:my (?:training data|(?:knowledge|training) cut-?off"
    r"|last (?:knowledge |training )?update)"
    r"|mis datos de entrenamiento|meus dados de treinamento)\b"
    rf"|^{_VALEDICTION},?\s+{_SIGNED}",
    _FLAGS,
)
_IN_OTHER_LANGUAGES = re.compile(
    r"(?:我只?是|作[为為])[^。！？\n]{0,30}?"
    r"(?:大模型|[语語]言模型|人工智[能慧]|AI ?(?:助手|助理|模型))"
    r"|私は[^。\n]{0,30}?(?:言語モデル|人工知能|AI(?:アシスタント|です))|AIとして"
    r"|저는[^.\n]{0,30}?(?:언어 ?모델|인공지능|AI)"
    r"|(?:[Ii]ch bin (?:nur )?eine?|[Aa]ls) (?:KI\b|[Kk]ünstliche Intelligenz|Sprachmodell)"
    r"|(?:[Jj]e suis une? |[Ee]n tant qu(?:e |['’]))"
    r"(?:IA\b|intelligence artificielle|modèle de lang)"
    r"|[Ss]ono un(?:['’]intelligenza artificiale| modello linguistico)"
    r"|(?:[Яя]|[Кк]ак)(?<!\w[Яя]) (?:[-—] )?(?:ИИ\b|искусственный интеллект|языковая модель)"
    r"|أنا نموذج|بصفتي (?:نموذج|ذكاء)"
)
_LATIN_HINTS = ("ch bin ", "ls K", "ls k", "ls Sprach", "e suis ", "n tant qu", "ono un")
_OTHER_SCRIPT = re.compile("[\u0400-\u06ff\u3040-\ud7af]")
_A_PERSON = re.compile(rf"\b(?:{_SIGNED}|{_PROFESSION})", _FLAGS)
_LEFT_OVER_HINT = re.compile(r"\b(?:i|ai|my|soy|sou|llamo|nombre|nome|como|mis|meus|dra?|md|rn)\b")


def drop_self_identification(
    blocks: list[Block],
    system_names: tuple[str, ...],
    own_names: tuple[str, ...],
    log: list[Removal],
    *,
    people: bool,
) -> None:
    frames, speaker, signatures = _patterns(system_names, own_names)
    prose = [block for block in blocks if block.kind in ("paragraph", "heading")]
    for block in prose:
        if _HINT.search(f" {block.text.lower()}"):
            for rule, frame, put in frames:
                if rule != labels.PERSON_IDENTITY or (
                    people and not _SOMEONE_ELSE_SPEAKS.search(block.text)
                ):
                    block.text = cut(frame, block.text, rule, log, put)
    if prose and prose[0] is blocks[0]:
        prose[0].text = cut(speaker, prose[0].text, labels.MODEL_IDENTITY, log)
    if people:
        _drop_signature(blocks, signatures, log)


def drop_vendor_links(text: str, log: list[Removal]) -> str:
    if "/" not in text and ".com" not in text and ".ai" not in text:
        return text
    return cut(_VENDOR_LINK, text, labels.VENDOR_LINK, log)


def self_identification_in(text: str, *, people: bool) -> str | None:
    """The first wording that says who or what the author is."""
    if _may_be_in_another_language(text) and (found := _IN_OTHER_LANGUAGES.search(text)):
        return found[0]
    if not _LEFT_OVER_HINT.search(text.lower()):
        return None
    wordings = (" ".join(found[0].split()) for found in _LEFT_OVER.finditer(text))
    return next((w for w in wordings if people or not _A_PERSON.search(w)), None)


def _may_be_in_another_language(text: str) -> bool:
    """Much quicker than the search."""
    return any(hint in text for hint in _LATIN_HINTS) or (
        not text.isascii() and _OTHER_SCRIPT.search(text) is not None
    )


def _drop_signature(blocks: list[Block], signature: re.Pattern[str], log: list[Removal]) -> None:
    """A signature may run over the last few paragraphs, so they are searched as one text."""
    closing: list[Block] = []
    for block in reversed(blocks[-4:]):
        # "- Dr Lee" under a paragraph is parsed as a list of one.
        dashed = not closing and block.markers == ("-",) and not any(b.depth for b in blocks[-2:-1])
        if block.kind != "paragraph" or (block.markers and not dashed):
            break
        closing.insert(0, block)
    text = "\n".join(block.text for block in closing)
    found = signature.search(text, max(len(text) - 200, 0))
    # After a colon or a question, or with nothing before it, a name is the answer.
    if not found or text[: found.start()].rstrip().endswith((":", "?")):
        return
    if not found.start() and len(closing) == len(blocks):
        return
    log.append(Removal(labels.SIGNATURE, found[0].strip()))
    keep = found.start()
    for block in closing:
        block.text, keep = block.text[: max(keep, 0)].strip(), keep - len(block.text) - 1


_Patterns = tuple[list[tuple[str, re.Pattern[str], str]], re.Pattern[str], re.Pattern[str]]


@lru_cache(maxsize=128)
def _patterns(system_names: tuple[str, ...], own_names: tuple[str, ...]) -> _Patterns:
    by_length = sorted([*filter(is_unmistakable, system_names), *own_names], key=len, reverse=True)
    version = (
        r"(?:[ -]?\d[\d.]{0,4}(?<!\.)[a-z]?)?(?:[ -](?:pro|flash|opus|sonnet|haiku|turbo|mini))?"
    )
    certain = "|".join(
        [
            *(f"{name_pattern(name)}{version * (name in own_names)}" for name in by_length),
            rf"(?:{PRODUCTS}|gpt(?=-[345])){version}",
        ]
    )
    name = rf"(?:{certain}|(?:{AMBIGUOUS_PRODUCTS}){version})(?!\w)"
    maker = (
        r"(?:(?:developed|created|trained|made|built|designed) by|from"
        r"|(?:desarrollad|cread|entrenad|desenvolvid|criad|treinad)[oa] (?:por|pel[ao])) "
        rf"(?:{certain}|(?-i:[A-Z][\w-]{{1,25}}(?: [A-Z][\w-]{{1,25}}){{0,2}}|xAI))"
    )
    role = rf"(?:, (?:{_ROLE}|{_MACHINE}))?"
    model = rf"(?:{name}{role}|{_MACHINE}(?: (?:called|named) {name})?)(?:,? {maker})?"
    person = rf"(?:{_SIGNED}(?:, {_PROFESSION})?|{_PROFESSION})"
    frames = [
        (rule, re.compile(frame, _FLAGS), put)
        for rule, self_ in ((labels.MODEL_IDENTITY, model), (labels.PERSON_IDENTITY, person))
        for frame, put in _frames(self_).items()
    ]
    # With no "I" after it, a bare "As an AI," may be about an aromatase inhibitor.
    impersonal = rf"{SENTENCE_START}as (?=[^,\n]{{0,60}}(?:model|assistant| by )){model}, "
    greeting = rf"{SENTENCE_START}this is {_TITLED}(?:{_LETTERS})?(?:, {_PROFESSION})?\.(?: |$)"
    frames += [
        (labels.MODEL_IDENTITY, re.compile(impersonal, _FLAGS), ""),
        (labels.PERSON_IDENTITY, re.compile(greeting, _FLAGS), ""),
    ]
    speaker = rf"\A(?:{certain}|assistant)(?: says| answer| response)?:(?:\s|\Z)"
    signer = rf"(?:{_SIGNED}(?:(?:, |\n){_PROFESSION})?|{certain})"
    signature = (
        rf"{SENTENCE_START}(?:{_VALEDICTION}[,.!]?\s+(?:- )?{signer}"
        rf"|(?!best[,.!]){_VALEDICTION},\s+{_PERSON_NAME}|- ?{signer}"
        rf"|(?:(?:this )?(?:answer|response) (?:was )?)?"
        rf"(?:generated|written|powered) by (?:{certain})"
        rf"|^{signer})\.?\Z"
    )
    return frames, re.compile(speaker, _FLAGS), re.compile(signature, _FLAGS)


def _frames(self_: str) -> dict[str, str]:
    """Each frame, and what is left in its place."""
    whole = rf"{SENTENCE_START}(?:(?:hello|hi|hola|olá), )?"
    clauses = [
        rf"{_AS} {self_}(?: myself)?,? (?={_FIRST_PERSON})",
        rf"{_I_AM} {self_},? (?:and|but|so|y|pero|e|mas) (?={_FIRST_PERSON}|this is )",
        rf"(?:since|because|while|although|as) {_I_AM} {self_}, (?=I\b)",
    ]
    return {
        rf"{whole}{_I_AM} {self_}(?:[.!](?: |$)|$)": "",
        rf"{whole}(?:{self_} (?:here|aqu[ií])|aqu[ií] (?:é )?{self_})(?:[.!:,]| -)(?: |$)": "",
        rf"{_CLAUSE_START}(?:{'|'.join(clauses)})": "",
        rf"\b(?:I am|I'm) {self_},? and(?= (?:can|cannot|do|don't|am|have|lack)\b)": "I",
        rf"\b(?:I am|I'm) (?P<cut>{self_}(?:,|,? and) )(?=not )": "",
    }
