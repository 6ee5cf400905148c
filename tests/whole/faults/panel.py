"""Signed-in reviewers at work over HTTP, who note what they sent and what they were told."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from urllib.parse import urljoin

import requests

from tests.support.hidden_fields import hidden_entries
from tests.support.services import wait_until
from tests.support.studies import ADVICE, SYSTEMS
from tests.whole.visitor import Visitor, address_of

NO_REPLY = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)


@dataclass(frozen=True)
class Sent:
    reviewer: int
    case: str
    systems: frozenset
    chosen: str  # a system, or "" for a tie


class Stopped(Exception):
    pass


class Panel:
    """They submit as many reviews as they are allowed, so that the work outlasts the faults."""

    def __init__(self, links, lot):
        self.visitors, self.lot = [Visitor(link) for link in links], lot
        self.acknowledged, self.refused = {}, {}  # by the text in the review, which is unique
        self.troubles = Counter()
        self.slowest, self.dawdler = 0, None
        self.stopping = threading.Event()
        self.permits, self.allowed = threading.Semaphore(0), 0

    @contextmanager
    def at_work(self):
        self.reviewers = [Reviewer(self, *each) for each in enumerate(self.visitors)]
        with ThreadPoolExecutor(len(self.reviewers)) as pool:
            self.running = [pool.submit(reviewer.work) for reviewer in self.reviewers]
            try:
                yield self
            finally:
                self.stopping.set()

    def wait_until(self, condition, what):
        def holds():
            for reviewer in self.running:
                if reviewer.done():
                    reviewer.result()  # Raises what went wrong for them.
            return condition()

        return wait_until(holds, what)

    def is_idle(self):
        return all(reviewer.address == reviewer.next_page for reviewer in self.reviewers)

    def someone_with_an_item(self):
        return next((each for each in self.reviewers if "data-draft=" in each.page), None)

    def allow(self, reviews):
        self.allowed += reviews
        self.permits.release(reviews)

    def get_busy(self):
        """Returns while reviews are on their way."""
        some = len(self.acknowledged) + self.lot // 4
        self.allow(self.lot)
        self.wait_until(lambda: len(self.acknowledged) >= some, "reviews came in")

    def catch_up(self):
        self.wait_until(lambda: len(self.acknowledged) == self.allowed, "all reviews were in")

    def carry_on(self):
        """A lot of reviews goes in, and nobody notices a thing."""
        before = self.troubles.total()
        self.allow(self.lot)
        self.catch_up()
        assert self.troubles.total() == before, self.troubles

    def run_into(self, trouble, times=4):
        enough = self.troubles[trouble] + times
        self.allow(len(self.visitors))
        self.wait_until(lambda: self.troubles[trouble] >= enough, f"reviewers met with {trouble}")

    def go_to_the_end(self):
        self.dawdler = None
        self.allow(10_000)
        self.wait_until(lambda: all(each.done() for each in self.running), "all had stopped")
        self.wait_until(lambda: True, "none had failed")

    @contextmanager
    def unlimited(self):
        permits, self.permits = self.permits, threading.Semaphore(10_000)
        yield
        self.permits, self.allowed = permits, len(self.acknowledged)


class Reviewer:
    def __init__(self, panel, number, visitor):
        self.panel, self.number, self.chance = panel, number, Random(number)
        self.next_page = f"{visitor.home}studies/study-1/next/"
        self.address, self.page = visitor.next_item()
        self.session = requests.Session()
        self.session.trust_env, self.session.cookies = False, visitor.cookies

    def work(self):
        try:
            while "This study has closed" not in self.page:
                if self.address.endswith("/decide/"):
                    self.submit({"pair-preference": "tie", "reason": "Neither is better."})
                elif "data-draft=" not in self.page:
                    self.pause(0.5)
                    self.show(self.request("GET", self.next_page))
                elif self is not self.panel.dawdler and self.panel.permits.acquire(blocking=False):
                    self.review()
                else:
                    self.pause(0.05)
        except Stopped:
            pass

    def review(self):
        shown = sorted((self.page.find(a), s) for a, s in zip(ADVICE, SYSTEMS, strict=False))
        left, right = (system for place, system in shown if place >= 0)
        choice, chosen = self.chance.choice([("a", left), ("b", right), ("tie", "")])
        case = "c" + re.search(r"complaint (\d+)", self.page)[1]
        sent = Sent(self.number, case, frozenset([left, right]), chosen)
        text = f"Dose {self.chance.getrandbits(48)} µg"
        troubles = self.panel.troubles.total()
        entered = {"pair-preference": choice, "pair-reason": text}
        if self.number % 2:  # As the page's script does. The reply is then the next item itself.
            entered["showing"] = self.address.split("/")[-2]
        if self.submit(entered) == 409:
            assert "This study is locked" in self.page
            assert text in self.page
            self.panel.refused[text] = sent
        else:
            # An error page in between may have swallowed the message.
            assert "Review saved" in self.page or self.panel.troubles.total() > troubles, self.page
            self.panel.acknowledged[text] = sent

    def submit(self, entered):
        """What was answered is never sent again, since that would hide its loss."""
        form = {name: values[:1] for name, values in hidden_entries(self.page).items()}
        reply = self.request("POST", self.address, form | {k: [v] for k, v in entered.items()})
        self.show(reply)
        return reply.status_code

    def show(self, reply):
        while reply.is_redirect:
            reply = self.request("GET", urljoin(reply.url, reply.headers["Location"]))
        assert reply.status_code in (200, 409), (reply.status_code, reply.url, reply.text)
        self.address, self.page = address_of(reply.url, reply.text), reply.text

    def request(self, method, address, form=None):
        """Like a person: reload when there is no reply, and take the offer to send it again."""
        while True:
            try:
                reply = self.session.request(
                    method, address, data=form, allow_redirects=False, timeout=80
                )
            except NO_REPLY:
                self.panel.troubles["no reply"] += 1
            else:
                self.panel.slowest = max(self.panel.slowest, reply.elapsed.total_seconds())
                if reply.status_code != 503:
                    return reply
                assert "Annotate is unavailable for now" in reply.text
                assert ("Send it again" if form else "Try again") in reply.text
                assert hidden_entries(reply.text) == (form or {})
                self.panel.troubles["a form to send again" if form else "a page to reload"] += 1
            self.pause(0.3)

    def pause(self, seconds):
        if self.panel.stopping.wait(seconds):
            raise Stopped
