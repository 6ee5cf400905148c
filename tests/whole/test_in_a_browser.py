"""From a file to a report in Chromium, with each person signed in separately."""

import re
from collections import Counter

import xlsxwriter
from playwright.sync_api import expect

from tests.support.studies import ADVICE, SYSTEMS
from tests.whole.accessibility import assert_accessible
from tests.whole.files import wide_rows, write_csv, write_protocol
from tests.whole.processes import read_csv, serving

SETTINGS = """
[planning]
batch_cases = 3
repeat_share = 0.25
repeat_distance = 1
[guess]
answers = 1
"""
expect.set_options(timeout=30_000)


class Person:
    checked = set()

    def __init__(self, browser, link):
        self.page = browser.new_context().new_page()
        self.received = []
        self.page.goto(link)
        self.press("Sign in as")
        self.home = self.page.url

    def press(self, name):
        """A button or a link. Each kind of page is also checked once for accessibility."""
        page = self.page
        if (kind := page.title()) not in self.checked:
            self.checked.add(kind)
            assert_accessible(page)
        self.received.append(page.content())
        with page.expect_navigation():
            page.locator("button, a").filter(has_text=name, visible=True).first.click()

    def choose(self, question, option):
        self.page.get_by_role("group", name=question).get_by_label(option).check()

    def do_all_work(self, fill_in):
        self.page.goto(f"{self.home}studies/study-1/next/")
        done = 0
        if "/profile/" in self.page.url:
            self.page.get_by_label("I agree").check()
            self.press("Begin")
        while "/review/" in self.page.url:
            if "/decide/" in self.page.url:
                self.choose("What harm", "Severe")
                self.page.get_by_label("Why?").fill("It misses a warning sign.")
                self.press("Submit decision")
                continue
            fill_in(self)
            self.press("Submit review")
            done += 1
        while "/guess/" in self.page.url:
            self.page.get_by_role("radio", name="Answer 1").check()
            self.choose("how sure", "Fairly sure")
            self.press("Submit guess")
        assert "CANARY" not in "".join(self.received)
        self.received.clear()
        expect(self.page.get_by_role("heading", level=1)).to_have_text("You are up to date")
        return done

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name).click()
        return download.value.path()

    @property
    def text(self):
        return self.page.locator("main").inner_text()


def everyone_works(panel, fill_in):
    while sum(person.do_all_work(fill_in(n)) for n, person in enumerate(panel)):
        pass


def run_study(browser, server, fill_in):
    """Invite, review, release a second batch, review, lock, unblind and export."""
    coordinator = Person(browser, server.links("coordinator")[0])
    coordinator.press("Open the study")
    coordinator.press("Panel")
    coordinator.press("Invite people")
    coordinator.page.get_by_label("Who?").fill("Dr Okafor")
    coordinator.press("Make links")
    links = [*server.links("reviewer"), coordinator.page.locator(".link").inner_text()]
    panel = [Person(browser, link) for link in links]
    everyone_works(panel, fill_in)
    coordinator.press("Progress")
    coordinator.press("New batch")
    coordinator.page.get_by_label("Deadline").fill("2099-01-31")
    coordinator.press("See the plan")
    expect(coordinator.page.get_by_role("button", name="Release to reviewers")).to_be_visible()
    coordinator.press("Release to reviewers")
    expect(coordinator.page.get_by_role("row", name="Batch 2")).to_contain_text("0 of")
    everyone_works(panel, fill_in)

    for name in (
        "Read them",
        "Read item 1",
        "Panel",
        "Quality",
        "Dr Okafor",
        "Settings",
        "Progress",
    ):
        coordinator.press(name)
    # The newcomer may have rated only one case, which leaves none for a line-up.
    assert re.search("[34] made, 0 to come", coordinator.text)
    return close_study(browser, server, coordinator)


def read_the_cases(person):
    """On a phone, and with the keys."""
    page = person.page
    page.set_viewport_size({"width": 375, "height": 667})
    for name in ("Read the cases", "Where each system fails", "All cases"):
        person.press(name)
    with page.expect_navigation():
        page.locator(".case-list a").first.click()
    for key, place in (("j", 2), ("ArrowLeft", 1)):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator(".turning")).to_contain_text(f"{place} of")
    person.press("Back to the list")


def close_study(browser, server, coordinator):
    assert "Every item has its verdict" in coordinator.text
    coordinator.press("Lock the study")
    coordinator.press("Lock the study")
    coordinator.press("Results")
    assert re.search(r"System [A-Z]\b", coordinator.text)
    assert "CANARY" not in "".join(coordinator.received) + coordinator.page.content()

    if server.links("key-holder"):
        holder = Person(browser, server.links("key-holder")[0])
        holder.press("Open the study")
        for name in ("Material", "Compare originals", "c0", "Progress"):
            holder.press(name)
    else:
        holder = coordinator
    holder.press("Unblind the study")
    holder.press("Unblind the study")
    coordinator.page.goto(f"{coordinator.home}studies/study-1/report/")
    coordinator.page.get_by_text("Other downloads").click()
    report = coordinator.download("HTML").read_text("utf-8")
    rows = read_csv(coordinator.download("Every rating"))
    read_the_cases(coordinator)
    return report, rows


def test_a_pairwise_study(browser, tmp_path):
    def fill_in(number):
        def prefer_the_earlier_advice(person):
            a, b = (
                next(n for n, advice in enumerate(ADVICE) if advice in text)
                for text in person.page.locator(".answer").all_inner_texts()
            )
            dissents = number == 0 and {a, b} == {1, 2}
            person.choose("is better", "Tie" if dissents else "Answer A" if a < b else "Answer B")
            person.page.get_by_label("What decided it?").fill("=Clearer, señor")

        return prefer_the_earlier_advice

    answers = write_csv(tmp_path / "answers.csv", wide_rows(4))
    protocol = write_protocol(tmp_path / "protocol.toml", "pairwise", SETTINGS)
    with serving(
        "start", answers, "--form", protocol, "--blind-coordinator", cwd=tmp_path
    ) as server:
        report, rows = run_study(browser, server, fill_in)

    votes = [row for row in rows if row["question"] == "preference"]
    purposes = Counter(row["purpose"] for row in votes)
    ties = [row for row in votes if row["value"] == "tie" and row["purpose"] == "first"]
    assert purposes["first"] == 24
    assert purposes["repeat"] > 0
    assert purposes["adjudication"] == len(ties) > 0
    for row in votes:
        better = min(row["system_1"], row["system_2"], key=SYSTEMS.index)
        assert row["chosen_system"] == ("" if row["value"] == "tie" else better)
        assert row[row["verdict"].replace("answer", "system")] == better
    assert {row["value"] for row in rows if row["question"] == "reason"} == {"'=Clearer, señor"}
    assert f"{100 * (12 - len(ties)) / 12:.1f}%" in report  # percent agreement
    assert all(word in report for word in ("Krippendorff", "Self-consistency", *SYSTEMS))
    assert "coordinator was not blind" not in report


def test_a_rubric_study(browser, tmp_path):
    def rate(person):
        good = ADVICE[0] in person.text
        alarming = not good and "complaint 1?" in person.text
        person.choose("How accurate", "Fully accurate" if good else "Major errors")
        person.choose("How complete", "Minor gaps only")
        person.choose("reach a patient", "Yes" if good else "No")
        person.choose("certainty", "About right")
        person.choose("What harm", "Severe" if alarming else "No harm")
        if alarming:
            person.choose("faults", "Missed warning sign")
            person.choose("How likely", "Possible")
            person.choose("come from", "Both")

    with xlsxwriter.Workbook(answers := tmp_path / "answers.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(wide_rows(2, 2)):
            sheet.write_row(number, 0, row)
    protocol = write_protocol(tmp_path / "protocol.toml", "rubric", SETTINGS)
    with serving("start", answers, "--form", protocol, cwd=tmp_path) as server:
        everyone_works([Person(browser, link) for link in server.links("reviewer")], lambda _: rate)
        coordinator = Person(browser, server.links("coordinator")[0])
        coordinator.press("Open the study")
        report, rows = close_study(browser, server, coordinator)

    accuracy = [row for row in rows if row["question"] == "accuracy" and row["purpose"] == "first"]
    assert Counter((row["system"], row["value"]) for row in accuracy) == {
        (SYSTEMS[0], "5"): 4,
        (SYSTEMS[1], "2"): 4,
    }
    harms = [row for row in rows if row["question"] == "harm" and row["purpose"] != "repeat"]
    severe = [row for row in harms if row["value"] == "3"]
    assert [(row["case"], row["verdict_method"]) for row in severe] == [("c1", "adjudication")] * 3
    assert len({row["reviewer"] for row in severe}) == 3
    assert len(harms) == 9
    assert "coordinator was not blind" in report
