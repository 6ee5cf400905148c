"""Signing in."""

from annotate.settings.installation import PUBLIC_URL, env

# Rate limits and spent codes live here, so every process shares them and none needs Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 1_000_000},  # A full cache would forget limits at random.
    }
}

# Without TLS this is somebody's own computer, where most people have only a link to come back by.
_IDLE_MINUTES, _HOURS = (8 * 60, 7 * 24) if PUBLIC_URL.startswith("https:") else (7 * 1440, 30 * 24)
SESSION_ENGINE = "annotate.accounts.sessions"
SESSION_IDLE_SECONDS = 60 * int(env.str("ANNOTATE_IDLE_MINUTES", "") or _IDLE_MINUTES)
SESSION_COOKIE_AGE = 3600 * int(env.str("ANNOTATE_SESSION_HOURS", "") or _HOURS)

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
