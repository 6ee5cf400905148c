"""`annotate agreement`, with no options, gives a study's export the figures of its report."""

from dataclasses import replace

import pytest

from adjudication.exports.ratings_csv import rating_lines
from adjudication.report import compute_report
from tests.adjudication.report.studies import CRITERIA, DOSE, GRADED, MARGIN, Study, simulate
from tests.adjudication.stats.oracles import close_to
from tests.frontend.test_agreement_command import measured, printed


def of_the_usual_types():
    study = simulate({"A": 2, "B": -2}, 40)
    study.reviewer("Reviewer 3", excluded_because="Too quick.")
    item = study.item("c000", "A", "B")
    study.review(item, "Reviewer 9", preference="cannot_judge", comment="Unclear")
    return study


def of_the_other_types():
    study = Study(GRADED, MARGIN, DOSE, CRITERIA)
    for n in range(12):
        for rater in range(2):
            vote = ("answer_1", "answer_2", "tie")[(n + rater * (n % 4 == 0)) % 3]
            margin = {} if vote == "tie" else {MARGIN.name: 1 + n * rater % 2}
            dose = n + rater, n * n % 7
            item = study.item(f"c{n}", "A", "B", group=f"g{n // 2}")
            study.review(item, f"r{rater}", preference=vote, dose=dose, **margin)
            study.tick("yn" if n % (2 + rater) else "ny")
    return study


def export(snapshot, folder):
    (folder / "ratings.csv").write_text("".join(rating_lines([snapshot])), encoding="utf-8")
    return folder / "ratings.csv"


@pytest.mark.parametrize("study", [of_the_usual_types, of_the_other_types])
@pytest.mark.parametrize("shown", ["none", "names"])
def test_every_question_has_the_report_s_alpha(study, shown, tmp_path):
    snapshot = study().snapshot(systems_shown=shown)
    found = {question["name"]: question for question in measured(export(snapshot, tmp_path))}
    reported = compute_report(snapshot).questions
    assert found.keys() == {question.name for question in reported}
    for question in reported:
        ours, theirs = found[question.name], question.agreement
        assert ours["alpha"]["value"] == close_to(theirs.alpha.value), question.name
        assert (ours["cases"], ours["pairable_ratings"]) == (theirs.cases, theirs.pairable_ratings)
        assert ours["self_consistency"]["pairs"] == question.self_consistency.pairable_items


def test_it_says_what_it_left_out_and_that_a_winner_raises_alpha(tmp_path):
    path = export(of_the_usual_types().snapshot(), tmp_path)
    text = " ".join(printed(path, "--out", tmp_path / "page.html").split())
    assert "excluded reviewers' ratings" in text
    assert "A clear winner alone raises this alpha" in text
    assert "Neither answer was chosen" in (tmp_path / "page.html").read_text("utf-8")


def test_retyped_headers_change_nothing(tmp_path):
    path = export(of_the_other_types().snapshot(), tmp_path)
    expected, (header, rest) = measured(path), path.read_text("utf-8").split("\n", 1)
    path.write_text(f"{header.replace('_', ' ').title()}\n{rest}", encoding="utf-8")
    assert measured(path) == expected


def test_two_exports_in_one_file_are_refused(tmp_path, capsys):
    snapshot = of_the_other_types().snapshot()
    with pytest.raises(SystemExit):
        measured(export(replace(snapshot, ratings=snapshot.ratings * 2), tmp_path))
    assert "has already rated this item" in capsys.readouterr().err


def test_votes_that_were_cut_out_of_an_export_are_mirrored_too(tmp_path):
    rows = ["answer_1,answer_1"] * 3 + [
        "answer_2,answer_2",
        "answer_1,answer_2",
        "cannot_judge,tie",
    ]
    (tmp_path / "votes.csv").write_text("\n".join(["rater 1,rater 2", *rows]))
    [found] = measured(tmp_path / "votes.csv")
    assert found["alpha"]["value"] == close_to(1 - 19 * 4 / (2 * 10 * 10))
