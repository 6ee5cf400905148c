"""The manual's links lead somewhere, and the README lists all of its pages."""

import re
from collections import Counter

import pytest

from tests.conftest import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links_in(page):
    for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        if not target.startswith("https://"):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in counts.items() for n in range(count)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_and_the_paths_that_it_names_exist(page):
    for path, anchor in links_in(page):
        assert path.exists()
        assert not anchor or anchor in anchors_in(path), (path.name, anchor)
    packages = "annotate|cases|reviews|adjudication|frontend|tests|benchmarks"
    named = re.findall(rf"`((?:{packages})/[\w/.]*)`", prose_of(page))
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {path for path, _ in links_in(ROOT / "README.md")} >= {*MANUAL}
    shown = {path for page in PAGES for path, _ in links_in(page)}
    assert shown >= {*(ROOT / "docs/pictures").iterdir()}
