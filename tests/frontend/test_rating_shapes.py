"""The same ratings and votes, as survey tools and spreadsheets save them."""

import csv
import json
from itertools import product
from math import log

import pytest
from xlsxwriter import Workbook

from cases.importing.ratings import RatingColumns, read_ratings
from tests.frontend.hints import followed
from tests.frontend.test_agreement_command import printed
from tests.frontend.test_rank_command import rank

ITEMS, RATERS, QUESTIONS = (1, 2, 3), ("Ana", "Bo"), ("Accuracy", "Clarity")
# For each question and rater, the ratings of the three items.
GIVEN = {"Accuracy": {"Ana": "123", "Bo": "122"}, "Clarity": {"Ana": "213", "Bo": "331"}}
ONE, BOTH = [["122", "123"]], [["122", "123"], ["213", "331"]]
NOW = "2026/03/01 10:00:00"


def of(item, rater, question="Accuracy"):
    return GIVEN[question][rater][item - 1]


def by_rater(before, header, ahead, questions=QUESTIONS):
    cells = [*product(ITEMS, questions)]
    rows = [[*ahead(r), *(of(i, r, q) for i, q in cells)] for r in RATERS]
    return [[*before, *(header.format(i=i, q=q) for i, q in cells)], *rows]


def by_item(header):
    cells = [*product(RATERS, QUESTIONS)]
    rows = [[i, *(of(i, r, q) for r, q in cells)] for i in ITEMS]
    return [["item", *(header.format(r=r, q=q, n=RATERS.index(r) + 1) for r, q in cells)], *rows]


def own(rater):
    rows = [[i, *(of(i, rater, q) for q in QUESTIONS), "fine"] for i in ITEMS]
    return [["item", *QUESTIONS, "Comments"], *rows]


def qualtrics(rows, import_ids=True):
    labels, *body = rows
    names = ["StartDate", "Status", "ResponseId", *(f"Q{n}_1" for n in range(len(labels)))]
    return [
        names,
        ["Start Date", "Response Type", "Response ID", *labels],
        *[[json.dumps({"ImportId": name}) for name in names]] * import_ids,
        [NOW, "Survey Preview", "R_p", *["3"] * len(labels)],
        *([NOW, "IP Address", f"R_{n}", *row] for n, row in enumerate(body)),
    ]


def beside(*added):
    """A form with more columns for each of its questions."""
    headers, *rows = by_rater(["Timestamp"], "Case {i} {q}", lambda _: [NOW])
    more = [each.format(header) for header in headers[1:] for each in added]
    return [headers + more, *(row + [0] * len(more) for row in rows)]


def written(folder, files):
    """A list of rows is a CSV file, and a dict of them a workbook."""
    paths = []
    for name, content in (files if isinstance(files, dict) else {"my ratings": files}).items():
        if isinstance(content, dict):
            with Workbook(path := folder / f"{name}.xlsx") as book:
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for number, row in enumerate(rows):
                        sheet.write_row(number, 0, row)
        else:
            with (path := folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(content)
        paths.append(path)
    return paths


def read(paths, columns=None):
    """For each question, each rater's ratings in the order of the items."""
    found = []
    for question in read_ratings(paths, columns or RatingColumns()).questions:
        ratings = sorted(question.ratings, key=lambda rating: rating.item)
        raters = {rating.rater for rating in ratings}
        found.append(sorted("".join(r.value for r in ratings if r.rater == who) for who in raters))
    return found


LONG = [["item", "rater", "score"], *([i, r, of(i, r)] for i in ITEMS for r in RATERS)]
WIDE = by_item("")[1:]
FORM = ["Timestamp", "Email Address"], lambda rater: [NOW, f"{rater}@example.org"]
MICROSOFT = ["ID", "Start time", "Completion time", "Email", "Name"]
SHAPES = {
    "sheets with a summary": (
        {"book": {"Summary": own("Ana")} | {r: own(r) for r in RATERS}},
        BOTH,
    ),
    "a sheet for each case": (
        {
            "book": {
                f"Case {i}": [
                    ["rater", *QUESTIONS],
                    *([r, of(i, r), of(i, r, "Clarity")] for r in RATERS),
                ]
                for i in ITEMS
            }
        },
        BOTH,
    ),
    "answers with ids": ([["response_id", *LONG[0][1:]], *LONG[1:]], ONE),
    "REDCap's double entry": (
        [
            ["record_id", "accuracy"],
            *([f"{i}--{n}", of(i, r)] for i in ITEMS for n, r in enumerate(RATERS, 1)),
        ],
        ONE,
    ),
    "pandas' levels": (
        [
            ["rater", "Ana", "Ana", "Bo", "Bo"],
            ["question", *QUESTIONS * 2],
            ["item", *[""] * 4],
            *WIDE,
        ],
        BOTH,
    ),
    "notes under a merged cell": (
        [
            ["", "Ana", "", "Bo", "", ""],
            ["item", *QUESTIONS * 2, "Notes"],
            *([*row, 1] for row in WIDE),
        ],
        BOTH,
    ),
    "questions in two wordings": (
        {
            "Ana": [["item", "Q1", "Q2", "Notes"], *own("Ana")[1:]],
            "Bo": [["item", "Q1: Right?", "Q2: Clear?", "Notes"], *own("Bo")[1:]],
        },
        BOTH,
    ),
    "a form": (
        by_rater(
            ["Timestamp", "Reviewer"],
            "How accurate is answer {i}?",
            lambda r: [NOW, r],
            ["Accuracy"],
        ),
        ONE,
    ),
    "a form's grids": (by_rater(FORM[0], "{q} [Answer {i}]", FORM[1]), BOTH),
    "a grid for each case": (by_rater(FORM[0], "Case {i}: rate the answer [{q}]", FORM[1]), BOTH),
    "a form that repeats itself": (by_rater(FORM[0], "{q}", FORM[1]), BOTH),
    "an anonymous form": (
        by_rater(["Timestamp", "Years of experience"], "{q} [drug {i}]", lambda r: [NOW, len(r)]),
        BOTH,
    ),
    "Microsoft Forms' repeats": (
        [
            [*MICROSOFT, "Name2", *(q + n for n in ("", "2", "3") for q in ("Rating", "Tone"))],
            *by_rater([], "", lambda r: [len(r), NOW, NOW, "anonymous", "", r])[1:],
        ],
        BOTH,
    ),
    "Microsoft Forms in Spanish": (
        by_rater(
            ["ID", "Hora de inicio", "Hora de finalización", "Correo electrónico"],
            "{q} [Caso {i}]",
            lambda r: [len(r), NOW, NOW, "anónimo"],
        ),
        BOTH,
    ),
    "a quiz's points": (beside("Points - {}", "{} [Score]"), BOTH),
    "a quiz's score": (
        [
            ["Timestamp", "Email Address", "Score", "Case", "Accuracy"],
            *([NOW, r, "0 / 5", i, of(i, r)] for i in ITEMS for r in RATERS),
        ],
        ONE,
    ),
    "Qualtrics' order of display": (beside("{} - Display Order", "FL_5_DO_{}"), BOTH),
    "Qualtrics": (qualtrics(by_rater([], "{q} - Case {i}", lambda _: [])), BOTH),
    "Qualtrics' workbook": (
        {"q": {"Sheet0": qualtrics(by_rater(["Your name"], "{i} - {q}", lambda r: [r]), False)}},
        BOTH,
    ),
    "Qualtrics, a rating a row": (qualtrics(LONG), ONE),
    "REDCap's survey": (
        by_rater(
            ["record_id", "redcap_survey_identifier", "form_complete"],
            "case{i}_{q}",
            lambda r: [len(r), "", 2],
        ),
        BOTH,
    ),
    "REDCap's repeats": (
        [
            [
                "record_id",
                "redcap_repeat_instance",
                "rater",
                "accuracy",
                "clarity",
                "form_complete",
            ],
            *([i, "", "", "", "", ""] for i in ITEMS),
            *([i, len(r), r, of(i, r), of(i, r, "Clarity"), 2] for i in ITEMS for r in RATERS),
        ],
        BOTH,
    ),
    "a file for each": ({r: own(r) for r in RATERS}, BOTH),
    "a file of labels for each": (
        {r: [["item", "label"], *([i, of(i, r)] for i in ITEMS)] for r in RATERS},
        ONE,
    ),
    "a table in two files": ({"early": LONG[:3], "late": [LONG[0], *LONG[3:]]}, ONE),
    "a sheet for each": ({"book": {r: own(r) for r in RATERS}}, BOTH),
    "rater_question": (by_item("{r}_{q}"), BOTH),
    "question (rater)": (by_item("{q} (Rater {n})"), BOTH),
    "question1": (by_item("{q}{n}"), BOTH),
    "merged raters": (
        [["Our study"], ["", "Ana", "", "Bo", ""], ["item", *QUESTIONS * 2], *WIDE],
        BOTH,
    ),
    "merged beside the item": (
        [["item", "Rater 1", "", "Rater 2", ""], ["", *QUESTIONS * 2], *WIDE],
        BOTH,
    ),
    "merged cases": (
        [
            ["", "Case 1", "", "Case 2", "", "Case 3", ""],
            *by_rater(["Rater"], "{q}", lambda r: [r]),
        ],
        BOTH,
    ),
    "numbers for headers": (
        by_rater([""], "{i}", lambda r: [f"Rater {len(r)}"], ["Accuracy"]),
        ONE,
    ),
    "cases as columns": (by_rater([""], "Case {i}", lambda r: [r], ["Accuracy"]), ONE),
    "cases as columns, by question": (
        [["rater", "question", *ITEMS], *([r, q, *GIVEN[q][r]] for q in QUESTIONS for r in RATERS)],
        BOTH,
    ),
    "packed cells": (
        [
            ["item", "expert_1", "expert_2"],
            *(
                [
                    i,
                    *(
                        f"1) Accuracy: {of(i, r)}\n2) Clarity: {of(i, r, 'Clarity')}"
                        for r in RATERS
                    ),
                ]
                for i in ITEMS
            ),
        ],
        BOTH,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_ratings(tmp_path, shape):
    files, expected = SHAPES[shape]
    assert read(written(tmp_path, files)) == expected


def test_each_checkbox_is_a_question_unless_the_form_is_empty(tmp_path):
    rows = [["record_id", "rater", "accuracy", "errors___1", "errors___2", "form_complete"]]
    rows += [[1, "Ana", 3, 1, 0, 2], [1, "Bo", 2, 1, 1, 2], [1, "Cy", "", 0, 0, 0]]
    assert read(written(tmp_path, rows)) == [["2", "3"], ["1", "1"], ["0", "1"]]


def test_a_header_may_name_a_case_a_system_and_a_question(tmp_path):
    headers = [f"Case {n} - {system} - Harm" for n in (1, 2) for system in ("GPT-4", "Claude")]
    rows = [["rater", *headers], ["Ana", 1, 2, 3, 4], ["Bo", 1, 2, 3, 3]]
    [found] = json.loads(printed(*written(tmp_path, rows), "--json"))["questions"]
    assert (found["name"], found["cases"], found["items"]) == ("Harm", 2, 4)


def test_a_role_for_each_column(tmp_path):
    rows = [["who", "score", "x", "y", "z"], *([r, 9, *GIVEN["Accuracy"][r]] for r in RATERS)]
    roles = {"who": "rater", "score": "ignore"} | dict.fromkeys("xyz", "rating")
    columns = RatingColumns(each_header=("item",)).with_roles(roles)
    assert read(paths := written(tmp_path, rows), columns) == ONE
    assert read_ratings(paths, columns).reading.tables[0].roles == roles


def test_it_says_how_it_read_the_file(tmp_path, capsys):
    reading = json.loads(printed(*written(tmp_path, SHAPES["Qualtrics"][0]), "--json"))["reading"]
    assert reading["counts"] == {"item": 3, "rater": 2, "question": 2, "rating": 12}
    told = capsys.readouterr().err
    assert "Passed over 1 row of a survey’s preview" in told
    assert 'Rater: "ResponseId". Question: part of each header, such as "Accuracy".' in told
    assert 'Columns not read: "StartDate", "Status".' in told


def renamed(rows, *headers):
    return [[*headers], *rows[1:]]


UNCLEAR = {
    "not on one scale": (
        by_rater(["Timestamp", "Are you a nurse?"], "{i}", lambda r: [NOW, "No"], ["Accuracy"]),
        [(3, 2, 1)],
    ),
    "which columns": (
        [["id", "ward", *RATERS], *([i, "ICU", *(of(i, r) for r in RATERS)] for i in ITEMS)],
        [(3, 2, 1)],
    ),
    "an item twice": (
        [[*LONG[0], "run"], *([*row, run] for row in LONG[1:] for run in "xy")],
        [(6, 2, 1), (3, 2, 2)],
    ),
    "which column has the raters": (renamed(LONG, "item", "physician", "accuracy"), [(3, 2, 1)]),
    "a slip": ([["item", "r1", "r2"], [1, 1, 2], [2, 3, 44]], [(2, 2, 1)]),
    "which way up": (by_rater([""], "{i}", lambda r: [r], ["Accuracy"]), [(3, 2, 1), (2, 3, 1)]),
    "which part": (renamed(by_item(""), "item", "ana_x", "ana_y", "bo_x", "bo_y"), [(3, 2, 2)] * 2),
    "which sheets": (
        {"it's a book": {r: renamed(own(r), "item", "x", "y", "Notes") for r in RATERS}},
        [(3, 2, 2)] * 2,
    ),
    "which item": (
        {r: [["drug name", "label"], *([i, of(i, r)] for i in ITEMS)] for r in RATERS},
        [(3, 2, 1)],
    ),
    "which rater": (
        [
            ["record_id", "redcap_event_name", *QUESTIONS],
            *([i, r, of(i, r), 1] for i in ITEMS for r in RATERS),
        ],
        [(3, 2, 2)],
    ),
    "questions for items": ([["rater", *QUESTIONS], ["Ana", 1, 2], ["Bo", 1, 1]], [(2, 2, 1)]),
    "numbered questions": (by_rater(["rater"], "Q{i}", lambda r: [r], ["Accuracy"]), [(3, 2, 1)]),
    "statements": (
        [["Timestamp", "I would use it", "I trust it"], [NOW, 1, 2], [NOW, 1, 1]],
        [(2, 2, 1)],
    ),
    "a consensus": ([*LONG, [1, "Consensus", 1]], [(3, 3, 1)]),
    "packed without labels": (
        [["item", "r1", "r2"], [1, "4;5", "4;5"], [2, "3;5", "4;4"]],
        [(2, 2, 1)],
    ),
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_each_hint_runs_as_printed(tmp_path, capsys, kind):
    files, expected = UNCLEAR[kind]
    with pytest.raises(SystemExit):
        printed(*map(str, written(tmp_path, files)), "--json")
    counts = [each["reading"]["counts"] for each in followed(capsys.readouterr().err)]
    assert [(c["item"], c["rater"], c["question"]) for c in counts] == expected


VOTES = {"Ana": "XX", "Bo": "XY"}  # X has three in four.
PAIRED = ["case", "system_a", "system_b", "winner"]
EACH = {r: [PAIRED, *([n, "X", "Y", v] for n, v in enumerate(VOTES[r]))] for r in RATERS}
VOTE_SHAPES = {
    "as R saves them": [
        [*PAIRED[:3], "r1", "r2"],
        ["1.0", "X", "Y", "a", "NA"],
        ["１", "X", "Y", "NA", "a"],
        [2, "X", "Y", "a", "b"],
    ],
    "a file for each": EACH,
    "a sheet for each": {"book": EACH},
    "a form": [
        ["Timestamp", "Which is better? [Case 1]", "Which is better? [Case 2]"],
        *([NOW, *VOTES[r]] for r in RATERS),
    ],
    "pairs in headers": qualtrics([["Case 1: X vs Y", "Case 2: Y vs X"], ["A", "B"], ["A", "A"]]),
    "on its side": [
        ["case", 1, 2],
        ["system_a", "X", "X"],
        ["system_b", "Y", "Y"],
        ["Rater 1", "a", "a"],
        ["Rater 2", "a", "b"],
    ],
    "named raters": [[*PAIRED[:3], *RATERS], [1, "X", "Y", "a", "a"], [2, "X", "Y", "a", "b"]],
}


@pytest.mark.parametrize("shape", VOTE_SHAPES)
def test_every_shape_gives_the_same_ranking(tmp_path, shape):
    found = json.loads(rank(*map(str, written(tmp_path, VOTE_SHAPES[shape])), "--json"))
    first = found["systems"][0]
    assert (first["name"], 2 * first["strength"]["value"]) == ("X", pytest.approx(log(3)))
    assert found["reading"]["counts"] == {
        "case": 2,
        "rater": 2,
        "system": 2,
        "question": 1,
        "vote": 4,
    }


def test_each_question_has_its_own_ranking(tmp_path):
    rows = [[*PAIRED[:3], *(f"{q} - {r}" for q in QUESTIONS for r in RATERS)]]
    rows += [[1, "X", "Y", *"aabb"], [2, "X", "Y", *"abba"]]
    found = json.loads(rank(*written(tmp_path, rows), "--json", "--out", str(tmp_path / "r.html")))
    leaders = {each["question"]: each["systems"][0]["name"] for each in found["questions"]}
    assert leaders == {"Accuracy": "X", "Clarity": "Y"}
    assert "Clarity" in (tmp_path / "r.html").read_text("utf-8")


def test_sides_without_systems_are_asked_about(tmp_path, capsys):
    rows = [["rater", "Case 1", "Case 2"], ["Ana", "A", "A"], ["Bo", "A", "B"]]
    with pytest.raises(SystemExit):
        rank(*written(tmp_path, rows), "--json")
    [found] = followed(capsys.readouterr().err)
    assert [system["win_share"]["value"] for system in found["systems"]] == [0.75, 0.25]


def test_a_raters_name_stays_text(tmp_path):
    names = {"Ana": "<i>Ana</i>", "Bo": "Bo\tLi"}
    rows = [LONG[0], *([item, names[rater], value] for item, rater, value in LONG[1:])]
    found = json.loads(
        printed(*written(tmp_path, rows), "--json", "--out", str(tmp_path / "a.html"))
    )
    assert {rater["name"] for rater in found["questions"][0]["raters"]} == {"<i>Ana</i>", "Bo Li"}
    assert "<i>Ana" not in (tmp_path / "a.html").read_text("utf-8")
