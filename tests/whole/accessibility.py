from axe_playwright_python.sync_playwright import Axe

SCRIPT = Axe().axe_script
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def assert_accessible(page):
    options = {"runOnly": RULES, "resultTypes": ["violations"]}
    # Not Axe.run, which also fetches every check that passed.
    page.evaluate(SCRIPT)
    violations = page.evaluate("async (how) => (await axe.run(how)).violations", options)
    found = [(v["id"], node["html"][:200]) for v in violations for node in v["nodes"]]
    assert not found, (page.title(), found)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.title()
