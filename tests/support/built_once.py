"""The first test that asks for a study builds it, and later ones get a copy of its rows."""

import pickle
import time
from functools import cache, wraps

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from time_machine import escape_hatch

monkeypatches = []  # that of the test in hand


def built_once(build):
    """For a function that depends only on its arguments, and changes only the database."""
    built = {}

    @wraps(build)
    def built_or_copied(*arguments, **options):
        if _is_interfered_with() or _filled():
            return build(*arguments, **options)
        minute = time.monotonic() // 60  # So that no copy's timestamps are older than that.
        if (key := pickle.dumps((arguments, options, minute))) in built:
            result, rows = built[key]
            _insert(rows)
            return pickle.loads(result)
        result = build(*arguments, **options)
        built[key] = pickle.dumps(result), {model: _rows_of(model) for model in _filled()}
        return result

    return built_or_copied


def _is_interfered_with():
    return (
        any(any(vars(patches).values()) for patches in monkeypatches)
        or settings.SETTINGS_MODULE is None  # They are overridden.
        or escape_hatch.is_travelling()
        or connection.execute_wrappers
    )


@cache
def _models():
    everything = apps.get_models(include_auto_created=True)
    return [model for model in everything if model._meta.app_label not in ("auth", "contenttypes")]


def _filled():
    asked = ", ".join(f"EXISTS (SELECT 1 FROM {model._meta.db_table})" for model in _models())
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {asked}")
        return [model for model, has in zip(_models(), cursor.fetchone(), strict=True) if has]


def _rows_of(model):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {model._meta.db_table}")
        return cursor.fetchall()


def _insert(rows_by_model):
    with transaction.atomic(), connection.cursor() as cursor:
        for model, rows in rows_by_model.items():
            places = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {model._meta.db_table} VALUES ({places})", rows)
        if resets := connection.ops.sequence_reset_sql(no_style(), list(rows_by_model)):
            cursor.execute("".join(resets))
