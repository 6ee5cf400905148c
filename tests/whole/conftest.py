"""Chromium, PostgreSQL and Redis: throwaway copies on loopback, or a skip that says why not."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.services import postgresql_server, redis_server


@pytest.fixture(scope="module")
def browser():
    # The shell has the same engine, and does not draw a window with its toolbar for every page.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def postgresql():
    with postgresql_server() as server:
        yield server.url


@pytest.fixture
def redis():
    with redis_server() as server:
        yield server.url
