from annotate.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TIME_ZONE = "UTC"
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client scans the static files again.
