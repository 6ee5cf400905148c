from rest_framework import serializers as s

from annotate.accounts.models import Scope
from annotate.errors import Refusal
from frontend.api.operations import Call, operation
from frontend.api.reviewing.items import GONE, IMAGE_TYPES
from frontend.api.reviewing.shown import Case, Part, StudyCard
from frontend.api.shapes import Given, Reply, optional_text, texts, whole_number
from frontend.transfers import image_reply
from reviews.forms.responses import MAX_TEXT
from reviews.guessing import guesses
from reviews.models import Guess
from reviews.showing.blinded import blinded_guess, case_image


class AnswerToGuess(Reply):
    token = s.CharField()
    study = StudyCard()
    case = Case()
    answer = Part(many=True)
    options = texts()
    line_up = s.ListField(
        child=Part(many=True),
        help_text="If not empty: for each option, an answer to another case. Choose the one that "
        "has the same source.",
    )
    left = s.IntegerField()


class BlindGuess(Given):
    option = whole_number(allow_null=True, help_text="Its place, from 1. Null: you do not know.")
    confidence = s.ChoiceField(Guess.Confidence.values, required=False)
    cue = optional_text(MAX_TEXT, "What gave it away.")


@operation(Scope.REVIEW, gives=AnswerToGuess)
def get_guess(call: Call, token: str) -> object:
    """An answer that you have rated, and who may have written it"""
    if not guesses.make_ready(guess := guesses.guess_for(call.user, token)):
        raise Refusal(GONE)
    return blinded_guess(guess)


@operation(Scope.REVIEW, takes=BlindGuess)
def submit_guess(call: Call, token: str) -> None:
    """Guess who wrote it. The first guess stands"""
    given = call.given | {"option": call.given["option"] or guesses.DONT_KNOW}
    response = {name: [str(value)] for name, value in given.items()}
    guesses.submit_guess(guesses.guess_for(call.user, token), response)


@operation(Scope.REVIEW, files=IMAGE_TYPES)
def get_guess_image(call: Call, token: str, number: int) -> object:
    """An image of the answer's case"""
    return image_reply(case_image(guesses.guess_for(call.user, token), number))
