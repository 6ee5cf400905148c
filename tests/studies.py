"""Studies for tests, made by the functions that the product itself uses."""

from random import Random

from django.conf import settings
from django.test import Client

from adjudication.closing import lock_study, unblind_study
from adjudication.completion import complete_review
from annotate.celery import app
from cases.importing import AnswerFile, AnswerRow, CaseRow
from cases.links import issue_link, use_link
from cases.models.sealed import Source
from reviews.launch import Team, draft_study, launch
from reviews.models import Assignment
from reviews.protocol import Protocol, ProtocolFile, load_protocol
from reviews.queue import ToReview, next_step

SYSTEMS = ("ZEBRA-CANARY-7", "OKAPI-CANARY-3", "TAPIR-CANARY-9")
ADVICE = ("Rest and drink water", "See a doctor this week", "Try a warm compress")
NO_BREAKS = {"items_a_sitting": 100_000, "items_a_day": 100_000}
FINE_RUBRIC = {
    "a-accuracy": ["4"],
    "a-completeness": ["4"],
    "a-acceptable": ["yes"],
    "a-certainty": ["About right"],
    "a-harm": ["0"],
}


def answer_file(cases=6, systems=SYSTEMS[:2], texts=None, images=()):
    """Each system gives its own advice, so a test can tell from a page who is on which side."""
    labels = [f"CASE-CANARY-{n}" for n in range(cases)]
    return AnswerFile(
        tuple(
            CaseRow(
                label, f"What helps with complaint {n}?", label, {"site": "SITE-CANARY"}, images
            )
            for n, label in enumerate(labels)
        ),
        tuple(
            AnswerRow(label, system, (texts or {}).get((n, s), f"**{ADVICE[s]}** for {n} days."))
            for n, label in enumerate(labels)
            for s, system in enumerate(systems)
        ),
        tuple(systems),
        (),
    )


def protocol_file(template="pairwise", guess_options=None, **sections):
    document = load_protocol(template).protocol.model_dump()
    plain = {"breaks": NO_BREAKS, "planning": {"repeat_share": 0}, "guess": {"when": "never"}}
    for name, values in [*plain.items(), *sections.items()]:
        document[name] |= values
    return ProtocolFile(Protocol(**document), guess_options or {})


def open_study(file=None, template="pairwise", team=None, seed="test", **sections):
    draft = draft_study(
        file or answer_file(), protocol_file(template, **sections), team or Team(), seed=seed
    )
    study = launch(draft)
    sweep("reviews")
    return study


def sweep(*packages):
    """No worker runs in these tests, so every message is lost and the sweeps do it all."""
    app.loader.import_default_modules()
    for name in settings.SWEEPS:
        if not packages or name.startswith(packages):
            app.tasks[name]()


def reviewers(study):
    return list(study.members.filter(reviews=True))


def coordinator(study):
    return study.members.filter(coordinates=True).first()


def key_holder(study):
    return study.members.filter(holds_key=True).first()


def sign_in(member):
    """A client that came in by a link, as a person does."""
    client = Client()
    client.post(f"/sign-in/{issue_link(member)}/")
    member.refresh_from_db()
    return client


def account_of(member):
    return use_link(issue_link(member), "a browser")


def take_next(reviewer):
    step = next_step(reviewer)
    return Assignment.objects.get(token=step.token) if isinstance(step, ToReview) else None


def systems_shown(assignment):
    """From left to right."""
    item = assignment.item
    answers = [answer for answer in (item.answer_1, item.answer_2) if answer]
    names = [Source.objects.get(answer=answer).system.name for answer in answers]
    return names[::-1] if assignment.swapped else names


def prefer(system):
    return lambda a: {"pair-preference": ["a" if systems_shown(a)[0] == system else "b"]}


def click(option):
    return lambda assignment: {"pair-preference": [option]}


def at_random(seed=0):
    chance = Random(seed)
    return lambda assignment: {"pair-preference": [chance.choice(["a", "b", "tie"])]}


def work(reviewer, respond, limit=100_000):
    done = []
    while len(done) < limit and (assignment := take_next(reviewer)):
        complete_review(assignment, respond(assignment))
        done.append(assignment)
    return done


def finish(study, respond):
    while sum(len(work(reviewer, respond)) for reviewer in reviewers(study)):
        pass


def close(study):
    lock_study(study, coordinator(study), "The test stops here.")
    unblind_study(key_holder(study), signed_in_freshly=True)
    study.refresh_from_db()
