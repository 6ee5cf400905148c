"""Runs the tests that use the database on a throwaway PostgreSQL. It takes pytest's options."""

import os
import subprocess
import sys

import pytest

from tests.support.services import postgresql_server

if __name__ == "__main__":
    try:
        # Tests never commit, so autovacuum would tell the planner that every table is empty.
        # Each rollback drops the prepared statements, which would then be planned six times over.
        with postgresql_server(
            "--autovacuum=off", "--plan_cache_mode=force_generic_plan"
        ) as server:
            command = [sys.executable, "-m", "pytest", "--database-only", *sys.argv[1:]]
            status = subprocess.call(command, env=os.environ | {"DATABASE_URL": server.url})
    except pytest.skip.Exception as missing:
        print(f"The tests on PostgreSQL were skipped: this {missing}.")
        sys.exit(bool(os.environ.get("FORBID_SKIPS")))
    sys.exit(0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else status)
