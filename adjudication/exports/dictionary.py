"""The data dictionary of the ratings. Tests hold the file's columns and the docs equal to it."""

from collections.abc import Iterator

from adjudication.exports.csv_lines import csv_lines

RATING_COLUMNS = {
    "format_version": "2. It rises when a column is removed or changes its meaning.",
    "simulated": "yes if a program made the study's reviews, else no.",
    "case": "The case's id.",
    "group": "The id that related cases share. Resample or cluster by this.",
    "batch": "The batch's number.",
    "item": "The id of what was judged: one answer or a pair.",
    "review": "The id that the ratings of one submitted form share.",
    "reviewer": "A pseudonym.",
    "purpose": (
        "first, repeat (a hidden repeat of that reviewer's first review of the item), "
        "second (which a flag of harm on an item's only first review brought), adjudication or "
        "unblinded. Use only first for agreement."
    ),
    "question": (
        "The question's name. Multiple choice has one yes/no question for each option, named "
        "name.option. A graded preference is a preference and a scale, name.margin. A "
        "checklist of criteria is one yes/no question, with a row for each criterion. A "
        "question that an amendment changed is name@2 from version 2 of the form on."
    ),
    "question_type": "preference, scale, yes_no, choice, harm, number or text.",
    "target": (
        "pair, answer_1 or answer_2. The numbers belong to the item and say nothing of the "
        "side on screen."
    ),
    "answer": (
        "The rated answer's id, the same in every pair that holds it. Empty when the target "
        "is the pair."
    ),
    "system": "The system that wrote the rated answer. Empty when the target is the pair.",
    "system_1": "The system that wrote the item's answer 1.",
    "system_2": "The system that wrote its answer 2, if it has one.",
    "value": (
        "Preference: answer_1, answer_2, tie or both_bad. Scale: a whole number. Harm: 0 "
        "(none) to 4 (death). Yes/no: yes or no. Choice: the option's value. Number: with a "
        "decimal point if it needs one. Text: as written. Margin: 1 (slightly) or 2 (by far),"
        " with no row on a tie. cannot_judge can stand in place of a value; treat it as "
        "missing."
    ),
    "label": "The value in words.",
    "chosen_system": (
        "For a preference or its margin, the system whose answer was chosen. On a question "
        'such as "which is more harmful?", that is the loser.'
    ),
    "left": "Which answer this reviewer saw on the left: answer_1 or answer_2.",
    "side": (
        "left or right: where the rated answer, or for a preference or its margin the chosen "
        "one, was shown."
    ),
    "submitted_at": "ISO 8601, in UTC.",
    "seconds": "Active time. It is repeated on each of its rows.",
    "form_version": "The version of the form that was shown.",
    "verdict": (
        "The item's final value for this question, target and criterion, repeated on each of "
        "their rows. Empty if there is none, and for a margin. A third expert's may be "
        "cannot_judge. It rests on no excluded reviewer, unless the study was locked under "
        "method 1."
    ),
    "verdict_method": (
        "single (the only review), agreement, mean, majority (with or without a third "
        "opinion), adjudication (a third expert's final value), worst (the highest harm "
        "rating), split, unrated (no first reviewer was asked or could judge) or "
        "unanswerable. The last three have no value."
    ),
    "reviewer_excluded": (
        "yes if the reviewer was excluded, else no. The report's main figures leave out the "
        "rows with yes."
    ),
    "revision": "1, or higher after the reviewer corrected the review.",
    "place_in_sitting": "The review's place in the reviewer's sitting, from 1.",
    "specialty_matched": (
        "yes or no: whether the reviewer has the case's specialty. Empty if the case names none."
    ),
    "language_matched": "The same for the case's language.",
    "item_state": (
        "waiting (for a first review), disputed, settled or unanswerable. Results by system "
        "leave out unanswerable items, except for their severe harm flags."
    ),
    "reviews_planned": "The item's planned first reviews, from 1 to 5.",
    "unit": "A number's unit.",
    "criterion": (
        "The criterion's number within its case, or the step's within its answer, from 1. The same"
        " number means something else elsewhere."
    ),
    "criterion_text": "The criterion, once the study is unblinded.",
    "imported": (
        "yes if the review was collected elsewhere and imported, else no. Whether it was blind "
        "is not known, and its left, side, submitted_at, seconds and place_in_sitting are empty."
    ),
    "unblinded": (
        "yes if a pilot's key holder made the review, else no. It had no part in the verdict, "
        "and the report shows it apart."
    ),
}


def dictionary_lines() -> Iterator[str]:
    return csv_lines(("column", "holds"), RATING_COLUMNS.items())
