"""Calling the API as a program does."""

import json
from contextlib import contextmanager

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from annotate.accounts.credentials import set_credentials
from annotate.accounts.models import Scope
from annotate.accounts.tokens import create_token
from reviews.protocol.document import TEMPLATES
from tests.support.studies import SYSTEMS, account_of

PASSWORD = "three unrelated words"
ANSWERS = b"case,question,system,answer\nlate,Why?,One,Rest.\nlate,Why?,Two,Walk.\n"


class Program:
    def __init__(self, member, scopes=Scope.values, *, with_password=False):
        self.client, self.headers = Client(), {}
        if member:
            self.user = account_of(member)
            if with_password:
                set_credentials(self.user, "ana@example.org", PASSWORD)
            secret = create_token(self.user, "A test", scopes, 1, signed_in_freshly=True)
            self.headers = {"Authorization": f"Bearer {secret}"}

    def send(self, method, path, body=None, content_type="application/json"):
        path = path if path.startswith("/") else f"/api/v1/{path}"
        if isinstance(body, dict) and {"file", "files"} & body.keys():
            return self.client.post(path, body, headers=self.headers)
        content = body if isinstance(body, bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(
            method.upper(), path, content, content_type, headers=self.headers
        )

    def ask(self, method, path, body=None):
        reply = self.send(method, path, body)
        assert reply.status_code < 300, reply.text
        return reply.json() if reply.content else None

    def get(self, path):
        return self.ask("get", path)

    def post(self, path, body=None):
        return self.ask("post", path, body)

    def refused(self, *request, **options):
        reply = self.send(*request, **options)
        assert reply.json()["error"].keys() == {"code", "message", "problems"}
        return reply.status_code, reply.json()["error"]["code"]


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def operations(view):
    """By method. A page has none."""
    return getattr(getattr(view, "cls", None), "operations", {})


def good_body(operation, **more):
    """What the operation must be given. A new required field fails the test: add a value."""
    toml = (TEMPLATES / "pairwise.toml").read_text("utf-8")
    values = {
        "about": "item",
        "action": "pause",
        "adjudicates": True,
        "agreed_to": "0",
        "baseline": SYSTEMS[0],
        "capacity": 50,
        "currency": "EUR",
        "date": "2027-01-01",
        "prompt": "Judge it.",
        "region": "Here",
        "rubric_version": "1",
        "temperature": 0,
        "tests": {"ECG": 20},
        "cases": 1,
        "confirmation": "no",
        "digest": "0",
        "file": SimpleUploadedFile("ratings.csv", b"case,system_a,system_b,rater,winner\n"),
        "files": SimpleUploadedFile("answers.csv", ANSWERS),
        "name": "Someone",
        "option": None,
        "outcome": "rejected",
        "password": PASSWORD,
        "people": [{"name": "Someone"}],
        "phrase": "frankly",
        "marker": "◆",
        "remove": True,
        "reason": "faulty",
        "reviewers": [1],
        "revisions": 3,
        "systems": [],
        "template": "pairwise",
        "text": "Edited.",
        "toml": toml.replace("Comparison of", "Another comparison of"),
        "values": {"pair-preference": "tie"},
        "version": 1,
    } | more
    fields = operation.takes().fields.items()
    return {n: values[n] for n, field in fields if field.required or n == "reason"} or None
