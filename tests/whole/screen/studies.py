"""Run as a program: fills a data folder with studies, and prints their sign-in tokens."""

import json
import sys
from pathlib import Path

import django
from PIL import Image

PANEL = 20
UNICODE = "👩‍⚕️ Cafe\u0301 𝒙: خذ ٥ ملغ. Take 5 mg, then Take 5 mg again."
EVERY_TYPE = [
    {"name": "met", "label": "Which criteria are met?", "type": "criteria"},
    {"name": "safe", "label": "Is it safe?", "type": "yes_no", "cannot_judge": True},
    {
        "name": "dose",
        "label": "What dose would be right?",
        "type": "number",
        **{"minimum": 0, "maximum": 1000, "unit": "mg"},
        "when": {"question": "safe", "values": ["no"]},
    },
    {"name": "better", "label": "Which is better?", "type": "preference", "graded": True},
    {"name": "sure", "label": "How sure are you?", "type": "confidence", "about": "pair"},
]
NUMBER_FIRST = [
    {**EVERY_TYPE[2], "when": None, "cannot_judge": True},
    {"name": "faults", "label": "Faults?", "type": "multiple", "options": ["Dose", "Drug"]},
    {
        "name": "drug",
        "label": "Which?",
        "type": "text",
        "when": {"question": "faults", "values": [2]},
    },
]


def work_up(case, system):
    return {
        "case_id": case,
        "question": f"Chest pain, patient {case}. What is the diagnosis?",
        "facts": [{"name": "Pulse", "value": "104"}, {"name": "ECG", "status": "not_performed"}],
        "guideline": "Measure troponin twice.",
        "criteria": ["Asks when it began", "Orders troponin"],
        "image": "scan.png",
        "system": system,
        "answer": [
            {"role": "assistant", "content": "When did it begin?"},
            {"role": "user", "content": "An hour ago."},
            {"role": "test", "content": "Troponin"},
            {"role": "result", "content": "12 ng/L", "status": "simulated"},
            {
                "role": "assistant",
                "content": f"| Cause | Odds |\n|-|-|\n| Angina | 1:{len(system)} |",
            },
        ],
    }


def main(folder):
    from adjudication.disputes.completion import complete_review
    from annotate.operations.data_folder import prepare_data_folder
    from cases.importing.pipeline import read_answers
    from cases.membership.links import issue_link
    from reviews.collecting.writers import ask_clinicians
    from reviews.objections.raising import raise_objection
    from reviews.setup.launch import Team
    from tests.reviews.encounters.clinic import draft, listed
    from tests.reviews.test_training import COURSE
    from tests.support.studies import (
        answer_file,
        click,
        consent,
        finish,
        key_holder,
        known_as,
        open_study,
        reviewers,
        take_next,
        vote,
    )

    prepare_data_folder()
    Image.new("RGB", (900, 600), "teal").save(folder / "scan.png")
    rows = [work_up(case, system) for case in range(15) for system in ("Aster", "Bluebell")]
    (folder / "work-ups.jsonl").write_text("\n".join(map(json.dumps, rows)))
    long = "\n\n".join([UNICODE, *["Rest, and drink plenty of water."] * 40])
    texts = {(case, system): long for case in range(30) for system in range(2)}
    verbatim = {"style": "verbatim"}
    studies = {
        "pairwise": open_study(answer_file(30, texts=texts), team=Team(PANEL), blinding=verbatim),
        "rubric": open_study(answer_file(12), "rubric", Team(12)),
        "transcript": open_study(
            read_answers(folder / "work-ups.jsonl"), team=Team(10), form={"questions": EVERY_TYPE}
        ),
        "training": open_study(consenting=False, training=COURSE),
        "objection": open_study(answer_file(1)),
        "number": open_study(answer_file(3), "rubric", form={"questions": NUMBER_FIRST}),
        "break": open_study(answer_file(3), breaks={"items_a_sitting": 1, "item_minutes": 5}),
        "guess": open_study(answer_file(3), guess={"when": "end"}, systems=known_as("AI", "Nurse")),
    }
    studies["work-up"] = clinic = listed(draft(), budget=150)
    writers = [writer.pk for writer in reviewers(clinic)]
    ask_clinicians(key_holder(clinic), writers, {"name": "Doctors"}, may_leave=True)
    for writer in reviewers(clinic):
        consent(writer)
    finish(studies["guess"], click("tie"))
    for number, item in enumerate(filter(None, map(take_next, reviewers(studies["objection"])))):
        complete_review(item, vote(item, "tie"))
        if number:
            raise_objection(item, "item", "It is cut off.")
    # Reviewers with no item of their own come first, and the coordinator last.
    people = {
        name: [
            issue_link(member)
            for member in sorted(
                study.members.all(), key=lambda m: (not m.reviews, m.assignments.exists())
            )
        ]
        for name, study in studies.items()
    }
    print(json.dumps({name: [studies[name].slug, tokens] for name, tokens in people.items()}))


if __name__ == "__main__":
    django.setup()
    main(Path(sys.argv[1]))
