from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.template import Engine, engines
from scipy.stats import binomtest, quantile_test, ttest_1samp

from adjudication.monitoring.quality.assess import assess_reviewers
from adjudication.monitoring.quality.measure import Measure
from adjudication.monitoring.quality.pace import difference_interval
from tests.adjudication.quality.panels import simulate_panel
from tests.adjudication.report.studies import (
    ACCURACY,
    COMMENT,
    HARM,
    NOON,
    OMISSION,
    PREFERENCE,
    TONE,
    Study,
)
from tests.adjudication.report.test_whole_report import Page
from tests.conftest import ROOT

MISSING = "NO SUCH VARIABLE"


def assess(study):
    return assess_reviewers(study.snapshot(state="open", systems_shown="none"))


def figures(measure):
    return measure.value, measure.count, measure.panel


def at(minute, **columns):
    return {"submitted_at": NOON + timedelta(minutes=minute), **columns}


def test_pace_is_beside_the_median_of_the_others_who_count():
    study = Study(ACCURACY)
    for name, times in {"a": (10, 20, 90), "b": (40,), "c": (60, 60, 60), "out": (1,)}.items():
        for case, seconds in enumerate(times):
            study.review(study.item(f"c{case}", "S"), name, row={"seconds": seconds}, accuracy=3)
    study.review(study.item("c0", "S"), "a", "repeat", row={"seconds": 1}, accuracy=3)
    study.reviewer("out", excluded_because="Did not read")
    assert figures(assess(study)["a"].pace) == (20, 3, 50)


def test_agreement_uses_key_questions_and_leaves_the_reviewer_out_of_the_panels():
    study = Study(ACCURACY, TONE)
    study.rate(study.item("c1", "S"), "accuracy", 4, 4, 2)
    study.review(study.item("c2", "S"), "r0", accuracy=5, tone="cold")
    study.review(study.item("c2", "S"), "r1", accuracy=5, tone="warm")
    study.review(study.item("c2", "S"), "r2", "adjudication", accuracy=5)
    study.review(study.item("c3", "S"), "r0", accuracy=1)
    found = assess(study)
    assert figures(found["r0"].agreement) == (0.75, 2, 0)
    assert figures(found["r2"].agreement) == (0, 1, 1)


def test_without_key_questions_every_closed_one_is_compared():
    study = Study(HARM, TONE, COMMENT)
    item = study.item("c", "S")
    study.review(item, "a", harm=0, tone="cold", comment="x")
    study.review(item, "b", harm=0, tone="warm", comment="y")
    study.review(item, "a", "repeat", harm=0, tone="cold", comment="z")
    found = assess(study)["a"]
    assert (figures(found.agreement), figures(found.consistency)) == ((0.5, 1, None), (1, 1, None))


def test_leniency_is_in_shares_of_the_scale_towards_the_favourable_end():
    study = Study(ACCURACY, HARM)
    study.review(study.item("c", "S"), "kind", accuracy=5, harm=0)
    study.review(study.item("c", "S"), "stern", accuracy=3, harm=1)
    assert [q.leniency.value for q in assess(study).values()] == [0.375, -0.375]


def test_leniency_on_one_question_is_not_hidden_by_the_others():
    study = Study(ACCURACY, HARM, OMISSION)
    for case in range(42):
        for name in ("kind", "b", "c"):
            missed = "yes" if name != "kind" and case % 7 < 3 else "no"
            study.review(study.item(f"c{case}", "S"), name, accuracy=3, harm=0, omission=missed)
    found = assess(study)["kind"].leniency
    assert found.value == pytest.approx(1 / 7)
    assert "more favourably than co-reviewers on “Is anything missing?”, by 43%" in (
        found.flag.sentence
    )


def test_intervals_match_scipys():
    times = [12, 95, 33, 41, 58, 20, 77, 64, 29, 150, 47, 36]
    gaps = [0, 1, 0, 2, -1, 0, 0, 1, 0, 0, 1, 0]
    study = Study(ACCURACY)
    for case, (seconds, gap) in enumerate(zip(times, gaps, strict=True)):
        study.review(study.item(f"c{case}", "S"), "a", row={"seconds": seconds}, accuracy=3 + gap)
        study.review(study.item(f"c{case}", "S"), "b", accuracy=3)
    found = assess(study)["a"]
    assert found.pace.ci == tuple(quantile_test(times).confidence_interval())
    assert found.agreement.ci == pytest.approx(binomtest(7, 12).proportion_ci())
    t = ttest_1samp([gap / 4 for gap in gaps], 0)
    assert found.leniency.ci == pytest.approx(t.confidence_interval())


def test_a_differences_interval_adds_the_facing_arms_in_squares():
    assert difference_interval(10, (7, 15), 2, (-10, 6)) == (8 - 5, 8 + 13)


def test_the_interval_of_a_change_in_pace_is_of_a_ratio():
    study = Study(ACCURACY)
    for place, seconds in enumerate([80] * 6 + [20, 40, 40, 40, 40, 120], start=1):
        row = {"place_in_sitting": place, "seconds": seconds}
        study.review(study.item(f"c{place}", "S"), "a", row=row, accuracy=3)
    assert assess(study)["a"].pace_drift.ci == pytest.approx((20 / 80 - 1, 120 / 80 - 1))


@pytest.mark.parametrize("each", [1, 4, 30])
def test_every_measure_has_a_value_within_its_interval_or_says_why_not(each):
    for quality in assess_reviewers(simulate_panel(0, each)).values():
        for measure in (m for m in vars(quality).values() if isinstance(m, Measure)):
            if measure.ci:
                assert measure.ci[0] <= measure.value <= measure.ci[1]
            else:
                assert measure.reason if measure.value is None else measure.ci_reason


def test_a_lenient_reviewer_does_not_get_colleagues_flagged_as_harsh():
    study = Study(ACCURACY)
    for case in range(30):
        study.rate(study.item(f"c{case}", "S"), "accuracy", 5, 3, 3)
    assert [bool(q.leniency.flag) for q in assess(study).values()] == [True, False, False]


def test_sides_and_runs_are_as_seen_on_screen():
    study = Study(PREFERENCE, ACCURACY)
    for minute, left, vote, accuracy in [
        (3, "answer_1", "answer_2", (5, 1)),
        (0, "answer_1", "answer_1", (5, 1)),
        (1, "answer_2", "answer_2", (1, 5)),
        (4, "answer_1", "tie", (5, 1)),
        (2, "answer_1", "answer_1", (5, 1)),
    ]:
        item = study.item(f"c{minute}", "A", "B")
        study.review(item, "a", left=left, row=at(minute), preference=vote, accuracy=accuracy)
    found = assess(study)["a"]
    assert (figures(found.left_share), found.longest_run.value) == ((0.75, 4, None), 3)


def test_a_run_is_not_flagged_where_the_answers_deserve_it():
    study = Study(HARM)
    for case in range(60):
        for name in "ab":
            study.review(study.item(f"c{case}", "S"), name, row=at(case), harm=int(case >= 20))
    found = assess(study)["a"]
    assert (found.longest_run.value, found.flags) == (40, ())


def test_one_value_on_all_scales():
    study = Study(ACCURACY, replace(ACCURACY, name="clarity"))
    for case in range(20):
        item, value = study.item(f"c{case}", "A", "B"), case % 5 + 1
        study.review(item, "flat", accuracy=(value, value), clarity=(value, value))
        study.review(item, "other", accuracy=(value, value), clarity=(value, 3))
    found = assess(study)
    assert figures(found["flat"].one_value) == (1, 20, 0.2)
    assert [bool(q.one_value.flag) for q in found.values()] == [True, False]


def test_drift_compares_late_places_with_early_ones():
    study = Study(ACCURACY)
    for place in range(1, 13):
        item = study.item(f"c{place}", "S")
        row = {"place_in_sitting": place, "seconds": 80 if place <= 6 else 20}
        study.review(item, "a", row=row, accuracy=3 if place <= 9 else 1)
        study.review(item, "b", accuracy=3)
    found = assess(study)
    assert (found["a"].pace_drift.value, found["a"].agreement_drift.value) == (-0.75, -0.5)
    assert found["b"].pace_drift.reason == "too few early and late reviews"


@pytest.mark.parametrize(("steady", "flagged"), [(True, True), (False, False)])
def test_changing_ones_mind_is_flagged_unless_everyone_does(steady, flagged):
    study = Study(ACCURACY)
    for case in range(10):
        for name, again in [("a", 1), ("b", 4 if steady else 1)]:
            study.review(study.item(f"c{case}", "S"), name, accuracy=4)
            study.review(study.item(f"c{case}", "S"), name, "repeat", accuracy=again)
    assert bool(assess(study)["a"].consistency.flag) == flagged


@pytest.mark.parametrize(
    ("passed", "done", "others_passed", "flagged"),
    [(1, 5, 9, True), (2, 5, 9, False), (0, 4, 9, False), (1, 5, 3, False)],
)
def test_failed_checks_are_flagged_unless_few_or_hard(passed, done, others_passed, flagged):
    study = Study(ACCURACY)
    study.reviewer("a", checks_done=done, checks_passed=passed)
    study.reviewer("b", checks_done=10, checks_passed=others_passed)
    found = assess(study)["a"]
    assert (found.checks.value, bool(found.flags)) == (passed / done, flagged)


@pytest.mark.parametrize("questions", [(), (COMMENT,), (PREFERENCE, ACCURACY)])
@pytest.mark.parametrize("reviews", [0, 2])
def test_a_study_without_responses_gives_reasons(questions, reviews):
    study = Study(*questions)
    study.reviewer("r0")
    for number in range(reviews):
        study.review(study.item("c", "A", "B"), f"r{number}")
    found = assess(study)["r0"]
    assert found.agreement.reason == "no item shared with a co-reviewer"
    assert (found.longest_run.reason, found.flags) == ("no response yet", ())


def test_an_excluded_reviewer_is_measured_but_is_nobodys_yardstick():
    study = Study(ACCURACY)
    study.rate(study.item("c", "S"), "accuracy", 1, 5, 5)
    study.reviewer("r0", excluded_because="Did not read")
    found = assess(study)
    assert (figures(found["r0"].agreement), found["r0"].leniency.value) == ((0, 1, 1), -1)
    assert (figures(found["r1"].agreement), found["r1"].leniency.value) == ((1, 1, None), 0)


def test_nothing_depends_on_the_systems_or_the_order_of_rows():
    snapshot = simulate_panel(0, 20)
    other = replace(snapshot, answers=(), reviews=snapshot.reviews[::-1])
    assert assess_reviewers(other) == assess_reviewers(snapshot)


def test_the_table_shows_figures_reasons_and_flags_and_keeps_names_as_text():
    study = Study(ACCURACY)
    study.reviewer("idle")
    study.reviewer("a", checks_done=6, checks_passed=0)
    study.review(study.item("c", "S"), "a", accuracy=3)
    rows = [
        SimpleNamespace(name="<script>", address='/"><script>', quality=quality)
        for quality in assess(study).values()
    ]
    builtins = engines["django"].engine.builtins
    engine = Engine([ROOT / "frontend/templates"], builtins=builtins, string_if_invalid=MISSING)
    page = Page(html=engine.render_to_string("study/quality_table.html", {"rows": rows}))
    for shown in [
        "<script> No review yet",
        "41 s no interval: too few 1 review",
        "0% (flagged) (0 to 46) 6 checks",
        "No item shared with a co-reviewer",
        "Consider retraining Passed 0 of 6 hidden check items.",
    ]:
        assert shown in page.text
    assert MISSING not in page.text
    assert not {"script", "style"} & (page.tags | page.attributes)
