from typing import Any

from annotate.settings.installation import DATA_FOLDER, env

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASE_FILE = None if env.str("DATABASE_URL", "") else DATA_FOLDER / "annotate.sqlite3"
_database: dict[str, Any] = {"NAME": DATABASE_FILE} if DATABASE_FILE else env.db_url("DATABASE_URL")
_options = _database.setdefault("OPTIONS", {})
DATABASES = {"default": _database}

if "postgresql" in _database.get("ENGINE", ""):
    # No page waits for ever.
    _options.setdefault("connect_timeout", 5)
    # JIT compiling takes longer than any of our queries, and a high estimate sets it off.
    _options.setdefault("options", "-c lock_timeout=20s -c jit=off")
    _options.setdefault("prepare_threshold", 0)  # It applies to `annotate.prepared` alone.
    # A new connection costs PostgreSQL more than a page does. A pool keeps its own.
    if "pool" not in _options:
        _database.setdefault("CONN_MAX_AGE", 3600)
        _database.setdefault("CONN_HEALTH_CHECKS", True)
else:
    _database |= {"ENGINE": "annotate.sqlite", "CONN_MAX_AGE": None}
    _options |= {
        # FULL puts a review on disk before the reply; IMMEDIATE makes writers queue.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA cache_size=-32000",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
