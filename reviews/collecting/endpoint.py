"""One call to an OpenAI-compatible endpoint. Plain values in and out."""

import json
import os
import ssl
import time
from contextlib import closing
from dataclasses import dataclass, field
from io import BytesIO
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
    tools: list[dict[str, Any]] | None = None


def ask(endpoint: Endpoint, request: Request) -> Reply | Fault:
    from urllib3.exceptions import ReadTimeoutError

    body, began = BytesIO(json.dumps(_arguments(endpoint, request)).encode()), time.monotonic()
    try:
        status, headers, content = _post(endpoint, body)
    except OSError as error:
        if not body.tell():  # Nothing was sent.
            return Fault("could not be reached", "unreachable")
        late = any(isinstance(cause, ReadTimeoutError) for cause in error.args)
        return Fault("timed out" if late else "broke off", "retry", may_be_billed=True)
    if not 200 <= status < 300:
        return read_error(status, _error_in(content), headers, endpoint.key)
    result = read_completion(content, endpoint.key, time.monotonic() - began)
    return _unless_cut_short(result, request)


def _post(endpoint: Endpoint, body: BytesIO) -> tuple[int, Any, bytes]:
    """With no session, which would follow redirects and send what .netrc holds."""
    import requests  # It would slow every start.

    url = f"{endpoint.url.rstrip('/')}/chat/completions"
    headers = {
        "Accept": "application/json",
        "Authorization": f"Bearer {endpoint.key or 'none'}",
        "Content-Type": "application/json",
        "User-Agent": "Annotate",
    }
    prepared = requests.Request("POST", url, headers, data=body).prepare()

    class Adapter(requests.adapters.HTTPAdapter):
        def build_connection_pool_key_attributes(self, *given: Any, **named: Any) -> Any:
            """The system's authorities, or SSL_CERT_FILE's, are trusted as well as the bundle's."""
            host, pool = super().build_connection_pool_key_attributes(*given, **named)
            if host["scheme"] == "https":
                pool["ssl_context"] = ssl.create_default_context()
            return host, pool

    with closing(Adapter()) as adapter:
        reply = adapter.send(
            prepared,
            timeout=(10, endpoint.seconds),
            verify=os.environ.get("REQUESTS_CA_BUNDLE") or True,
            proxies=requests.utils.get_environ_proxies(url),
        )
        return reply.status_code, reply.headers, reply.content


def _error_in(content: bytes) -> Any:
    try:
        given = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return given.get("error", given) if isinstance(given, dict) else given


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
    if request.tools:
        arguments["tools"] = request.tools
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
