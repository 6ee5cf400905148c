from dataclasses import replace

from adjudication.external.collecting import take_a_turn
from cases.importing.people.rows import PersonRow
from cases.models.sealed import Source
from reviews.collecting import steering
from reviews.collecting.listing import list_models
from reviews.collecting.owed import estimate
from reviews.collecting.watching import progress_of
from reviews.models.respondent_kinds import Kind
from reviews.panel.invitations import invite
from reviews.setup.additions import add_answers
from reviews.setup.drafting import new_study
from tests.support.studies import answer_file, protocol_file

FREE = {"endpoint": "mock", "temperature": 0.5, "token_limit": 100, "price_in": 0, "price_out": 0}


def questions(cases=3, **options):
    return replace(answer_file(cases, **options), answers=(), systems=())


def draft_of(file=None, template="pairwise", reviewers=3, **sections):
    study = new_study(None, protocol_file(template, **sections).protocol).study
    add_answers(study, None, file or questions())
    invite(study, None, [PersonRow(f"Doctor {name}") for name in "ABCDE"[:reviewers]])
    return study


def listing(study, *names, section="systems", **given):
    listed = {name: FREE | {"model": name.lower()} | given for name in names}
    list_models(study, None, {section: listed}, "The test")
    return study


def begin(study, kind=Kind.MODELS, cap=None, with_hidden=False):
    terms = estimate(study, None, kind).terms
    steering.start(study, None, kind, cap=cap, with_hidden=with_hidden, agreed_to=terms)


def work(study, kind=Kind.MODELS):
    take_a_turn()
    return progress_of(study, None, kind)


def collect(study, kind=Kind.MODELS, **options):
    begin(study, kind, **options)
    return work(study, kind)


def sealed():
    """By the end of the case's label, and by system."""
    return {
        (source.answer.case.label.removeprefix("CASE-CANARY-"), source.system.name): source
        for source in Source.objects.all()
    }
