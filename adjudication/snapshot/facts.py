"""The parts of a snapshot that describe the study and its panel, and name no item."""

import json
from typing import Any, cast

from django.db.models import Count, Max, Q
from django.utils import timezone

from adjudication.method import METHOD_VERSION
from adjudication.models import CatchUp
from adjudication.snapshot import tables
from adjudication.snapshot.history import CHANGES, MILESTONES
from annotate.audit.trail import plain_entries, trail_of
from cases import key
from cases.models import Answer, BlindedText, Record, Study
from cases.normalise.labels import STUDY_RULE
from reviews.design.terms import DOUBLE_SHARE
from reviews.forms.questions import SEVERE_HARM
from reviews.models import Assignment, Attempt, Guess, Item, Objection, Profile
from reviews.models.assignments import AssignmentQuerySet
from reviews.objections.routing import pending_objections
from reviews.protocol.document import Protocol
from reviews.recording.revisions import ratings_of
from reviews.staffing.collections import count_hidden_sent
from reviews.staffing.roster import profiles_of


def facts_of(study: Study, disclosure: key.Disclosure) -> tables.StudyFacts:
    protocol, unblinded = Protocol.stored(study.protocol), disclosure.shown == "names"
    answers = Answer.objects.filter(case__study=study)
    texts = BlindedText.objects.filter(answer__case__study=study)
    rules = tuple(study.blinding_rules.values_list("phrase", "replacement"))
    assignments = Assignment.objects.filter(reviewer__study=study).exclude(item=None)
    objections = Objection.objects.filter(assignment__in=assignments)
    assignments = assignments.without_unblinded()
    items = Item.objects.filter(plan__batch__study=study)
    return tables.StudyFacts(
        title=study.title,
        state=cast(Any, study.state),
        kind=protocol.form.kind,
        simulated=study.simulated,
        systems_shown=disclosure.shown,
        coordinator_blind=not study.members.filter(coordinates=True, holds_key=True).exists(),
        style=protocol.blinding.style,
        normaliser_version=texts.aggregate(newest=Max("normaliser_version"))["newest"],
        bootstrap_seed=study.bootstrap_seed,
        planning_seed=study.seed if unblinded else None,
        taken_at=timezone.now(),
        launched_at=study.launched_at or study.created_at,
        locked_at=study.locked_at,
        unblinded_at=study.unblinded_at,
        early_lock_reason=study.early_lock_reason,
        cases_imported=study.cases.count(),
        answers_imported=answers.count(),
        answers_held=answers.filter(state=Answer.State.HELD).count(),
        answers_edited=answers.filter(released__edited=True).count(),
        answers_excluded=answers.filter(state=Answer.State.EXCLUDED).count(),
        blinding_rules=len(rules),
        answers_changed_by_rules=texts.filter(removals__icontains=f'"{STUDY_RULE}"')
        .values("answer")
        .distinct()
        .count(),
        rules_listed=rules if unblinded else (),
        items_with_changed_text=assignments.counted()
        .filter(item__voided="")
        .values("item")
        .annotate(one=Count("text_1", distinct=True), two=Count("text_2", distinct=True))
        .filter(Q(one__gt=1) | Q(two__gt=1))
        .count(),
        skips=dict(assignments.exclude(skip="").values_list("skip").annotate(Count("pk"))),
        objections=objections.count(),
        objections_upheld=objections.exclude(outcome__in=["", Objection.Outcome.REJECTED]).count(),
        items_annulled=items.filter(voided=Item.Voided.ANNULLED).count(),
        items_reviewed_again=items.filter(voided=Item.Voided.REPLACED).count(),
        severe_flags_set_aside=_severe_flags_set_aside(assignments),
        reviews_per_item=1 if protocol.design else protocol.planning.reviews_per_item,
        double_share=DOUBLE_SHARE if protocol.design else protocol.planning.double_share,
        pairs="sample" if protocol.design else protocol.planning.pairs,
        guesses_made=Guess.objects.filter(reviewer__study=study).exclude(made_at=None).count(),
        guess_options=tuple(disclosure.guess_options()),
        instructions=protocol.study.instructions,
        pilot=protocol.study.pilot,
        case_alone=protocol.form.case_alone,
        answers_collected=key.count_collected(study),
        hidden_cases_sent=count_hidden_sent(study),
    )


def _severe_flags_set_aside(assignments: AssignmentQuerySet) -> int:
    voided = assignments.exclude(item__voided="").exclude(reviews=None).without_withdrawn_imports()
    ratings = ratings_of(voided)
    return len(
        {
            assignment.item_id
            for assignment in voided.select_related("form")
            for (name, _), value in ratings[assignment.pk].items()
            if isinstance(value, int) and value >= SEVERE_HARM
            if any(q.name == name and q.is_harm for q in assignment.shown_form.questions)
        }
    )


def objections_unheard(study: Study) -> int:
    return pending_objections(study).exclude(assignment__item=None).count()


def reviewers_of(study: Study) -> tuple[tables.ReviewerRow, ...]:
    """Without anyone whom an earlier release let in after the lock."""
    panel = profiles_of(study)
    if study.locked_at:
        panel = panel.filter(invited_at__lte=study.locked_at)
    marked = Attempt.objects.filter(assignment__reviewer__study=study, use="check")
    checks = {
        reviewer: counts
        for reviewer, *counts in marked.values_list("assignment__reviewer").annotate(
            done=Count("passed"), right=Count("pk", filter=Q(passed=True))
        )
    }
    qualified: dict[str, bool] = {Profile.Training.PASSED: True, Profile.Training.FAILED: False}
    return tuple(
        tables.ReviewerRow(
            reviewer=profile.member.pseudonym,
            profession=profile.profession,
            specialties=tuple(profile.specialties),
            years_in_practice=profile.years_in_practice,
            country=profile.country,
            languages=tuple(profile.languages),
            qualified=qualified.get(profile.training),
            checks_done=checks.get(profile.pk, (0, 0))[0],
            checks_passed=checks.get(profile.pk, (0, 0))[1],
            excluded_because=profile.excluded_because or None,
            imported=profile.member.imported,
            unblinded=profile.member.rates_unblinded,
        )
        # Not in the order of the panel page, which would pair names with pseudonyms.
        for profile in panel.order_by("member__pseudonym")
    )


def amendments_of(study: Study) -> tuple[tables.AmendmentRow, ...]:
    return tuple(
        tables.AmendmentRow(each.number, each.at, each.reason, tuple(each.sections))
        for each in study.amendments.defer("before")
    )


def entries_for_report(study: Study) -> list[dict[str, Any]]:
    trail, wanted = trail_of(study.pk), Q(action__in=MILESTONES)
    if unblinding := trail.filter(action="study.unblinded").first():
        wanted |= Q(number__gt=unblinding.number, action__in=CHANGES)
    return list(plain_entries(trail.filter(wanted)))


def method_of_verdicts(study: Study) -> int:
    """The version by which disputes and verdicts were reached. A lock keeps them as they were."""
    if study.state == Study.State.OPEN:
        return 1 if CatchUp.objects.filter(study=study).exists() else METHOD_VERSION
    lock = study.records.filter(kind=Record.Kind.LOCK).order_by("number").last()
    return int(json.loads(lock.text).get("method_version", 1)) if lock else METHOD_VERSION


def protocols_of(study: Study) -> tuple[dict[str, Any], ...]:
    """As it was launched, and as each amendment left it."""
    # Read again: an amendment may have been made since `study` was.
    in_force = Study.objects.values_list("protocol", flat=True).get(pk=study.pk)
    return (*study.amendments.order_by("number").values_list("before", flat=True), in_force)
