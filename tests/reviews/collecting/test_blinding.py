"""Collected answers name no source, and a draft remembers who had the cases that left it."""

from dataclasses import replace

import pytest

from cases.models import Answer, Member
from reviews.collecting import writing
from reviews.collecting.writers import ask_clinicians
from reviews.models import Bar
from reviews.models.collecting import Script
from reviews.setup.additions import add_answers, clear_draft
from reviews.staffing.collections import count_hidden_sent
from tests.reviews.collecting.endpoint import completion
from tests.reviews.collecting.studies import collect, draft_of, listing, questions, work
from tests.support.studies import consent, key_holder, reviewers, sweep

pytestmark = pytest.mark.django_db
ANKLE = "I twisted my left ankle on the stairs yesterday and it is swollen. What should I do now?"
RASH = "My son has had an itchy rash behind both knees for a month. Which cream would help him?"


def cases(**texts):
    file = questions(len(texts))
    rows = zip(file.cases, texts.items(), strict=True)
    return replace(
        file, cases=tuple(replace(c, label=k, group=k, question=q) for c, (k, q) in rows)
    )


def written(text):
    study = draft_of(cases(a=ANKLE))
    writer = reviewers(study)[0]
    Member.objects.filter(pk=writer.pk).update(name="Ana Ruiz")
    ask_clinicians(key_holder(study), [writer.pk], {"name": "Clinicians"})
    consent(writer)
    script = Script.objects.get(token=writing.next_script(writer))
    writing.open_sheet(script)
    writing.submit(script, text, [])
    work(study)
    sweep("cases")
    return study, writer


def test_a_clinician_who_names_themselves_is_held():
    written("Come in today and ask for Dr Ruiz.")
    assert Answer.objects.get().latest.holds == ['It may name its source: "Ruiz".']


def test_a_model_that_gives_its_id_is_held(endpoint):
    endpoint.reply = lambda _: completion("Orion-7B suggests rest.")
    collect(listing(draft_of(questions(1)), "One", model="orion-7b"))
    sweep("cases")
    assert Answer.objects.get().state == "held"


@pytest.mark.parametrize(
    ("upload", "barred"),
    [
        ({"a": ANKLE, "b": RASH}, ["a"]),
        ({"a": RASH, "z": ANKLE.upper()}, ["z"]),
        ({"a": ANKLE.replace("left ankle", "right foot")}, ["a"]),
        ({"z": f"{ANKLE} Thanks."}, ["z"]),
        ({"a": RASH}, []),
    ],
)
def test_a_writer_is_kept_from_a_case_that_is_removed_and_comes_back(upload, barred):
    study, writer = written("Rest it.")
    for file in (cases(other="Is it flu?"), cases(**upload)):
        clear_draft(study, None)
        sweep("cases")
        add_answers(study, None, file)
    assert list(Bar.objects.values_list("case__label", "member")) == [
        (c, writer.pk) for c in barred
    ]


def test_hidden_cases_that_were_sent_stay_counted_and_only_once(endpoint):
    file = questions(3, fields={0: {"split": "hidden"}})
    study = listing(draft_of(file), "One")
    collect(study, with_hidden=True)
    clear_draft(study, None)
    assert count_hidden_sent(study) == 1
    add_answers(study, None, questions(3, fields={n: {"split": "hidden"} for n in (0, 1)}))
    assert count_hidden_sent(study) == 2  # The second went before it was hidden.
    collect(study, with_hidden=True)
    assert count_hidden_sent(study) == 2
