import csv
import json
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command
from xlsxwriter import Workbook

from tests.conftest import ROOT

# By hand: 3 of 4 agree; the margins are 2:2 and 1:3, so chance is 0.5 and kappa 0.5.
PAIRS = [("1", "1"), ("1", "2"), ("2", "2"), ("2", "2")]
LONG = "item,rater,value\n" + "".join(f"{n},A,{a}\n{n},B,{b}\n" for n, (a, b) in enumerate(PAIRS))
ROWS = "".join(f"{n},{a},{b}\n" for n, (a, b) in enumerate(PAIRS))


def printed(path, *options):
    out = StringIO()
    call_command("agreement", str(path), *options, stdout=out)
    return out.getvalue()


def measured(path, *options):
    return json.loads(printed(path, "--json", *options))["questions"]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        return tmp_path / "ratings.csv"

    return write


def test_the_twelve_published_cardiology_kappas(shared):
    folder = shared / "data" / "ratings" / "cardiology"
    with (folder / "reliability_kappa.csv").open(encoding="utf-8-sig") as lines:
        published = {(r[0], r[1]): float(r[2]) for r in list(csv.reader(lines))[1:]}
    questions = measured(folder / "2_Data.xlsx", "--case-column", "Request")
    found = {
        (question["name"], " vs ".join(pair["raters"])): round(pair["kappa_quadratic"]["value"], 3)
        for question in questions
        for pair in question["pairs"]
    }
    assert (len(found), found) == (12, published)
    assert [round(q["alpha"]["value"], 3) for q in questions] == [0.563, 0.666, 0.604, 0.577]


def test_kqas_fleiss_kappa(shared):
    path = shared / "data" / "ratings" / "kqa" / "NLI_medical_annotator.csv"
    [found] = measured(path, "--raters", "label_0,label_1,label_2", "--case-column", "Question")
    assert (found["items"], round(found["fleiss_kappa"]["value"], 3)) == (399, 0.719)
    assert [round(p["cohen_kappa"]["value"], 3) for p in found["pairs"]] == [0.670, 0.761, 0.732]


def test_llmfaos_alpha(shared):
    path = shared / "data" / "ratings" / "llmfao" / "crowd-comparisons.csv"
    [found] = measured(path, "--value-column", "winner", "--case-column", "prompt")
    assert (round(found["alpha"]["value"], 3), found["cases"]) == (0.291, 13)
    assert found["cohen_kappa"] == {"value": None, "ci": None, "reason": "not_two_raters"}


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        LONG.replace("1,A", "１,A"),
        "Our study\n\n" + LONG.replace(",", ";").replace(";2\n", ";2,0\n"),
        LONG.replace("0,A", "0.0,a") + "9,A,NA\n9,B,cannot judge\n",
        "item,Reviewer 1,Reviewer 2\n" + ROWS,
        "item,Ana,Bo\n" + ROWS.replace(",2\n", ",２\n"),
        "question,r1,r2\n" + ROWS,
        "item,rater,value,kind\n"
        + LONG.split("\n", 1)[1].replace("\n", ",first\n")
        + "1,C,2,adjudication\n1,A,2,repeat\n",
    ],
)
def test_layouts_give_the_same_figures(file, text):
    [found] = measured(file(text))
    assert (found["percent_agreement"]["value"], found["cohen_kappa"]["value"]) == (0.75, 0.5)


def test_an_unused_point_between_others_still_counts(shared):
    [found] = measured(shared / "oracles" / "unused_scale_points.csv")
    assert found["kappa_quadratic"]["value"] == pytest.approx(0.6674400619)


def test_ordered_words_follow_the_declared_scale(file):
    words = file("item,r1,r2\n1,low,Mid\n2,mid,high\n3,high,high\n4,low,low\n")
    [found] = measured(words, "--level", "ordinal", "--scale", "low,mid,high")
    # By hand: the mean gap is 0.5, and 1 by chance.
    assert found["kappa_linear"]["value"] == pytest.approx(0.5)
    assert found["icc_2_1"]["value"] is None


def test_free_numbers_have_no_coefficients_of_categories(file):
    [found] = measured(file("item,r1,r2\n1,0.01,0.02\n2,55.5,57.25\n3,100,90\n"))
    assert (found["level"], found["ac1"]["reason"]) == ("interval", "no_categories")
    assert found["icc_2_1"]["value"] > 0.98


def test_each_sheet_with_ratings_is_a_question(tmp_path):
    with Workbook(path := tmp_path / "ratings.xlsx") as book:
        book.add_worksheet().write(0, 0, "Read this first")
        for name in ("Accuracy", "Clarity"):
            sheet = book.add_worksheet(name)
            for number, row in enumerate([("R1", "R2"), *PAIRS]):
                sheet.write_row(number, 0, row)
    assert [found["name"] for found in measured(path)] == ["Accuracy", "Clarity"]
    assert [found["name"] for found in measured(path, "--sheet", "Clarity")] == ["Clarity"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LONG + "0,A,2\n", (), "already rated this item on row 2"),
        (LONG + "9,A,two\n", (), 'row 10: the rating "two" is not a number'),
        (LONG + '9,A,"1,234"\n', (), "decimals or thousands"),
        (LONG + "9,,1\n", (), "is empty"),
        (LONG + "9,A,-1\n", ("--level", "ratio"), "no negative numbers"),
        (LONG, ("--scale", "2,3"), '"1" is not on --scale'),
        (LONG, ("--scale", "1,3,2"), "in order"),
        (LONG, ("--case-column", "patient"), "no such column"),
        (LONG, ("--out", "report.pdf"), "must end in .html"),
        ("item,r1,r2\n1,low,high\n", ("--level", "ordinal"), "declare the scale with --scale"),
        ("item,Ana,Bo,Final\n1,1,1,1\n", (), "give --raters"),
        ("case,item,rater,value\nx,1,A,1\ny,1,B,1\n", (), "in another case"),
        ("item,rater,value,kind\n1,A,1,third\n", (), "is not one of first"),
    ],
)
def test_an_unclear_file_is_refused_by_its_cause(file, capsys, text, options, message):
    with pytest.raises(SystemExit):
        printed(file(text), *options)
    assert message in capsys.readouterr().err


def test_a_file_of_blanks_gives_a_reason(file):
    assert "undefined: nothing was rated twice" in printed(file("item,rater,value\n1,A,\n1,B,NA\n"))


def test_the_files_text_stays_text(file, tmp_path):
    text = printed(file(LONG + "0,<b>\x1b[2J,1\n"), "--out", str(tmp_path / "out.html"))
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "\x1b" not in text
    assert "<b>" not in page
    assert "&lt;b&gt;" in page


def test_it_runs_as_a_command_and_stores_nothing(file, tmp_path):
    command = [sys.executable, ROOT / "manage.py", "agreement", file(LONG)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "75.0%" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["ratings.csv"]


def test_one_rating_far_above_the_rest_is_named(tmp_path, capsys):
    rows = [f"{item},{1 + item % 5},{44 if item == 3 else 1 + item % 5}" for item in range(10)]
    (file := tmp_path / "ratings.csv").write_text("\n".join(["item,Ana,Bo", *rows]))
    with pytest.raises(SystemExit):
        call_command("agreement", file, "--raters", "Ana,Bo")
    assert 'row 5: the rating "44" is far above' in capsys.readouterr().err
