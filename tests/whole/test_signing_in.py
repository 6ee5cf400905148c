"""Single sign-on and a required second factor, in Chromium, under the real security policy."""

import re

from playwright.sync_api import expect

from tests.support.authenticator import Phone
from tests.support.provider import CLIENT_ID, SECRET, running_provider
from tests.whole.accessibility import assert_accessible
from tests.whole.processes import serving

ANSWERS = "case,question,system,answer\n1,Why?,One,Rest.\n1,Why?,Two,Walk.\n"


def press(page, name, then):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).last.click()
    expect(page.get_by_role("heading", name=then, exact=True).first).to_be_visible(timeout=60_000)
    assert_accessible(page)


def test_an_invitation_is_taken_up_with_single_sign_on_and_a_second_factor(browser, tmp_path):
    (tmp_path / "answers.csv").write_text(ANSWERS)
    with running_provider() as provider:
        settings = {
            "ANNOTATE_OIDC_URL": provider.url,
            "ANNOTATE_OIDC_CLIENT_ID": CLIENT_ID,
            "ANNOTATE_OIDC_SECRET": SECRET,
            "ANNOTATE_SECOND_FACTOR": "required",
            "EMAIL_URL": "dummymail://",
        }
        with serving("start", "answers.csv", cwd=tmp_path, **settings) as server:
            page = browser.new_context(viewport={"width": 360, "height": 740}).new_page()
            refused = []
            page.on(
                "console", lambda line: "Content Security" in line.text and refused.append(line)
            )
            page.goto(server.links("reviewer")[0])
            assert_accessible(page)
            press(page, "Use single sign-on", "Set up two-step sign-in")
            phone = Phone(page.content())
            page.get_by_label("Code", exact=True).fill("000")
            press(page, "Turn on", "There is a problem")
            page.get_by_label("Code", exact=True).fill(phone.code())
            press(page, "Turn on", "Keep these recovery codes")
            codes = re.findall(r"\d{8}", page.inner_text(".codes"))
            press(page, "I have kept them", "Your studies")
            press(page, "Reviewer 1", "Set a password")
            press(page, "Change it", "Two-step sign-in")
            press(page, "Sign out", "Sign out?")
            press(page, "Sign out", "Sign in")
            press(page, "Get a link by mail", "Get a link by mail")
            page.get_by_label("Email address").fill("ana@hospital.example")
            press(page, "Send me a link", "Get a link by mail")
            expect(page.get_by_role("status")).to_contain_text("a link is on its way")
            # Any form will do for one that a reviewer sends after their session has ended.
            page.locator("form").evaluate("form => (form.action = '/review/gone/skip/')")
            press(page, "English", "Sign in to send this")
            page.goto(server.site)
            press(page, "Use single sign-on", "Enter your code")
            press(page, "Cancel", "Sign in")
            provider.forged = {"aud": "another"}
            press(page, "Use single sign-on", "Single sign-on did not work")
            assert not refused

            provider.forged = {}
            page = browser.new_context(java_script_enabled=False).new_page()
            page.goto(server.site)
            page.get_by_role("button", name="Use single sign-on").click()
            page.get_by_label("Code", exact=True).fill(codes[0])
            page.get_by_label("Code", exact=True).press("Enter")
            expect(page.get_by_role("link", name="Start reviewing")).to_be_visible()
