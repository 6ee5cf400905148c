"""Schemathesis tries every operation where it succeeds. API_EXAMPLES=200 searches further."""

import os
from collections import Counter
from dataclasses import replace

import pytest
import requests
import schemathesis
from django.core import signals
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from PIL import Image
from schemathesis import GenerationMode, checks

from adjudication.disputes.completion import complete_review
from adjudication.external.imported.importing import import_ratings
from adjudication.lifecycle.closing import lock_study, unblind_by_command
from adjudication.lifecycle.retiring import archive_study
from annotate.accounts.credentials import set_credentials
from cases.blinding.decisions import add_rule
from cases.material.chart import Chart
from cases.material.parts import Part
from cases.models import Answer
from frontend.api.schema import openapi_document
from reviews.batches.creation import create_batch
from reviews.collecting.owed import estimate
from reviews.collecting.writers import ask_clinicians
from reviews.guessing.guesses import call_for_guesses
from reviews.models import Objection
from reviews.models.collecting import Respondent
from reviews.models.respondent_kinds import Kind
from reviews.objections.raising import raise_objection
from reviews.objections.routing import take_up_objection
from reviews.panel.profiles import consent_digest
from reviews.protocol.document import Protocol
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToDecide
from reviews.setup.drafting import new_study
from reviews.setup.launch import Team, draft_study
from reviews.uploads.steps import receive_files
from tests.frontend.api.calls import ANSWERS, PASSWORD, Program, good_body, operations, undone
from tests.frontend.routes import choices_for, routes, template_of
from tests.reviews.collecting.studies import begin, listing
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    coordinator,
    open_study,
    protocol_file,
    reviewers,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db


def test_the_schema_is_valid_and_guesses_nothing():
    validate_schema(openapi_document())
    assert not GENERATOR_STATS


def worked_up(file):
    turns = Part("clinician", "Since when?"), Part("patient", "Monday.")
    return replace(
        file,
        cases=tuple(replace(case, chart=Chart("Since Monday.")) for case in file.cases),
        answers=tuple(replace(a, parts=(*turns, Part("final", a.text))) for a in file.answers),
    )


@pytest.fixture
def scene(tmp_path, settings):
    """Studies in every state: who can call, real ids for the routes, and values for the bodies."""
    Image.new("RGB", (4, 4)).save(image := tmp_path / "image.png")
    held = {(0, 1): f"Since `{SYSTEMS[1].lower()}` gives 5 mg."}
    study = open_study(
        answer_file(9, texts=held, images=(image,)),
        team=Team(4),
        planning={"batch_cases": 6},
        blinding={"interim_looks": True},
        guess={"when": "end", "answers": 1},
    )
    boss = Program(coordinator(study))
    set_credentials(boss.user, "boss@example.org", PASSWORD)
    boss, team = Program(coordinator(study)), Team(coordinator_account=boss.user)
    pilot = protocol_file(study={"pilot": True})
    marked = {(n, 0): "Rest ◆ today." for n in range(3)}
    draft = draft_study(answer_file(3, texts=marked), pilot, team)
    empty = new_study(boss.user, pilot.protocol).study
    planned = open_study(answer_file(3), team=team, planning={"batch_cases": 1})
    create_batch(planned, None, 1, preview=True)
    pictured = answer_file(1, images=(image,))
    locked, archived = (open_study(file, team=team) for file in (worked_up(pictured), pictured))
    for each in (locked, archived):
        lock_study(each, None, "Stopped.")
    unblind_by_command(archived)
    archive_study(archived, None)
    add_rule(coordinator(study), "kindly")
    upload = receive_files(draft, None, [("late.csv", [ANSWERS])])
    sweep("reviews", "cases")

    # In one study a third expert is at the second stage, and in the other a reviewer is at work.
    disputed = open_study(answer_file(1))
    for member, side in zip([*reviewers(disputed)] * 2, ["tie", "both_bad", "a"] * 2, strict=True):
        while assignment := take_next(member):
            complete_review(assignment, click(side)(assignment))
    [(expert, hearing)] = [
        (m, step) for m in reviewers(disputed) if isinstance(step := next_step(m), ToDecide)
    ]
    me, other, *_ = reviewers(study)
    _, done = work(me, click("a"), limit=2)
    in_hand = take_next(me)
    foreign = next(
        a for a in work(other, click("a")) if not me.assignments.filter(item=a.item).exists()
    )
    raise_objection(foreign, "item", "It makes no sense.")
    take_up_objection(study, Objection.objects.get(), me)
    call_for_guesses(coordinator(study))
    own = [in_hand, done, me.guesses.first(), me.rulings.get(), me.notices.create(title="Hello")]

    answer = Answer.objects.get(state="held", case__study=study)
    ratings = f"case,system_a,system_b,rater,winner\n{{}},{SYSTEMS[0]},{SYSTEMS[1]},Ana,a\n"
    unplanned = study.cases.filter(items=None).exclude(pk=answer.case_id).first()
    (earlier := tmp_path / "ratings.csv").write_text(
        ratings.format(unplanned.label).replace("Ana", "Bo")
    )
    import_ratings(study, None, earlier)
    settings.ENDPOINTS = {"mock": "http://127.0.0.1:9/v1"}  # No collector runs here.
    begin(listing(planned, "Asked"))
    listing(draft, "Listed")
    writing = draft_study(answer_file(1), pilot, team)
    ask_clinicians(coordinator(writing), [reviewers(writing)[0].pk], {"name": "Doctors"})
    ids = {
        "slug": [each.slug for each in (study, draft, planned, locked, archived, empty, writing)],
        "token": [*(each.token for each in own), hearing.token],
        "number": [1, 2],
        "respondent_id": [Respondent.objects.get(name="Listed").pk],
        "case": [1],
        "member_id": [reviewers(study)[3].pk],
        "answer_id": [answer.pk],
        "rule_id": [study.blinding_rules.get().pk],
        "upload_id": [upload.pk],
        "extension": ["csv"],
    }

    verdicts = f"case,system_a,system_b,verdict\n{unplanned.label},{SYSTEMS[0]},{SYSTEMS[1]},A\n"
    writers = {"ask_clinicians": draft, "change_writers": writing}
    terms = estimate(draft, None, Kind.MODELS).terms

    def body(operation):
        name = operation.handler.__name__
        file = verdicts if name == "import_verdicts" else ratings.format(unplanned.label)
        return good_body(
            operation,
            version=answer.latest_id,
            confirmation=draft.slug,
            digest=consent_digest(Protocol(**study.protocol)),
            reviewers=[member.pk for member in reviewers(writers.get(name, study))],
            file=SimpleUploadedFile("ratings.csv", file.encode()),
            agreed_to=terms,
            **{"toml": "[systems]"} if name == "list_respondents" else {},
        )

    return [boss, Program(me), Program(expert)], ids, body


@pytest.fixture
def schema():
    """As Django's own test client does, this keeps the test's connection open."""
    application = get_wsgi_application()

    def from_loopback(environ, start_response):  # The limit on passwords needs an address.
        for signal in (signals.request_started, signals.request_finished):
            signal.disconnect(close_old_connections)  # Each time: that client connects it again.
        return application(environ | {"REMOTE_ADDR": "127.0.0.1"}, start_response)

    loaded = schemathesis.openapi.from_wsgi("/api/v1/schema", from_loopback)
    checks.load_all_checks()
    yield loaded
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)
    cache.clear()  # of wrong passwords


def test_no_request_crashes_the_server_or_gets_a_reply_unlike_the_schema(scene, schema):
    programs, ids, body = scene
    examples, statuses = int(os.environ.get("API_EXAMPLES", 3)), Counter()
    wanted = [
        checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]

    def where_it_succeeds(described, method, route, operation):
        """It is tried with every id, so also in each state that must refuse it."""
        for program in programs:
            successes = []
            for chosen in choices_for(route, ids):
                with undone():
                    reply = program.send(method, described.path.format(**chosen), body(operation))
                    seen = as_seen(reply, method)
                described.Case(path_parameters=chosen).validate_response(seen, checks=wanted)
                successes += [chosen] * (reply.status_code < 300)
            if successes:
                return program, successes[0]
        pytest.fail(f"{method} {route} succeeds nowhere in the scene")

    def fuzz(described, mode, program, chosen):
        @settings(
            max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(described.as_strategy(mode, path_parameters=chosen, headers=program.headers))
        def attempt(case):
            with undone():
                reply = case.call_and_validate(checks=wanted, headers=program.headers)
            statuses[reply.status_code] += 1

        attempt()

    for route, view in routes():
        for method, operation in operations(view).items():
            described = schema[template_of(route)][method]
            program, chosen = where_it_succeeds(described, method, route, operation)
            for mode in GenerationMode if operation.takes().fields else []:
                fuzz(described, mode, program, chosen)
    print(f"Statuses: {dict(statuses)}")


def as_seen(reply, method):
    sent = requests.Request(method, "http://localhost/").prepare()
    headers = {name.lower(): [value] for name, value in reply.headers.items()}
    return schemathesis.Response(reply.status_code, headers, reply.getvalue(), sent, 0.0, True)
