import hashlib
import re
from datetime import timedelta

import pytest
import time_machine
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from adjudication.lifecycle.closing import lock_study
from annotate.accounts.credentials import set_credentials
from annotate.accounts.models import ApiToken
from reviews.setup.launch import Team, draft_study
from tests.frontend.api.calls import PASSWORD, Program
from tests.support.studies import (
    account_of,
    answer_file,
    coordinator,
    open_study,
    protocol_file,
    reviewers,
    sign_in,
)

pytestmark = pytest.mark.django_db
PAGE = "/account/tokens/"
WANTED = {"name": "Dashboard", "scopes": ["read"], "days": 2}


@pytest.fixture
def study():
    yield open_study(answer_file(1))
    cache.clear()  # of wrong passwords


def make_token(client):
    return re.search(r"annotate_[\w-]{43}", client.post(PAGE, WANTED).text)[0]


def status_with(secret):
    return (
        Client().get("/api/v1/account", headers={"Authorization": f"Bearer {secret}"}).status_code
    )


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_a_token_is_shown_once_stored_as_a_hash_and_expires(study):
    client = sign_in(coordinator(study))
    assert PAGE in client.get("/account/").text
    secret = make_token(client)
    [row] = ApiToken.objects.values()
    assert row["digest"] == hashlib.sha256(secret.encode()).hexdigest()
    assert secret not in f"{row} {client.get(PAGE).text} {dict(client.session)}"
    assert (status_with(secret), status_with(row["digest"]), status_with("é")) == (200, 401, 401)
    with later(hours=47):
        assert status_with(secret) == 200
    with later(hours=49):
        assert status_with(secret) == 401


def test_only_its_owner_revokes_it_and_that_needs_no_fresh_sign_in(study):
    client = sign_in(coordinator(study))
    secret, revoke = make_token(client), f"{PAGE}{ApiToken.objects.get().pk}/revoke/"
    assert sign_in(reviewers(study)[0]).post(revoke).status_code == 404
    with later(minutes=16):
        assert "Sign in again to make a token" in client.post(PAGE, WANTED).text
        assert status_with(secret) == 200
        client.post(revoke)
    assert (status_with(secret), ApiToken.objects.count()) == (401, 0)


@pytest.mark.parametrize("fault", [{"days": 366}, {"days": 0}, {"scopes": []}, {"name": "a\tb"}])
def test_a_token_needs_a_name_a_scope_and_an_end(study, fault):
    assert "There is a problem" in sign_in(coordinator(study)).post(PAGE, WANTED | fault).text
    assert not ApiToken.objects.exists()


def test_setting_a_password_ends_every_token(study):
    program = Program(coordinator(study))
    set_credentials(program.user, "ana@example.org", PASSWORD)
    assert program.refused("get", "account") == (401, "not_authenticated")


def test_a_session_does_not_open_the_api_nor_a_token_the_pages(study):
    reply = sign_in(coordinator(study)).get("/api/v1/studies")
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    program = Program(coordinator(study))
    program.get("account")
    assert program.send("get", PAGE).status_code == 302


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        ("read", {"progress"}),
        ("manage", {"progress", "copy"}),
        ("key", {"progress", "answers"}),
        ("review", {"next"}),
    ],
)
def test_a_scope_opens_its_own_operations_and_no_more(study, scope, allowed):
    boss, reviewer = Program(coordinator(study), [scope]), Program(reviewers(study)[0], [scope])
    calls = {"progress": "get", "answers": "get", "copy": "post", "next": "post"}
    for name, method in calls.items():
        reply = (reviewer if name == "next" else boss).send(method, f"studies/{study.slug}/{name}")
        assert reply.status_code in ((200, 201) if name in allowed else (403,)), name


def test_a_protocol_is_no_way_to_the_systems_without_the_scope_for_the_key():
    draft = draft_study(answer_file(1), protocol_file(), Team())
    program, protocol = Program(coordinator(draft), ["manage"]), f"studies/{draft.slug}/protocol"
    toml = program.get(protocol)["toml"] + "[systems.Guessed]\nbaseline = true\n"
    assert program.refused("put", protocol, {"toml": toml}) == (403, "scope_missing")


def test_unblinding_takes_the_password_and_shares_the_limit_of_the_sign_in(study):
    lock_study(study, None, "Stopped.")
    unblind, right = f"studies/{study.slug}/unblind", {"password": PASSWORD}
    assert Program(coordinator(study)).refused("post", unblind, right) == (403, "wrong_password")
    set_credentials(account_of(coordinator(study)), "ana@example.org", PASSWORD)
    program = Program(coordinator(study))
    for _ in range(5):
        assert program.refused("post", unblind, {"password": "wrong"}) == (403, "wrong_password")
    assert program.refused("post", unblind, right) == (429, "too_many_attempts")
    assert "Too many" in Client().post("/sign-in/", {"login": "ana@example.org", **right}).text
    assert program.get(f"studies/{study.slug}")["state"] == "locked"
    with later(minutes=6):
        assert program.post(unblind, right)["state"] == "unblinded"
