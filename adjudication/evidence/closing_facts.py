"""What a lock commits to: whatever the figures rest on that no earlier digest covers."""

from typing import Any

from django.db.models import QuerySet

from adjudication.disputes.counted import released_items
from adjudication.exports.report_json import as_json
from adjudication.snapshot.evaluation import exam_cases, judge_settings
from adjudication.snapshot.facts import amendments_of, facts_of, objections_unheard
from adjudication.snapshot.guesses import guesses_made, reviews_after_guessing
from adjudication.snapshot.tables import StudyFacts
from cases import key
from cases.models import Answer, Study
from reviews.models import Assignment, Profile
from reviews.protocol.document import Protocol

# Unblinding changes these, and someone may yet be given the key. Each has a check of its own.
_NOT_FINAL = (
    *("state", "systems_shown", "planning_seed", "taken_at", "unblinded_at"),
    *("rules_listed", "guess_options", "coordinator_blind"),
)


def final_facts(facts: StudyFacts) -> dict[str, Any]:
    return {name: value for name, value in as_json(facts).items() if name not in _NOT_FINAL}


def closing_facts(study: Study) -> dict[str, Any]:
    answers = Answer.objects.filter(case__study=study).order_by("pk")
    reviewed = Assignment.objects.filter(reviewer__study=study).exclude(item=None)
    set_aside = reviewed.filter(state=Assignment.State.WITHDRAWN) | reviewed.exclude(
        item__voided=""
    )
    excluded = Profile.objects.filter(member__study=study).exclude(excluded_because="")
    guesses = guesses_made(study)
    left_out = answers.filter(state=Answer.State.EXCLUDED)
    with_lineage = study.cases.exclude(split="", source="", version="")
    facts = facts_of(study, key.Disclosure("none", study))
    imported = study.members.filter(imported=True)
    items = released_items(study).order_by("plan__number", "number")
    words = "pk", "released__words", "released__words_removed", "latest__words"
    is_exam = Protocol.stored(study.protocol).exam.question
    return {
        "facts": final_facts(facts),
        "coordinator_blind": facts.coordinator_blind,
        "rules": list(study.blinding_rules.values_list("phrase", "replacement")),
        "amendments": as_json(amendments_of(study)),
        "items": list(items.values_list("answer_1", "answer_2", "reviews", "plan__batch__number")),
        "words": list(answers.values_list(*words)),
        "reviewers_imported": sorted(imported.values_list("pseudonym", flat=True)),
        "assignments_set_aside": sorted(set_aside.values_list("pk", flat=True)),
        "reviewers_excluded": sorted(excluded.values_list("member__pseudonym", flat=True)),
        "exclusion_reasons": dict(excluded.values_list("member__pseudonym", "excluded_because")),
        "assignments_displaced": sorted(
            reviewed.filter(displaced=True).values_list("pk", flat=True)
        ),
        **(_for_the_looks(study, reviewed) if study.protocol.get("design") else {}),
        "objections_unheard": objections_unheard(study),
        "answers_left_out": list(left_out.values_list("pk", flat=True)),
        "case_fields": dict(study.cases.exclude(fields={}).values_list("label", "fields")),
        "lineage": list(with_lineage.values_list("label", "split", "source", "version")),
        "points": {
            label: [1 if each["points"] is None else each["points"] for each in criteria]
            for label, criteria in study.cases.exclude(criteria=[]).values_list("label", "criteria")
        },
        "exam": exam_cases(study) if is_exam else {},
        "options_chosen": list(answers.exclude(chosen="").values_list("pk", "chosen")),
        "guesses": list(
            guesses.values_list("answer", "reviewer__pseudonym", "option", "confidence")
        ),
        "guesses_offered": [[guess.by, guess.options or guess.line_up] for guess in guesses],
        "reviews_after_guessing": reviews_after_guessing(study),
        "judge_settings": [judge_settings(judge) for judge in study.judges.all()],
        "judges": [
            list(judge.verdicts.order_by("pk").values_list("answer_1", "answer_2", "value"))
            for judge in study.judges.all()
        ],
    }


def _for_the_looks(study: Study, reviewed: QuerySet[Assignment]) -> dict[str, Any]:
    """With these, the trail tells which reviews counted at any moment."""
    withdrawn = reviewed.filter(state=Assignment.State.WITHDRAWN)
    return {
        "assignments_withdrawn": sorted(withdrawn.values_list("pk", flat=True)),
        "pseudonyms": {str(pk): name for pk, name in study.members.values_list("pk", "pseudonym")},
    }
