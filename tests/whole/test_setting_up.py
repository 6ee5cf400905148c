"""From an empty installation to a first review, in Chromium, by pages alone."""

from playwright.sync_api import expect

from tests.cases.importing.files import as_workbook
from tests.support.studies import ADVICE
from tests.whole.accessibility import assert_accessible
from tests.whole.processes import serving

expect.set_options(timeout=60_000)


def press(page, name):
    control = page.locator("button, a").filter(has_text=name, visible=True).first
    expect(control).to_be_visible()  # Some pages wait for a task, and refresh themselves.
    with page.expect_navigation():
        control.click()


def measure_agreement(page, site, folder):
    (sheet := folder / "ratings.csv").write_text("item,Ana,Bo,Cy\n1,no,no,yes\n2,yes,yes,no\n")
    page.goto(f"{site.rstrip('/')}/agreement/")
    page.get_by_label("Files of ratings").set_input_files(sheet)
    press(page, "See how it is read")
    page.get_by_label("Cy", exact=True).select_option("ignore")
    expect(page.locator(".figures")).to_contain_text("Raters2")
    assert_accessible(page)
    press(page, "Show the figures")
    expect(page.get_by_text("alpha is 1.00")).to_be_visible()


def test_a_coordinator_opens_a_study_on_a_wide_workbook(browser, tmp_path):
    rows = [["Answers, March"], [], ["ID", "Question", "Specialty", "Physician", "GPT-4"]]
    rows += [
        [
            n,
            f"What helps with complaint {n}?",
            "Cardiology",
            *(f"{a}, {n} days." for a in ADVICE[:2]),
        ]
        for n in range(1, 5)
    ]
    (workbook := tmp_path / "answers.xlsx").write_bytes(as_workbook(Answers=rows))
    with serving("serve", cwd=tmp_path) as server:
        page = browser.new_context().new_page()
        page.goto(server.site)
        page.get_by_label("Your name").fill("Dr Ito")
        page.get_by_label("Email").fill("ito@example.org")
        page.get_by_label("password").fill("three plain words")
        press(page, "Create the account")
        setting_up = page.url
        measure_agreement(page, server.site, tmp_path)
        page.goto(setting_up)
        expect(page.get_by_label("Physician against AI")).to_be_checked()
        press(page, "Create the study")

        press(page, "Upload the answers")
        page.locator("input[type=file]").set_input_files(workbook)
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.get_by_role("button", name="Import", exact=True)).to_be_visible()
        assert_accessible(page)
        for use, count in (("ignored", 4), ("systems", 8)):
            page.get_by_label("GPT-4").select_option(use)
            expect(page.locator(".figures")).to_contain_text(f"Answers{count}")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("4 cases, with 8 answers from 2 systems")).to_be_visible()
        expect(page.get_by_text("See what could still leak")).to_be_visible()
        assert_accessible(page)
        press(page, "Check the blinding")
        expect(page.get_by_text("Too few cases")).to_be_visible()
        press(page, "Back to the set-up")

        press(page, "Edit the form")
        page.locator("summary").filter(has_text="empathy").click()
        page.get_by_label("Question", exact=True).filter(visible=True).fill("How kind is it?")
        expect(page.get_by_role("region", name="Preview")).to_contain_text("How kind is it?")
        assert_accessible(page)
        press(page, "Save the form")

        press(page, "Invite people")
        page.get_by_label("Who?").fill("Ana\nBo\nCy")
        press(page, "Make links")
        link = page.locator(".link").first.inner_text()
        press(page, "Back to the set-up")
        press(page, "See the plan")
        page.get_by_label("Smallest difference").fill("70")
        press(page, "Save the plan")
        expect(page.get_by_text("A difference of 70% of the votes")).to_be_visible()
        assert_accessible(page)
        press(page, "Back to the set-up")
        press(page, "Try it as a reviewer")
        for _ in range(5):
            page.keyboard.press("1")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing was stored")).to_be_visible()
        press(page, "End the trial")
        press(page, "Go to the launch")
        press(page, "Launch the study")
        expect(page.get_by_text("Batch 1 has 8 reviews to go")).to_be_visible()
        expect(page.locator("meta[http-equiv=refresh]")).to_have_count(0)
        assert_accessible(page)

        reviewer = browser.new_context().new_page()
        reviewer.goto(link)
        press(reviewer, "Sign in as Ana")
        press(reviewer, "Start reviewing")
        reviewer.get_by_label("I agree").check()
        press(reviewer, "Begin")
        expect(reviewer.get_by_role("group", name="How kind is it?")).to_have_count(2)
        assert not any(word in reviewer.content() for word in ("GPT-4", "Physician", "Cardiology"))
