"""One call to an OpenAI-compatible endpoint. Plain values in and out.

The package's own retries are off, since they would wait in a thread and count against no cap. Nor
does it check a reply: a body that is not JSON comes back as a string.
"""

import os
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from reviews.collecting.messages import texts_and_images
from reviews.collecting.replies import Fault, Reply, read_completion, read_error

# Their newer models refuse max_tokens, and Ollama ignores max_completion_tokens.
_WITH_THE_NEWER_LIMIT = (".openai.com", ".azure.com")
_LONG_PROMPT, _MOST_CHARACTERS_A_TOKEN = 8_000, 8  # English has about four.


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    seconds: float


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[dict[str, Any]]
    temperature: float | None
    token_limit: int
    schema: dict[str, Any] | None = None
    limit_name: str | None = None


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
            result = read_completion(body, endpoint.key, time.monotonic() - began)
            return _unless_cut_short(result, request)
    except openai.APIStatusError as error:
        return read_error(error.status_code, error.body, error.response.headers, endpoint.key)
    except openai.APIConnectionError as error:
        if type(error.__cause__).__name__.startswith(("Connect", "Proxy")):
            return Fault("could not be reached", "unreachable")
        late = isinstance(error, openai.APITimeoutError)
        return Fault("timed out" if late else "broke off", "retry", may_be_billed=True)


def _arguments(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    is_newer = str(urlsplit(endpoint.url).hostname).endswith(_WITH_THE_NEWER_LIMIT)
    limit_name = request.limit_name or ("max_completion_tokens" if is_newer else "max_tokens")
    arguments = {
        "model": request.model,
        "messages": request.messages,
        limit_name: request.token_limit,
    }
    if request.temperature is not None:
        arguments["temperature"] = request.temperature
    if request.schema:
        schema = {"name": "review", "strict": True, "schema": request.schema}
        arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
    return arguments


def _unless_cut_short(result: Reply | Fault, request: Request) -> Reply | Fault:
    """Ollama cuts a prompt to its context size, and says so only by its count."""
    texts, _ = texts_and_images(request.messages)
    size = sum(len(" ".join(text.split())) for text in texts)
    read = result.tokens_in if isinstance(result, Reply) else None
    if read and size > _LONG_PROMPT and size / read > _MOST_CHARACTERS_A_TOKEN:
        says = "counted far too few tokens, so it may have cut the case. Raise its context size"
        return Fault(says, "give_up", may_be_billed=True)
    return result
