from dataclasses import replace

from adjudication.report import compute_report
from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.raters import other_coefficients
from adjudication.report.ratings.subgroups import fields_left_out, subgroups_of
from adjudication.snapshot.tables import AnalysisPlan, CaseRow, CriterionRow
from tests.adjudication.report.studies import ACCURACY, CRITERIA, OMISSION, PREFERENCE, Study
from tests.adjudication.report.test_whole_report import Page, check_sound
from tests.adjudication.stats.oracles import Oracle, close_to


def add(study, oracle, name="omission", values=("no", "yes"), prefix=""):
    for row in oracle.rows:
        item = study.item(prefix + row["item"], "X")
        study.review(item, row["rater"], **{name: values[int(row["value"])]})
    return study


def two_tables(shared):
    study = Study(OMISSION)
    for name in ("balanced", "skewed"):
        add(study, Oracle(shared, f"paradox_{name}"), prefix=f"{name} ")
    snapshot = study.snapshot()
    return replace(
        snapshot,
        items=tuple(replace(i, batch=1 + ("skewed" in i.case)) for i in snapshot.items),
        cases=tuple(
            CaseRow(i.case, {"site": i.case.split()[0], "id": i.case}) for i in snapshot.items
        ),
    )


def cells(question):
    return [[c and c.pairs for c in row] for _, row in question.among_raters.confusion.rows]


def test_each_batch_and_subgroup_has_its_own_reference_figures(shared):
    report = compute_report(two_tables(shared))
    expected = [Oracle(shared, f"paradox_{n}")["alpha_nominal"] for n in ("balanced", "skewed")]
    batches, sites = report.question("omission").breakdowns
    for breakdown in (batches, sites):
        assert [part.alpha.value for part in breakdown.parts] == close_to(expected)
    check_sound(report)
    assert "By site (exploratory)" in Page(report).text
    assert "Not divided by id" in Page(report).text


def test_an_interval_that_was_not_computed_says_so(shared, monkeypatch):
    monkeypatch.setattr(Allowance, "covers", lambda *_: False)
    text = Page(compute_report(two_tables(shared))).text
    assert "0.32 (interval not computed)" in text
    assert "(no interval: )" not in text


def test_two_fixed_reviewers_get_cohens_kappa_and_the_published_table(shared):
    oracle = Oracle(shared, "weighted_ms_winnipeg")
    four = replace(ACCURACY, options=ACCURACY.options[:4])
    question = add(Study(four), oracle, "accuracy", range(5)).report().question("accuracy")
    figures = {
        row.key: row.estimate
        for row in other_coefficients(question.agreement, question.among_raters)
    }
    for key in figures.keys() - {"icc_2_1"}:
        oracle.check(key, figures[key])
    table = [[38, 5, 0, 1], [33, 11, 3, 0], [10, 14, 5, 6], [3, 7, 3, 10]]
    assert cells(question) == table


def test_the_icc_needs_every_score(shared):
    oracle = Oracle(shared, "shrout_fleiss_1979")
    number = replace(ACCURACY, type="number", options=(), limits=(1, 10))
    study = add(Study(number), oracle, "accuracy", range(11))
    oracle.check("icc_2_1", study.report().question("accuracy").among_raters.icc)
    study.ratings.pop()
    assert study.report().question("accuracy").among_raters.icc is None


def test_a_low_alpha_beside_high_raw_agreement_is_explained(shared):
    for name, explained in [("gwet_2008", True), ("balanced", False), ("like_margins", False)]:
        text = Page(add(Study(OMISSION), Oracle(shared, f"paradox_{name}")).report()).text
        assert ("Raw agreement is high all the same" in text) == explained


def test_reviewer_by_reviewer():
    study = Study(OMISSION)
    for case, given in enumerate([("yes", "yes", "no"), ("no", "no", "no"), ("no", "no", "yes")]):
        study.rate(study.item(f"c{case}", "X"), "omission", *given)
    question = study.report().question("omission")
    raters = question.among_raters.raters
    assert [rater.same.value for rater in raters] == close_to([4 / 6, 4 / 6, 2 / 6])
    assert (raters[2].alpha_without, question.among_raters.cohen) == (close_to(1), None)
    assert cells(question) == [[4, 4], [None, 1]]


def test_a_blind_confusion_table_does_not_tell_the_two_answers_apart():
    study = Study(PREFERENCE)
    votes = [("answer_1",) * 2, ("answer_2",) * 2, ("answer_2", "answer_1"), ("tie", "answer_2")]
    for case, given in enumerate(votes):
        study.rate(study.item(f"c{case}", "X", "Y"), "preference", *given)
    question = study.report(state="open", systems_shown="none").question("preference")
    assert cells(question)[0] == [2, 1, 1, 0]


def test_breaking_a_tie_overturns_nothing():
    study = Study(ACCURACY)
    rulings = [((2, 4), 4), ((2, 4), 3), ((5, 5), 1), ((1, 1, 3), 3), ((1, 1, 3), 1)]
    for case, (given, final) in enumerate(rulings):
        study.rate(item := study.item(f"c{case}", "X"), "accuracy", *given)
        study.dispute(item)
        study.review(item, "third", "adjudication", accuracy=final)
        study.verdict(item, "accuracy", final, "adjudication")
    contested = study.report().contested
    assert (contested.overturned.count, contested.overturned.total) == (3, 5)
    assert [row.case for row in contested.cases] == ["c0", "c1", "c3", "c4"]


def test_the_criteria_with_most_disagreement_come_first():
    study = Study(CRITERIA)
    for system, ticks in [("X", ("yyy", "ynn")), ("Y", ("yyy", "yyn"))]:
        for reviewer, one in enumerate(ticks):
            study.review(study.item("c", system), f"r{reviewer}")
            study.tick(one)
    report = compute_report(replace(study.snapshot(), criteria=(CriterionRow("c", 3, "Refers"),)))
    assert [(row.criterion, row.differed) for row in report.contested.criteria] == [(3, 2), (2, 1)]
    assert "Criterion 3 Refers" in Page(report).text


def test_fields_are_banded_bounded_and_accounted_for():
    study = Study(ACCURACY)
    ages = ["17", "18", "64.5", "65"]
    cases = [
        CaseRow(
            study.item(f"c{n}", "X").case,
            {"age": ages[n % 4], "weight": str(n), "ward": f"w{n % 10}", "note": f"n{n}"}
            | ({"sex": "FfM"[n % 3]} if n else {}),
        )
        for n in range(40)
    ]
    snapshot = replace(study.snapshot(), cases=tuple(cases), analysis=AnalysisPlan(("sex", "site")))
    sex, age, ward, weight = shown = subgroups_of(snapshot)
    assert (sex.prespecified, list(sex.values), sex.cases_without) == (True, ["f", "M"], 1)
    assert list(age.values) == ["Under 18", "18 to 39", "40 to 64", "65 and over"]
    assert list(weight.values) == ["0 to 9", "10 to 19", "20 to 29", "30 to 39"]
    assert (len(ward.values), ward.values_left_out, ward.cases_left_out) == (8, 2, 8)
    assert fields_left_out(snapshot, shown) == ("note", "site")
