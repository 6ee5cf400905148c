"""JSON lines on standard error."""

from django.core.exceptions import ImproperlyConfigured

from annotate.settings import variables
from annotate.settings.installation import PUBLIC_URL, REDIS_URL

# On a laptop, a line for each request would scroll the sign-in links away.
_LEVEL = variables.text("ANNOTATE_LOG_LEVEL").upper() or (
    "INFO" if PUBLIC_URL or REDIS_URL else "WARNING"
)
if _LEVEL not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("ANNOTATE_LOG_LEVEL must be info, warning or error.")

_OURS = ("annotate", "cases", "reviews", "adjudication", "frontend")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"class": "annotate.operations.json_logs.JsonLines"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "json", "level": _LEVEL}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        **{package: {"level": _LEVEL} for package in _OURS},
        "django": {"level": "ERROR", "handlers": []},  # Its own would mail a report.
        # Without an exception, it only repeats the request's own line.
        "django.request": {"filters": [lambda record: bool(record.exc_info)]},
        "waitress.queue": {"level": "ERROR"},
    },
}
