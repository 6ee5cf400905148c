"""One case, with its answers beside what the reviews made of them."""

from dataclasses import dataclass

from adjudication.casebook.highlighting import highlighted
from adjudication.casebook.keeping import judged_in, require_unblinded
from adjudication.casebook.material import Written, is_withheld, with_answers
from adjudication.casebook.shapes import JudgedAnswer, JudgedCase
from adjudication.models import Casebook
from annotate.errors import NotFound
from cases import key
from cases.blinding.runs import NOT_SCORED
from cases.lineage.showing import note_shown
from cases.material.exams.options import Options, options_of
from cases.models import Case, CaseImage, Member
from cases.normalise.rendering import render
from cases.studies.changes import record
from reviews.forms.definition import FormDefinition
from reviews.panel.readers import CASE_READ
from reviews.protocol.document import Protocol
from reviews.showing.blinded import BlindedCase, BlindedPart, answer_parts, blinded_case


@dataclass(frozen=True)
class ShownAnswer:
    judged: JudgedAnswer
    parts: list[BlindedPart]  # none if it is withheld, or has no such text
    chosen: str  # an exam's option, in words


@dataclass(frozen=True)
class ShownCase:
    number: int
    judged: JudgedCase
    case: BlindedCase | None  # None while its text is withheld
    key: str  # an exam's, in words
    answers: list[ShownAnswer]


def read_case(book: Casebook, actor: Member, number: int, *, original: bool = False) -> ShownCase:
    require_unblinded(study := actor.study, actor)
    if (entry := book.entries.filter(case__study=study, case__number=number).first()) is None:
        raise NotFound
    cases = study.cases.filter(pk=entry.case_id)
    [[(case, written)]] = with_answers(cases, key.disclose_for_results(study, actor))
    if not (withheld := is_withheld(study, case)):
        note_shown(actor, case)
        record(study, actor, CASE_READ, case=case.pk)
        if original:
            record(study, actor, "key.originals_read", case=case.pk)
    form = Protocol.stored(study.protocol).form
    return shown_case(case, judged_in(entry), written, form, original=original, withheld=withheld)


def shown_case(
    case: Case,
    judged: JudgedCase,
    written: list[Written],
    form: FormDefinition,
    *,
    original: bool = False,
    withheld: bool = False,
) -> ShownCase:
    options = exam_options(case, judged, withheld=withheld)
    answers = []
    for own, text in paired(judged, [] if form.case_alone else written):
        parts = [] if withheld or text is None else _parts(text, form, original)
        answers.append(ShownAnswer(own, highlighted(parts, own.passages), choice_of(own, options)))
    reference = case.reference if judged.key is None else ""
    asked = None if withheld else blinded_case(case, form, reference)
    return ShownCase(case.number, judged, asked, options.show(judged.key or ""), answers)


def paired(judged: JudgedCase, written: list[Written]) -> list[tuple[JudgedAnswer, Written | None]]:
    """By system. An answer may have no review, and one that was left out has no text."""
    texts = {each.system: each for each in written}
    systems = sorted({*texts, *judged.answers})
    return [(judged.answers.get(name) or JudgedAnswer(name), texts.get(name)) for name in systems]


def exam_options(case: Case, judged: JudgedCase, *, withheld: bool) -> Options:
    options = Options() if judged.key is None else options_of(case.question, case.reference)
    return Options(options.labels, ("",) * len(options.labels)) if withheld else options


def choice_of(answer: JudgedAnswer, options: Options) -> str:
    return "" if answer.chosen in (None, NOT_SCORED) else options.show(answer.chosen or "")


def _parts(text: Written, form: FormDefinition, original: bool) -> list[BlindedPart]:
    if not original:
        return answer_parts(text.released, form) if text.released else []
    parts = [
        BlindedPart(p.kind, p.label, p.status, render(p.markdown)) for p in text.original_parts
    ]
    return parts or [BlindedPart("final", "", "", render(text.original))]


def case_image(actor: Member, case_number: int, number: int) -> CaseImage:
    require_unblinded(study := actor.study, actor)
    images = CaseImage.objects.filter(case__study=study, case__number=case_number, number=number)
    if (image := images.first()) is None or is_withheld(study, image.case):
        raise NotFound
    note_shown(actor, image.case)
    return image
