"""Openers and sign-offs that say nothing.

Every pattern is a closed list of words. "Let me know if the pain returns" is advice and
"I'm sorry to hear that" is empathy, so neither can match.
"""

import re

from . import labels
from .blocks import Block
from .cutting import SENTENCE_START, cut
from .values import Removal

_YES = (
    r"(?:certainly|sure(?: thing)?|of course|claro|por supuesto|desde luego|com certeza|certamente)"
)
_WILLING = (
    r"I(?:'d be|'ll be| would be|'m| am) (?:more than )?(?:happy|glad|delighted) to "
    r"(?:help|assist|explain)(?: you)?(?: with (?:that|this))?"
    r"|(?:happy|glad) to help|I can (?:certainly )?help(?: you)?(?: with (?:that|this))?"
    r"|con (?:mucho )?gusto(?: te| le)?(?: ayudo)?|(?:fico feliz|terei prazer) em ajudar"
)
_PRESENTING = (
    r"(?:here(?:'s| is| are)|below|let's|let me|I(?:'d| would|'m| am) (?:be )?(?:happy|glad)"
    r"|I (?:can|will) (?:help|provide|explain|guide)|aquí|a continuación|aqui|segue)\b"
)
_PRAISE = (
    r"(?:(?:that's|that is|this is|what) an? )?(?:really |very )?"
    r"(?:great|good|excellent|interesting) question"
    r"|thank(?:s| you) for (?:your question|the question|asking|reaching out)"
    r"|(?:muy )?(?:buena|excelente) pregunta|gracias por (?:tu|su) (?:pregunta|consulta)"
    r"|(?:ótima|boa|excelente) pergunta|obrigad[oa] (?:pela|por) (?:sua )?pergunta"
)
_GREETING = r"(?:hello|hi|hey)(?: there)?|hola|olá|oi"
_EMPTY = rf"(?:{_GREETING}|{_WILLING}|{_PRAISE})[!.]++(?:\s|\Z)|(?:{_GREETING}),\s"
_LEADS_IN = rf"(?:{_YES}|absolutely|definitely|okay)[!.,]++\s(?=¡?{_PRESENTING})"
# "Sure. But only with food" answers the question, so a condition keeps the word before it.
_ASSENT = rf"{_YES}[!.]++(?:\Z|\s(?!(?:but|although|if|as long|just|only|pero|si|mas|se|desde)\b))"
_OPENER = re.compile(rf"\A¡?(?:{_EMPTY}|{_LEADS_IN}|{_ASSENT})", re.IGNORECASE)
_OPENER_THAT_IS_NO_ANSWER = re.compile(rf"\A¡?(?:{_EMPTY}|{_LEADS_IN})", re.IGNORECASE)
_YES_OR_NO_QUESTION = re.compile(
    rf"{SENTENCE_START}¿?(?:(?:can|could|should|may|will|would) (?!you\b)|is |are |am |do |does "
    r"|(?:puedo|puede|debo|es|posso|pode|devo|é) )[^.!?\n]{0,500}\?",
    re.IGNORECASE | re.MULTILINE,
)

_MORE = (
    r"(?:any |some )?(?:other |more |further |additional |specific )?"
    r"(?:questions|information|details|help|assistance|clarification)|anything else"
)
_IF_MORE = (
    rf"if (?:you(?: have| need| would like|'d like| want) (?:{_MORE})"
    rf"(?: or (?:need |would like |if you need )?(?:{_MORE}))?"
    r"|there(?:'s| is) anything else I can (?:help|assist)(?: you)? with)"
)
_ASK = r"(?:please |just )?(?:let me know|feel free to (?:ask|let me know))"
_SIGN_OFF = re.compile(
    rf"(?:{SENTENCE_START}|(?<=[a-z][.!]))[¡¿]?(?:"
    r"(?:I )?hope (?:this|that|it)(?: information| answer| explanation)? "
    r"(?:helps|(?:is|was) helpful|answers your question)"
    rf"|{_ASK} {_IF_MORE}|{_IF_MORE},? {_ASK}|happy to help"
    # A bare "Take care" may be a warning.
    r"|(?:please )?take (?:good )?care of yourself|cuídate mucho|cuídese mucho|cuide-se bem"
    r"|is there anything else (?:I can (?:help|assist)(?: you)? with|you(?:'d| would) like to know)"
    r"|espero (?:que (?:esto |esta información )?(?:te |le )?(?:ayude|sea útil|sea de ayuda|sirva)"
    r"|haber(?:te|le)? ayudado|ter ajudado|que (?:isso|isto) (?:te )?ajude)"
    r"|si tienes? (?:más|otras) (?:preguntas|dudas), (?:avísame|házmelo saber|pregúntame)"
    r"|se tiver (?:mais|outras) (?:perguntas|dúvidas), (?:é só perguntar|me avise)"
    r"|(?:hay algo más en lo que pueda ayudar(?:te|le)|posso ajudar (?:com|em) mais alguma coisa)"
    r")[.!?]*+\Z",
    re.IGNORECASE | re.MULTILINE,
)


def drop_courtesies(
    blocks: list[Block], question: str, log: list[Removal], *, sign_offs: bool
) -> None:
    opener = _OPENER_THAT_IS_NO_ANSWER if _YES_OR_NO_QUESTION.search(question) else _OPENER
    _drop_from_edge(blocks, opener, labels.OPENER, log)
    if sign_offs:
        _drop_from_edge(blocks[::-1], _SIGN_OFF, labels.SIGN_OFF, log)


def _drop_from_edge(
    blocks: list[Block], pattern: re.Pattern[str], rule: str, log: list[Removal]
) -> None:
    for block in blocks:
        if block.kind != "paragraph" or block.markers:
            return
        for _ in range(4):
            before, block.text = block.text, cut(pattern, block.text, rule, log)
            if block.text == before:
                break
        if block.text:
            return
