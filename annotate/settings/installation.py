"""Where this installation keeps its data, and how people reach it."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

import environ
from tzlocal import get_localzone_name

env = environ.Env()

DATA_FOLDER = Path(env.str("ANNOTATE_DATA", "annotate-data")).expanduser().absolute()
SECRET_KEY_FILE = DATA_FOLDER / "secret-key"
# A new key is saved by `prepare_data_folder`, so that reading the settings writes nothing.
SECRET_KEY = env.str("ANNOTATE_SECRET_KEY", "") or (
    SECRET_KEY_FILE.read_text().strip() if SECRET_KEY_FILE.is_file() else secrets.token_urlsafe(50)
)
PUBLIC_URL = env.str("ANNOTATE_URL", "").rstrip("/")
REDIS_URL = env.str("REDIS_URL", "")
MAIL_IS_ON = bool(env.str("EMAIL_URL", ""))
if MAIL_IS_ON:
    vars().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("ANNOTATE_MAIL_FROM", "") or "annotate@localhost"
EMAIL_TIMEOUT = 10

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
TIME_ZONE = env.str("ANNOTATE_TIME_ZONE", "") or get_localzone_name() or "UTC"
