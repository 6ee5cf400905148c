"""What an endpoint's reply means, in the dialects of the services that copy OpenAI's."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from cases.material.endings import AT_THE_LIMIT, BROKEN_OFF, is_block, reports_a_block
from cases.tables import limits

_LONGEST_WAIT = 7 * 24 * 3600
_USUAL_WAIT = 10
_SHORTEST_SECRET = 12  # A key such as "local" is a word that an answer may use.
_NO_CREDIT = re.compile("insufficient_quota|credit_balance_exhausted|billing_")
_UNSUPPORTED = ("unsupported_value", "unsupported_parameter")
_MOST_CALLS = 50  # in one reply
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")
_Tokens = Annotated[int, Field(ge=0, lt=2**31)]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | None  # if they are a JSON object
    to_return: dict[str, Any]  # Gemini signs its calls, and wants that back.


@dataclass(frozen=True)
class Reply:
    outcome: str
    text: str = ""
    reasoning: str = ""
    version: str = ""
    finish_reason: str = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    seconds: float = 0
    calls: tuple[ToolCall, ...] = ()
    # DeepSeek and OpenRouter want a call's reasoning back with it.
    to_return: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Fault:
    says: str  # never the endpoint's own words, which may quote the key or a case
    # "wait" is no fault of the call's. "unreachable" is retried, and then pauses rather than fails.
    remedy: Literal["wait", "retry", "unreachable", "pause", "give_up"]
    wait: float = 0  # seconds that the endpoint asked for
    may_be_billed: bool = False


class _Piece(BaseModel):
    """Mistral's content is a list of these."""

    type: str
    text: str = ""
    thinking: "str | list[_Piece]" = ""


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None  # JSON as text, though some servers send the object


class _Call(BaseModel):
    id: str | None = None
    function: _Function = _Function()
    extra_content: Any = None


class _Message(BaseModel):
    content: str | list[_Piece] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None  # vLLM and llama.cpp
    reasoning: str | None = None  # Ollama
    reasoning_details: Any = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: _Tokens | None = None
    completion_tokens: _Tokens | None = None
    total_tokens: _Tokens | None = None

    @property
    def tokens_out(self) -> int | None:
        """Gemini bills its thinking, but counts it only in the total."""
        if self.total_tokens is None or self.prompt_tokens is None:
            return self.completion_tokens
        return max(self.completion_tokens or 0, self.total_tokens - self.prompt_tokens)


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


def read_completion(body: bytes, key: str, seconds: float) -> Reply | Fault:
    def storable(text: str | None, most: int) -> str:
        text = (text or "").replace("\0", "")
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
        return text.strip()[:most]

    malformed = Fault("sent something that is no chat completion", "retry", may_be_billed=True)
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        return malformed
    choice, usage = (completion.choices or [_Choice()])[0], completion.usage or _Usage()
    ending = (choice.finish_reason or "").lower()
    if (error := choice.error or completion.error) or ending in BROKEN_OFF:
        broken = Fault("reported an error in mid-reply", "retry", may_be_billed=True)
        return _blocked_by(error) or broken
    if not (choice.message or is_block(ending)):
        return malformed
    message, most = choice.message or _Message(), limits.TEXT_CHARACTERS // 2
    text = storable(_text_of(message.content) or message.refusal, most)
    if message.refusal or is_block(ending):
        outcome = "refused"
    elif ending in AT_THE_LIMIT or len(text) == most:
        outcome = "cut_off"
    else:
        outcome = "answered" if text or message.tool_calls else "empty"

    def decoded(value: Any) -> Any:
        """None unless it is JSON that a database can hold."""
        written = value if isinstance(value, str) else json.dumps(value)
        try:
            read = from_json(storable(_NUL.sub(r"\1", written), most))
            json.dumps(read, allow_nan=False)  # 1e999 is JSON, and is read as infinity.
        except ValueError:
            return None
        return read

    def to_return(given: BaseModel, *names: str) -> dict[str, Any]:
        kept = {name: decoded([getattr(given, name)]) for name in names if getattr(given, name)}
        return {name: value[0] for name, value in kept.items() if value}

    calls = tuple(
        ToolCall(
            storable(call.id, 200),
            re.sub(r"[^\w-]", "_", storable(call.function.name, 64), flags=re.ASCII),
            given if isinstance(given := decoded(call.function.arguments or "{}"), dict) else None,
            to_return(call, "extra_content"),
        )
        for call in (message.tool_calls or [])[:_MOST_CALLS]
    )
    pieces = message.content if isinstance(message.content, list) else []
    thinking = "\n\n".join(filter(None, (_text_of(piece.thinking) for piece in pieces)))
    return Reply(
        outcome,
        text,
        storable(message.reasoning_content or message.reasoning or thinking, most),
        storable(completion.model, 200),
        storable(choice.finish_reason, 40),
        usage.prompt_tokens,
        usage.tokens_out,
        round(seconds, 3),
        calls,
        to_return(message, "reasoning_content", "reasoning_details") if calls else {},
    )


def _text_of(content: str | list[_Piece] | None) -> str:
    if isinstance(content, list):
        return "".join(piece.text for piece in content if piece.type == "text")
    return content or ""


def _blocked_by(error: Any) -> Reply | None:
    if reports_a_block(error):
        return Reply("refused", finish_reason="content_filter", tokens_in=0, tokens_out=0)
    return None


def read_error(status: int, error: Any, headers: Any, key: str) -> Reply | Fault:
    """`error` is the object of that name in the body, if it has one."""
    if blocked := _blocked_by(error):
        return blocked
    given, wait = error if isinstance(error, dict) else {}, _asked_wait(headers)
    code, kind, parameter = (str(given.get(name) or "") for name in ("code", "type", "param"))
    # OpenRouter's 402 has a Retry-After if only the calls under way are too dear.
    if (status == 402 and not wait) or _NO_CREDIT.match(code) or _NO_CREDIT.match(kind):
        return Fault(f"says that the account has no credit ({status})", "pause")
    if status in (402, 429):
        return Fault(f"asked to wait ({status})", "wait", wait or _USUAL_WAIT)
    if status in (401, 403):
        return Fault(f"refused the API key ({status})", "pause")
    if status in (404, 405) or status < 400:
        return Fault(f"has no such model, or is not at that address ({status})", "pause")
    if status in (408, 409) or status >= 500:
        return Fault(f"failed ({status})", "retry", wait)
    about = parameter or code
    is_safe = re.fullmatch("[a-z_]{1,40}", about) and not (key and key in about)
    if code in _UNSUPPORTED:
        setting = about if parameter and is_safe else "one of its settings"
        return Fault(f"does not take {setting}. Change that in its listing, and resume", "pause")
    return Fault(f"refused the request ({status}{f', {about}' * bool(is_safe)})", "give_up")


def _asked_wait(headers: Any) -> float:
    """Retry-After has seconds or a date. OpenAI also sends milliseconds, in a header of its own."""
    number, given = re.compile(r"[0-9]{1,12}(\.[0-9]+)?"), headers.get("retry-after", "")
    if number.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        seconds = float(milliseconds) / 1000
    elif number.fullmatch(given):
        seconds = float(given)
    else:
        try:
            when = parsedate_to_datetime(given)
        except (ValueError, OverflowError):
            return 0
        seconds = (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 1), _LONGEST_WAIT)
