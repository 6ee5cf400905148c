import csv
import json
from dataclasses import replace
from math import sqrt
from statistics import covariance, fmean, pvariance

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from scipy.stats import t
from sklearn.metrics import cohen_kappa_score, recall_score

from adjudication.external.imported.withdrawing import withdraw_import
from adjudication.external.judges.importing import JudgeFacts, import_judge
from adjudication.report import compute_report
from adjudication.report.evaluations import judges
from adjudication.report.evaluations.rated import Rated
from adjudication.report.ratings.units import units_by_question
from adjudication.snapshot import tables
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.judge_verdicts import read_judge_verdicts
from tests.adjudication.evaluations.running import answering, drafted, figures, near, opened
from tests.adjudication.report.studies import DOSE, PREFERENCE, Study
from tests.support.studies import close, confirm, coordinator, finish, sign_in

FROZEN = {"name": "Referee", "version": "1", "prompt": "Is it <safe>?", "temperature": 0}
FROZEN |= {"rubric_version": "2"}
ONE, TWO = "System one", "System two"


def listed(section, name):
    return {what: value for (what,), value in figures(section.table(name), "value", "what").items()}


@pytest.mark.django_db
def test_the_example():
    study = opened(drafted("judge", planning={"batch_cases": 2}))
    [left_out] = study.cases.filter(items=None).values_list("label", flat=True)
    first, second = sorted({"1", "2", "3"} - {left_out})
    said = [(first, ONE, "pass"), (first, TWO, "PASS"), (second, ONE, "Sorry, I cannot")]
    said += [(second, TWO, "fail"), (left_out, ONE, "pass"), (left_out, TWO, "pass")]
    text = "\n".join(["Case,Model,Verdict", *(f'{c},{s},"{v}"' for c, s, v in said)])
    client = sign_in(coordinator(study))
    address = f"/studies/{study.slug}/judges/"

    def upload(text):
        form = FROZEN | {"own_system": TWO, "file": SimpleUploadedFile("v.csv", text.encode())}
        return client.post(address, form).text

    shown = upload(text.replace("fail", "1"))
    assert "&quot;1&quot; is pass (1)" in shown
    assert not study.judges.exists()
    assert "Imported 6 verdicts, of which 1 cannot be read." in confirm(client, address, shown)
    assert "are frozen" in upload(text)
    withdraw_import(study, None, 1, "1 meant a fail.")
    confirm(client, address, upload(text))
    finish(study, answering(lambda _, system, __: {"acceptable": "yes" if system == ONE else "no"}))
    assert not take_snapshot(study, None).judges
    close(study)
    report = compute_report(take_snapshot(study, None))
    assert report.progress.first_reviews == 8
    section = report.evaluation("judges")
    rates = listed(section, "rates_1")
    assert (rates["Sensitivity"], rates["Specificity"], rates["False-pass rate"]) == (0.5, 1, 0.5)
    assert listed(section, "bias_1")[f"{TWO}, minus the other systems"] == 0.5
    # The experts never vary within a system, so the judge earns no weight.
    assert figures(section.table("corrected_1"), "corrected") == {ONE: 1, TWO: 0}
    assert "Is it &lt;safe&gt;?" in client.get(f"/studies/{study.slug}/report/").text


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,System three,pass", "has no answer to case"),
        ("1,System one,pass\n1,System one,fail", "differs from an earlier verdict"),
        ("1,System one,1\n2,System one,4\n3,System one,5", "the least score that passes"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_whole(tmp_path, rows, cause):
    study = drafted("judge")
    (path := tmp_path / "verdicts.csv").write_text(f"case,system,verdict\n{rows}")
    with pytest.raises(Refusal, match=cause):
        import_judge(study, None, path, JudgeFacts(**FROZEN))
    assert not study.judges.exists()


def read(tmp_path, text, labels, pass_from=None):
    (path := tmp_path / "verdicts.csv").write_text(text, encoding="utf-8")
    ids = {(label, system): (label, system) for label in labels for system in "AB"}
    rows = read_judge_verdicts(path, ids, pairwise="winner" in text, pass_from=pass_from)
    return {row.answer_1[0]: row.value for row in rows}


def test_a_verdict_goes_to_its_own_run_variant_and_level(tmp_path):
    wanted = {"1 (run 2)": "pass", "1 (variant Spanish) (level 2)": "fail", "1.0": "pass"}
    text = "case,run,case_variant,masking_level,system,verdict\n"
    text += "1,2,original,0,A,Sí\n1,1,spanish,2,A,FALSO\n1.0,,,,A,1.00"
    assert read(tmp_path, text, ["1", *wanted]) == wanted


def test_scores_and_ties_as_tools_write_them(tmp_path):
    scores = "case,system,score\n1,A,4.5E+00\n2,A,5e-05"
    assert read(tmp_path, scores, "12", pass_from=4) == {"1": "pass", "2": "fail"}
    assert read(tmp_path, "case,left,right,winner\n1,A,B,tie (bothbad)", "1") == {"1": "tie"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,system,score\n1,A,0\n2,A,1\n3,A,2", "the least score that passes"),
        ("case,left,right,winner\n1,A,B,1\n2,A,B,1\n3,A,B,0", "Give a, b or tie"),
        ("case,left,right,winner\n1,B,A,A", "Give left or right"),
        ("case,run,system,verdict\n1,0,A,pass", "is not counted as in the study"),
    ],
)
def test_a_verdict_is_never_guessed(tmp_path, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, text, "123")


def calibrated(study, tmp_path, rows, own_system, pass_from=None, **changes):
    """The judge's file is read as the product reads it, and joined to a study of plain tables."""
    with (path := tmp_path / "verdicts.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    ids = {(case, system): row.answer for (case, system, _), row in study.answers.items()}
    pairwise = len(rows[0]) == 4
    found = read_judge_verdicts(path, ids, pairwise=pairwise, pass_from=pass_from)
    verdicts = tuple((row.answer_1, row.answer_2, row.value) for row in found)
    judge = tables.JudgeRow("Judge", "1", "?", 0, "1", own_system, verdicts)
    snapshot = study.snapshot(kind="pairwise" if pairwise else "rubric")
    snapshot = replace(snapshot, judges=(judge,), **changes)
    return judges.describe(Rated(snapshot, units_by_question(snapshot)))


def test_chattogovar(shared, tmp_path):
    """A total of 35 or more passes. The experts review the first 60 questions."""
    folder, systems = shared / "data/ratings/chattogovar", ("ChatTogoVar", "GPT-4o", "VarChat")
    one, two, gpt = (
        {
            f"{row['QuestionNumber']} {row.get('rsID') or row['Filename_Text'][:-3]}": row
            for row in json.loads(next(folder.glob(f"*{name}*.json")).read_text())
        }
        for name in ("primary", "secondary", "judge")
    )
    study, cases, experts = Study(replace(DOSE, name="total", favourable="high")), sorted(gpt), {}
    for case in cases:
        for system in systems:
            item = study.item(case, system)
            if case in cases[:60]:
                study.rate(
                    item, "total", *(totals := [h[case][f"{system}_Total"] for h in (one, two)])
                )
                if len(passing := {total >= 35 for total in totals}) == 1:
                    experts[case, system] = passing.pop()
    others = [
        tables.OtherAnswerRow(row.answer, row.case, row.case, row.system, 100)
        for row in study.answers.values()
        if row.case not in cases[:60]
    ]
    study.items = {key: item for key, item in study.items.items() if item.case in cases[:60]}
    rows = [("case", "system", "score"), *((c, s, gpt[c][s]) for c in cases for s in systems)]
    plan = tables.AnalysisPlan(passes=("total",), good_from={"total": 35})
    section = calibrated(study, tmp_path, rows, "GPT-4o", 35, analysis=plan, other_answers=others)

    truth, said = list(experts.values()), [gpt[case][system] >= 35 for case, system in experts]
    rates = listed(section, "rates_1")
    assert rates["Sensitivity"] == near(recall_score(truth, said, pos_label=False))
    assert rates["Specificity"] == near(recall_score(truth, said))
    kappa = figures(section.table("agreement_1"), "kappa", "who")["Judge and experts",]
    assert kappa == near(cohen_kappa_score(truth, said))
    rest = [gpt[case]["VarChat"] >= 35 for case in cases[60:]]
    pairs = [(v, gpt[c][s] >= 35) for (c, s), v in experts.items() if s == "VarChat"]
    (expert, judged), n = zip(*pairs, strict=True), len(pairs)
    together = covariance(expert, judged) * (n - 1) / n
    weight = together / (1 + n / len(rest)) / pvariance([*judged, *rest])
    left = [one - weight * other for one, other in pairs]
    error = sqrt(pvariance(left) / (n - 2) + weight**2 * pvariance(rest) / len(rest))
    centre = fmean(left) + weight * fmean(rest)
    found = section.table("corrected_1").rows[2]["corrected"]
    assert (found.value, found.ci[1]) == near((centre, centre + t.ppf(0.975, n - 2) * error))


def test_llmfao(shared, tmp_path):
    def table(name):
        with (shared / "data/ratings/llmfao" / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    study, votes = Study(PREFERENCE), {}
    for row in table("crowd-comparisons.csv"):
        votes.setdefault(pair := (row["prompt"], row["left"], row["right"]), []).append(
            row["winner"]
        )
        value = {"left": "answer_1", "right": "answer_2"}.get(row["winner"], "tie")
        study.review(study.item(*pair), row["worker"], preference=value)
    said = {
        (r["prompt"], r["left"], r["right"]): r["winner"]
        for r in table("gpt4-crowd-comparisons.csv")
    }
    rows = [
        ("case", "left", "right", "winner"),
        *((*pair, winner) for pair, winner in said.items()),
    ]
    section = calibrated(study, tmp_path, rows, "GPT 4")

    crowd = {p: w for p, given in votes.items() for w in given if 2 * given.count(w) > len(given)}
    truth, judged = list(crowd.values()), [said[pair] for pair in crowd]
    [with_judge, _] = section.table("agreement_1").rows
    assert with_judge["kappa"].value == near(cohen_kappa_score(truth, judged))
    share = {"left": 1, "tie": 0.5, "right": 0}
    own = [
        (share[said[pair]] - share[winner]) * (1 if pair[1] == "GPT 4" else -1)
        for pair, winner in crowd.items()
        if "GPT 4" in pair
    ]
    assert listed(section, "bias_1")["GPT 4"] == near(sum(own) / len(own))
