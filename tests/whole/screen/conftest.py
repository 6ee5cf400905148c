import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.reviews.collecting.endpoint import mock_endpoint
from tests.whole.processes import environment, serving, skip_migrating

expect.set_options(timeout=30_000)


class Site:
    def __init__(self, folder, address, studies):
        self.folder, self.address, self.studies = folder, address, studies

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.folder / "annotate-data/annotate.sqlite3")) as database:
            rows = database.execute(sql, values).fetchall()
            database.commit()
            return rows

    def stored(self, columns, table, page_address):
        """Of the latest revision of the review that was made on that page."""
        return self.query(
            f"SELECT {columns} FROM reviews_{table} WHERE review_id = (SELECT max(r.id) FROM "
            "reviews_review r JOIN reviews_assignment a ON a.id = r.assignment_id WHERE token = ?)",
            page_address.split("/")[4],
        )


@pytest.fixture(scope="module")
def patient():
    with mock_endpoint() as mock:
        yield mock


@pytest.fixture(scope="module")
def site(tmp_path_factory, patient):
    folder = tmp_path_factory.mktemp("site")
    endpoints = {"ANNOTATE_ENDPOINTS": f"mock={patient.url}"}
    settings = {"ANNOTATE_DATA": str(folder / "annotate-data"), **endpoints}
    skip_migrating(folder / "annotate-data")
    made = subprocess.run(
        [sys.executable, "-m", "tests.whole.screen.studies", folder],
        cwd=ROOT,
        env=environment(DJANGO_SETTINGS_MODULE="annotate.settings", **settings),
        capture_output=True,
        text=True,
    )
    assert made.returncode == 0, made.stderr
    with serving("serve", cwd=folder, expected={"OperationalError"}, **endpoints) as server:
        yield Site(folder, server.site, json.loads(made.stdout))


@pytest.fixture
def visit(browser, site):
    """Signs in someone new, and goes to their work. No page may fail or break its policy."""
    contexts, faults = [], []

    def as_next_person(study, place=0, address=site.address, **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        slug, tokens = site.studies[study]
        page.goto(f"{address}/sign-in/{tokens.pop(place)}/")
        with page.expect_navigation():
            page.locator("main button").first.click()
        page.goto(f"{address}/studies/{slug}/" + "next/" * (place == 0))
        return page

    yield as_next_person
    for context in contexts:
        context.close()
    assert not faults
