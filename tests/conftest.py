import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.built_once import monkeypatches
from tests.support.tiers import in_the_usual_run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, default=3, help="for the stateful test of a panel")
    parser.addoption("--database-only", action="store_true", help="the tests that use Django's")
    parser.addoption("--in-full", action="store_true", help="what CI has no time for; needs root")


def uses_database(item):
    return item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    kept, on_postgresql = items, config.getoption("--database-only")
    if on_postgresql:
        kept = [item for item in kept if uses_database(item)]
    if not config.getoption("--in-full"):
        kept = in_the_usual_run(kept, on_postgresql)
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept
    # The longest first, so that no process is left to finish one while the others idle.
    items.sort(key=lambda item: not item.path.is_relative_to(ROOT / "tests/whole"))


def pytest_collection_finish():
    gc.freeze()  # What has been imported stays, so no collection needs to look at it again.


@pytest.fixture(autouse=True)
def _patches_are_known(monkeypatch):
    monkeypatches[:] = [monkeypatch]


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and statistical oracles beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture
def data_folder(settings, tmp_path_factory):
    """For commands that run on the tests' own database."""
    folder = settings.DATA_FOLDER = tmp_path_factory.mktemp("data")
    settings.SECRET_KEY_FILE, settings.DATABASE_FILE = folder / "secret-key", None
    settings.KEY_IS_IN_FOLDER = True
    settings.SECRET_KEY_FILE.write_text(settings.SECRET_KEY)
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipping is forbidden in this run: {report.longrepr[-1]}"
    return report
