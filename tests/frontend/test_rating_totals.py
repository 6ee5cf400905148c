"""Rows and columns among ratings that hold none."""

import pytest

from adjudication.external.uploads.choices import Choices
from annotate.errors import Refusal
from cases.importing.ratings import Ask, RatingColumns, read_ratings
from frontend.management.commands.agreement import Command
from frontend.management.rating_options import columns_of

NERVES = "item,Ana,Bo\nRadial,1,2\nUlnar,2,2\nTibial,4,5\nSural,4,4\n"
LONG = "item,rater,value\n" + "".join(f"c{n},Ana,{n}\nc{n},Bo,2\n" for n in range(1, 5))


def read(tmp_path, text, **chosen):
    (path := tmp_path / "r.csv").write_text(text, "utf-8")
    return read_ratings(path, RatingColumns(**chosen)).reading


@pytest.mark.parametrize(
    "text",
    [
        NERVES + "Total,11,13\n",
        NERVES + "Mean,2.8,3.3\nSD,1.5,1.5\nMax,4,5\n",
        NERVES + ",2.75,3.25\n",
        NERVES.replace("Bo\n", "Bo\n,(1-5),(1-5)\n"),
        LONG + "Average,,9\n",
        LONG.replace("c2,Ana", "c1 Average,,1.5\nc2,Ana"),
    ],
)
def test_what_is_plainly_no_rating_is_named_and_left_out(tmp_path, text):
    reading = read(tmp_path, text)
    assert reading.counts == {"item": 4, "rater": 2, "question": 1, "rating": 8}
    assert reading.notes[0].startswith("Passed over row ")


@pytest.mark.parametrize(
    ("text", "ratings"),
    [
        (NERVES + "Median,3,3\n", [8, 10]),
        (NERVES + "Altogether,11,13\n", [8, 10]),
        (NERVES + ",3,3\n", [8]),
        (NERVES.replace("Bo\n", "Bo\n,senior,junior\n"), [8]),
        (LONG + "".join(f"c{n},Mean,2\n" for n in range(1, 5)), [8, 12]),
    ],
)
def test_a_doubtful_row_is_asked_about_and_each_answer_works(tmp_path, text, ratings):
    with pytest.raises(Ask) as asked:
        read(tmp_path, text)
    pressed = [Choices().accepting(offer.changes).finding() for offer in asked.value.offers]
    answered = [read_ratings(tmp_path / "r.csv", columns).reading for columns in pressed]
    assert [reading.counts["rating"] for reading in answered] == ratings


def test_a_row_that_was_left_out_can_be_kept(tmp_path):
    assert read(tmp_path, NERVES + "Total,11,13\n", keep_rows=("total",)).counts["item"] == 5


def test_max_is_a_rater_where_others_follow(tmp_path):
    text = "rater,Case 1,Case 2\nAna,1,2\nMax,2,2\nBo,1,3\n"
    assert read(tmp_path, text).counts["rater"] == 3


def test_the_command_takes_the_rows():
    options = Command().create_parser("", "agreement").parse_args(["r.csv", "--skip-rows", "SD,9"])
    assert columns_of(options, ()).skip_rows == ("SD", "9")


@pytest.mark.parametrize(
    ("text", "chosen", "cause"),
    [
        (NERVES, {"skip_rows": ("Total",)}, "no row has that number or label"),
        (NERVES.replace("Bo\n", "Bo\n,mg,g\n"), {}, 'one question is rated in "g", "mg"'),
    ],
)
def test_refusals(tmp_path, text, chosen, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, text, **chosen)


@pytest.mark.parametrize(
    ("more", "raters"), [("Avg", 2), ("Mean,SD", 2), ("All", 2), ("SD", 3), ("Max,Total", 3)]
)
def test_a_column_of_means_is_no_rater(tmp_path, more, raters):
    head, *rows = NERVES.splitlines()
    lines = [f"{head},{more}", *(row + ",2" * len(more.split(",")) for row in rows)]
    assert read(tmp_path, "\n".join(lines)).counts["rater"] == raters


@pytest.mark.parametrize(
    "text",
    [
        "Respondent ID,Collector ID,Start Date,Case 1: Is it safe?,Case 2: Is it safe?\n"
        ",,,Response,Response\n71,5,3/4/2025,Yes,No\n72,5,3/4/2025,Yes,Yes\n",
        "Respondent ID,Collector ID,Start Date,Is it safe?,\n"
        ",,,Case 1,Case 2\n71,5,3/4/2025,Yes,No\n72,5,3/4/2025,Yes,Yes\n",
        "id,submitdate,lastpage,seed,safe[case1],safe[case2]\n1,,2,881,1,0\n2,,2,47,1,1\n",
        "id,annotator,accuracy,created_at\n"
        + "".join(f"{n},{who},1,2025-03-04T10:0{n}:00Z\n" for n in (1, 2) for who in "AB"),
    ],
    ids=["SurveyMonkey", "its grid", "LimeSurvey", "Label Studio"],
)
def test_what_a_tool_adds_is_no_rating(tmp_path, text):
    assert read(tmp_path, text).counts == {"item": 2, "rater": 2, "question": 1, "rating": 4}


def test_a_mean_under_each_section_is_asked_about(tmp_path):
    text = NERVES.replace("Tibial", "Mean,1.5,2\nTibial") + "Mean,4,4.5\n"
    with pytest.raises(Ask) as asked:
        read(tmp_path, text)
    assert read(tmp_path, text, **asked.value.offers[0].changes).counts["item"] == 4
