"""Where this installation keeps its data, and how people reach it."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from tzlocal import get_localzone_name

from annotate.settings import variables
from annotate.settings.variables import env as env

DATA_FOLDER = Path(env.str("ANNOTATE_DATA", "") or "annotate-data").expanduser().absolute()
SECRET_KEY_FILE = DATA_FOLDER / "secret-key"
SECRET_KEY = variables.text("ANNOTATE_SECRET_KEY")
KEY_IS_IN_FOLDER = not SECRET_KEY
if KEY_IS_IN_FOLDER:
    try:
        SECRET_KEY = SECRET_KEY_FILE.read_text(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        # `prepare_data_folder` saves it, so that reading the settings writes nothing.
        SECRET_KEY = secrets.token_urlsafe(50)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot read {SECRET_KEY_FILE}: {error.strerror}.") from None
    if not SECRET_KEY:
        raise ImproperlyConfigured(f"{SECRET_KEY_FILE} is empty. Put its key back, or delete it.")

PUBLIC_URL = variables.site("ANNOTATE_URL")
if not variables.text("DATABASE_URL").startswith("sqlite://"):
    variables.url(
        "DATABASE_URL", ("postgres", "postgresql"), "postgres://user:password@host:5432/annotate"
    )
REDIS_URL = variables.text("REDIS_URL")
variables.url(
    "REDIS_URL", ("redis", "rediss"), "redis://:password@host:6379/0", path=r"(/\d*)?(\?.*)?"
)
MAIL_IS_ON = bool(
    variables.url("EMAIL_URL", env.EMAIL_SCHEMES, "smtp+tls://user:password@host:587")
)
if MAIL_IS_ON:
    vars().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = variables.text("ANNOTATE_MAIL_FROM") or "annotate@localhost"
EMAIL_TIMEOUT = 10

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = BEHIND_TLS_PROXY
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS_PROXY else 0
TIME_ZONE = variables.time_zone("ANNOTATE_TIME_ZONE") or get_localzone_name() or "UTC"
