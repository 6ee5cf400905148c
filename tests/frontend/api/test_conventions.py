"""Errors, lists and jobs."""

import json
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command

from frontend.api.running import progress
from tests.frontend.api.calls import Program
from tests.support.studies import (
    click,
    coordinator,
    finish,
    open_study,
    reviewers,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return open_study()


@pytest.fixture
def boss(study):
    return Program(coordinator(study))


@pytest.mark.parametrize("zone", ["UTC", "America/Lima"])
def test_the_status_command_says_what_the_api_does(study, boss, data_folder, settings, zone):
    settings.TIME_ZONE = zone
    study.batches.update(deadline=date(2099, 1, 1))
    work(reviewers(study)[0], click("tie"), limit=1)
    study.batches.update(paused=True)
    call_command("status", study.slug, "--json", stdout=(said := StringIO()))
    status, reply = json.loads(said.getvalue()), boss.get(f"studies/{study.slug}/progress")
    for each in status, reply:  # It depends on the moment.
        assert each["schedule"].pop("reviews_a_day") > 0
    assert reply["blockers"]
    assert {name: status[name] for name in reply} == reply


def test_every_error_has_one_shape(study, boss, monkeypatch):
    base = f"studies/{study.slug}"
    for path in ("/api", "/api/v2/x", "nothing", f"{base}/", f"{base}/batches/{10**30}", "a%00"):
        assert boss.refused("get", path) == (404, "not_found"), path
    for method, path in (("delete", "studies"), ("options", "studies"), ("post", "schema")):
        assert boss.refused(method, path) == (405, "method_not_allowed")
    for body in (
        *(b"{", b"\xff", b"[]", b"null", b"[" * 100_000, b'{"reasn": "Misspelt."}'),
        *(b'{"reason": "a\\u0000"}', b'{"\\ud800": 1}', b'{"reason": NaN}', b'{"reason": 1e999}'),
        *(b'{"reason": %s}' % (b"9" * digits) for digits in (400, 5000)),
    ):
        assert boss.refused("post", f"{base}/interim-look", body) == (400, "invalid"), body[:20]
    for query in ("state=open", "search=%00", f"page={10**30}", "page_size=201", "format=api"):
        assert boss.refused("get", f"{base}/items?{query}") == (400, "invalid"), query
    assert boss.refused("post", f"{base}/launch?preview=true") == (400, "invalid")
    assert boss.refused("post", "studies", {"template": "pyproject.toml"}) == (400, "invalid")
    assert boss.refused("post", f"{base}/interim-look", b" " * 3_000_000) == (413, "too_large")
    unsupported = (415, "unsupported_media_type")
    assert (
        boss.refused("post", f"{base}/interim-look", b"x", content_type="text/plain") == unsupported
    )
    assert boss.refused("post", f"{base}/uploads", {}) == unsupported
    broken = {"content_type": "multipart/form-data"}
    assert boss.refused("post", f"{base}/uploads", b"x", **broken) == (400, "invalid")
    assert boss.refused("post", f"{base}/launch") == (409, "refused")
    boss.client.raise_request_exception = False
    monkeypatch.setattr(progress, "progress_for", lambda *_, **__: 1 / 0)
    assert boss.refused("get", f"{base}/progress") == (500, "server_error")


def test_missing_and_forbidden_look_the_same(study):
    me, other, _ = reviewers(study)
    program, foreign = Program(me), take_next(other).token
    Program(other)
    unopened = me.assignments.first().token
    paths = [f"studies/{study.slug}/report", "studies/none/report", "nowhere"]
    paths += [f"reviews/{token}" for token in (foreign, unopened, "none")]
    replies = [program.send("get", path) for path in paths]
    [(status, _)] = {(reply.status_code, reply.text) for reply in replies}
    assert status == 404


def test_a_list_is_paged_and_filtered(study, boss):
    for member, side in zip(reviewers(study), ["tie", "both_bad"], strict=False):
        work(member, click(side))
    address, cases = f"studies/{study.slug}/items?page_size=4&batch=1", []
    while address:
        page = boss.get(address)
        cases.append([line["case"] for line in page["results"]])
        address = page["next"]
    assert [len(each) for each in cases] == [4, 2]
    assert sorted(cases[0] + cases[1]) == [f"CASE-CANARY-{n}" for n in range(6)]
    assert boss.get(f"studies/{study.slug}/items?page=9")["results"] == []
    # Three reviewers make three pairs, and only one pair has finished its two items.
    assert boss.get(f"studies/{study.slug}/disputes")["count"] == 2


def test_a_large_report_is_a_job_and_an_old_one_says_so(study, boss, settings):
    settings.LARGE_STUDY_REVIEWS = 1
    work(reviewers(study)[0], click("tie"))
    reply = boss.send("get", f"studies/{study.slug}/exports/html")
    job = reply.json()
    assert (reply.status_code, reply["Location"], job["state"]) == (202, job["url"], "running")
    sweep("frontend")
    assert boss.get(job["url"])["state"] == "done"
    assert boss.get(job["result"])["out_of_date"] is False
    finish(study, click("tie"))
    assert boss.get(job["result"])["out_of_date"] is True
    assert boss.send("get", f"studies/{study.slug}/report").status_code == 202
