"""Beginning a study in which clinicians rate a sample of another study's simulated turns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import access
from cases.importing.runs import first_run_of
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.material.chart import Chart
from cases.material.parts import Part, stored_parts
from cases.models import Answer, Case, CaseChart, Member, Study
from cases.studies.chance import stream
from cases.studies.changes import changing, record
from reviews.protocol.document import Protocol, load_protocol
from reviews.setup.additions import add_answers
from reviews.setup.drafting import with_the_panel_of

USUAL_TURNS = 60
_CHECKS = "study.checks_simulator"
_PATIENT, _LABORATORY = "Simulated patient", "Simulated results"


@dataclass(frozen=True)
class _Turn:
    case: str  # the label of its first run
    simulator: str
    asked: str
    said: str


def has_a_patient(study: Study) -> bool:
    return CaseChart.objects.filter(case__study=study).exclude(content__story="").exists()


def begin_check(study: Study, actor: Member | None, turns: int = USUAL_TURNS) -> Member:
    """The sample is drawn by the study's seed, so a second check cannot hope for a kinder one."""
    access.require(actor, access.holds_key, study)
    if study.state == Study.State.DRAFT:
        raise Refusal(
            "Launch the study first: whoever rates these turns reads the patients’ stories."
        )
    if study.state == Study.State.OPEN and not Protocol.stored(study.protocol).form.show_reference:
        raise Refusal("Lock the study first: its reviewers would read the references in the check.")
    charts = CaseChart.objects.filter(case__study=study).select_related("case")
    held = {chart.case.label: (chart.case, Chart.stored(chart.content)) for chart in charts}
    found = [turn for turn in _turns(study) if turn.case in held]
    stream(study.seed, "simulator's turns").shuffle(found)
    if not (sample := found[: max(turns, 0)]):
        raise Refusal("This study has no turn of a simulated patient, and no simulated result.")
    numbered = list(enumerate(sample, 1))
    cases = tuple(_as_case(f"turn {n}", turn, *held[turn.case]) for n, turn in numbered)
    answers = tuple(AnswerRow(f"turn {n}", turn.simulator, turn.said) for n, turn in numbered)
    simulators = tuple(dict.fromkeys(turn.simulator for turn in sample))
    founder = with_the_panel_of(study, actor, load_protocol("faithfulness").protocol)
    add_answers(founder.study, None, AnswerFile(cases, answers, simulators, ()))
    with changing(founder.study_id):
        record(founder.study, founder, _CHECKS, source=study.pk)
    with changing(study.pk):
        record(study, actor, "simulator.check_begun", check=founder.study.slug)
    return founder


def checked_by(check: Study) -> Study | None:
    begun = AuditEntry.objects.filter(study_id=check.pk, action=_CHECKS).first()
    source = begun.details["source"] if begun else 0
    return Study.objects.filter(pk=source, deleted_at=None).first()


def _turns(study: Study) -> Iterator[_Turn]:
    """As reviewers read them, so that no question names the system that asked it."""
    answers = Answer.objects.filter(case__study=study, state=Answer.State.READY).order_by("pk")
    invented = set()
    for label, stored in answers.values_list("case__label", "released__parts").iterator():
        case = first_run_of(label)
        for asked, said in pairwise(stored_parts(stored)):
            if said.kind == "patient":
                yield _Turn(case, _PATIENT, asked.markdown, said.markdown)
            elif said.status == "simulated" and (case, said.markdown) not in invented:
                invented.add((case, said.markdown))
                yield _Turn(case, _LABORATORY, asked.markdown or asked.label, said.markdown)


def _as_case(label: str, turn: _Turn, case: Case, chart: Chart) -> CaseRow:
    """With what that simulator was given."""
    facts = [Part("fact", chart.story, "Story", "observed")] * bool(chart.story)
    if turn.simulator == _LABORATORY:
        entries = (*chart.examination, *chart.tests)
        facts += [Part("fact", e.text, ", ".join(e.names), "observed") for e in entries]
    if case.reference:
        facts.append(Part("fact", case.reference, "Diagnosis, not to be given away", "observed"))
    known = {"split": case.split} if case.split else {}
    return CaseRow(label, turn.asked, case.group, known, (), parts=tuple(facts), group_given=True)
