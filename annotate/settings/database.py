from typing import Any

from annotate.settings.installation import DATA_FOLDER, env

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASE_NAME = "annotate.sqlite3"
DATABASE_FILE = None if env.str("DATABASE_URL", "") else DATA_FOLDER / DATABASE_NAME
_database: dict[str, Any] = {"NAME": DATABASE_FILE} if DATABASE_FILE else env.db_url("DATABASE_URL")
_options = _database.setdefault("OPTIONS", {})
DATABASES = {"default": _database}

if "postgresql" in _database.get("ENGINE", ""):
    _database["ENGINE"] = "annotate.db.postgresql"
    _options.setdefault("connect_timeout", 5)
    _options.setdefault("tcp_user_timeout", 20_000)  # for a host that has vanished
    _options.setdefault("keepalives_idle", 10)
    _options.setdefault("prepare_threshold", 0)  # It applies to `annotate.db.prepared` alone.
    # A new connection costs PostgreSQL more than a page does. A pool keeps its own.
    if "pool" not in _options:
        _database.setdefault("CONN_MAX_AGE", 3600)
        _database.setdefault("CONN_HEALTH_CHECKS", True)
else:
    _database |= {"ENGINE": "annotate.db.sqlite", "CONN_MAX_AGE": None}
    _options |= {
        # FULL puts a review on disk before the reply, on macOS only with fullfsync.
        # IMMEDIATE makes writers queue.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA fullfsync=ON; PRAGMA cache_size=-32000",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "cached_statements": 1_000,  # Compiling one takes longer than running it.
    }
