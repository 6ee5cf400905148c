from annotate.settings.installation import DATA_FOLDER, env

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASE_FILE = None if env.str("DATABASE_URL", "") else DATA_FOLDER / "annotate.sqlite3"
if DATABASE_FILE is None:
    DATABASES = {"default": env.db_url("DATABASE_URL")}
    _options = DATABASES["default"].setdefault("OPTIONS", {})
    if "postgresql" in DATABASES["default"]["ENGINE"]:  # No page waits for ever.
        _options.setdefault("connect_timeout", 5)
        _options.setdefault("options", "-c lock_timeout=20s")
    # A new connection costs PostgreSQL more than a page does. A pool keeps its own.
    if "pool" not in _options:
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
