import re

from tests.conftest import ROOT

PACKAGES = ("annotate", "cases", "reviews", "adjudication", "frontend")
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, as in Debian 12, Python matches `(?:x)*+` wrongly. Write `(?>(?:x)*)`."""
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert sources
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text("utf-8"))] == []
