"""A type of question is one class. The one here is known to no other file."""

import csv
import json

import pytest

from adjudication.external.imported.values import read_value
from annotate.errors import Refusal
from reviews.collecting.judge_form import read_ratings, schema_of
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.forms.question_types import Number
from reviews.forms.questions import TYPES
from tests.frontend.pages.setup.drafts import Draft
from tests.support.studies import (
    SYSTEMS,
    close,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    systems_shown,
    take_next,
)

pytestmark = pytest.mark.django_db

WAIT = {"name": "wait", "label": "How long could care wait?", "type": "duration", "mark": "h"}


@pytest.fixture(autouse=True)
def _duration():
    class Duration(Number):
        type_name = "duration"
        title = "Hours and minutes"
        defaults = {"minimum": 0, "maximum": 600, "unit": "minutes", "favourable": "high"}

        mark: str = ":"  # between the two

        def read(self, entered):
            hours, mark, minutes = "".join(entered).partition(self.mark)
            if not (mark and hours.isdigit() and minutes.isdigit()):
                raise Refusal(f"Write it as 1{self.mark}30.")
            return super().read([str(60 * int(hours) + int(minutes))])

        def judge_schema(self):
            return {"type": "string"}

    yield
    del TYPES["duration"]


def test_it_goes_from_the_protocol_through_the_page_to_the_report_and_the_export():
    study = open_study(template="rubric", form={"questions": [WAIT]}, analysis={"good_from": {}})
    assert study.protocol["form"]["questions"][0]["mark"] == "h"
    typed = {SYSTEMS[0]: "1h30", SYSTEMS[1]: "0h20"}
    for reviewer in reviewers(study):
        client = sign_in(reviewer)
        while assignment := take_next(reviewer):
            address = f"/review/{assignment.token}/"
            assert "How long could care wait?" in client.get(address).text
            assert "Write it as 1h30." in client.post(address, {"a-wait": "90"}).text
            client.post(address, {"a-wait": typed[systems_shown(assignment)[0]]})
    close(study)

    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/export."
    export = client.get(f"{address}csv").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(export.splitlines()))
    assert {(row["question_type"], row["value"]) for row in rows} == {
        ("number", "90"),
        ("number", "20"),
    }
    [question] = json.loads(client.get(f"{address}json").getvalue())["questions"]
    means = {each["name"]: each["score"]["value"] for each in question["results"]["systems"]}
    assert means == {SYSTEMS[0]: 90, SYSTEMS[1]: 20}


def test_judges_and_files_of_ratings_use_it():
    form = FormDefinition(kind="rubric", questions=[WAIT])
    assert schema_of(fields_of(form))["properties"] == {"a-wait": {"type": "string"}}
    assert read_ratings(fields_of(form), '{"a-wait": "2h05"}') == {("wait", "answer_1"): 125}
    assert read_value(form.questions[0], "2h05") == 125


def test_the_editor_offers_it():
    draft = Draft()
    page = draft.resend("form/", action="add", type="duration")
    assert "Hours and minutes" in page.text
    draft.resend("form/", page, action="save", **{"q2-label": "How long?"})
    added = draft.study.protocol["form"]["questions"][2]
    assert (added["type"], added["mark"]) == ("duration", ":")
