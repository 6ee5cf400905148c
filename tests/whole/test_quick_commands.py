"""Short commands load only what they use. benchmarks/starting.py times them."""

import subprocess
import sys
from shutil import unpack_archive

import pytest

from tests.conftest import ROOT
from tests.whole.processes import annotate, environment

LISTING = "import sys; from annotate.entry import main; main(); print(*sys.modules)"
SLOW = {
    "adjudication.report",
    "cases.importing.pipeline",
    "cases.normalise.pipeline",
    "celery",
    "frontend.api",
    "frontend.pages",
    "joblib",
    "numpy",
    "psycopg",
    "requests",
    "rest_framework",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    unpack_archive(ROOT / "tests/released/7f1b0d9/data.zip", folder / "annotate-data")
    assert annotate("status", cwd=folder).returncode == 0  # It migrates.
    return folder


@pytest.mark.parametrize(
    "command", ["status open", "status open --json", "export finished --format csv --out a.csv"]
)
def test_it_imports_nothing_slow(folder, command):
    done = subprocess.run(
        [sys.executable, "-c", LISTING, *command.split()],
        cwd=folder,
        env=environment(),
        capture_output=True,
        text=True,
    )
    modules = set(done.stdout.splitlines()[-1].split())
    assert "django.db.models" in modules, done.stderr
    assert modules & SLOW == set()


def test_a_server_starts_without_the_statistics(folder):
    program = "import django, sys; django.setup(); import frontend.urls; print(*sys.modules)"
    given = environment() | {"DJANGO_SETTINGS_MODULE": "annotate.settings"}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, env=given, capture_output=True, text=True
    )
    modules = set(done.stdout.split())
    assert "frontend.pages.home" in modules, done.stderr
    assert modules & {"scipy.special", "scipy.optimize", "scipy.stats", "sklearn"} == set()
