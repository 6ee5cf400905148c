"""The objects of `reviews.showing.blinded`, as JSON."""

from typing import Any

from rest_framework import serializers as s

from frontend.api.shapes import Reply, texts
from reviews.forms.fields import fields_of
from reviews.showing.blinded import BlindedItem


class StudyCard(Reply):
    slug = s.CharField()
    title = s.CharField()
    simulated = s.BooleanField()


class Part(Reply):
    kind = s.CharField()
    heading = s.CharField(source="label")
    status = s.CharField()
    html = s.CharField()


class Case(Reply):
    html = s.CharField()
    parts = Part(many=True, help_text="Facts and earlier turns.")
    images = s.ListField(child=s.IntegerField(), help_text="Fetch each at images/{number} below.")
    guideline_html = s.CharField()
    reference_html = s.CharField()


class Answer(Reply):
    side = s.ChoiceField(["a", "b"])
    parts = Part(many=True)


class Option(Reply):
    value = s.CharField()
    text = s.CharField(source="label")
    meaning = s.CharField()


class Question(Reply):
    name = s.CharField(help_text="Its key among the values.")
    side = s.CharField(allow_null=True, help_text="Null for the pair.")
    text = s.CharField(source="label")
    help = s.CharField()
    type = s.CharField(source="question.type")
    is_required = s.BooleanField(source="question.required")
    takes_several = s.BooleanField(source="question.is_checklist")
    options = Option(many=True)
    minimum = s.FloatField(source="question.minimum", allow_null=True)
    maximum = s.FloatField(source="question.maximum", allow_null=True)
    unit = s.CharField(source="question.unit")
    asked_after = s.CharField(source="trigger.name", allow_null=True, help_text="A question.")
    asked_if = Option(source="triggers", many=True, help_text="That question's options.")


class Item(Reply):
    token = s.CharField()
    study = StudyCard()
    instructions_html = s.CharField()
    case = Case()
    answers = Answer(many=True)
    questions = Question(many=True)
    takes_marks = s.BooleanField()
    stage = s.CharField(help_text="“practice” or “test” in training, and otherwise empty.")
    minutes_allowed = s.IntegerField(allow_null=True)
    least_seconds = s.IntegerField()

    def to_representation(self, item: BlindedItem) -> Any:
        sides = zip("ab", item.answers, strict=False)
        laid_out = {
            "answers": [{"side": side, "parts": parts} for side, parts in sides],
            "questions": fields_of(item.form, item.wording),
            "takes_marks": item.form.marks,
        }
        return super().to_representation(vars(item) | laid_out)


class ComparisonRow(Reply):
    question = s.CharField()
    said = texts(help_text="One for each heading.")

    def to_representation(self, row: tuple[str, list[str]]) -> Any:
        return super().to_representation({"question": row[0], "said": row[1]})


class Comparison(Reply):
    headings = texts()
    rows = ComparisonRow(many=True)
