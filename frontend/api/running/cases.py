"""An unblinded study's cases, with what the reviews made of them."""

from typing import get_args

from rest_framework import serializers as s

from adjudication.casebook import listing, reading
from adjudication.casebook.filters import DISPUTES, EXAM_OUTCOMES, HARMS, OUTCOMES, SORTS, Filters
from adjudication.casebook.shapes import Outcome
from annotate.accounts.models import Scope
from cases import access
from frontend.api.jobs import cases_job
from frontend.api.operations import Call, operation
from frontend.api.reviewing.items import IMAGE_TYPES
from frontend.api.reviewing.shown import Case, Part
from frontend.api.shapes import Given, Paging, Reply, optional_text, texts
from frontend.reporting.casebooks import casebook_of
from frontend.transfers import image_reply


class CaseFilters(Paging):
    search = optional_text(help_text="Words that must all be in the id, texts or comments.")
    system = optional_text(help_text="The outcome, harm, dispute and fault are then its own.")
    outcome = s.ChoiceField([*OUTCOMES, *EXAM_OUTCOMES], required=False)
    harm = s.ChoiceField([*HARMS], required=False)
    dispute = s.ChoiceField([*DISPUTES], required=False)
    fault = optional_text(2000, "A kind, as an answer's `faults` has it.")
    subgroup = optional_text(2000, "As a case's `subgroups` has it.")
    batch = optional_text(10, "Its number.")
    sort = s.ChoiceField([*SORTS], required=False)


class WhichText(Given):
    text = s.ChoiceField(["blinded", "original"], default="blinded")


class Tally(Reply):
    won = s.IntegerField()
    tied = s.IntegerField()
    lost = s.IntegerField()


class GivenRating(Reply):
    reviewer = s.CharField(help_text="A pseudonym.")
    role = s.CharField(help_text="Empty for a first review that counts.")
    value = s.CharField(help_text="In words. The CSV of ratings has the codes.")
    first_shown = s.CharField(help_text="For a comment on a pair: the system that it calls A.")


class Finding(Reply):
    question = s.CharField()
    text = s.CharField(source="label")
    beside = s.CharField(help_text="The other system of the pair in which an answer was rated.")
    verdict = s.CharField()
    method = s.CharField()
    opinions = GivenRating(many=True)


class MarkedPassage(Reply):
    reviewer = s.CharField()
    role = s.CharField()
    kind = s.CharField()
    quote = s.CharField()
    comment = s.CharField()


class AnswerStanding(Reply):
    system = s.CharField()
    outcome = s.ChoiceField(get_args(Outcome))
    pairs = Tally(help_text="Against the case's other answers.")
    votes = Tally(help_text="First votes.")
    score = s.FloatField(allow_null=True)
    harm = s.CharField()
    severe = s.BooleanField()
    faults = texts(help_text="Their kinds.")


class AnswerReviews(AnswerStanding):
    findings = Finding(many=True)
    passages = MarkedPassage(many=True)


class CaseLine(Reply):
    number = s.IntegerField(help_text="For its address.")
    case_id = s.CharField(source="judged.label")
    subgroups = texts(source="judged.subgroups")
    disputed = s.BooleanField(source="judged.disputed")


class ListedCase(CaseLine):
    excerpt = s.CharField(help_text="The start of its question, unless it is hidden.")
    hidden = s.BooleanField()
    answers = AnswerStanding(many=True, source="judged.listed")


class ReadAnswer(Reply):
    system = s.CharField(source="judged.system")
    parts = Part(many=True)
    chosen = s.CharField(help_text="In an exam.")
    reviews = AnswerReviews(source="judged")


class JudgedItem(Reply):
    systems = texts()
    batch = s.IntegerField()
    state = s.CharField()
    disputes = texts(help_text="Its causes: disagreement, harm, both or neither.")
    reason = s.CharField(help_text="The third expert's.")
    findings = Finding(many=True)


class ReadCase(CaseLine):
    case = Case(allow_null=True, help_text="Null while its text is withheld.")
    key = s.CharField(help_text="In an exam.")
    answers = ReadAnswer(many=True)
    items = JudgedItem(many=True, source="judged.items")


@operation(Scope.READ, access.reads_reports, takes=CaseFilters, lists=ListedCase, may_wait=True)
def list_cases(call: Call) -> object:
    """The cases of an unblinded study, the most telling first

    A large study's are gathered by a job.
    """
    if (book := casebook_of(call.study, call.member)) is None:
        return cases_job(call.study)
    given = {name: value for name, value in call.given.items() if name not in Paging().fields}
    for name, known in listing.choices_in(book).items():
        if given.get(name) and given[name] not in known:
            raise s.ValidationError({name: [f"Known here: {', '.join(known) or 'none'}."]})
    page = call.page(listing.find_cases(book, filters := Filters(**given)))
    return page | {"results": listing.lines_of(book, call.member, page["results"], filters)}


@operation(Scope.READ, access.reads_reports, takes=WhichText, gives=ReadCase, may_wait=True)
def get_case(call: Call, case: int) -> object:
    """A case of an unblinded study, with its answers, ratings, comments and verdicts"""
    if (book := casebook_of(call.study, call.member)) is None:
        return cases_job(call.study)
    return reading.read_case(book, call.member, case, original=call.given["text"] == "original")


@operation(Scope.READ, access.reads_reports, files=IMAGE_TYPES)
def get_case_image(call: Call, case: int, number: int) -> object:
    """An image of a case of an unblinded study"""
    return image_reply(reading.case_image(call.member, case, number))
