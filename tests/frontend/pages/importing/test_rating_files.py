"""Agreement and rankings in the browser, without a study."""

import math
import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from adjudication.models import RatingUpload, RatingUploadPiece
from annotate.accounts.models import User
from tests.frontend.pages.importing.ratings_page import RatingsPage
from tests.frontend.pages.setup.drafts import fields_in
from tests.support.studies import sweep

pytestmark = pytest.mark.django_db

RATED = "item,Ana,Bo,Cy\n" + "".join(
    f"i{n},{n % 5 + 1},{n % 5 + 1},{n % 5 + 1}\n" for n in range(12)
)


def page_of(address="/agreement/"):
    (client := Client()).force_login(User.objects.create(name="Dr Ito"))
    return RatingsPage(client, address)


def without_options(text):
    assert not re.search(r"\s--[a-z]", text)
    return text


def test_the_counts_follow_the_choices_and_a_missing_code_is_asked_about():
    page = page_of()
    assert 'href="/agreement/"' in page.client.get("/").text
    asked = without_options(page.upload({"<b>.csv": RATED.replace("i3,4", "i3,99")}))
    assert "99" in asked
    assert "Show the figures" not in asked
    page.press(offer="0")
    assert page.counts() == {"Items": 12, "Raters": 3, "Questions": 1, "Ratings": 35}
    assert not page.choose(Bo="ignore", Cy="ignore").count("Show the figures")
    page.choose(Bo="rating", Cy="rating")
    page.press(action="go", use_3="ignore")  # A changed reading is shown first.
    assert page.counts()["Raters"] == 2
    [question] = page.figures()["questions"]
    assert (question["alpha"]["value"], question["pairable_items"]) == (1, 11)
    assert "alpha" in without_options(page.text())
    assert "<!doctype html>" in page.client.get("/agreement/?download=html").text
    page.press()
    assert page.counts()["Raters"] == 2


def test_unknown_columns_and_a_scale_of_words():
    page = page_of()
    said = ["low", "fair, really", "high"]
    rows = [f'{n},{who},"{said[n % 3]}"\n' for n in range(6) for who in ("Ana", "Bo")]
    without_options(page.upload({"a.csv": "Fall,Wer,Urteil\n" + "".join(rows)}))
    page.choose(Fall="item", Wer="rater", Urteil="rating")
    assert page.counts() == {"Items": 6, "Raters": 2, "Questions": 1, "Ratings": 12}
    without_options(page.press(scale="\r\n".join(said), level="ordinal"))
    [question] = page.figures()["questions"]
    assert (question["level"], question["scale"]) == ("ordinal", said)


def test_a_mark_of_thousands_is_asked_about():
    page = page_of()
    without_options(page.upload({"a.csv": "item,r1,r2\n1,1050,1.050\n2,950,950"}))
    page.press(offer="0")
    assert page.counts()["Ratings"] == 4
    assert page.figures()["questions"][0]["percent_agreement"]["value"] == 1


def test_votes_in_a_file_for_each_rater():
    page = page_of("/rank/")
    header = "case,system_a,system_b,winner\n"
    files = {
        f"{name}.csv": header + "".join(f"{n},Aster,Birch,{w}\n" for n, w in enumerate(winners))
        for name, winners in (("Ana", "1112"), ("Bo", "1211"))
    }
    assert "“A wins”" in without_options(page.upload(files))
    page.press(a_wins="1", b_wins="2")
    assert (page.counts()["Raters"], page.counts()["Votes"]) == (2, 8)
    first, _ = page.figures()["systems"]
    assert first["name"] == "Aster"
    assert first["strength"]["value"] == pytest.approx(math.log(6 / 2) / 2, abs=1e-4)


def test_files_are_their_owners_alone_and_soon_gone():
    mine, theirs = page_of(), page_of()
    assert "Choose at least one file" in mine.upload({})
    earlier = fields_in(mine.upload({"private.csv": RATED}))
    assert "private" not in theirs.text()
    theirs.client.post(theirs.address, earlier | {"action": "discard"})
    assert "private" in mine.text()

    mine.upload({"later.csv": RATED})
    mine.client.post(mine.address, earlier | {"action": "discard"})
    assert "out of date" in mine.text()
    assert RatingUpload.objects.get().names == ["later.csv"]
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        sweep("adjudication")
    assert not RatingUploadPiece.objects.exists()
