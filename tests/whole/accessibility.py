from axe_playwright_python.sync_playwright import Axe

RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def assert_accessible(page):
    options = {"runOnly": RULES, "resultTypes": ["violations"]}
    violations = Axe().run(page, options=options).response["violations"]
    found = [(v["id"], node["html"][:200]) for v in violations for node in v["nodes"]]
    assert not found, (page.title(), found)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.title()
