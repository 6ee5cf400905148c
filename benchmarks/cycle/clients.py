"""Signed-in reviewers over HTTP, light enough to share two cores with the server."""

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from random import Random
from statistics import fmean, quantiles
from threading import Event
from urllib.parse import urlencode

_ITEM = re.compile(r'data-draft="(/review/[\w-]+/)draft/"')
_CSRF = re.compile(r'name="csrfmiddlewaretoken" value="(\w+)"')
_UNTOUCHED = {"pair-reason": "", "mark-side": "a", "mark-quote": "", "mark-comment": ""}
_SCRIPT = "/static/scripts/drafts.js"
_SLIP = 0.15  # With it, about one item in four is disputed.


class Reviewer:
    def __init__(self, port: int, seed: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.cookies: dict[str, str] = {}
        self.chance, self.page, self.address = Random(seed), "", ""
        self.scripted = True

    def go(self, address: str, **fields: str) -> None:
        """With fields, post the present page's form. Redirects are followed, as by a browser."""
        headers = {"Cookie": "; ".join(f"{name}={v}" for name, v in self.cookies.items())}
        body = None
        if fields:
            body = urlencode(
                {"csrfmiddlewaretoken": _CSRF.findall(self.page)[0], **fields}
            ).encode()
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self.connection.request("POST" if fields else "GET", address, body, headers)
        reply = self.connection.getresponse()
        self.page, self.address = reply.read().decode(), address
        for cookie in reply.headers.get_all("Set-Cookie", ()):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        if reply.status == 302:
            self.go(reply.headers["Location"])
        elif reply.status != 200:
            raise RuntimeError(f"The server answered {reply.status}.")

    def autosave(self) -> None:
        page, choice = self.page, {"pair-preference": "a", "changed": "pair-preference"}
        self.go(_ITEM.findall(page)[0] + "draft/", active="1", **choice)
        self.page = page

    def cycle(self) -> float:
        """In seconds. A page with no item on it is an error."""
        # Every answer ends with a number of its own. The higher is better, but for a slip.
        left, right = map(int, re.findall(r"Come back in (\d+) days", self.page))
        choice = "ab"[(right > left) != (self.chance.random() < _SLIP)]
        address = _ITEM.findall(self.page)[0]
        fields = _UNTOUCHED | {"pair-preference": choice}
        if self.scripted:
            fields |= {"active": "1", "showing": address.split("/")[2]}
        start = time.perf_counter()
        if self.scripted and _SCRIPT in self.page:  # It asks first whether the server is there.
            self.connection.request("HEAD", _SCRIPT)
            self.connection.getresponse().read()
        self.go(address, **fields)
        if not _ITEM.search(self.page):
            raise RuntimeError(f"{self.address} has no item.")
        return time.perf_counter() - start


@dataclass(frozen=True)
class Run:
    cycles: list[float]
    seconds: float

    @property
    def mean(self) -> float:
        """In milliseconds. A median would hide the cycles that open a dispute."""
        return 1000 * fmean(self.cycles)

    @property
    def rate(self) -> float:
        return len(self.cycles) / self.seconds

    def __add__(self, other: "Run") -> "Run":
        return Run(self.cycles + other.cycles, self.seconds + other.seconds)

    def percentile(self, percent: int) -> float:
        return 1000 * quantiles(self.cycles, n=100)[percent - 1]

    def __str__(self) -> str:
        median, p95, p99 = map(self.percentile, (50, 95, 99))
        return (
            f"{len(self.cycles):5} cycles, {self.rate:5.1f} a second; mean {self.mean:5.1f} ms, "
            f"median {median:5.1f}, p95 {p95:5.1f}, p99 {p99:5.1f}"
        )


def one_at_a_time(panel: Sequence[Reviewer], cycles: int) -> Run:
    start = time.perf_counter()
    times = [panel[n % len(panel)].cycle() for n in range(cycles)]
    return Run(times, time.perf_counter() - start)


def all_at_once(
    panel: Sequence[Reviewer],
    seconds: float,
    pace: float = 0,
    is_over: Callable[[], bool] = lambda: False,
) -> Run:
    """At a `pace`, an item takes from half to one and a half times as long, and is autosaved."""
    start, stop = time.perf_counter(), Event()

    def work(reviewer: Reviewer) -> list[float]:
        times, pause = [], reviewer.chance.uniform(0, pace)
        while not stop.wait(pause * 0.8):
            if pace:
                reviewer.autosave()
            if not stop.wait(pause * 0.2):
                times.append(reviewer.cycle())
            pause = pace * reviewer.chance.uniform(0.5, 1.5)
        return times

    with ThreadPoolExecutor(len(panel)) as pool:
        working = [pool.submit(work, reviewer) for reviewer in panel]
        while time.perf_counter() < start + seconds and not is_over():
            time.sleep(0.1)
        stop.set()
    return Run([t for each in working for t in each.result()], time.perf_counter() - start)
