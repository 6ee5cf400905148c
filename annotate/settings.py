"""Settings. Nothing has to be set; docs/running.md lists what can be."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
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
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("es", "Español"), ("pt", "Português")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

INSTALLED_APPS = [
    "frontend",  # first, so that its templates replace allauth's
    "adjudication",
    "reviews",
    "cases",
    "annotate.accounts",
    "annotate.audit",
    "allauth",
    "allauth.account",
    "drf_spectacular_sidecar",  # Static files alone. The API's libraries load with its routes.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "frontend.middleware.PrivatePages",
    "frontend.middleware.ApiErrors",
]
CSRF_FAILURE_VIEW = "frontend.pages.stale.stale_form"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # The editor posts a dozen for each of 500 questions.
DATA_UPLOAD_MAX_NUMBER_FILES = 1_001  # The import refuses more than 1,000, and says why.
ROOT_URLCONF = "frontend.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "style-src": [SELF],
        "script-src": [SELF],
        "connect-src": [SELF],
        "img-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASE_FILE = None if env.str("DATABASE_URL", "") else DATA_FOLDER / "annotate.sqlite3"
if DATABASE_FILE is None:
    DATABASES = {"default": env.db_url("DATABASE_URL")}
    # A new connection costs PostgreSQL more than a page does. A pool keeps its own.
    if "pool" not in DATABASES["default"].get("OPTIONS", {}):
        DATABASES["default"].setdefault("CONN_MAX_AGE", 60)
        DATABASES["default"].setdefault("CONN_HEALTH_CHECKS", True)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATABASE_FILE,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # FULL puts a review on disk before the reply; IMMEDIATE makes writers queue.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
                "PRAGMA cache_size=-32000",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }
    }
if REDIS_URL:  # Sign-in rate limits live in the cache, which several processes must share.
    CACHES = {"default": env.cache_url("REDIS_URL")}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_ADAPTER = "annotate.accounts.sign_in.Adapter"
ACCOUNT_SIGNUP_ENABLED = False
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["frontend.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["frontend.api.parsing.StrictJson"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "frontend.api.parsing.AnyAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "frontend.api.refusals.reply_to",
    "UNICODE_JSON": False,  # An error may quote half of a surrogate pair, which UTF-8 cannot hold.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Annotate",
    "DESCRIPTION": "Double-blind expert review of medical AI answers.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": ["frontend.api.schema.close_requests"],
}

SWEEPS = [
    "reviews.tasks.sweep",
    "cases.tasks.sweep",
    "adjudication.tasks.sweep",
    "frontend.tasks.sweep",
    "frontend.tasks.sweep_reports",
]
# From this many reviews, reports and downloads are made outside the serving process.
LARGE_STUDY_REVIEWS = 2_000
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.05}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    name: {"task": name, "schedule": 30, "options": {"expires": 30}} for name in SWEEPS
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweep recovers; a page must not wait for a dead broker.
# Both are needed: with the first alone, the task of a killed child process is lost.
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_REJECT_ON_WORKER_LOST = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Django's warnings quote the address, which may hold a sign-in link.
    "loggers": {"django": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
