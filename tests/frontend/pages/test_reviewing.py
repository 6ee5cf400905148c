import re

import pytest

from adjudication.closing import lock_study
from reviews.blinded import answer_parts
from reviews.models import Assignment, Rating
from reviews.protocol import load_protocol
from tests.studies import (
    ADVICE,
    SYSTEMS,
    answer_file,
    open_study,
    reviewers,
    sign_in,
    systems_shown,
)

pytestmark = pytest.mark.django_db


def first_page(study):
    client = sign_in(reviewers(study)[0])
    response = client.get(f"/studies/{study.slug}/next/", follow=True)
    return client, response.request["PATH_INFO"], response


def test_the_answer_that_is_clicked_is_the_one_that_is_stored():
    client, address, page = first_page(open_study(answer_file(12)))
    while address.startswith("/review/"):
        is_left = page.text.index(ADVICE[0]) < page.text.index(ADVICE[1])
        page = client.post(address, {"pair-preference": "a" if is_left else "b"}, follow=True)
        address = page.request["PATH_INFO"]
    ratings = Rating.objects.all()
    assert len(ratings) == 8
    assert {rating.review.assignment.swapped for rating in ratings} == {True, False}
    for rating in ratings:
        assignment = rating.review.assignment
        on_left = (rating.value == "answer_1") != assignment.swapped
        assert systems_shown(assignment)[0 if on_left else 1] == SYSTEMS[0]


def test_nothing_is_preselected_and_an_error_keeps_what_was_entered():
    client, address, page = first_page(open_study(template="rubric"))
    assert not re.search(r'name="[^>]* checked', page.text)
    entered = {"a-accuracy": "2", "a-faults": ["1", "3"], "a-comment": "</textarea><b>Dose?"}
    page = client.post(address, entered).text
    assert re.findall(r'name="([\w-]+)" value="(\w+)" checked', page) == [
        ("a-accuracy", "2"),
        ("a-faults", "1"),
        ("a-faults", "3"),
    ]
    assert "&lt;/textarea&gt;&lt;b&gt;Dose?</textarea>" in page
    assert "<bdi>How complete is it?</bdi> – Choose one option." in page
    assert page.count("Choose one option.") == 2 * 4  # in the summary, and at each field
    assert not Rating.objects.exists()


def test_a_page_fetches_nothing_and_is_not_cached():
    hostile = "Take <5 mg ![x](http://localhost/x.png) <script>alert(1)</script> <img src=x>"
    texts = {(0, s): hostile for s in range(2)}
    study = open_study(answer_file(1, texts=texts), blinding={"style": "verbatim"})
    reviewer = Assignment.objects.first().reviewer
    page = sign_in(reviewer).get(f"/studies/{study.slug}/next/", follow=True)
    assert "Take &lt;5 mg" in page.text
    assert not re.search("<script>|<img", page.text)
    assert "default-src 'none'" in page["Content-Security-Policy"]
    assert "no-store" in page["Cache-Control"]


@pytest.mark.parametrize("shown", [True, False])
def test_the_form_decides_whether_reasoning_is_shown(shown):
    texts = {(n, 0): "<think>Could be gout.</think>\n\nRest the foot." for n in range(6)}
    study = open_study(answer_file(texts=texts), form={"show_reasoning": shown})
    _, _, page = first_page(study)
    assert "Rest the foot." in page.text
    assert ("Could be gout." in page.text) == shown
    assert page.text.count("part reasoning") == 2 * shown


def test_a_review_that_meets_the_lock_is_told_that_it_was_not_saved():
    study = open_study()
    client, address, _ = first_page(study)
    lock_study(study, None, "Stopped.")
    response = client.post(address, {"pair-preference": "a"})
    assert (response.status_code, "not saved" in response.text) == (409, True)
    assert "This study has closed" in client.get(address, follow=True).text


def test_hidden_reasoning_leaves_no_seam_in_a_dialogue():
    def part(kind, markdown):
        return {"kind": kind, "markdown": markdown, "label": "", "status": ""}

    form = load_protocol("pairwise").protocol.form
    thinking = [part("clinician", "Well."), part("reasoning", "Gout?"), part("final", "Rest.")]
    assert answer_parts(thinking, form) == answer_parts([part("final", "Well.\n\nRest.")], form)
