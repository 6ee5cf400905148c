"""Every route and method as every role, with two studies side by side, against `rules.py`."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from string import Formatter

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotate.accounts.models import Scope, User
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from cases.models import Study
from reviews.models.collecting import Script
from tests.frontend.api.calls import Program, good_body, operations, undone
from tests.frontend.routes import routes, template_of
from tests.frontend.rules import (
    BOTH,
    EVERYONE,
    SIGNED_IN,
    STRANGERS,
    UNENROLLED,
    operation_rules,
    page_rules,
)
from tests.frontend.test_leaks import route_values, study  # noqa: F401
from tests.support.authenticator import SET_UP, enrol
from tests.support.provider import running_provider
from tests.support.studies import (
    amend_with,
    answer_file,
    coordinator,
    key_holder,
    open_study,
    reviewers,
    sign_in,
)

pytestmark = pytest.mark.django_db

METHODS = ("get", "head", "options", "post", "put", "patch", "delete")
VIEWS = {template_of(route): view for route, view in routes()}
IDS = ("member_id", "answer_id", "rule_id", "plan_id", "upload_id", "respondent_id")
MISSING = {"slug": "no-such-study", "token": "no-such-token"} | dict.fromkeys(
    [*IDS, "token_id"], 987654
)
STRICT_POLICY = {
    *("default-src 'none'", "base-uri 'none'", "frame-ancestors 'none'", "form-action 'self'"),
    *("script-src 'self'", "style-src 'self'", "img-src 'self'", "connect-src 'self'"),
}


@dataclass
class World:
    browsers: dict[str, Client]
    programs: dict[str, Program]
    values: dict[str, object]
    tokens: dict[str, str]  # by the start of the word that stands before one in a route
    other_slug: str

    def real(self, route):
        kind = re.search(r"([\w-]+)/{token}(/undo|/correct)?", route)
        name = kind and ("submitted" if kind[2] else kind[1])
        token = name and next(t for start, t in self.tokens.items() if name.startswith(start))
        return route.format(**self.values | {"token": token})

    def missing(self, route, **kept):
        return route.format(**self.values | MISSING | kept)


@pytest.fixture
def world(study, settings):  # noqa: F811
    other = Study.objects.exclude(pk=study.pk).get()
    me, colleague, *_ = reviewers(study)
    values = {name: choices[0] for name, choices in route_values(study).items()}
    both = (Role.COORDINATOR, Role.KEY_HOLDER)
    powerful = ("coordinator with the key", "removed", "yet to give a code", *UNENROLLED)
    cast = {role: add_member(study, role, *both) for role in powerful} | {
        "reviewer": me,
        "colleague": colleague,
        "observer": study.members.get(observes=True),
        "coordinator": coordinator(study),
        "key holder": key_holder(study),
        "outsider": coordinator(other),
    }
    enrol(sign_in(cast["yet to give a code"]))
    browsers = {role: sign_in(member) for role, member in cast.items()} | {"anonymous": Client()}
    programs = {role: Program(None if role in STRANGERS else cast[role]) for role in EVERYONE}
    study.members.filter(name="removed").update(removed_at=timezone.now())
    amend_with(strict := open_study(answer_file(2)), study={"second_factor": True})
    add_member(strict, "Owing", Role.OBSERVER, user=cast["owing a second factor"].user)
    User.objects.update(name="Someone")  # It is on every page.
    values |= {"member_id": colleague.pk, "token_id": me.user.api_tokens.get().pk}
    in_hand, ruling = me.assignments.get(state="open").token, me.rulings.get().token
    tokens = {
        **{"review": in_hand, "decision": in_hand, "objection": ruling, "ruling": ruling},
        "submitted": me.assignments.filter(state="submitted").last().token,
        "guess": me.guesses.first().token,
        "write": Script.objects.get(writer=me).token,
        "notice": me.notices.get().token,
        "sign-in": issue_link(reviewers(study)[3]),
    }
    with running_provider() as provider:
        for name, value in (provider.settings | {"MAIL_IS_ON": True}).items():
            setattr(settings, name, value)
        yield World(browsers, programs, values, tokens, other.slug)


@contextmanager
def noting_writes():
    writes = []

    def note(execute, sql, values, many, context):
        result = execute(sql, values, many, context)
        changed = sql.startswith(("UPDATE", "DELETE")) and context["cursor"].rowcount
        is_last_use = sql.startswith(('UPDATE "django_session', 'UPDATE "accounts_apitoken'))
        if sql.startswith("INSERT") or (changed and not is_last_use):
            writes.append(sql)
        return result

    with undone(), connection.execute_wrapper(note):
        yield writes


@dataclass(frozen=True)
class Answer:
    status: int
    headers: str
    body: bytes
    wrote: bool


def ask(world, role, method, route, address):
    """Whatever it changes is undone. Every answer must forbid caching and foreign content."""
    browser, declared = world.browsers[role], operations(VIEWS[route])
    cookies = {name: morsel.value for name, morsel in browser.cookies.items()}
    with noting_writes() as writes:
        if declared:
            body = good_body(declared[method]) if method in declared else None
            reply = world.programs[role].send(method, address, body)
        else:
            reply = getattr(browser, method)(address)
        content = reply.getvalue()
    browser.cookies.clear()
    browser.cookies.load(cookies)
    assert reply.status_code < 500 or route.startswith("/health/"), (role, method, address)
    assert "no-store" in reply["Cache-Control"], address
    assert set(reply["Content-Security-Policy"].split("; ")) == STRICT_POLICY, address
    assert (reply["X-Content-Type-Options"], reply["Referrer-Policy"]) == ("nosniff", "same-origin")
    headers = str([each for each in reply.headers.items() if each[0] != "Expires"])
    return Answer(reply.status_code, headers.replace(address, ""), content, bool(writes))


def refusals(role, route, method):
    """The statuses that turn this role away."""
    if declared := operations(VIEWS[route]):
        if role in SIGNED_IN:
            return {404 if {"head": "get"}.get(method, method) in declared else 405}
        return {401 if role in STRANGERS else 403}
    if role in SIGNED_IN:
        return {404, 405}
    return {302, 403} if method == "post" and "{token}" in route else {302}


def is_turned_away(answer):
    to_the_gate = "/sign-in/?next=" in answer.headers or SET_UP in answer.headers
    return answer.status in (401, 404, 405) or to_the_gate


def rules_of(route):
    """The roles that each method is open to."""
    if route in page_rules():
        return dict.fromkeys(METHODS, page_rules()[route])
    stated = {method: roles for method, (roles, _) in operation_rules()[route].items()}
    return dict.fromkeys(METHODS, frozenset()) | stated | {"head": stated.get("get", set())}


def test_every_route_has_a_stated_rule():
    assert {route for route, view in VIEWS.items() if not operations(view)} == set(page_rules())
    declared = {route: set(operations(view)) for route, view in VIEWS.items() if operations(view)}
    assert declared == {route: set(methods) for route, methods in operation_rules().items()}


def test_the_matrix(world):
    """One test, since building the world takes longer than most of its checks."""
    faults = []
    for check in (forbidden, allowed, side_by_side, scopes, forgeries):
        faults += [fault for route in VIEWS for fault in check(world, route)]
    assert not faults, "\n".join(faults)


def forbidden(world, route):
    """It changes nothing, and gets the very answer that a missing object gets."""
    real, absent = world.real(route), world.missing(route)
    for method, roles in rules_of(route).items():
        missing = {}
        # Of a method that nobody may use, it is enough to try the strongest role at each gate.
        for role in sorted(EVERYONE - roles if roles else {"anonymous", *UNENROLLED, *BOTH}):
            answer = ask(world, role, method, route, real)
            if (kind := (role in STRANGERS, role in UNENROLLED)) not in missing:
                missing[kind] = ask(world, role, method, route, absent)
            if answer.wrote or answer.status not in refusals(role, route, method):
                yield f"{method} {route} is open to the {role}: {answer.status}"
            elif answer != missing[kind]:
                yield f"{method} {route} tells the {role} that the object exists"


def allowed(world, route):
    """Each role gets through by some method, so the refusals were not for want of an object."""
    rules, real = rules_of(route), world.real(route)
    for role in sorted(set().union(*rules.values())):
        methods = [each for each in operations(VIEWS[route]) or METHODS if role in rules[each]]
        if all(is_turned_away(ask(world, role, method, route, real)) for method in methods):
            yield f"{route} is closed to the {role}"


def side_by_side(world, route):
    """Whoever runs the other study gets nothing by putting this one's ids under their own."""
    if not {name for _, name, *_ in Formatter().parse(route)} & set(IDS):
        return
    ids = {name: world.values[name] for name in IDS}
    for method in METHODS:
        crossed, missing = (
            ask(
                world,
                "outsider",
                method,
                route,
                world.missing(route, slug=world.other_slug, **kept),
            )
            for kept in (ids, {})
        )
        if crossed != missing or crossed.wrote:
            yield f"{method} {route} gives {crossed.status} for another study's object"


def scopes(world, route):
    for method, (roles, scope) in operation_rules().get(route, {}).items():
        role, address = min(roles), world.missing(route)
        tokens = world.programs[role].user.api_tokens
        for held in Scope.values:
            with undone():
                tokens.update(scopes=[held])
                is_refused = b"scope_missing" in ask(world, role, method, route, address).body
            is_enough = scope in (None, held) or (scope == "read" and held != "review")
            if is_refused == is_enough:
                yield f"{method} {route} is wrong about the scope {held}"


def forgeries(world, route):
    """No page takes a form from another site, and the API takes no browser's session."""
    role = min(set().union(*rules_of(route).values()) & SIGNED_IN)
    browser = Client(enforce_csrf_checks=True)
    browser.cookies.load({name: each.value for name, each in world.browsers[role].cookies.items()})
    with noting_writes() as writes:
        status = browser.post(world.real(route)).status_code
    if writes or status not in ((401, 405) if route.startswith("/api/") else (403,)):
        yield f"a forged post to {route} gets {status}"
