import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_one_module_imports_the_internals_of_allauth():
    """import-linter sees another package only as a whole."""
    importing = re.compile(r"^\s*(from|import) allauth\b.*\binternal\b", re.MULTILINE)
    found = [
        path.relative_to(ROOT).as_posix()
        for package in ("annotate", "cases", "reviews", "adjudication", "frontend")
        for path in (ROOT / package).rglob("*.py")
        if importing.search(path.read_text("utf-8"))
    ]
    assert found == ["annotate/accounts/allauth_internals.py"]
