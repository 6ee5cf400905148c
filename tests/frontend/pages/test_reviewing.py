import re

import pytest

from adjudication.lifecycle.closing import lock_study
from frontend.templatetags import parts
from reviews.models import Assignment, Rating
from reviews.protocol.document import load_protocol
from reviews.showing.blinded import answer_parts
from tests.support.statements import noting_statements
from tests.support.studies import (
    ADVICE,
    SYSTEMS,
    amend_with,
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


def scripted(address, choice):
    return {"pair-preference": choice, "showing": address.split("/")[2]}


def test_a_scripted_page_is_answered_with_the_very_page_that_a_redirect_leads_to():
    client, address, _ = first_page(open_study(answer_file(12)))
    reply = client.post(address, scripted(address, "a"))
    following = f"/review/{Assignment.objects.get(state='open').token}/"
    assert f'action="{following}"' in reply.text
    assert "1 done, 7 to do" in reply.text
    said = '<span class="tag success said" role="status">Review saved.</span>'
    assert said in reply.text
    direct, fetched = reply.text.replace(said, ""), client.get(following).text
    assert re.sub(r'"\w{64}"', "", direct) == re.sub(r'"\w{64}"', "", fetched)


def test_a_form_that_a_reload_sends_to_the_next_item_is_not_stored_for_it():
    client, address, _ = first_page(open_study(answer_file(12)))
    client.post(address, scripted(address, "a"))
    following = Assignment.objects.get(state="open")
    again = client.post(f"/review/{following.token}/", scripted(address, "a"))
    assert again.url == f"/review/{following.token}/"
    following.refresh_from_db()
    assert (following.state, following.draft, Rating.objects.count()) == ("open", None, 1)


def test_a_review_takes_as_many_statements_late_as_early_and_one_transaction():
    study = open_study(answer_file(30))
    client, address, _ = first_page(study)
    counts = []
    for _ in range(12):
        with noting_statements() as statements:
            page = client.post(address, scripted(address, "a"))
        address = re.search('action="(/review/[^"]+)"', page.text)[1]
        counts.append(len(statements))
        assert sum(each.startswith("SAVEPOINT") for each in statements) == 1
    assert counts[0] == counts[-1] <= 40


def test_what_one_reviewer_typed_is_in_no_page_of_another():
    study = open_study(answer_file(12))
    client, address, _ = first_page(study)
    assert "TYPED-CANARY" in client.post(address, {"pair-reason": "TYPED-CANARY"}).text
    other = sign_in(reviewers(study)[1]).get(f"/studies/{study.slug}/next/", follow=True)
    assert "What decided it?" in other.text
    assert "TYPED-CANARY" not in other.text


def test_the_shared_pieces_do_not_grow_with_what_is_typed_or_with_each_guideline():
    amend_with(study := open_study(answer_file(12)), study={"instructions": "Read both."})
    client, address, _ = first_page(study)
    sizes = []
    for text in ("FIRST", "SECOND", "THIRD"):
        study.cases.update(guideline=f"Guideline {text}")
        page = client.post(address, {"pair-reason": f"Typed {text}"}).text
        assert (f"Typed {text}" in page, f"Guideline {text}" in page) == (True, True)
        sizes.append(parts._rendered.cache_info().misses)
    assert len(set(sizes)) == 1
    client.cookies["django_language"] = "es"
    page = client.get(address).text
    titles = re.findall('<h2 id="(?:instructions|guideline)-title">([^<]+)', page)
    assert len(titles) == 2
    assert not {"Instructions", "Guideline"} & set(titles)


def test_stored_html_is_cleaned_again_on_its_way_out():
    stored = {
        "kind": "final",
        "label": "",
        "status": "",
        "html": "<p onclick=x>Rest<img src=x></p>",
    }
    [part] = answer_parts([stored], load_protocol("pairwise").protocol.form)
    assert part.html == "<p>Rest</p>"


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
