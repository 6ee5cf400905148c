import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # Building queries makes many short-lived objects.

ROOT = Path(__file__).parent.parent
# These are long, and repeat the queries of shorter tests that do run on PostgreSQL too.
ON_SQLITE_ALONE = (
    "test_the_matrix",
    "test_mir_2026_gives_the_published_counts",
    "test_the_craft_md_dialogues_are_reviewed_step_by_step",
    "test_no_request_crashes_the_server_or_gets_a_reply_unlike_the_schema",
    "test_whatever_happens_the_promises_hold_and_the_study_finishes_or_says_why_not",
    "test_no_route_leaks_to_any_role[locked]",
    "test_no_route_leaks_to_any_role[unblinded]",
    "test_a_planted_ranking_is_recovered_from_200_real_cases",
    "test_the_severe_findings_are_the_planted_mistakes_with_their_passages",
)


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, default=6, help="for the stateful test of a panel")
    parser.addoption("--database-only", action="store_true", help="the tests that use Django's")
    parser.addoption("--in-full", action="store_true", help="what CI has no time for; needs root")


def uses_database(item):
    return item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        left_out = () if config.getoption("--in-full") else ON_SQLITE_ALONE
        kept = [item for item in items if uses_database(item) and item.name not in left_out]
        config.hook.pytest_deselected(items=list(set(items) - set(kept)))
        items[:] = kept
    # The longest first, so that no process is left to finish one while the others idle.
    items.sort(key=lambda item: not item.path.is_relative_to(ROOT / "tests/whole"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and statistical oracles beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipping is forbidden in this run: {report.longrepr[-1]}"
    return report
