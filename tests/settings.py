from annotate.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TIME_ZONE = "UTC"
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client scans the static files again.
if DATABASE_FILE:  # noqa: F405
    # Unnamed, pytest-django takes our backend for a server's and names a file for each worker.
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405
