"""An item as a reviewer would get it, for whoever is trying the study. It stores nothing."""

from django.db.models import Count

from annotate.errors import or_not_found
from cases import access
from cases.lineage.showing import note_shown
from cases.material.exams.options import options_of
from cases.material.parts import stored_parts
from cases.models import Answer, Case, CaseImage, Member
from cases.normalise.rendering import render
from cases.studies.chance import stream
from reviews.forms.exam_options import with_exam_options
from reviews.forms.steps import step_labels
from reviews.protocol.document import Protocol
from reviews.protocol.language import study_text, wording_of
from reviews.showing.blinded import BlindedCase, BlindedItem, answer_parts, blinded_case, study_card

_QUESTION = "This is a made-up case. I twisted my ankle yesterday and it is swollen. What now?"
_ANSWERS = (
    "Rest it, keep it raised, and cool it for 15 minutes every few hours. See a doctor today if "
    "you cannot take four steps on it.",
    "Most sprains heal in a few weeks. Walk on it as soon as the pain allows, and use a bandage "
    "for support.",
)
SAMPLE_CRITERIA = ("The case’s first criterion", "The case’s second criterion")


def trial_item(actor: Member, turn: int) -> BlindedItem:
    """With the study's own texts for a key holder. A blind coordinator reads no real answer."""
    protocol = Protocol.stored(actor.study.protocol)
    form, case = protocol.form, _case_for(actor, turn)
    if case is None:
        shown = BlindedCase(render(_QUESTION), [], [])
        stored = [[{"kind": "final", "label": "", "status": "", "markdown": a}] for a in _ANSWERS]
        form = form.with_criteria(SAMPLE_CRITERIA)
    else:
        note_shown(actor, case)
        shown = blinded_case(case, form, case.reference if form.show_reference else "")
        ready = case.answers.filter(state=Answer.State.READY).order_by("pk")
        stored = list(ready.values_list("released__parts", flat=True))
        stream(actor.study.seed, "trial", turn).shuffle(stored)
        form = form.with_criteria([criterion["text"] for criterion in case.criteria])
        if name := protocol.exam.question:
            form = with_exam_options(form, name, options_of(case.question, case.reference))
        form = form.with_steps(step_labels(stored_parts(stored[0])))
    return BlindedItem(
        "",
        study_card(actor.study),
        render(study_text(protocol, protocol.study.instructions)),
        shown,
        [answer_parts(parts, form) for parts in stored[: 1 + protocol.pairwise - form.case_alone]],
        form,
        wording_of(form),
        "",
        None,
        0,
    )


def trial_image(actor: Member, turn: int, number: int) -> CaseImage:
    case = or_not_found(_case_for(actor, turn))
    image = or_not_found(case.images.filter(number=number).first())
    note_shown(actor, case)
    return image


def _case_for(actor: Member, turn: int) -> Case | None:
    access.require(actor, access.runs, actor.study)
    if not actor.holds_key:
        return None
    least = 1 + Protocol.stored(actor.study.protocol).pairwise
    ready = actor.study.cases.filter(answers__state=Answer.State.READY).annotate(n=Count("answers"))
    # By label: the study's own order would show which random number each case has in exports.
    usable = ready.filter(n__gte=least).order_by("label").values_list("pk", flat=True)
    count = usable.count()
    return Case.objects.get(pk=usable[(turn - 1) % count]) if count else None
