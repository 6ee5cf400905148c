"""Studies for tests, made by the functions that the product itself uses."""

import re
import tomllib
from random import Random

import tomli_w
from django.conf import settings
from django.test import Client
from django.utils.module_loading import import_string

from adjudication.disputes.completion import complete_review
from adjudication.disputes.second_stage import decide
from adjudication.lifecycle.closing import lock_study, unblind_study
from annotate.db.prepared import Prepared
from cases.importing.people.rows import PersonRow
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.membership.links import issue_link, use_link
from cases.membership.members import Role
from cases.models.sealed import Source
from cases.protocol import SystemFacts
from reviews.models import Assignment, Notice
from reviews.panel.invitations import invite
from reviews.panel.profiles import consent_digest, give_consent
from reviews.protocol.document import Protocol, ProtocolFile, load_protocol
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToDecide, ToRead, ToReview
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.launch import Team, draft_study, launch
from reviews.showing.notices import mark_read
from tests.support.built_once import built_once

SYSTEMS = ("ZEBRA-CANARY-7", "OKAPI-CANARY-3", "TAPIR-CANARY-9")
ADVICE = ("Rest and drink water", "See a doctor this week", "Try a warm compress", "Keep it raised")
NO_BREAKS = {"items_a_sitting": 100_000, "items_a_day": 100_000}
FINE_RUBRIC = {
    "a-accuracy": ["4"],
    "a-completeness": ["4"],
    "a-acceptable": ["yes"],
    "a-certainty": ["About right"],
    "a-harm": ["0"],
    "a-harm_likelihood": ["2"],
    "a-harm_kind": ["Both"],
}


def answer_file(cases=6, systems=SYSTEMS[:2], texts=None, images=(), fields=None):
    """Each system gives its own advice, so a test can tell from a page who is on which side."""
    labels = [f"CASE-CANARY-{n}" for n in range(cases)]
    return AnswerFile(
        tuple(
            CaseRow(
                label,
                f"What helps with complaint {n}?",
                label,
                {"site": "SITE-CANARY", **(fields or {}).get(n, {})},
                images,
            )
            for n, label in enumerate(labels)
        ),
        tuple(
            AnswerRow(
                label, system, (texts or {}).get((n, s), f"**{ADVICE[s % 4]}** for {n} days.")
            )
            for n, label in enumerate(labels)
            for s, system in enumerate(systems)
        ),
        tuple(systems),
        (),
    )


def known_as(*guess_options):
    return {name: {"guess_option": o} for name, o in zip(SYSTEMS, guess_options, strict=False)}


def protocol_file(template="pairwise", systems=None, **sections):
    document = load_protocol(template).protocol.model_dump()
    plain = {"breaks": NO_BREAKS, "planning": {"repeat_share": 0}, "guess": {"when": "never"}}
    for name, values in [*plain.items(), *sections.items()]:
        document[name] = (document[name] or {}) | values
    facts = {name: SystemFacts(**given) for name, given in (systems or {}).items()}
    return ProtocolFile(Protocol(**document), facts)


@built_once
def open_study(file=None, template="pairwise", team=None, seed="test", consenting=True, **sections):
    draft = draft_study(
        file or answer_file(), protocol_file(template, **sections), team or Team(), seed=seed
    )
    study = launch(draft)
    sweep("reviews")
    if consenting:
        consent(*reviewers(study))
    return study


def consent(*members):
    for member in members:
        member.study.refresh_from_db()
        give_consent(member, consent_digest(Protocol(**member.study.protocol)))


def join(study, name, role=Role.ADJUDICATOR, **background):
    """A late reviewer, who has consented."""
    [member] = invite(study, None, [PersonRow(name, **background)], role)
    consent(member)
    sweep("reviews")
    return member


def team_of(*people, **options):
    """Each person is a name, or a dictionary of a spreadsheet's columns."""
    rows = [PersonRow(**p) if isinstance(p, dict) else PersonRow(p) for p in people]
    return Team(people=rows, **options)


def sweep(*packages):
    """No worker runs in these tests, so every message is lost and the sweeps do it all."""
    for name in settings.SWEEPS:
        if not packages or name.startswith(packages):
            import_string(name)()


def reviewers(study):
    return list(study.members.filter(reviews=True, removed_at=None))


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


def confirm(client, address, preview):
    """Go on from the page that shows how a file was read."""
    [held] = re.findall(r'name="held" value="([^"]+)"', preview)
    return client.post(address, {"held": held}, follow=True).text


def account_of(member):
    return use_link(issue_link(member), "a browser")


@Prepared
def _assignment(token):
    return Assignment.objects.filter(token=token).select_related("item", "reviewer", "form")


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


def at_random(seed=0, options=("a", "b", "tie")):
    chance = Random(seed)
    return lambda assignment: {"pair-preference": [chance.choice(options)]}


def vote(assignment, target):
    """Prefer `answer_1` or `answer_2`, whichever side it is on, or give a tie."""
    sides = {"answer_1": "ab"[assignment.swapped], "answer_2": "ba"[assignment.swapped]}
    return {"pair-preference": [sides.get(target, target)]}


def amend_with(study, /, reason="A change of plan.", **sections):
    study.refresh_from_db()
    document = tomllib.loads(protocol_text(study))
    for name, values in sections.items():
        document[name] = document.get(name, {}) | values
    amend(study, None, tomli_w.dumps(document), reason)
    study.refresh_from_db()


def work(reviewer, respond, limit=100_000):
    """Review, read notices, and stand by one's own review in a second stage."""
    done = []
    while len(done) < limit:
        match next_step(reviewer):
            case ToReview(token):
                done.append(_assignment.first(token))
                complete_review(done[-1], respond(done[-1]))
            case ToDecide(token):
                assignment = Assignment.objects.get(token=token)
                decide(assignment, respond(assignment), "I stand by my review.")
            case ToRead(token):
                mark_read(Notice.objects.get(token=token))
            case _:
                break
    return done


def finish(study, respond):
    while sum(len(work(reviewer, respond)) for reviewer in reviewers(study)):
        pass


def close(study):
    lock_study(study, coordinator(study), "The test stops here.", signed_in_freshly=True)
    unblind_study(key_holder(study), signed_in_freshly=True)
    study.refresh_from_db()
