"""The manual's example as it stands, and the viewer, against the real program."""

import re
import subprocess
import sys
import time

import requests

from tests.conftest import ROOT
from tests.support.studies import ADVICE, SYSTEMS
from tests.whole.accessibility import assert_accessible
from tests.whole.files import wide_rows, write_csv
from tests.whole.processes import annotate, environment, serving, skip_migrating

PASSWORD = "three unrelated words"


def post_form(session, address, **fields):
    session.get(address).raise_for_status()
    return session.post(address, fields | {"csrfmiddlewaretoken": session.cookies["csrftoken"]})


def local_session():
    session = requests.Session()
    session.trust_env = False
    return session


def program_of(session, site, *scopes):
    page = post_form(session, f"{site}/account/tokens/", name="Test", scopes=scopes, days=1)
    secret = re.search(r"annotate_[\w-]{43}", page.text)[0]
    session.cookies.clear()
    session.headers["Authorization"] = f"Bearer {secret}"
    return secret


def review(session, site):
    """One step, if there is one. This reviewer always prefers the first system's advice."""
    reply = session.post(f"{site}/api/v1/studies/study-1/next").json()
    if reply["url"]:
        shown, body = session.get(site + reply["url"]).json(), {"option": None}
        if reply["step"] == "consent":
            body = {"digest": shown["digest"]}
        elif reply["step"] == "review":
            [side] = [a["side"] for a in shown["item"]["answers"] if ADVICE[0] in str(a)]
            body = {"values": {"pair-preference": side}}
        session.post(site + reply["url"], json=body).raise_for_status()


def test_the_example_in_the_manual_runs_a_study_from_file_to_report(tmp_path):
    [example] = re.findall(
        r"```python\n(.*?)```",
        (ROOT / "docs/reference/commands-and-api.md").read_text("utf-8"),
        re.S,
    )
    write_csv(tmp_path / "answers.csv", wide_rows(3, systems=2))
    with serving("serve", cwd=tmp_path) as server:
        site, owner = server.site, local_session()
        post_form(owner, f"{site}/welcome/", name="Dee", email="d@example.org", password=PASSWORD)
        given = environment(
            ANNOTATE_SITE=site,
            ANNOTATE_TOKEN=program_of(owner, site, "manage", "key"),
            ANNOTATE_PASSWORD=PASSWORD,
            no_proxy="127.0.0.1",
        )
        script = subprocess.Popen(
            [sys.executable, "-c", example],
            cwd=tmp_path,
            env=given,
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            assert script.stdout.readline() == "Answers found: 6\n"
            panel = [local_session() for _ in range(3)]
            for session in panel:
                post_form(session, script.stdout.readline().split()[-1])
                program_of(session, site, "review")
            give_up = time.monotonic() + 120
            while script.poll() is None and time.monotonic() < give_up:
                for session in panel:
                    review(session, site)
                time.sleep(0.1)
            assert script.poll() == 0
        finally:
            script.kill()
            script.communicate()
        assert SYSTEMS[0] in (tmp_path / "report.html").read_text("utf-8")
        counts = owner.get(f"{site}/api/v1/studies/study-1/progress").json()["counts"]
        assert (counts["settled"], counts["disputes"], counts["guesses_made"]) == (3, 0, 6)


def test_a_token_made_on_its_page_works_in_the_viewer_under_the_strict_policy(browser, tmp_path):
    skip_migrating(tmp_path / "annotate-data")
    annotate("create", cwd=tmp_path)
    with serving("serve", cwd=tmp_path) as server, browser.new_context() as context:
        page, complaints, fetched = context.new_page(), [], []
        page.goto(annotate("links", "study-1", cwd=tmp_path).stdout.split()[-1])
        page.locator("main button").first.click()
        page.goto(f"{server.site}/account/tokens/")
        page.get_by_label("Name").fill("Viewer")
        page.get_by_label("Read: progress").check()
        page.get_by_role("button", name="Make the token").click()
        secret = page.locator(".link code").inner_text()
        assert_accessible(page)

        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("request", lambda request: fetched.append(request.url))
        reply = page.goto(f"{server.site}/api/v1/")
        assert not re.search("unsafe|data:", reply.headers["content-security-policy"])
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").fill(secret)
        page.locator(".auth-container button[type=submit]").click()
        page.locator(".close-modal").click()
        page.get_by_text("Your studies", exact=True).click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        page.locator(".live-responses-table").get_by_text('"study-1"').wait_for()
        assert complaints == []
        assert all(address.startswith(server.site) for address in fetched)
