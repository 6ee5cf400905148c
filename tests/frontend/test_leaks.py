"""Every route, as every role, in every state of a study. A new route is covered as it is added."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.core.management.color import no_style
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone
from PIL import Image, PngImagePlugin

from adjudication.disputes.completion import complete_review
from adjudication.exports import plot_files, report_docx, report_pdf
from adjudication.lifecycle.closing import lock_study, unblind_study
from cases import key
from cases.blinding.decisions import add_rule
from cases.membership.links import issue_link
from cases.membership.members import Role, add_member
from cases.models import Answer, Case, Study
from cases.models.sealed import Source, System
from cases.protocol import SystemFacts
from frontend.pages.reviewer import item
from frontend.reporting import reports
from frontend.reporting.downloads import DOWNLOADS
from reviews.guessing.guesses import call_for_guesses, submit_guess
from reviews.models import Assignment, Objection, Plan
from reviews.models.collecting import Collection, Respondent
from reviews.objections.raising import raise_objection
from reviews.objections.routing import take_up_objection
from reviews.panel.profiles import Background, set_background
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToGuess
from reviews.setup.launch import Team
from reviews.setup.system_facts import give_snapshots
from reviews.uploads.steps import receive_files
from tests.adjudication.exports.file_text import text_in
from tests.frontend.api.calls import Program, good_body, operations, undone
from tests.frontend.routes import addresses, routes
from tests.reviews.collecting.studies import FREE
from tests.support.built_once import built_once
from tests.support.studies import (
    ADVICE,
    SYSTEMS,
    answer_file,
    click,
    coordinator,
    finish,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db

NAMES = r"(?i)zebra|okapi|tapir"
CODES = r"\bSystem [A-Z]\b"
ORIGINALS = r"\*\*|Certainly"
ANSWER_TEXTS = "|".join(ADVICE)
OTHERS_WORDS = "REASON-CANARY|CUE-CANARY"
CASE_IDS = "CASE-CANARY|SITE-CANARY"
FILES = "FILE-CANARY|METADATA-CANARY"
SEED = "SEED-CANARY"
SNAPSHOT = {"version": "VERSION-CANARY", "prompt": "PROMPT-CANARY", "tools": "TOOLS-CANARY"}
SNAPSHOT |= {"temperature": 0.7319731973, "date": "1987-06-05"}
SNAPSHOTS = [*map(str, list(SNAPSHOT.values())[:-1]), "1987-06-05|5 June 1987"]
BIG_IDS = r"\b777\d\d\d\b"  # Answers and cases are numbered from 777000 here.

NEVER_TO_A_REVIEWER = [NAMES, CODES, ORIGINALS, OTHERS_WORDS, CASE_IDS, FILES, SEED, BIG_IDS]
NOT_TO_THE_BLIND = [NAMES, ORIGINALS, ANSWER_TEXTS, OTHERS_WORDS, CASE_IDS, FILES, SEED]
NEVER_TO_A_REVIEWER += SNAPSHOTS
NOT_TO_THE_BLIND += SNAPSHOTS
EVERYTHING = [*NEVER_TO_A_REVIEWER, ANSWER_TEXTS]
FORBIDDEN = {
    "open": {"blind": [*NOT_TO_THE_BLIND, CODES]},
    "locked": {"blind": NOT_TO_THE_BLIND},
    "unblinded": {"blind": [ORIGINALS, FILES]},
}
BLIND_COORDINATOR = [*FORBIDDEN["open"]["blind"]]


def everything_sent(client, method, address):
    """Headers and bodies, through every redirect. Whatever the request changes is undone."""
    cookies = {name: morsel.value for name, morsel in client.cookies.items()}
    data = {"reason": "Looking.", "action": "disclose"} if method == "post" else {}
    sent = []
    with transaction.atomic():
        response = getattr(client, method)(address, data)
        while True:
            body = b"".join(response) if response.streaming else response.content
            sent.append(f"{dict(response.headers)} {text_in(body)}")
            if response.status_code != 302:
                break
            response = client.get(response.url)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    assert response.status_code < 500 or address.startswith("/health/"), address  # No sweep runs.
    return response.status_code, "\n".join(sent).replace(address, "")


def never_at(address, forbidden):
    """Two things are shown by design: originals once unblinded, and a disputed item before."""
    if forbidden is FORBIDDEN["unblinded"]["blind"] and address.endswith("answers"):
        return [FILES]
    if address.endswith(("/disputed/1/", "/objections/1/")) and forbidden is BLIND_COORDINATOR:
        return [each for each in forbidden if each not in (ANSWER_TEXTS, OTHERS_WORDS)]
    return forbidden


def without_tokens(text):
    """Random tokens can spell anything."""
    return re.sub(r'(?<=value=")\w{64}|(?<=/)[\w-]{22,32}(?=/)', "", text)


def number_on_from_the_last():
    """SQLite does so by itself, but PostgreSQL's sequences take no notice of the rows."""
    with connection.cursor() as cursor:
        for sql in connection.ops.sequence_reset_sql(no_style(), [Case, Answer]):
            cursor.execute(sql)


@pytest.fixture
@built_once
def study():
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Author", "METADATA-CANARY")
    folder = TemporaryDirectory()
    Image.new("RGB", (4, 4)).save(image := Path(folder.name) / "FILE-CANARY.png", pnginfo=metadata)
    texts = {(n, 0): f"Certainly! I am {SYSTEMS[0]}. **{ADVICE[0]}**." for n in range(0, 8, 2)}
    texts[1, 1] = f"**{ADVICE[1]}**, since `{SYSTEMS[1].lower()}` gives 5 mg."
    number_on_from_the_last()
    earlier = open_study(answer_file(1))
    case = earlier.cases.create(pk=777000, label="last", number=2)
    Answer.objects.create(pk=777000, case=case, state="excluded")
    number_on_from_the_last()
    systems = {SYSTEMS[1]: SNAPSHOT}
    study = open_study(
        answer_file(8, SYSTEMS, texts, (image,)),
        team=Team(4, blind_coordinator=True),
        seed=SEED,
        planning={"repeat_share": 0.3, "repeat_distance": 1},
        guess={"when": "end", "answers": 1},
        systems=systems,
    )
    folder.cleanup()
    give_snapshots(study, key_holder(study), {SYSTEMS[2]: SystemFacts(**SNAPSHOT)})
    add_member(study, "Observer", Role.OBSERVER)
    add_rule(key_holder(study), "kindly")
    sweep("cases")
    held = Answer.objects.filter(case__study=study, state="held").first()
    key.disclose_in_emergency(key_holder(study), held, f"Is it {SYSTEMS[1]}?")
    me, *others = reviewers(study)
    for other in others:
        work(other, lambda _: {"pair-preference": ["a"], "pair-reason": ["REASON-CANARY"]})
    work(me, lambda _: {"pair-preference": ["a"]}, limit=6)
    take_next(me)
    call_for_guesses(coordinator(study))
    set_background(others[0], others[0], Background(), [f"Shares in {SYSTEMS[2]}"])
    own_cases = me.assignments.values("item")
    foreign = others[1].assignments.counted().exclude(item__in=own_cases).first()
    raise_objection(foreign, "item", "It makes no sense.")
    take_up_objection(study, Objection.objects.get(), me)
    late = f"case,question,system,answer\nCASE-CANARY-9,Why?,{SYSTEMS[0]},**{ADVICE[0]}**\n"
    receive_files(study, key_holder(study), [(f"{SYSTEMS[0]}.csv", [late.encode()])])
    sweep("reviews")
    me.notices.create(title="Read this", read_at=timezone.now())
    for other in others:
        submit_guess(other.guesses.first(), {"option": ["unknown"], "cue": ["CUE-CANARY"]})
    return study


@pytest.fixture
def typeset_once(monkeypatch):
    """The same blocks make the same file, whoever asks."""
    monkeypatch.setattr(report_pdf, "typeset_pdf", cache(report_pdf.typeset_pdf))
    draw = cache(plot_files.as_png)
    monkeypatch.setattr(plot_files, "as_png", lambda pictures: draw(tuple(pictures)))
    write = cache(report_docx.docx_of)
    monkeypatch.setattr(report_docx, "docx_of", lambda blocks, **k: write(tuple(blocks), **k))


def cast_of(study, state):
    """Each role's member, and what they must never be sent."""
    outsider = coordinator(Study.objects.exclude(pk=study.pk).get())
    blind = FORBIDDEN[state]["blind"]
    return {
        "anonymous": (None, EVERYTHING),
        "outsider": (outsider, EVERYTHING),
        "reviewer": (reviewers(study)[0], NEVER_TO_A_REVIEWER),
        "coordinator": (coordinator(study), BLIND_COORDINATOR if state == "open" else blind),
        "observer": (study.members.get(observes=True), blind),
        "key holder": (key_holder(study), [FILES]),
    }


def bring_to(study, state):
    if state != "open":
        lock_study(study, None, "Stopped.")
    if state == "unblinded":
        unblind_study(key_holder(study), signed_in_freshly=True)


def route_values(study):
    me, other, *_ = reviewers(study)
    sign_in(other)
    own = [me.assignments.filter(state=s).first() for s in ("open", "submitted", "waiting")]
    work_in_hand = [*own, me.guesses.first(), other.assignments.first(), other.guesses.first()]
    work_in_hand += [me.rulings.get(), me.notices.get()]
    written = Collection.objects.create(study=study, kind="people", state="finished")
    work_in_hand += [
        written.scripts.create(writer=me, case=own[0].item.case, seen_at=timezone.now())
    ]
    asked = FREE | {"model": "asked"}
    listed = Respondent.objects.create(study=study, kind="models", name="Asked", settings=asked)
    return {
        "respondent_id": [listed.pk],
        "slug": [study.slug],
        "token": [*(work.token for work in work_in_hand), issue_link(reviewers(study)[3])],
        "number": [1],
        "turn": [1],
        "case": [1],
        "member_id": [key_holder(study).pk, other.pk, 0],
        "answer_id": [Answer.objects.filter(state="held").first().pk, 0],
        "rule_id": [study.blinding_rules.get().pk],
        "plan_id": [Plan.objects.last().pk],
        "upload_id": [study.uploads.get().pk],
        "token_id": [Program(key_holder(study)).user.api_tokens.get().pk],
        "template": ["harm", "none"],
        "picture": ["svg", "png", "exe"],
        "extension": [*DOWNLOADS, "exe"],
    }


def check_canaries(seen, files, state):
    """The walk did reach what matters, and the canaries are there to be found."""
    for canary in (NAMES, ORIGINALS, CASE_IDS, BIG_IDS, *SNAPSHOTS):
        assert re.search(canary, seen["key holder"])
    assert ("Answer 2" in seen["reviewer"]) == (state == "open")  # of a line-up
    assert ("It makes no sense." in seen["reviewer"]) == (state == "open")
    assert bool(re.search(ANSWER_TEXTS, seen["reviewer"])) == (state == "open")
    assert ("'Content-Type': 'image/png'" in seen["reviewer"]) == (state == "open")
    for extension in ("csv", "html", "json", "pdf", "docx", "xlsx"):
        assert bool(re.search(CODES, files(extension))) == (state == "locked"), extension
        assert bool(re.search(NAMES, files(extension))) == (state == "unblinded"), extension
    for extension, canary in product(
        ("html", "json", "pdf?full=1", "docx?full=1", "xlsx"), SNAPSHOTS
    ):
        assert bool(re.search(canary, files(extension))) == (state == "unblinded"), extension


@pytest.mark.usefixtures("study", "typeset_once")
@pytest.mark.parametrize("state", FORBIDDEN)
def test_no_route_leaks_to_any_role(study, state, caplog):
    cast = cast_of(study, state)
    if state != "unblinded":  # Then there is most to see. `test_access` has them in an open study.
        del cast["anonymous"], cast["outsider"]
    bring_to(study, state)
    values = route_values(study)
    reports.look(study, key_holder(study))  # Everyone else gets the report that this one stores.
    walk_pages(study, state, cast, values)
    walk_api(study, state, cast, values)
    assert not re.search("|".join(EVERYTHING), caplog.text)


def walk_pages(study, state, cast, values):
    roles = {role: (sign_in(m) if m else Client(), no) for role, (m, no) in cast.items()}
    pages = [route for route, view in routes() if not operations(view)]
    targets = [address for route in pages for address in addresses(route, values)]
    targets += [f"/studies/{study.slug}/export.{kind}?full=1" for kind in ("pdf", "docx")]
    seen, files = dict.fromkeys(roles, ""), {}
    for (role, (client, forbidden)), address in product(
        roles.items(), [*targets, "/studies/none/"]
    ):
        # Whoever uses a sign-in link becomes its member, whose pages are walked in their turn.
        for method in ["get"] if address.startswith("/sign-in/") else ["get", "post"]:
            _, sent = everything_sent(client, method, address)
            seen[role] += sent
            if (role, method) == ("coordinator", "get"):
                files[address] = sent
            sent = without_tokens(sent)
            for pattern in never_at(address, forbidden):
                found = re.search(pattern, sent)
                assert not found, f"{method} {address} shows the {role} “{found[0]}”"
    check_canaries(seen, lambda kind: files[f"/studies/{study.slug}/export.{kind}"], state)
    disputed, case = (files[f"/studies/{study.slug}/{page}/1/"] for page in ("disputed", "cases"))
    for canary in (ANSWER_TEXTS, "REASON-CANARY"):
        assert bool(re.search(canary, disputed)) == (state == "open")
        assert bool(re.search(canary, case)) == (state == "unblinded")
    assert not re.search(rf"{BIG_IDS}|R-\d{{5}}", without_tokens(disputed))
    assert bool(re.search(CODES, seen["coordinator"])) == (state == "locked")
    assert bool(re.search(NAMES, seen["coordinator"])) == (state == "unblinded")


def walk_api(study, state, cast, values):
    """With a token of every scope, and a body that each operation accepts."""
    calls = [
        (method, address, operation)
        for route, view in routes()
        for method, operation in operations(view).items()
        for address in addresses(route, values)
    ]
    calls += [
        (method, f"{address}?full=1", operation)
        for method, address, operation in calls
        if address.endswith(("/pdf", "/docx"))
    ]
    version = Answer.objects.get(pk=values["answer_id"][0]).latest_id
    seen, files = dict.fromkeys(cast, ""), {}
    for role, (member, forbidden) in cast.items():
        program = Program(member)
        for method, address, operation in calls:
            with undone():
                reply = program.send(method, address, good_body(operation, version=version))
                sent = f"{dict(reply.headers)} {text_in(reply.getvalue())}"
            assert reply.status_code < 500, address
            if role in ("anonymous", "outsider") and study.slug in address:
                assert reply.status_code == (404 if member else 401), address
            seen[role] += sent
            if role == "coordinator":
                files[address] = sent
            sent = re.sub(r'(?<=["/])[\w-]{22}(?=")|(?<=/)[\w-]{32}(?=/)', "", sent)  # tokens
            for pattern in never_at(address, forbidden):
                found = re.search(pattern, sent)
                assert not found, f"{method} {address} sends the {role} “{found[0]}”"
    check_canaries(seen, lambda kind: files[f"/api/v1/studies/{study.slug}/exports/{kind}"], state)
    items = files[f"/api/v1/studies/{study.slug}/items"]
    assert ("Reviewer" in items) == (state == "unblinded")
    for member in reviewers(study):
        assert member.name in seen["coordinator"]
        assert member.name not in seen["observer"]


def test_missing_and_forbidden_look_the_same(study):
    me, other, *_ = reviewers(study)
    client = sign_in(me)
    sign_in(other)
    pages = {
        (response.status_code, response.text)
        for response in map(
            client.get,
            [
                f"/studies/{study.slug}/report/",
                "/studies/no-such-study/report/",
                f"/review/{other.assignments.first().token}/",
                f"/review/{other.assignments.first().token}/image/1/",
                "/review/no-such-token/",
                "/nowhere/",
            ],
        )
    }
    assert [status for status, _ in pages] == [404]


def test_a_crash_shows_nothing_and_logs_nothing_of_the_key(study, monkeypatch, caplog):
    client = sign_in(me := reviewers(study)[0])
    client.raise_request_exception = False
    monkeypatch.setattr(item, "form_of", lambda *_, **__: 1 / 0)
    response = client.get(f"/review/{me.assignments.get(state='open').token}/")
    assert (response.status_code, "Something went wrong" in response.text) == (500, True)
    assert "ZeroDivisionError" in caplog.text
    assert not re.search(f"{NAMES}|{ANSWER_TEXTS}|{CASE_IDS}", response.text + caplog.text)


def test_no_system_s_name_reaches_a_reviewer_from_first_item_to_last_guess():
    study = open_study(answer_file(4, SYSTEMS), guess={"when": "end"})
    client = sign_in(me := reviewers(study)[0])
    pages = []
    while assignment := take_next(me):
        pages.append(client.get(f"/review/{assignment.token}/").text)
        complete_review(assignment, {"pair-preference": ["a"]})
    finish(study, click("a"))
    assert len(pages) == 8
    assert not re.search(NAMES, without_tokens("".join(pages)))
    while isinstance(step := next_step(me), ToGuess):
        page = client.get(f"/guess/{step.token}/").text
        assert "Which of these came from the same source?" in page
        assert not re.search(NAMES, without_tokens(page))
        client.post(f"/guess/{step.token}/", {"option": "unknown"})
    assert me.guesses.exclude(made_at=None).count() == 4


def transcript(study, others_click):
    """Every page that the last reviewer gets, after the others have done their work."""
    *others, me = reviewers(study)
    for other in others:
        work(other, lambda _: {"pair-preference": [others_click]})
    client, pages = sign_in(me), []
    page = client.get(f"/studies/{study.slug}/next/", follow=True)
    while (address := page.request["PATH_INFO"]).startswith("/review/"):
        # A second stage is no secret, and neither is the page that confirms it.
        if not (address.endswith("/decide/") or "Decision saved" in page.text):
            purpose = Assignment.objects.get(token=address.split("/")[2]).purpose
            pages.append((purpose, without_tokens(page.text).replace(study.slug, "")))
        page = client.post(address, {"pair-preference": "tie", "reason": "Alike."}, follow=True)
    return [*pages, ("home", without_tokens(client.get("/").text).replace(study.slug, ""))]


def api_transcript(study, others_click):
    """Likewise, every item that a program gets, and the step that led to it."""
    *others, me = reviewers(study)
    for other in others:
        work(other, lambda _: {"pair-preference": [others_click]})
    program, replies, tie = Program(me), [], {"values": {"pair-preference": "tie"}}
    while (step := program.post(f"studies/{study.slug}/next"))["url"]:
        shown = program.get(step["url"])
        if step["step"] == "decision":
            program.post(step["url"], tie | {"reason": "Alike.", "revisions": shown["revisions"]})
            continue
        assignment = Assignment.objects.get(token=shown["item"]["token"])
        sent = str([step, shown, program.post(step["url"], tie)])
        sent = sent.replace(assignment.token, "").replace(study.slug, "")
        replies.append((assignment.purpose, sent))
    return [*replies, ("end", str(step["progress"]))]


@pytest.mark.parametrize("transcript", [transcript, api_transcript])
def test_pages_depend_neither_on_the_key_nor_on_what_others_said(transcript):
    agreeing, differing = open_study(), open_study()
    one, other = System.objects.filter(study=differing)
    for source in Source.objects.filter(system__study=differing):
        source.system = one if source.system == other else other
        source.save()
    pages = transcript(agreeing, "tie")
    assert len(pages) == 5
    assert pages == transcript(differing, "both_bad")  # Here, each of the reviews opens a dispute.


@pytest.mark.parametrize("transcript", [transcript, api_transcript])
def test_repeats_checks_and_third_opinions_look_like_any_other_page(transcript):
    check = {"use": "check", "answers": [f"{advice} for 9 days." for advice in ADVICE[:2]]}
    check |= {"question": "What helps with complaint 99?", "expected": {"preference": "tie"}}
    study = open_study(
        answer_file(12),
        planning={"repeat_share": 0.5, "repeat_distance": 1},
        training={"exercises": [check]},
    )
    frames = {}
    for purpose, page in transcript(study, "a")[1:-1]:
        frames.setdefault(re.sub(f"{ANSWER_TEXTS}|\\d+", "", page), set()).add(purpose)
    assert list(frames.values()) == [{"first", "repeat", "training", "adjudication"}]
