"""What a lock commits to: whatever the figures rest on that no earlier digest covers."""

from typing import Any

from adjudication.snapshot.evaluation import exam_keys
from cases.models import Answer, Study
from reviews.models import Assignment, Guess, Profile
from reviews.protocol import Protocol


def closing_facts(study: Study) -> dict[str, Any]:
    answers = Answer.objects.filter(case__study=study).order_by("pk")
    reviewed = Assignment.objects.filter(reviewer__study=study).exclude(item=None)
    set_aside = reviewed.filter(state=Assignment.State.WITHDRAWN) | reviewed.exclude(
        item__voided=""
    )
    excluded = Profile.objects.filter(member__study=study).exclude(excluded_because="")
    guesses = Guess.objects.filter(reviewer__study=study).exclude(made_at=None).order_by("pk")
    left_out = answers.filter(state=Answer.State.EXCLUDED)
    with_lineage = study.cases.exclude(split="", source="", version="")
    return {
        "assignments_set_aside": sorted(set_aside.values_list("pk", flat=True)),
        "reviewers_excluded": sorted(excluded.values_list("member__pseudonym", flat=True)),
        "answers_left_out": list(left_out.values_list("pk", flat=True)),
        "case_fields": dict(study.cases.exclude(fields={}).values_list("label", "fields")),
        "lineage": list(with_lineage.values_list("label", "split", "source", "version")),
        "points": {
            label: [1 if each["points"] is None else each["points"] for each in criteria]
            for label, criteria in study.cases.exclude(criteria=[]).values_list("label", "criteria")
        },
        "exam_keys": exam_keys(study) if Protocol.stored(study.protocol).exam.question else {},
        "options_chosen": list(answers.exclude(chosen="").values_list("pk", "chosen")),
        "guesses": list(guesses.values_list("answer", "reviewer__pseudonym", "option")),
        "judges": [
            list(judge.verdicts.order_by("pk").values_list("answer_1", "answer_2", "value"))
            for judge in study.judges.all()
        ],
    }
