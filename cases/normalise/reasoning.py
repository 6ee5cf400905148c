import re
from dataclasses import dataclass

_NAME = (
    r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratch_?pad|analysis"
    r"|(?:think|thinking|thought|reasoning)_(?:process|content)|(?:inner|internal)_\w+"
    r"|chain_of_thought|思考(?:过程)?|思维链?|推理|pensami?ento|razonamiento|racioc[ií]nio"
    r"|r[ée]flexion|denken|gedanken|размышлени[ея]|생각)"
)
_OPEN = (
    rf"<{_NAME}(?: \w+=\"[^\"<>]*\")*>|&lt;{_NAME}&gt;|[\[◁]think(?:ing)?[\]▷]"
    r"|<\|(?:begin_of_thought|start_thinking|think(?:ing)?(?:_start)?|inner_prefix)\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought|<unused94>(?:thought\b)?"
)
_CLOSE = (
    rf"</{_NAME}>|&lt;/{_NAME}&gt;|[\[◁]/think(?:ing)?[\]▷]|\[BEGIN FINAL RESPONSE\]"
    r"|<\|(?:end_of_thought|end_thinking|/think(?:ing)?|think(?:ing)?_end|inner_suffix)\|>"
    r"|<\|channel\|>final<\|message\|>|<channel\|>|<unused95>"
)
_TAG = re.compile(rf"(?=[<\[◁&])(?<!`)(?:({_OPEN})|{_CLOSE})", re.IGNORECASE)
_TAG_HINT = re.compile(r"[<◁]|&[lL]|\[[/tTbB]")
_SIGNATURE = r"[\w+/=-]{16,}+"
# How reasoning opens an answer without tags, and how it then ends.
_FRAMES = [
    (re.compile(rf"\s*+(?:{opening})"), re.compile(closing), certain)
    for opening, closing, certain in (
        (r"#+ Thinking *\n", r"\n#+ (?:Final )?(?:Response|Answer) *\n", False),
        (r"Thinking\.\.\.\n", r"\.\.\.done thinking\.", False),
        (r"[*_]*Thinking(?:\.\.\.|…)[*_]*\n\s*+(?=>)", r"\n\n(?!>)", True),
        (r"```(?:think(?:ing)?|thoughts?|reasoning) *\n", r"\n```", True),
        (r"Here is my thought process:", r"Here is my response:", True),
        (r"analysis(?=[A-Z])", r"assistantfinal", True),
        (r"<details type=\"reasoning\"[^<>]*>\s*(?:<summary>[^<]*</summary>)?", "</details>", True),
        (r"<details>\s*<summary>(?:Th(?:ink|ought)|Reasoning)[^<]*</summary>", "</details>", True),
        (rf"Redacted Thinking: {_SIGNATURE}", "", True),
        (r"Thought for (?:\d+ ?(?:m|s|minutes?|seconds?) ?)+\n", "", True),
        (r"Thinking: ", rf"\nSignature: {_SIGNATURE}(?=\n|\Z)", False),
        # "Thinking: linear" opens a mental state examination.
        (r"(?:Thinking:|thought\n)\s*(?=(?:The user|Okay|I|We|Let me|Let's)\b)", "(?!)", True),
    )
]


@dataclass(frozen=True)
class Split:
    reasoning: str
    final: str
    unclosed: bool = False


def split_reasoning(original: str) -> Split:
    reasoning: list[str] = []
    final: list[str] = []
    for opening, closing, certain in _FRAMES:
        while start := opening.match(original):
            if not (end := closing.search(original, start.end())):
                if certain and not _TAG.search(original):
                    return Split(original[start.end() :], "", unclosed=True)
                break
            reasoning.append(original[start.end() : end.start()])
            original = original[end.end() :]
    position, inside = 0, False
    for tag in _TAG.finditer(original) if _TAG_HINT.search(original) else ():
        # Some chat templates open the block in the prompt, so only its end is in the answer.
        was_reasoning = inside or (not tag[1] and not position)
        (reasoning if was_reasoning else final).append(original[position : tag.start()])
        position, inside = tag.end(), bool(tag[1])
    (reasoning if inside else final).append(original[position:])
    return Split("\n\n".join(filter(None, reasoning)), "\n\n".join(final), inside)
