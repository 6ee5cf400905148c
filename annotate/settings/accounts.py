from django.core.exceptions import ImproperlyConfigured

from annotate.settings import variables
from annotate.settings.installation import BEHIND_TLS_PROXY

# Rate limits and spent codes live here, so every process shares them and none needs Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 1_000_000},  # A full cache would forget limits at random.
    }
}

# Without TLS this is somebody's own computer, where most people have only a link to come back by.
_IDLE_MINUTES, _HOURS = (8 * 60, 7 * 24) if BEHIND_TLS_PROXY else (7 * 1440, 30 * 24)
SESSION_ENGINE = "annotate.accounts.sessions"
SESSION_IDLE_SECONDS = 60 * variables.whole_number("ANNOTATE_IDLE_MINUTES", _IDLE_MINUTES)
SESSION_COOKIE_AGE = 3600 * variables.whole_number("ANNOTATE_SESSION_HOURS", _HOURS)

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["frontend.gate.Backend"]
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
# A whole hospital may share one address, so only failures count against it.
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "login_failed": "30/m/ip,5/5m/key",
    "wrong_code": "5/5m/key,30/d/key",
    "dead_link": "30/m/ip",
    "ask_for_link": "30/m/ip,3/h/key",
    "begin_sign_on": "300/m/ip",
}

_SECOND_FACTOR = variables.text("ANNOTATE_SECOND_FACTOR") or "optional"
if _SECOND_FACTOR not in ("optional", "required"):
    raise ImproperlyConfigured("ANNOTATE_SECOND_FACTOR must be optional or required.")
SECOND_FACTOR_REQUIRED = _SECOND_FACTOR == "required"
MFA_ADAPTER = "annotate.accounts.second_factor.Adapter"
MFA_TOTP_ISSUER = "Annotate"
MFA_TOTP_TOLERANCE = 1  # The code before and the one after, for slow fingers and wrong clocks.

OIDC_URL = variables.text("ANNOTATE_OIDC_URL").rstrip("/")
OIDC_CLIENT_ID = variables.text("ANNOTATE_OIDC_CLIENT_ID")
OIDC_SECRET = variables.text("ANNOTATE_OIDC_SECRET")
if any(_OIDC := (OIDC_URL, OIDC_CLIENT_ID, OIDC_SECRET)) and not all(_OIDC):
    raise ImproperlyConfigured(
        "ANNOTATE_OIDC_URL, ANNOTATE_OIDC_CLIENT_ID and ANNOTATE_OIDC_SECRET must be set together."
    )
_PROVIDER = variables.url("ANNOTATE_OIDC_URL", ("http", "https"), "https://login.example.org")
_LOCAL = ("localhost", "127.0.0.1")
if _PROVIDER and _PROVIDER.scheme == "http" and _PROVIDER.hostname not in _LOCAL:
    raise ImproperlyConfigured("ANNOTATE_OIDC_URL must begin with https://.")
