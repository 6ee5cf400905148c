import io
import json
import logging
import sys
import threading
import warnings
from importlib import import_module

import pytest
from django.conf import settings
from django.db import IntegrityError, transaction
from django.test import Client

from annotate.operations.json_logs import JsonLines, log_what_python_prints
from cases.membership.links import issue_link
from cases.models.sealed import System
from reviews.tasks import plan_batch
from tests.support.studies import SYSTEMS, open_study, reviewers, take_next

pytestmark = pytest.mark.django_db

SECRET = SYSTEMS[0]


@pytest.fixture
def log(caplog):
    """The lines so far, which must hold no canary."""
    caplog.set_level(logging.INFO, "frontend")
    caplog.set_level(logging.INFO, "annotate")
    handler = logging.StreamHandler(written := io.StringIO())
    handler.setFormatter(JsonLines())
    logging.root.addHandler(handler)

    def lines(*secrets):
        assert not [each for each in ("CANARY", *secrets) if each in written.getvalue()]
        return [json.loads(line) for line in written.getvalue().splitlines()]

    yield lines
    logging.root.removeHandler(handler)


def test_a_request_is_logged_by_its_route_and_never_its_address(log):
    reviewer = reviewers(open_study())[0]
    client, link, token = Client(), issue_link(reviewer), take_next(reviewer).token
    client.post(f"/sign-in/{link}/")
    client.get(f"/review/{token}/?note={SECRET}")
    client.generic("CANARY", f"/{SECRET}/")
    client.get("/", headers={"Host": SECRET})
    client.get(f"{settings.STATIC_URL}scripts/drafts.js")
    reviewer.refresh_from_db()
    requests = [line for line in log(link, token, "canary") if line["message"] == "request"]
    assert [(line["method"], line["route"], line["status"]) for line in requests] == [
        ("POST", "/sign-in/<slug:token>/", 302),
        ("GET", "/review/<slug:token>/", 200),
        (None, None, 404),
        ("GET", None, 400),
    ]
    assert requests[1]["account"] == reviewer.user_id


def test_a_failing_page_is_logged_without_the_exception_s_words(log, monkeypatch):
    monkeypatch.setattr("frontend.server.health._reply", lambda _: int(SECRET))
    Client(raise_request_exception=False).get("/health/live/")
    failure, request = log()
    assert failure["error"]["type"] == "builtins.ValueError"
    assert any(frame.startswith("frontend.server.health:") for frame in failure["error"]["at"])
    assert (request["level"], request["status"]) == ("ERROR", 500)


def test_a_database_error_keeps_its_code_and_loses_the_row(log):
    study = open_study()
    with pytest.raises(IntegrityError) as raised, transaction.atomic():
        System.objects.create(study=study, name=SECRET, code="new")
    logging.getLogger("cases.key").error("Failed: %s", raised.value, exc_info=raised.value)
    [line] = log()
    assert line["message"] == "Failed: IntegrityError"
    assert line["error"]["cause"]["code"] in ("23505", "SQLITE_CONSTRAINT_UNIQUE")


def test_a_library_s_message_keeps_only_its_fixed_text_and_numbers(log):
    library = logging.getLogger("waitress")
    library.error("Serving %s took %d tries", SECRET, 3)
    library.error(f"Serving {SECRET}")
    library.error("%(name)s failed", {"name": SECRET})
    assert [line["message"] for line in log()] == [
        "Serving [withheld] took 3 tries",
        "[withheld]",
        "[withheld] failed",
    ]
    mistaken = logging.makeLogRecord({"name": "cases.key", "msg": "%d", "args": (SECRET,)})
    assert json.loads(JsonLines().format(mistaken))["message"] == "%d"


@pytest.mark.filterwarnings("always::UserWarning")
def test_a_warning_is_logged_by_its_kind_and_place(log, monkeypatch):
    for module, hook in (sys, "excepthook"), (threading, "excepthook"), (warnings, "showwarning"):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    log_what_python_prints()
    warnings.warn_explicit(SECRET, UserWarning, "library.py", 7)
    assert [line["message"] for line in log()] == ["UserWarning at library.py:7"]


def test_a_failing_task_is_named_without_its_arguments(log):
    import_module("annotate.operations.tasks")  # as a worker does
    plan_batch.apply([SECRET])
    failure, task = log()
    assert failure["task"] == task["task"] == "reviews.tasks.plan_batch"
    assert (failure["error"]["type"], task["state"]) == ("builtins.ValueError", "FAILURE")
