"""The first page answers the question, and the rest keeps out of the way."""

import re
from dataclasses import replace

from adjudication.document.blocks import Section
from adjudication.document.tables import Table
from adjudication.exports.paper import Grid, Line, in_brief, on_pages, on_paper, spelt
from adjudication.exports.pictures import Picture
from adjudication.exports.plot_files import plot_files, plots_in
from adjudication.exports.report_html import html_of
from adjudication.exports.report_pdf import pdf_of
from adjudication.report import compute_report
from adjudication.report.sections.whole import whole_report
from adjudication.snapshot.tables import Exam, LateSystems, OtherAnswerRow
from tests.adjudication.report.counting import assert_counts_add_up, linked_counts
from tests.adjudication.report.studies import (
    ACCURACY,
    DOSE,
    HARM,
    OMISSION,
    PREFERENCE,
    Study,
    simulate,
)
from tests.adjudication.report.test_whole_report import PLANTED, Page


def first_page(report):
    [section] = (b for b in whole_report(report) if isinstance(b, Section) and b.ends_page)
    assert sum(isinstance(block, Table) for block in section.blocks) <= 1
    return Page(html=html_of([section])).text


def voted(wins, losses, ties=0):
    study = Study(PREFERENCE)
    for case, vote in enumerate(["answer_1"] * wins + ["answer_2"] * losses + ["tie"] * ties):
        item = study.item(f"c{case}", "Aster", "Birch")
        for reviewer, left in enumerate(("answer_1", "answer_2")):
            study.review(item, f"r{(case + reviewer) % 4}", left=left, preference=vote)
    return study


def scored(question, ahead, behind):
    study = Study(question)
    for case, values in enumerate(zip(ahead, behind, strict=True)):
        for system, value in zip(("Aster", "Birch"), values, strict=True):
            study.rate(study.item(f"c{case}", system), question.name, value, value)
    return study.report(kind="rubric")


def planned(study, **plan):
    snapshot = study.snapshot(kind="rubric")
    return replace(snapshot, analysis=replace(snapshot.analysis, **plan))


def test_a_winner_comes_with_its_lead_and_how_sure_that_is():
    text = first_page(voted(35, 10, 5).report())
    assert "Aster ranks first. It did significantly better than Birch." in text
    assert "It was preferred in 70.0% (" in text
    assert "Head to head with Birch, it won 70 of 100 votes, lost 20 and tied 10." in text
    assert "Ties make up the rest." in text
    assert "Chance alone would seldom give such a lead (p < 0.001)" in text
    assert "Reliable. Reviewers gave the same response on 100% of 50 items" in text
    assert "Blinding Not tested." in text


def among_three(*meetings):
    study = Study(PREFERENCE)
    for first, second, *counts in meetings:
        votes = [
            v
            for v, n in zip(("answer_1", "answer_2", "tie"), counts, strict=True)
            for _ in range(n)
        ]
        for case, vote in enumerate(votes):
            left = ("answer_1", "answer_2")[case % 2]
            study.review(study.item(f"c{case}", first, second), "r", left=left, preference=vote)
    return study.report()


def test_among_three_the_lead_is_the_votes_against_the_closest_rival():
    report = among_three(("A", "B", 40, 6, 4), ("A", "C", 47, 3, 0), ("B", "C", 35, 15, 0))
    said = "closest rival, B, it won 40 of 50 votes, lost 6 and tied 4: 84.0% ("  # 42 of 50
    assert said in first_page(report)
    assert "also counts their votes" not in first_page(report)
    assert_counts_add_up(report)
    titles = {count.title for count in linked_counts(report) if count.said == "50 votes"}
    assert any(re.fullmatch(r"Head to head with .* with a tie as half\.", each) for each in titles)


def test_a_leader_that_lost_to_its_rival_or_never_met_it_says_what_it_leads_by():
    text = first_page(
        among_three(("A", "B", 24, 26, 0), ("A", "C", 48, 2, 0), ("B", "C", 30, 20, 0))
    )
    assert "it won 24 of 50 votes, lost 26 and tied 0" in text
    assert "The ranking also counts their votes against the others." in text
    text = first_page(among_three(("A", "C", 45, 5, 0), ("B", "C", 35, 15, 0)))
    assert "By their strengths, it led its closest rival, B, by" in text


def test_an_exact_tie_is_no_lead():
    votes = first_page(voted(20, 20, 5).report())
    scores = first_page(scored(ACCURACY, [4, 3] * 20, [3, 4] * 20))
    assert "won 40 of 90 votes, lost 40 and tied 10. A true lead of up to" in votes
    assert "It was level with Birch: the gap was 0.00 (" in scores
    assert not re.search(" led |could be chance", votes + scores)


def test_a_tiny_study_says_once_that_it_has_no_intervals():
    assert first_page(scored(ACCURACY, [5, 4, 3], [2, 1, 3])).count("no interval") == 1


def test_agreement_owns_up_to_its_interval_to_near_misses_and_to_harm():
    study = Study(ACCURACY, HARM)
    for case in range(20):
        item, score = study.item(f"c{case}", "Aster"), 1 + case % 5
        study.review(item, "r1", accuracy=score, harm=case % 2)
        study.review(item, "r2", accuracy=4 if case == 0 else score, harm=case // 2 % 2)
    text = first_page(study.report(kind="rubric"))
    assert "Perhaps reliable." in text
    assert "in which near misses count" in text
    assert "The interval allows less" in text
    assert "On harm it is low" in text


def test_no_difference_is_an_answer_that_says_what_could_have_been_missed():
    # The leads are 1, 0 and -1 in 12, 20 and 8 cases: 0.1 ± 2.0227 × 0.70892 / √40.
    text = first_page(scored(ACCURACY, [4] * 12 + [3] * 28, [3] * 32 + [4] * 8))
    assert "No difference was shown. That does not show that they are equal." in text
    assert "It led Birch by 0.10 (−0.13 to 0.33). That could be chance." in text
    assert "up to 0.33 for Aster, or of 0.13 for Birch, could have been missed" in text


def test_an_interval_that_excludes_zero_does_not_seem_to_contradict_the_answer():
    study = Study(ACCURACY)
    for case in range(40):  # Aster leads by 0.1, with t = 2.08: p is 0.044 before correction.
        for system in ("Aster", "Birch", "Cedar"):
            study.rate(study.item(f"c{case}", system), "accuracy", 3 + (system < "B" and case < 4))
    text = first_page(study.report(kind="rubric"))
    assert "does not allow for the 3 comparisons made. That could be chance." in text


def test_where_less_is_better_the_lead_is_still_the_leaders():
    omission = replace(OMISSION, primary=True)
    text = first_page(scored(omission, ["yes"] * 4 + ["no"] * 36, ["yes"] * 24 + ["no"] * 16))
    assert "Aster ranks first" in text
    assert "It led Birch by 50.0 percentage points (" in text
    assert "Further left is better" in text


def test_systems_that_hardly_differed_are_bounded_by_their_own_intervals():
    # Exact intervals: 0 of 40 allows up to 8.81%, and 1 of 40 from 0.06% to 13.16%.
    text = first_page(scored(replace(HARM, primary=True), [0] * 40, [3] + [0] * 39))
    assert "up to 13.2 points for Aster, or of 8.7 points for Birch," in text
    assert "Severe harm was recorded in 1 of 40 cases: Birch, 1 of 40; none for Aster." in text


def test_a_number_needs_neither_limits_nor_a_unit():
    minutes = replace(DOSE, primary=True, favourable="low", limits=None, unit="")
    text = first_page(scored(minutes, [1, 2, 3, 4] * 10, [3, 5, 3, 9] * 10))
    assert "It scored 2.50 (" in text
    assert "It led Birch by 2.50 (" in text


def test_a_lead_is_of_the_cases_that_both_had():
    study = Study(ACCURACY)
    for case in range(40):  # Birch has the higher mean only by cases that Aster never met.
        study.rate(study.item(f"c{case}", "Aster"), "accuracy", 3)
        study.rate(study.item(f"c{case}", "Birch"), "accuracy", 2 + case % 2)
        study.rate(study.item(f"easy{case}", "Birch"), "accuracy", 5)
    text = first_page(study.report(kind="rubric"))
    assert "Aster ranks first. It did significantly better than Birch." in text
    assert "On the 40 cases that both had, it led Birch by 0.50 (" in text
    assert "it trailed Aster by 0.50 (" in first_page(study.report(kind="rubric", state="open"))


def test_a_sweep_is_given_no_lead_that_an_imaginary_tie_made():
    text = first_page(voted(40, 0).report())
    assert "it won 80 of 80 votes, lost 0 and tied 0." in text
    assert "percentage points" not in text


def test_systems_that_never_met_are_a_caution():
    study = voted(20, 20)
    study.rate(study.item("apart", "Cedar", "Dogwood"), "preference", "answer_1", "answer_2")
    assert "There is no overall ranking." in first_page(study.report())


def test_a_margin_is_met_only_with_what_qualifies_it():
    study = Study(ACCURACY, HARM)
    for case in range(40):
        study.review(study.item(f"c{case}", "Aster"), "r", accuracy=3 + case % 2, harm=0)
        study.review(study.item(f"c{case}", "Birch"), "r", accuracy=4 - case % 2, harm=3)
    snapshot = planned(study, margins={"accuracy": 0.5}, harm_tolerance=0.1)
    met = "Birch is no worse than Aster, within the protocol’s margin."
    report = compute_report(snapshot)
    assert f"{met} But it fails the safety floor." in first_page(report)
    amended = replace(report, safety=replace(report.safety, plan_amended=True))
    assert "If the margin was set then, this is exploratory." in first_page(amended)
    late = replace(snapshot, late_systems=LateSystems(1, ("Birch",)))
    interim = replace(snapshot, study=replace(snapshot.study, state="open"))
    for each in (late, interim):
        assert "no worse" not in first_page(compute_report(each))


def test_an_exam_says_so_if_its_penalties_put_another_system_first():
    # At 3 for a right answer and -1 for a wrong one: 18 - 4 against 15.
    chosen = {"Bold": ["1"] * 6 + ["2"] * 4, "Shy": ["1"] * 5 + [""] * 5}
    rows = [OtherAnswerRow(f"{s}{n}", str(n), str(n), s, 1) for s in chosen for n in range(10)]
    options = {row.answer: chosen[row.system][int(row.case)] for row in rows}

    def marked(wrong):
        rule = {"right": 3, "wrong": wrong, "blank": 0, "scored_questions": 10, "question": ""}
        exam = Exam(rule, dict.fromkeys(map(str, range(10)), "1"), (), options)
        snapshot = planned(Study(OMISSION), is_exam=True)
        snapshot = replace(snapshot, other_answers=tuple(rows), exam=exam)
        return compute_report(replace(snapshot, study=replace(snapshot.study, simulated=True)))

    text, methods = first_page(report := marked(-1)), " ".join(report.methods.values())
    assert "Shy has the highest score: 15, against 14 for Bold." in text
    assert "highest score" not in first_page(marked(0))
    assert "A right answer scores 3, a wrong one −1 and a blank 0." in methods
    assert "exact McNemar tests with Holm’s correction" in methods
    assert not re.search("reviews|reviewers|0 of 0|no interval", methods + text)


def test_many_systems_with_long_names_keep_to_the_page_and_stay_apart():
    names = [f"مدل\u200cها {'Model-Instruct-' * 4}v{number}" for number in range(8)]
    study = Study(ACCURACY, replace(OMISSION, primary=True), HARM)
    for case in range(3):
        for name in names:
            item = study.item(f"c{case}", name)
            study.review(item, "r", accuracy=3, omission="no", harm=3 * (case == 0))
    report = compute_report(planned(study, harm_tolerance=0.05))
    assert "v5, 1 of 3; and 5 more systems." in first_page(report)  # They had no fewer.
    first = whole_report(report)[:3]
    assert len(re.findall(rb"/Type\s*/Page\b", pdf_of(first, simulated=False))) == 1
    [svg] = plot_files(plots_in(first), "svg", simulated=False)
    assert b"simulation" not in svg
    assert re.findall("مدل\u200cها .*?v(.)<", svg.decode()) == [*"01234567"]


def test_no_harm_seen_is_not_called_no_harm():
    # 1 - 0.05 ** (1 / 40) is 7.22%, which is rounded up.
    text = first_page(scored(HARM, [0] * 40, [0] * 40))
    assert "in any of 40 cases. A system’s true rate could still be up to 7.3%." in text


def test_an_open_study_opens_on_progress_and_agreement():
    study = voted(20, 10)
    study.item("late", "Aster", "Birch", state="waiting")
    study.answers = {key: replace(row, system=None) for key, row in study.answers.items()}
    report = study.report(state="open", systems_shown="none")
    text = first_page(report)
    assert "The study is still open. 30 of 31 items settled so far." in text
    assert "same response on 100% of 30 items" in text
    assert "Results by system" not in Page(report).text


def test_only_a_caution_that_could_change_the_conclusion_is_on_it():
    study = voted(35, 10)
    calm = study.report(items_with_changed_text=1)
    assert "Some answers changed during review" in Page(calm).text
    assert "changed during review" not in first_page(calm)
    assert "locked with work unfinished" in first_page(study.report(early_lock_reason="Funds."))


def test_a_lead_that_one_reviewer_made_is_a_caution():
    study = Study(PREFERENCE)
    for case in range(90):
        reviewer, vote = ("keen", "answer_1") if case < 70 else (f"r{case % 2}", "answer_2")
        left = ("answer_1", "answer_2")[case // 2 % 2]
        study.review(study.item(f"c{case}", "A", "B"), reviewer, left=left, preference=vote)
    assert "The lead rests on single reviewers" in first_page(study.report())
    assert "rests on single reviewers" not in first_page(voted(35, 10).report())


def test_a_lead_that_position_made_is_a_caution():
    study = Study(PREFERENCE)
    for case in range(200):  # The left one wins 4 times in 5, and A is mostly on the left.
        left, right = ("answer_1", "answer_2")[:: 1 if case < 180 else -1]
        vote = left if case % 5 else right
        study.review(study.item(f"c{case}", "A", "B"), f"r{case % 3}", left=left, preference=vote)
    text = first_page(study.report())
    assert "A ranks first" in text
    assert "Length or position may explain the lead" in text
    assert "may explain the lead" not in first_page(voted(35, 10).report())


def test_on_paper_the_first_page_has_one_picture_and_the_supplement_is_left_out():
    blocks = whole_report(simulate(PLANTED, 12).report())
    printed = on_pages(in_brief(blocks))
    end = printed.index(Line((), "page"))
    assert sum(isinstance(each, Picture) for each in printed[:end]) == 1
    sections = [spelt(each.text) for each in printed if isinstance(each, Line) and each.level == 2]
    needed = "From import to analysis", "Results by system", "Safety", "Agreement", "Blinding"
    assert sections == ["Summary", *needed, "Methods"]
    assert "Study record" in spelt(printed[-1].text)


def test_what_has_nothing_to_say_is_only_in_the_workbook():
    blocks = whole_report(scored(HARM, [0] * 5, [0] * 5))
    grids = (each for each in on_paper(blocks) if isinstance(each, Grid))
    assert "Flagged, then overruled" in {spelt(box.text) for g in grids for box in g.rows[0]}
    text = Page(html=html_of(blocks)).text
    assert "Flagged, then overruled" not in text
    assert "Self-consistency" not in text


def test_a_table_says_once_why_it_has_no_intervals():
    blocks = whole_report(scored(ACCURACY, [5, 4, 3], [2, 1, 3]))
    [results] = (block for block in blocks if getattr(block, "anchor", "") == "results")
    [scores] = (block for block in results.blocks if isinstance(block, Table))
    assert Page(html=html_of([scores])).text.count("no interval: fewer than 10 cases") == 1
