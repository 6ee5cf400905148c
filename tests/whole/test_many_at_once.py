import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from tests.whole.files import wide_rows, write_csv, write_protocol
from tests.whole.processes import BIN, environment, exported_ratings, serving
from tests.whole.visitor import Visitor

SETTINGS = """
[planning]
repeat_distance = 1
repeat_share = 0.3
[breaks]
items_a_sitting = 100
[guess]
when = "never"
"""


def pytest_generate_tests(metafunc):
    """In CI, `faults/` has the whole study with real Redis and workers."""
    in_full = metafunc.config.getoption("--in-full")
    metafunc.parametrize("set_up", ["embedded", *["production"] * in_full])


@pytest.fixture
def embedded():
    return {}


@pytest.fixture
def production(postgresql, redis, tmp_path):
    """The services of docker-compose.yml, with its worker command."""
    settings = {
        "DATABASE_URL": postgresql,
        "REDIS_URL": redis,
        "ANNOTATE_SECRET_KEY": "0123456789abcdef" * 2,
    }
    command = [BIN / "celery", "--app", "annotate", "worker", "--concurrency", "2"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(**settings)) as worker:
        yield settings
        worker.terminate()


def double_click_through(visitor, chance):
    """Do all the work there is, sending each review twice at once. Returns how many there were."""
    done = 0
    address, page = visitor.next_item()
    with ThreadPoolExecutor(2) as clicks:
        while "/review/" in address:
            choice = {"pair-preference": chance.choice(["a", "b", "tie"]), "reason": "By lot."}
            both = [clicks.submit(visitor.post, address, page, **choice) for _ in range(2)]
            done += "/decide/" not in address
            address, page = [click.result() for click in both][-1]
    return done


def test_twenty_reviewers_who_double_click_leave_exactly_two_first_reviews(
    set_up, request, tmp_path
):
    settings = request.getfixturevalue(set_up)
    answers = write_csv(tmp_path / "answers.csv", wide_rows(10))
    protocol = write_protocol(tmp_path / "protocol.toml", "pairwise", SETTINGS)
    options = ("--form", protocol, "--reviewers", 20)
    with (
        serving("start", answers, *options, cwd=tmp_path, **settings) as server,
        ThreadPoolExecutor(20) as pool,
    ):
        panel = list(pool.map(Visitor, server.links("reviewer")))
        chances = [Random(n) for n in range(20)]
        acknowledged = 0
        while done := sum(pool.map(double_click_through, panel, chances)):
            acknowledged += done
        server.process.kill()  # What was acknowledged must already be on disk.
        server.process.wait()

    rows = exported_ratings(tmp_path, **settings)
    assert len(rows) == acknowledged
    assert len({row["reviewer"] for row in rows}) == 20
    by_item = defaultdict(list)
    for row in rows:
        if row["purpose"] != "repeat":
            by_item[row["item"]].append(row)
    assert len(by_item) == 30
    for opinions in by_item.values():
        differ = len({row["value"] for row in opinions if row["purpose"] == "first"}) > 1
        assert Counter(row["purpose"] for row in opinions) == Counter(first=2, adjudication=differ)
        assert len({row["reviewer"] for row in opinions}) == len(opinions)
        methods = {1: "agreement", 2: "majority", 3: "adjudication"}
        assert opinions[0]["verdict_method"] == methods[len({row["value"] for row in opinions})]
