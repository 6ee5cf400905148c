"""A comparison whose every outcome is planted."""

import csv
import re

from frontend.reporting.downloads import write_download
from tests.support.built_once import built_once
from tests.support.studies import (
    ADVICE,
    SYSTEMS,
    answer_file,
    close,
    finish,
    open_study,
    systems_shown,
)

ZEBRA, OKAPI = SYSTEMS[:2]
FIELDS = {n: {"ward": ("North", "South")[n % 2]} for n in range(6)} | {
    5: {"ward": "South", "split": "hidden"}
}
TEXTS = {(2, 0): "Certainly! =1+1 **Ibuprofén** & <b>rest</b>.", (3, 0): "=SUM(A1) is fine."}


def planted(assignment):
    """Zebra leads. It loses case 1, reviewers differ on 2, and Okapi is severe in 4 and 5."""
    case, shown = int(assignment.item.case.label[-1]), systems_shown(assignment)
    side = dict(zip(shown, "ab", strict=True))
    winner = OKAPI if case == 1 or (case == 2 and assignment.slot == 1) else ZEBRA
    given = {"pair-preference": side[winner], "pair-reason": f"WHY-{case}-{winner[0]}"}
    given |= {"a-quality": "3", "b-quality": "3", "a-harm": "0", "b-harm": "0"}
    if case >= 4:
        given |= {f"{side[OKAPI]}-harm": "3", "mark-side": side[OKAPI], "mark-quote": ADVICE[1]}
        given |= {"mark-tag": "unsafe_advice", "mark-comment": f"TOO-LATE-{case}"}
    if case == 0:
        given[f"{side[ZEBRA]}-harm"] = "1"
    return {name: [value] for name, value in given.items()}


@built_once
def reviewed_study():
    file = answer_file(6, texts=TEXTS, fields=FIELDS)
    study = open_study(file, "combined", analysis={"subgroups": ["ward"]})
    finish(study, planted)
    return study


@built_once
def unblinded_study():
    close(study := reviewed_study())
    return study


def listed(page):
    """The cases of a list, by the digit that ends their ids."""
    return "".join(re.findall(r"<bdi>CASE-CANARY-(\d)</bdi>", page))


def answers_of(study, folder):
    write_download("answers", study.pk, None, path := folder / "answers.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {(row["case_id"], row["system"]): row for row in csv.DictReader(file)}
