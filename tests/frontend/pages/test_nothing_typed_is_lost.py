import pytest
from django.test import Client
from django.urls import reverse

from adjudication.lifecycle.erasure import erase, traces_of
from reviews.models import Assignment, Objection
from reviews.panel.profiles import take_back_begun_work
from reviews.setup.drafting import change_settings
from tests.frontend.pages.setup.drafts import Draft, fields_in
from tests.support.studies import (
    click,
    coordinator,
    finish,
    key_holder,
    known_as,
    open_study,
    reviewers,
    sign_in,
    take_next,
)

pytestmark = pytest.mark.django_db
WORDS = "Words that took a while"


@pytest.fixture
def in_hand():
    return take_next(reviewers(open_study())[0])


@pytest.fixture
def client(in_hand):
    return sign_in(in_hand.reviewer)


@pytest.mark.parametrize("reason", ["specialty", "conflict", "recognised"])
def test_a_skips_note_reaches_the_key_holder_alone(client, in_hand, reason):
    client.post(f"/review/{in_hand.token}/skip/", {"reason": reason, "fault": WORDS})
    study = in_hand.reviewer.study
    holder, address = sign_in(key_holder(study)), f"/studies/{study.slug}/blinding/"
    assert "Read 1 note on skipped items" in holder.get(address).text
    assert WORDS in holder.get(f"{address}conflicts/").text
    assert not Objection.objects.exists()

    erase(traces_of(in_hand.reviewer, coordinator(study)), coordinator(study))
    assert WORDS not in holder.get(f"{address}conflicts/").text


def test_a_long_objection_is_kept_whole_and_a_skip_adds_to_it(client, in_hand):
    address, long = f"/review/{in_hand.token}/", "a\r\n" * 2_499 + "bc"
    assert "maxlength" not in client.get(f"{address}object/").text
    refused = client.post(f"{address}object/", {"about": "item", "reason": f"{long}d"})
    assert "at most 5000 characters" in refused.text
    assert "bcd</textarea>" in refused.text

    client.post(f"{address}object/", {"about": "item", "reason": long})
    for _ in range(2):
        client.post(f"{address}skip/", {"reason": "faulty", "fault": WORDS})
    assert Objection.objects.get().reason == "a\n" * 2_499 + f"bc\n\n{WORDS}"
    assert Assignment.objects.get(pk=in_hand.pk).skip == "faulty"


def test_words_about_an_item_that_has_just_gone_are_not_dropped(client, in_hand):
    take_back_begun_work(in_hand.reviewer.study, in_hand.reviewer)
    assert WORDS in client.post("/objection/gone/", {"outcome": "again", "reason": WORDS}).text
    address = f"/review/{in_hand.token}/"
    assert WORDS in client.post(f"{address}object/", {"about": "item", "reason": WORDS}).text
    client.post(f"{address}skip/", {"reason": "faulty", "fault": WORDS})
    assert Assignment.objects.get(pk=in_hand.pk).skip_note == WORDS


def in_spanish(client, address, entered):
    """As a browser without scripts does it."""
    assert 'form="entries" formaction="/language/"' in client.get(address).text
    sent = entered | {"language": "es"}
    page = client.post("/language/", sent, headers={"Referer": address}, follow=True).text
    assert '<html lang="es">' in page
    assert 'class="notice error"' not in page
    shown = fields_in(page)
    return {name: "".join(shown.get(name, "")) for name in entered}


def test_each_form_keeps_its_entries_through_a_change_of_language(client, in_hand):
    item, review = f"/review/{in_hand.token}/", {"pair-preference": "tie", "pair-reason": WORDS}
    profile = f"/studies/{in_hand.reviewer.study.slug}/profile/"
    for address, entered in [
        (item, review),
        (f"{item}skip/", {"reason": "conflict", "fault": WORDS}),
        (f"{item}object/", {"about": "form", "reason": WORDS}),
        (profile, {"country": "Peru", "time_zone": "America/Lima", "conflicts": WORDS}),
    ]:
        assert in_spanish(client, address, entered) == entered
    assert WORDS not in client.get(profile).text
    assert not Objection.objects.exists()

    client.post(item, {"pair-preference": "a"})
    assert in_spanish(client, f"{item}undo/", review) == review
    correction = review | {"reason": "A slip"}
    assert in_spanish(client, f"{item}correct/", correction) == correction


def test_so_does_signing_in_but_for_the_password(settings):
    sign_in(coordinator(open_study()))  # An installation with no account has no sign-in.
    settings.MAIL_IS_ON, visitor, address = True, Client(), "ana@example.org"
    typed = {"login": address, "password": "a long secret", "next": "/"}
    shown = in_spanish(visitor, "/sign-in/?next=/", typed)
    assert shown == typed | {"password": ""}
    visitor.post("/language/", typed | {"language": "es"}, headers={"Referer": "/sign-in/"})
    assert "secret" not in str(dict(visitor.session))
    asked = {"email": address}
    assert in_spanish(visitor, reverse("ask_for_link"), asked) == asked


def test_so_does_a_guess():
    study = open_study(guess={"when": "end"}, systems=known_as("An AI", "A nurse"))
    finish(study, click("tie"))
    guess = reviewers(study)[0].guesses.first()
    entered = {"option": "2", "cue": WORDS}
    assert in_spanish(sign_in(guess.reviewer), f"/guess/{guess.token}/", entered) == entered


def test_a_conflict_takes_a_draft_only_once_that_is_agreed_to(client, in_hand):
    client.post(f"/review/{in_hand.token}/", {"pair-reason": WORDS, "detour": "review"})
    profile, declared = f"/studies/{in_hand.reviewer.study.slug}/profile/", {"conflicts": "Acme"}
    assert client.post(profile, {"country": "Peru"}).status_code == 302
    warned = client.post(profile, declared).text
    assert "they would be lost" in warned
    assert fields_in(warned)["conflicts"] == "Acme"
    assert WORDS in client.get(f"/review/{in_hand.token}/").text

    client.post(profile, declared | {"hand_back": "on"})
    assert Assignment.objects.get(pk=in_hand.pk).state == "withdrawn"


def test_a_stale_tab_of_the_form_editor_deletes_no_question():
    draft = Draft()
    stale = draft.resend("form/", action="down-0")
    added = draft.resend("form/", action="add", type="text")
    for _ in range(2):  # a double click
        saved = draft.resend("form/", added, action="save", **{"q2-label": "Is it kind?"})
        assert "The form is saved" in saved.text
    refused = draft.resend("form/", stale, action="save", title=WORDS)
    assert "changes have been saved since" in refused.text
    assert fields_in(refused.text)["title"] == WORDS
    assert draft.study.protocol["form"]["questions"][2]["label"] == "Is it kind?"


@pytest.mark.parametrize(
    ("page", "change"),
    [
        ("plan/", {"breaks": {"items_a_day": 77}}),
        ("protocol/", {"breaks": {"items_a_day": 77}}),
        ("cards/", {"registration": {"comparisons": WORDS}}),
    ],
)
def test_nor_does_a_stale_tab_of_another_page_undo_anything(page, change):
    draft = Draft()
    stale, editor = draft.get(page), draft.get("form/")
    change_settings(draft.study, None, change)
    before = draft.study.protocol
    assert "changes have been saved since" in draft.resend(page, stale).text
    assert draft.study.protocol == before
    assert "The form is saved" in draft.resend("form/", editor, action="save", title="New").text
