"""Sending experts the exam questions on which the strongest systems reject the key."""

from django.db import transaction

from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.sitting import Sitting
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases import access
from cases.importing.splits import HIDDEN
from cases.lineage.showing import note_shown
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.material.exams.options import options_of
from cases.material.parts import stored_parts
from cases.models import Member, Study
from reviews.protocol.document import load_protocol
from reviews.setup.additions import add_answers
from reviews.setup.drafting import new_study

_SIDES = ("Official key", "Strongest systems")


def draft_for_experts(actor: Member) -> Member:
    """A pairwise draft of the key against the systems' option, to be reviewed blind."""
    study = actor.study
    access.require(actor, access.coordinates, study)
    if study.state != Study.State.UNBLINDED or not study.protocol["exam"]["question"]:
        raise Refusal("Only an exam that has been unblinded has doubted keys.")
    sitting = Sitting(Rated.of(take_snapshot(study, actor)))
    if not (doubted := sitting.doubted()):
        raise Refusal("The strongest systems reject no key.")
    copied = study.cases.filter(label__in=doubted).order_by("number")
    if not (copied := copied if study.exports_hidden else copied.exclude(split=HIDDEN)):
        raise Refusal("The doubted questions are hidden. The key holder can let their text out.")
    note_shown(actor, *copied)
    cases, answers = [], []
    for case in copied:
        options = options_of(case.question, case.reference)
        lacking = "\n\n(The exam showed an image here.)" * case.images.exists()
        question, parts = case.question + lacking, stored_parts(case.parts)
        fields = case.fields | ({"split": case.split} if case.split else {})
        cases.append(
            CaseRow(case.label, question, case.group, fields, (), parts=parts, patient=case.patient)
        )
        rivals = sitting.keys[case.label], doubted[case.label]
        for side, option in zip(_SIDES, rivals, strict=True):
            answers.append(AnswerRow(case.label, side, options.show(option)))
    with transaction.atomic():
        founder = new_study(
            actor.user, load_protocol("pairwise").protocol, "Review of exam questions"
        )
        add_answers(founder.study, founder, AnswerFile(tuple(cases), tuple(answers), _SIDES, ()))
    return founder
