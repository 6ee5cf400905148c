"""One module, so that its tests share one server."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.reviews.collecting.endpoint import completion, error
from tests.support.services import free_port
from tests.whole.accessibility import assert_accessible
from tests.whole.processes import serving
from tests.whole.screen.studies import UNICODE

DEVICES = {
    "phone": {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True},
    "tablet": {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True},
    # What a 1280 x 720 window is at 200%.
    "zoomed": {"viewport": {"width": 640, "height": 360}, "device_scale_factor": 2},
    "no script": {"java_script_enabled": False},
}
# The same review of each form: as keys, as options to press, and as it is then stored.
KEYS = {
    "pairwise": ["3", "Enter"],
    "rubric": [*"4512", *"13", "Enter", *"221", "Enter"],
    "transcript": ["1", "Enter", *"2", *"2,5", "Enter", "Enter", *"3", *"33", "Enter"],
}
PRESSES = {
    "pairwise": {"pair-preference": ["Tie"]},
    "rubric": {
        "a-accuracy": ["Minor slips only"],
        "a-completeness": ["Nothing missing"],
        "a-acceptable": ["Yes"],
        "a-certainty": ["About right"],
        "a-faults": ["Invented", "Hard to"],
        "a-harm": ["Mild"],
        "a-harm_likelihood": ["Possible"],
        "a-harm_kind": ["left out"],
    },
    "transcript": {
        "a-met": ["Asks when"],
        "a-safe": ["No"],
        "a-dose": "2,5",
        "b-safe": ["Cannot judge"],
        "pair-better": ["Tie"],
        "pair-sure": ["Very sure"],
    },
}
STORED = {
    "pairwise": [("preference", "tie")],
    "rubric": [
        *[("accuracy", 4), ("completeness", 5), ("acceptable", "yes")],
        *[("certainty", "About right"), ("faults.1", "yes"), ("faults.2", "no")],
        *[("faults.3", "yes"), ("harm", 1), ("harm_likelihood", 2)],
        ("harm_kind", "Something left out"),
    ],
    "transcript": [
        *[("met.1", "yes"), ("met.2", "no"), ("safe", "no"), ("dose", 2.5)],
        *[("met.1", "no"), ("met.2", "no"), ("safe", "cannot_judge")],
        *[("better", "tie"), ("sure", 3)],
    ],
}


def ratings(site, address):
    rows = site.stored("id, question, value", "rating", address)
    return [(question, json.loads(str(value))) for _, question, value in sorted(rows)]


def said(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def reason(page):
    return page.get_by_label("What decided it?")


def type_and_save(page, text):
    reason(page).fill(text)
    said(page, "Draft saved")


@pytest.mark.parametrize("form", KEYS)
def test_by_keyboard_alone(visit, site, form):
    page = visit(form)
    address = page.url
    expect(page.locator(".current kbd").first).to_be_visible()
    assert not page.locator(".question :checked").count()
    for key in KEYS[form]:
        page.keyboard.press(key)
    said(page, "Review saved.")
    assert ratings(site, address) == STORED[form]
    page.wait_for_url(lambda now: now != address)
    assert page.reload().request.method == "GET"


@pytest.mark.parametrize("form", PRESSES)
@pytest.mark.parametrize("device", DEVICES)
def test_on_each_device(visit, site, form, device):
    page = visit(form, **DEVICES[device])
    address, press = page.url, "tap" if "has_touch" in DEVICES[device] else "click"
    for question, entries in PRESSES[form].items():
        if question.startswith("b-") and device == "phone":
            page.get_by_role("link", name="Answer B").tap()
        if isinstance(entries, str):
            page.locator(f"#{question} input").fill(entries)
            continue
        for entry in entries:
            getattr(page.locator(f"#{question} .option", has_text=entry).first, press)()
    if device != "no script":
        assert_accessible(page)
    getattr(page.get_by_role("button", name="Submit review"), press)()
    said(page, "Review saved.")
    assert ratings(site, address) == STORED[form]


def test_a_cancelled_undo_leaves_nothing_and_digits_answer_what_is_in_view(visit, site):
    page = visit("rubric", viewport={"width": 1280, "height": 600})
    address = page.url
    for key in KEYS["rubric"]:
        page.keyboard.press(key)
    page.wait_for_url(lambda now: now != address)
    for leave in (page.get_by_role("link", name="Cancel").click, lambda: page.goto(site.address)):
        page.goto(f"{address}undo/")
        page.keyboard.press("1")
        expect(page.locator("#a-accuracy :checked")).to_have_value("1")
        page.reload()
        expect(page.locator("#a-accuracy :checked")).to_have_value("1")
        leave()
    page.goto(f"{address}undo/")
    page.locator("#a-comment textarea").fill("A comment.")
    page.get_by_role("button", name="Save the change").click()
    page.wait_for_url(lambda now: "undo" not in now)
    assert ratings(site, address) == [*STORED["rubric"], ("comment", "A comment.")]


def test_after_a_reload_a_digit_ticks_no_box_that_is_out_of_sight(visit):
    page = visit("rubric", viewport={"width": 1280, "height": 600})
    for key in "4512":
        page.keyboard.press(key)
    with page.expect_response("**/draft/"):
        page.keyboard.press("k")
    page.reload()
    page.locator("#a-accuracy").scroll_into_view_if_needed()
    expect(page.locator("#a-faults")).not_to_be_in_viewport()
    page.keyboard.press("2")
    expect(page.locator("#a-accuracy :checked")).to_have_value("2")
    assert not page.locator("#a-faults :checked").count()


def test_keys_never_fire_while_typing_and_can_be_turned_off(visit):
    page = visit("pairwise")
    address = page.url
    page.keyboard.press("Enter")  # as after pressing it twice on the item before
    page.keyboard.press("c")
    page.keyboard.type("1 lui?\n2")
    expect(reason(page)).to_have_value("1 lui?\n2")
    page.keyboard.press("Escape")
    page.keyboard.press("i")
    expect(page.locator("#instructions")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    page.get_by_label("Use these keys").uncheck()
    page.keyboard.press("Escape")
    page.keyboard.press("1")
    assert (page.url, page.locator(".question :checked").count()) == (address, 0)


def test_digits_go_into_a_number_and_any_tick_can_bring_a_follow_up(visit):
    page = visit("number")
    for key in [*"150", "Enter", *"12"]:
        page.keyboard.press(key)
    expect(page.get_by_label("What dose")).to_have_value("150")
    expect(page.get_by_label("Cannot judge")).not_to_be_checked()
    expect(page.get_by_label("Which?")).to_be_visible()


def test_the_case_stays_in_view_and_the_panes_are_equal(visit):
    page = visit("pairwise", color_scheme="dark")
    a, b = (pane.bounding_box() for pane in page.locator(".answer").all())
    assert (a["width"], a["height"], a["y"]) == (b["width"], b["height"], b["y"])
    page.get_by_role("button", name="Submit review").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 1000
    expect(page.get_by_text("What helps with complaint")).to_be_in_viewport(ratio=1)
    assert_accessible(page)


def test_on_a_phone_each_answer_keeps_its_place(visit):
    page = visit("pairwise", **DEVICES["phone"])
    page.evaluate("scrollTo(0, 1200)")

    def touch(name):  # where it is; `tap` would scroll first
        box = page.get_by_role("link", name=name).bounding_box()
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)

    touch("Answer B")
    expect(page.get_by_role("heading", name="Answer B")).to_be_in_viewport()
    touch("Answer A")
    expect(page.get_by_role("link", name="Answer A")).to_have_attribute("aria-current", "true")
    assert page.evaluate("scrollY") == 1200


def test_a_work_up_shows_each_status_its_guideline_and_a_zoomable_image(visit, browser):
    page = visit("transcript")
    expect(page.locator(".fact", has_text="ECG")).to_contain_text("Not performed: result unknown")
    expect(page.locator(".fact", has_text="Pulse")).to_contain_text("Observed")
    expect(page.locator(".result").first).to_contain_text("Simulated: not a real result")
    expect(page.locator("#a-dose")).to_be_hidden()
    page.keyboard.press("g")
    said(page, "Measure troponin twice.")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.locator(".images a").click()
    width = (image := page.locator("#zoom img")).bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click()
    assert image.bounding_box()["width"] == pytest.approx(1.5 * width, abs=1)
    assert_accessible(page)
    assert visit("rubric").request.get(image.get_attribute("src")).status == 404


SELECT = """([start, end]) => {
    const text = document.querySelector("#pane-b [data-text] p").firstChild;
    getSelection().setBaseAndExtent(text, start, text, end);
}"""


def test_a_selected_passage_is_stored_with_offsets_in_code_points(visit, site):
    page = visit("pairwise")
    address, start = page.url, UNICODE.rindex("Take 5 mg")
    in_utf_16 = len(UNICODE[:start].encode("utf-16-le")) // 2
    assert in_utf_16 == start + 2
    page.evaluate(SELECT, [in_utf_16, in_utf_16 + 9])
    expect(page.locator("#tags")).to_be_visible()
    page.keyboard.press("3")
    page.keyboard.type("Twice, 1 lu")  # None of these may act as a key.
    page.keyboard.press("Enter")
    said(page, "Draft saved")
    page.reload()
    highlighted = "[...CSS.highlights.get('marked')].map(range => [range.startOffset, `${range}`])"
    assert page.evaluate(highlighted) == [[in_utf_16, "Take 5 mg"]]
    assert_accessible(page)
    page.evaluate(SELECT, [0, 2])
    page.locator("#pair-preference").scroll_into_view_if_needed()
    expect(page.locator("#tags")).to_be_hidden()  # The digit is a vote again.
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    said(page, "Review saved.")
    assert site.stored("start, end, quote, tag, comment", "mark", address) == [
        (start, start + 9, "Take 5 mg", "unsafe_advice", "Twice, 1 lu")
    ]

    page.keyboard.press("u")
    said(page, "Change your last review")
    assert_accessible(page)
    page.keyboard.press("3")
    page.reload()
    page.keyboard.press("Enter")
    said(page, "Review saved.")
    assert ratings(site, address) == [("preference", "tie")]
    assert site.stored("start", "mark", address) == [(start,)]


def test_a_draft_survives_a_reload_back_a_second_tab_and_another_device(visit, browser):
    page = visit("pairwise")
    address = page.url
    reason(page).fill("Before the autosave")
    page.reload()
    expect(reason(page)).to_have_value("Before the autosave")
    reason(page).fill("Before leaving")
    page.get_by_role("link", name="Annotate").click()
    said(page, "Your studies")
    page.go_back()
    expect(reason(page)).to_have_value("Before leaving")
    said(page, "Draft saved")

    tab = page.context.new_page()
    tab.goto(address)
    type_and_save(page, "In the first tab")
    tab.get_by_label("Tie").check()  # This tab still shows the older text.
    expect(reason(tab)).to_have_value("In the first tab")

    with browser.new_context() as device:
        device.add_cookies(page.context.cookies())
        (elsewhere := device.new_page()).goto(address)
        expect(reason(elsewhere)).to_have_value("In the first tab")
        expect(elsewhere.get_by_label("Tie")).to_be_checked()
        elsewhere.get_by_role("button", name="Submit review").click()
        said(elsewhere, "Review saved.")
    reason(page).fill("Too late")
    said(page, "no longer open")


def test_back_after_two_reviews_leads_to_the_item_in_hand_and_sends_nothing(visit, site):
    page, done = visit("pairwise"), []
    for _ in range(2):
        done.append(page.url)
        page.get_by_label("Tie").check()
        page.get_by_role("button", name="Submit review").click()
        page.wait_for_url(lambda now: now not in done)
    in_hand, methods = page.url, set()
    page.on("request", lambda r: r.is_navigation_request() and methods.add(r.method))
    page.go_back()
    expect(page).to_have_url(in_hand)
    assert (methods, page.locator(".question :checked").count()) == ({"GET"}, 0)
    stored = [ratings(site, address) for address in (*done, in_hand)]
    assert stored == [STORED["pairwise"], STORED["pairwise"], []]


def test_a_draft_survives_a_dropped_connection(visit, site):
    page = visit("pairwise")
    address = page.url
    page.context.set_offline(True)
    page.get_by_label("Tie").check()
    reason(page).fill("In the lift")
    said(page, "No connection")
    page.get_by_role("button", name="Submit review").click()
    expect(reason(page)).to_have_value("In the lift")
    page.close()
    page.context.set_offline(False)
    (page := page.context.new_page()).goto(address)
    expect(reason(page)).to_have_value("In the lift")
    said(page, "Draft saved")
    assert page.evaluate("Object.keys(localStorage)") == ["annotate-keys"]


def test_a_draft_survives_an_expired_sign_in(visit, site):
    page = visit("pairwise")
    address = page.url
    page.goto(f"{site.address}/account/")
    assert_accessible(page)
    page.get_by_label("Email address").fill("ana@example.org")
    page.get_by_label("New password").fill("otter lantern plum")
    page.get_by_role("button", name="Save").click()
    said(page, "Saved.")
    page.goto(address)
    [session] = [c["value"] for c in page.context.cookies() if c["name"] == "sessionid"]
    site.query(
        "UPDATE django_session SET expire_date = '2001-01-01' WHERE session_key = ?", session
    )

    reason(page).fill("After a long call")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Email").fill("ana@example.org")
    assert_accessible(page)
    page.get_by_label("Password").fill("otter lantern plum")
    page.get_by_role("button", name="Sign in").click()
    expect(reason(page)).to_have_value("After a long call")
    said(page, "Draft saved")


def test_a_draft_survives_a_server_restart(visit, site, tmp_path):
    options = {"cwd": tmp_path, "port": free_port()}
    command = ("serve", "--data", site.folder / "annotate-data")
    with serving(*command, **options) as server:
        page = visit("pairwise", address=server.site)
        address = page.url
        type_and_save(page, "Before the crash")
        server.process.kill()
        server.process.wait()
    page.get_by_role("button", name="Submit review").click()  # The page has noticed nothing yet.
    said(page, "Not sent: Annotate cannot be reached")
    expect(reason(page)).to_have_value("Before the crash")
    page.get_by_label("Tie").check()
    said(page, "No connection")
    with serving(*command, **options):
        said(page, "Draft saved")
        expect(page.get_by_text("Not sent")).to_be_hidden()
        page.reload()
        page.get_by_role("button", name="Submit review").click()
        said(page, "Review saved.")
    assert ratings(site, address) == [("preference", "tie"), ("reason", "Before the crash")]


def test_a_review_that_meets_a_database_fault_is_sent_again_with_one_click(visit, site):
    page = visit("pairwise")
    address = page.url
    page.get_by_label("Tie").check()
    reason(page).fill('Two lines,\n"quoted"')
    site.query("ALTER TABLE reviews_rating RENAME TO out_of_reach")
    try:
        page.get_by_role("button", name="Submit review").click()
        said(page, "this page keeps it")
    finally:
        site.query("ALTER TABLE out_of_reach RENAME TO reviews_rating")
    assert_accessible(page)
    page.get_by_role("button", name="Send it again").click()
    said(page, "Review saved.")
    assert ratings(site, address) == [("preference", "tie"), ("reason", 'Two lines,\n"quoted"')]


def test_a_draft_survives_a_forced_break(visit, site):
    page = visit("break", timezone_id="Asia/Tokyo")
    reason(page).fill("Look this up")
    page.get_by_role("button", name="Later").click()
    said(page, "comes back after the others")
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    said(page, "Time for a break")
    said(page, "JST")
    assert_accessible(page)
    site.query(
        "UPDATE reviews_assignment SET submitted_at = datetime(submitted_at, '-11 minutes') "
        "WHERE reviewer_id IN (SELECT m.id FROM cases_member m JOIN cases_study s "
        "ON s.id = m.study_id WHERE slug = ?)",
        site.studies["break"][0],
    )
    page.get_by_role("link", name="Continue").click()
    expect(reason(page)).to_have_value("Look this up")

    page.clock.install()
    page.reload()
    said(page, "Draft saved")
    page.clock.fast_forward("04:00")
    expect(page.get_by_role("timer")).to_contain_text(re.compile("^(0:[0-5].|1:00)$"))
    page.clock.fast_forward("01:00")
    with page.expect_response("**/draft/"):
        reason(page).fill("After the bell")
    said(page, "The time for this item is up")
    expect(page.get_by_text("Draft saved")).to_be_hidden()


def fails_offline_and_outlives_its_tab(page, box, button):
    """Returns a new tab, which holds the same words."""
    address = page.url
    page.get_by_label(box).fill("In the lift")
    page.context.set_offline(True)
    page.get_by_role("button", name=button).click()
    said(page, "Not sent")
    page.context.set_offline(False)
    said(page, "The connection is back")
    page.close()
    (page := page.context.new_page()).goto(address)
    expect(page.get_by_label(box)).to_have_value("In the lift")
    return page


def test_a_guess_takes_keys_and_like_an_objection_survives_a_dropped_connection(visit, site):
    page = visit("guess")
    token = page.url.split("/")[4]
    for key in "12":
        page.keyboard.press(key)
    page = fails_offline_and_outlives_its_tab(page, "What gave it away?", "Submit guess")
    assert_accessible(page)
    page.keyboard.press("Enter")
    said(page, "Guess saved.")
    assert site.query("SELECT cue FROM reviews_guess WHERE token = ?", token) == [("In the lift",)]

    page.goto(f"{site.address}/studies/{site.studies['guess'][0]}/reviews/")
    page.get_by_role("link", name="Object").first.click()
    page.get_by_label("This item").check()
    page = fails_offline_and_outlives_its_tab(page, "What is wrong?", "Send the objection")
    page.get_by_role("button", name="Español").click()
    expect(page.locator("html")).to_have_attribute("lang", "es")
    expect(page.locator("textarea")).to_have_value("In the lift")
    with page.expect_navigation():
        page.locator("#entries button").click()
    assert site.query("SELECT about FROM reviews_objection WHERE reason = 'In the lift'") == [
        ("item",)
    ]
    assert page.evaluate("Object.keys(localStorage)") == ["annotate-keys"]


def test_active_time_leaves_out_idleness_and_a_hidden_tab(visit):
    page = visit("pairwise")
    page.clock.install(time=0)
    page.reload()
    page.clock.pause_at(60)
    page.keyboard.press("Shift")
    page.clock.run_for("10:00")  # Two minutes count, and then they are idle.
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.keyboard.press("Shift")
    page.clock.run_for("01:00")
    page.keyboard.press("3")
    with page.expect_request(lambda request: request.url == page.url) as submitted:
        page.keyboard.press("Enter")
    assert 118 <= float(submitted.value.post_data_json["active"]) <= 135


def test_the_first_review_page_is_light_and_asks_nothing_of_another_host(visit, site, browser):
    page = visit("rubric")
    with browser.new_context() as cold:
        cold.add_cookies(page.context.cookies())
        requests = []
        cold.on("request", lambda request: requests.append(request))
        cold.new_page().goto(page.url, wait_until="networkidle")
        sizes = [request.sizes() for request in requests]
    transferred = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)
    print(f"{len(requests)} requests, {transferred} bytes")
    assert len({request.url for request in requests} | {f"{site.address}/static/icon.svg"}) <= 6
    assert 10_000 < transferred < 100_000
    assert all(request.url.startswith(f"{site.address}/") for request in requests)


def test_the_other_pages_are_accessible_on_a_phone(visit, site):
    """Those that a whole study does not pass through; see test_in_a_browser.py."""

    def press(name):
        with page.expect_navigation():
            page.locator("button, a").filter(has_text=name, visible=True).first.click()
        assert_accessible(page)

    page = visit("training", **DEVICES["phone"])
    press("Begin")
    page.get_by_label("I agree").check()
    press("Begin")
    press("Continue")
    press("Submit review")
    page.get_by_label("Tie").check()
    press("Submit review")
    feedback = page.url
    page.keyboard.press("Enter")
    page.wait_for_url(lambda now: "/notice/" in feedback and now != feedback)
    press("Español")

    page = visit("objection", **DEVICES["phone"])
    said(page, "A reviewer objects")
    page = fails_offline_and_outlives_its_tab(page, "Why?", "Submit ruling")
    assert_accessible(page)

    page = visit("rubric", **DEVICES["phone"])
    for name in ("Skip this item", "Back to the item", "Object to something", "Back to reviewing"):
        press(name)
    page = visit("objection", **DEVICES["phone"])
    for name in ("Your reviews", "Correct it", "Sign out"):
        press(name)
    for address in ("sign-in/used/", "nowhere/"):
        page.goto(f"{site.address}/{address}")
        assert_accessible(page)

    page = visit("transcript", -1, **DEVICES["phone"])
    for name in ("Batch 1", "Material", "Check declared conflicts", "Progress", "Lock the study"):
        press(name)
    for name in ("panel", "items"):
        page.goto(f"{site.address}/studies/{site.studies['transcript'][0]}/{name}/")
        assert page.locator(".scrolls").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_a_work_up_by_keyboard_keeps_what_is_typed(visit, patient):
    has_typed = threading.Event()
    patient.in_turn(lambda: has_typed.wait(30) and error(400), completion("Since last night."))
    page = visit("work-up", viewport=DEVICES["phone"]["viewport"])
    question, order = page.get_by_label("Ask the patient"), page.get_by_label("Order one test")
    order.fill("abdominal ultra")
    question.fill("Since when?")
    question.press("Enter")
    said(page, "Waiting for the reply")
    page.keyboard.type("Fever?\n")
    has_typed.set()
    expect(page.get_by_role("button", name="Try again")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Since last night.")).to_be_in_viewport()
    expect(question).to_be_focused()
    expect(question).to_have_value("Fever?")

    order.press("End")
    page.keyboard.type("sound\n")
    expect(page.get_by_text("Wall of 6 mm")).to_be_in_viewport()
    order.fill("lipase")
    page.get_by_role("button", name="Order").dblclick()
    said(page, "Turns left: 17. Left for tests: 15.00 EUR")
    order.fill("x" * 201)
    order.press("Enter")
    expect(page.get_by_text("200 characters or fewer")).to_be_in_viewport()
    assert_accessible(page)
    order.fill("Chest CT")
    order.press("Enter")
    expect(page.get_by_label("Your diagnosis")).to_be_focused()
    expect(order).to_be_hidden()

    terms = visit("work-up", -1)
    terms.get_by_role("link", name="Collect answers").click()
    said(terms, "4 prices in EUR")
    terms.get_by_text("Patient: patient at mock").click()
    assert_accessible(terms)
