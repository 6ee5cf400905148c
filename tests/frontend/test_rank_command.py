import json
import subprocess
import sys
from io import StringIO
from math import log

import pytest
from django.core.management import call_command

from adjudication.external.files.votes import Layout, read_votes
from tests.cases.importing.files import as_workbook
from tests.conftest import ROOT

HEADER = "case,system_a,system_b,rater,winner"


def rank(*arguments):
    out = StringIO()
    call_command("rank", *map(str, arguments), stdout=out)
    return out.getvalue()


def written(tmp_path, winners, header=HEADER, systems="X,Y"):
    path = tmp_path / "votes.csv"
    path.write_text("\n".join([header, *(f"c{n},{systems},r,{w}" for n, w in enumerate(winners))]))
    return path


def lead(*arguments):
    first = json.loads(rank(*arguments, "--json"))["systems"][0]
    return first["name"], 2 * first["strength"]["value"]


@pytest.mark.parametrize(
    ("winners", "options"),
    [
        (["a", "A", "tie", "Both bad", ""], []),
        (["X", "x", "X", "Y"], []),
        (["1", "1", "0", "0"], ["--a-wins", "1", "--b-wins", "2", "--tie", "0"]),
    ],
)
def test_three_points_in_four_are_odds_of_three(tmp_path, winners, options):
    assert lead(written(tmp_path, winners), *options) == ("X", pytest.approx(log(3)))


@pytest.mark.parametrize(
    ("raters", "options"), [("Rater 1,Rater 2", []), ("Ana,Bo", ["--raters", "ana, Bo"])]
)
def test_a_column_for_each_rater_gives_a_vote_for_each_filled_cell(tmp_path, raters, options):
    path = tmp_path / "votes.csv"
    path.write_text(f"case,system_a,system_b,{raters}\n1,X,Y,a,a\n2,X,Y,b,\n3,Y,X,,b")
    assert lead(path, *options) == ("X", pytest.approx(log(3)))
    assert json.loads(rank(path, *options, "--json"))["votes"] == 4


def test_a_misspelt_system_is_pointed_out_and_not_merged(tmp_path, capsys):
    path = tmp_path / "votes.csv"
    path.write_text(f"{HEADER}\n1,gpt-4,Y,r,a\n2,GPT 4,Y,r,b")
    assert len(json.loads(rank(path, "--json", "--names-as-spelt"))["systems"]) == 3
    assert 'nearly alike: "GPT 4", "gpt-4"' in capsys.readouterr().err


def test_only_first_votes_count(tmp_path):
    path = tmp_path / "votes.csv"
    votes = ["a,first", "a,First", "a,", "b,first", "b,repeat", "b,adjudication"]
    path.write_text(
        "\n".join([f"{HEADER},purpose", *(f"{n},X,Y,r,{v}" for n, v in enumerate(votes))])
    )
    assert lead(path) == ("X", pytest.approx(log(3)))


@pytest.mark.parametrize(("wins", "winner"), [(4, None), (5, None), (6, "X")])
def test_a_few_wins_among_many_ties_name_no_winner(tmp_path, wins, winner):
    ranking = json.loads(rank(written(tmp_path, ["a"] * wins + ["tie"] * 36), "--json"))
    assert ranking["winner"] == winner
    assert ranking["comparisons"][0]["p"] == 2 / 2**wins


def test_a_workbook_with_named_columns(tmp_path):
    rows = [["Nr", "Uno", "Dos", "winner"], *([n, "X", "Y", w] for n, w in enumerate("abb"))]
    (tmp_path / "votes.xlsx").write_bytes(as_workbook(Votes=rows))
    options = ["--case-column", "Nr", "--system-a-column", "uno", "--system-b-column", "Dos"]
    assert lead(tmp_path / "votes.xlsx", *options) == ("Y", pytest.approx(log(2)))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ({"winners": "12"}, 'row 2: the winner "1" is not understood'),
        ({"winners": "AAB", "systems": "B,A"}, "--winner-is-name"),
        ({"winners": "ab", "header": HEADER.replace("case", "nr")}, "--no-cases"),
        ({"winners": "ab", "systems": "X,"}, '"system_b" is empty'),
        ({"winners": "ab", "systems": "X\x1b,Y"}, "control character"),
        ({"winners": "ab", "systems": "X,X"}, "two different systems"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, capsys, file, message):
    with pytest.raises(SystemExit):
        rank(written(tmp_path, **file))
    assert message in capsys.readouterr().err


def test_llmfao_is_read_as_it_is(shared):
    votes = (
        read_votes(shared / "data/ratings/llmfao/crowd-comparisons.csv", Layout())
        .questions[0]
        .votes
    )
    assert (len(votes.a), votes.systems, votes.cases, votes.rater.max()) == (8931, 59, 13, 123)


def test_the_command_prints_a_table_and_writes_a_report_without_a_database(tmp_path):
    votes = written(tmp_path, "aaaaaaaaab" * 4, systems="<i>X,Y")
    command = [sys.executable, ROOT / "manage.py", "rank", votes, "--out", "report.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "<i>X ranks first" in done.stdout
    assert "&lt;i&gt;X ranks first" in (tmp_path / "report.html").read_text()
    assert not list(tmp_path.rglob("*.sqlite3"))
