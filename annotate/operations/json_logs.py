"""One JSON object a line, made only of what the code says: never of the data that it handles.

An exception's message can quote a row, a cell or an address, and so can a library's log call. So an
exception is told by its type and frames, and a library's message by its constant text and numbers.
"""

import json
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

_OURS = ("annotate.", "cases.", "reviews.", "adjudication.", "frontend.")
_WITHHELD = "[withheld]"
_MOST_FRAMES = 40
_MOST_CAUSES = 5


class JsonLines(logging.Formatter):
    """Our own log calls can add plain values with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
        }
        if record.name.startswith(_OURS):
            line["message"] = _filled(record, (int, float, str))
            line |= getattr(record, "fields", {})
        else:
            line["message"] = _filled(record, (int, float)) if _is_constant(record) else _WITHHELD
            line["line"] = f"{record.filename}:{record.lineno}"
            if record.name == "celery.app.trace":
                line["task"] = getattr(record, "data", {}).get("name")
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _described(error, _MOST_CAUSES)
        return json.dumps(line, default=lambda _: _WITHHELD)


def log_what_python_prints() -> None:
    """Warnings and uncaught exceptions, which would otherwise bypass the formatter."""

    def log(_: object, error: BaseException | None, *__: object) -> None:
        logging.getLogger(__name__).critical("Uncaught exception", exc_info=error)

    def warn(_: object, category: type[Warning], file: str, line: int, *__: object) -> None:
        logging.getLogger(__name__).warning("%s at %s:%d", category.__name__, file, line)

    warnings.showwarning = warn  # type: ignore[assignment]
    sys.excepthook = log
    threading.excepthook = lambda uncaught: log(None, uncaught.exc_value)


def _is_constant(record: logging.LogRecord) -> bool:
    """Whether the text stands in the source that logs it. That code is still on the stack."""
    return any(
        record.msg is text
        for frame, _ in traceback.walk_stack(sys._getframe())
        if frame.f_code.co_filename == record.pathname
        for text in (*frame.f_code.co_consts, *frame.f_globals.values())
    )


def _filled(record: logging.LogRecord, shown: tuple[type, ...]) -> str:
    def safe(value: object) -> object:
        if isinstance(value, BaseException):
            return type(value).__name__
        return value if isinstance(value, shown) else _WITHHELD

    if not isinstance(text := record.msg, str):
        return _WITHHELD
    try:
        if isinstance(record.args, Mapping):
            named = {name: safe(value) for name, value in record.args.items()}
            return text % named if "%(" in text else text
        return text % tuple(map(safe, record.args)) if record.args else text
    except (TypeError, ValueError, KeyError):  # Logging's own handler would print the arguments.
        return text


def _described(error: BaseException, causes: int) -> dict[str, Any]:
    frames = [
        f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    kind = type(error)
    found: dict[str, Any] = {"type": f"{kind.__module__}.{kind.__qualname__}"}
    # Of the system, PostgreSQL and SQLite. They tell a full disk from a broken constraint.
    for name in ("errno", "sqlstate", "sqlite_errorname"):
        if code := getattr(error, name, None):
            found["code"] = code
    found["at"] = frames[-_MOST_FRAMES:]
    if causes and (cause := error.__cause__ or error.__context__):
        found["cause"] = _described(cause, causes - 1)
    return found
