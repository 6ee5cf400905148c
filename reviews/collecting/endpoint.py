"""One call to an OpenAI-compatible endpoint. Plain values in and out.

The package's own retries are off, since they would wait in a thread and count against no cap. Nor
does it check a reply: a body that is not JSON comes back as a string.
"""

import os
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from cases.importing import limits

if TYPE_CHECKING:
    from openai import APIStatusError

# Their newer models refuse max_tokens, and Ollama ignores max_completion_tokens.
_WITH_THE_NEWER_LIMIT = (".openai.com", ".azure.com")
_LONGEST_WAIT = 7 * 24 * 3600
_USUAL_WAIT = 10
_SHORTEST_SECRET = 12  # A key such as "local" is a word that an answer may use.


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    seconds: float


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[dict[str, Any]]
    temperature: float
    token_limit: int
    schema: dict[str, Any] | None = None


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


@dataclass(frozen=True)
class Fault:
    says: str  # never the endpoint's own words, which may quote the key or a case
    # "wait" is no fault of the call's. "unreachable" is retried, and then pauses rather than fails.
    remedy: Literal["wait", "retry", "unreachable", "pause", "give_up"]
    wait: float = 0  # seconds that the endpoint asked for
    may_be_billed: bool = False


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None  # vLLM and llama.cpp
    reasoning: str | None = None  # Ollama


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    completion_tokens: Annotated[int, Field(ge=0, lt=2**31)] | None = None


class _Completion(BaseModel):
    model: str | None = None
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def ask(endpoint: Endpoint, request: Request) -> Reply | Fault:
    import openai  # It would slow every start.

    key = endpoint.key or "none"  # Left empty, OPENAI_API_KEY would go to this endpoint.
    # The package takes these from variables that were meant for OpenAI alone.
    custom = re.findall(r"(?m)^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
    ambient = {*custom, "OpenAI-Organization", "OpenAI-Project"}
    headers: dict[str, Any] = {h: openai.omit for h in ambient if h.lower() != "authorization"}
    try:
        with openai.OpenAI(
            base_url=endpoint.url,
            api_key=key,
            timeout=openai.Timeout(endpoint.seconds, connect=10),
            max_retries=0,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        ) as client:
            create, began = client.chat.completions.with_raw_response.create, time.monotonic()
            body = create(**_arguments(endpoint, request)).content
            return _reply(_Completion.model_validate_json(body), endpoint, time.monotonic() - began)
    except openai.APIStatusError as error:
        return _of_status(error, endpoint)
    except openai.APIConnectionError as error:
        if type(error.__cause__).__name__.startswith(("Connect", "Proxy")):
            return Fault("could not be reached", "unreachable")
        late = isinstance(error, openai.APITimeoutError)
        return Fault("timed out" if late else "broke off", "retry", may_be_billed=True)
    except ValidationError:
        return Fault("sent something that is no chat completion", "retry", may_be_billed=True)


def _arguments(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    is_newer = str(urlsplit(endpoint.url).hostname).endswith(_WITH_THE_NEWER_LIMIT)
    arguments = {
        "model": request.model,
        "messages": request.messages,
        "temperature": request.temperature,
        "max_completion_tokens" if is_newer else "max_tokens": request.token_limit,
    }
    if request.schema:
        schema = {"name": "review", "strict": True, "schema": request.schema}
        arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
    return arguments


def _reply(completion: _Completion, endpoint: Endpoint, seconds: float) -> Reply:
    def storable(text: str | None, most: int) -> str:
        text = (text or "").replace("\0", "")
        if len(endpoint.key) >= _SHORTEST_SECRET:
            text = text.replace(endpoint.key, "[key]")
        return text.strip()[:most]

    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, most = choice.message, limits.TEXT_CHARACTERS // 2
    text = storable(message.content or message.refusal, most)
    if message.refusal or choice.finish_reason == "content_filter":
        outcome = "refused"
    elif choice.finish_reason == "length" or len(text) == most:
        outcome = "cut_off"
    else:
        outcome = "answered" if text else "empty"
    return Reply(
        outcome,
        text,
        storable(message.reasoning_content or message.reasoning, most),
        storable(completion.model, 200),
        storable(choice.finish_reason, 40),
        usage.prompt_tokens,
        usage.completion_tokens,
        round(seconds, 3),
    )


def _of_status(error: "APIStatusError", endpoint: Endpoint) -> Reply | Fault:
    status, wait = error.status_code, _asked_wait(error.response.headers)
    if error.code == "content_filter":  # Azure's, for the prompt.
        return Reply("refused", finish_reason="content_filter", tokens_in=0, tokens_out=0)
    if status == 402 or error.code == "insufficient_quota":
        return Fault(f"says that the account has no credit ({status})", "pause")
    if status == 429:
        return Fault("asked to wait (429)", "wait", wait or _USUAL_WAIT)
    if status in (401, 403):
        return Fault(f"refused the API key ({status})", "pause")
    if status in (404, 405) or status < 400:
        return Fault(f"has no such model, or is not at that address ({status})", "pause")
    if status in (408, 409) or status >= 500:
        return Fault(f"failed ({status})", "retry", wait)
    about = str(error.param or error.code or "")
    is_safe = re.fullmatch("[a-z_]{1,40}", about) and not (endpoint.key and endpoint.key in about)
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
