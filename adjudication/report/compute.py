"""Puts the report together from its sections."""

from dataclasses import dataclass, replace

from adjudication.report.acceptance.terms import Acceptance, describe_acceptance
from adjudication.report.agreement.disputes import (
    Contested,
    DisputeRates,
    Escalation,
    describe_contested,
    dispute_rates,
    escalations,
)
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.conduct.guesses import Guesses, count_after_guessing, describe_guesses
from adjudication.report.conduct.handling import (
    Handling,
    WordsRemoved,
    describe_handling,
    words_removed,
)
from adjudication.report.conduct.material import (
    Lineage,
    ReportedProgress,
    Stage,
    count_progress,
    describe_lineage,
    flow_of,
)
from adjudication.report.conduct.panel import Panel, Stretch, describe_panel, fatigue_of
from adjudication.report.decision.describing import Decision, describe_decision
from adjudication.report.details.safety import Safety, describe_safety
from adjudication.report.details.set_apart import (
    Exclusions,
    Unblinded,
    describe_exclusions,
    describe_unblinded,
)
from adjudication.report.details.system_details import Details, describe_details
from adjudication.report.details.weighted import WeightedScore, weighted_score
from adjudication.report.evaluations import describe_evaluations
from adjudication.report.evaluations.figures import Evaluation
from adjudication.report.evaluations.indicators import IndicatorGroup, indicator_groups
from adjudication.report.evaluations.rated import Rated
from adjudication.report.plan.checklists import Checklist, checklists_of
from adjudication.report.plan.methods import methods_of
from adjudication.report.plan.section import Plan, describe_plan
from adjudication.report.questions import QuestionReport, describe_questions
from adjudication.report.ratings.subgroups import fields_left_out, subgroups_of
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.exclusion import items_losing, without_excluded
from adjudication.report.wording import SKIP_REASONS
from adjudication.snapshot.grades import with_grades
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import (
    AmendmentRow,
    DisclosureRow,
    History,
    LateSystems,
    Snapshot,
    StudyFacts,
)
from adjudication.stats.bootstrap import REPLICATES
from adjudication.stats.economy import collector_paused, one_thread


@dataclass(frozen=True)
class Report:
    study: StudyFacts
    lay: bool  # The panel are patients or members of the public.
    is_exam: bool
    indicators: tuple[IndicatorGroup, ...]
    progress: ReportedProgress
    disclosures: tuple[DisclosureRow, ...]
    history: History
    late_systems: LateSystems
    amendments: tuple[AmendmentRow, ...]
    skips: tuple[tuple[str, int], ...]  # each reason given, in words, and how often
    objections_unheard: int | None
    form_versions: tuple[int, ...]
    decision: Decision | None  # of a study with an aim
    acceptance: Acceptance | None  # of an unblinded one that has a margin
    questions: tuple[QuestionReport, ...]  # primary ones first; free text has no statistics
    details: tuple[Details, ...]  # of each question that has results by system
    evaluations: tuple[Evaluation, ...]
    safety: Safety
    weighted: WeightedScore | None
    disputes: DisputeRates
    contested: Contested
    undivided_fields: tuple[str, ...]  # case fields that give no subgroups
    escalations: tuple[Escalation, ...]
    panel: Panel
    exclusions: Exclusions | None
    unblinded: Unblinded | None  # a pilot's key holder's reviews, which are in nothing else
    words_removed: tuple[WordsRemoved, ...]
    handling: Handling
    guesses: Guesses | None
    first_reviews_after_guessing: int | None
    replicates: int
    asks_about_harm: bool  # if not, the absence of harm flags means nothing
    few_cases: bool
    lineage: Lineage | None
    flow: tuple[Stage, ...]
    fatigue: tuple[Stretch, ...]
    plan: Plan | None
    methods: dict[str, str]  # the sentences of one paragraph, by topic
    checklists: tuple[Checklist, ...]

    @property
    def is_round(self) -> bool:
        return bool(self.decision and self.decision.design.changed is not None)

    def question(self, name: str) -> QuestionReport:
        return {question.name: question for question in self.questions}[name]

    def evaluation(self, name: str) -> Evaluation:
        return {section.name: section for section in self.evaluations}[name]


@one_thread()
@collector_paused()
def compute_report(snapshot: Snapshot) -> Report:
    as_taken, snapshot = snapshot, with_points(with_grades(snapshot))
    kept = without_excluded(snapshot)
    units = units_by_question(kept)
    questions = describe_questions(kept, units)
    # An exclusion does not make finished work unfinished, so items keep the state they reached.
    progress = count_progress(replace(kept, items=snapshot.items))
    panel, guesses = describe_panel(snapshot, kept.reviews), describe_guesses(kept, units)
    decision = describe_decision(as_taken)
    evaluations = describe_evaluations(rated := Rated(kept, units))
    exam = next((each for each in evaluations if each.name == "exam"), None)
    scored = (exam.results, exam.lead) if exam else (None, "")
    methods = methods_of(snapshot, progress, panel, questions, guesses, decision, *scored)
    plan = describe_plan(as_taken, kept)
    return Report(
        study=snapshot.study,
        lay=snapshot.analysis.lay,
        is_exam=snapshot.analysis.is_exam,
        indicators=indicator_groups(snapshot, evaluations),
        evaluations=evaluations,
        progress=progress,
        disclosures=snapshot.disclosures,
        history=snapshot.history,
        late_systems=snapshot.late_systems,
        amendments=tuple(sorted(snapshot.amendments, key=lambda row: row.number)),
        skips=tuple(
            (SKIP_REASONS.get(reason, reason), number)
            for reason, number in sorted(snapshot.study.skips.items())
            if number
        ),
        objections_unheard=snapshot.objections_unheard,
        form_versions=tuple(sorted({v for row in snapshot.questions for v in row.form_versions})),
        decision=decision,
        acceptance=describe_acceptance(as_taken, decision, rated),
        questions=questions,
        details=describe_details(kept, questions, units),
        safety=describe_safety(kept, questions, units),
        weighted=weighted_score(kept, questions, units),
        disputes=dispute_rates(kept, lost_a_review=items_losing(snapshot, "first")),
        contested=describe_contested(kept, units, items_losing(snapshot, "first")),
        undivided_fields=fields_left_out(snapshot, subgroups_of(snapshot)),
        escalations=escalations(snapshot),
        panel=panel,
        exclusions=describe_exclusions(snapshot, questions),
        unblinded=describe_unblinded(as_taken, units, questions),
        words_removed=words_removed(snapshot),
        handling=describe_handling(snapshot),
        guesses=guesses,
        first_reviews_after_guessing=count_after_guessing(kept),
        replicates=REPLICATES,
        asks_about_harm=any(question.type == "harm" for question in questions),
        few_cases=0 < progress.groups < FEW_CASES,
        lineage=describe_lineage(snapshot),
        flow=flow_of(snapshot, kept),
        fatigue=fatigue_of(kept, units),
        plan=plan,
        methods=methods,
        checklists=checklists_of(methods, snapshot.study, plan),
    )
