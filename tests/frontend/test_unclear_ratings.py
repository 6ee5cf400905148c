"""Files of ratings that could be misread in silence: each is read rightly, or asked about."""

import krippendorff
import pytest

from tests.frontend.hints import followed
from tests.frontend.test_agreement_command import measured
from tests.frontend.test_rank_command import HEADER, rank

SCALE = ["1,1", "2,2", "3,3", "4,4", "5,5", "1,2"]  # 5 of 6 agree
WORDS = ["safe,safe", "unsafe,unsafe", "safe,safe", "safe,unsafe"]  # 3 of 4
CODES = ["2.1,2.10", "2.10,2.1", "2.2,2.2", "2.10,2.10"]  # 2 of 4


@pytest.fixture
def file(tmp_path):
    def write(rows, header="item,r1,r2"):
        lines = [header, *(f"{n},{row}" for n, row in enumerate(rows))]
        (tmp_path / "ratings.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "ratings.csv"

    return write


@pytest.fixture
def refusal(capsys):
    def of(command, *arguments):
        with pytest.raises(SystemExit):
            command(*arguments)
        return capsys.readouterr().err

    return of


def same(path, *options):
    return measured(path, *options)[0]["percent_agreement"]["value"]


@pytest.mark.parametrize(
    ("rows", "share"),
    [
        ([*WORDS, "safe,Not applicable", "N.A.,unsafe", "no aplica,safe"], 3 / 4),
        (["Yes,Y", "No,n", "TRUE,yes.", "Yes,N"], 3 / 4),
        (["yes,1", "no,0", "yes,1", "yes,0"], 3 / 4),
        (["N,No", "M,M"], 1 / 2),
        (["2.5,2.50", "3.5,3.50", "1,2", "1,1"], 3 / 4),
        (["1.125,1.125", "0.5,950"], 1 / 2),
        (["10,10", "60,99", "85,85", "99,99"], 3 / 4),
        (["-1,-1", "0,1", "1,1", "2,2"], 3 / 4),
    ],
)
def test_what_is_clear_is_read(file, rows, share):
    assert same(file(rows)) == pytest.approx(share)


@pytest.mark.parametrize(
    ("rows", "share"),
    [
        ([*SCALE, "99,1", "3,99"], 5 / 6),
        ([*SCALE, "9,1", "3,9"], 5 / 6),
        ([*SCALE, "-99,1", "3,999", "-1,2"], 5 / 6),
        ([*WORDS, "safe,don't know", "?,unsafe"], 3 / 4),
        (CODES, 2 / 4),
    ],
)
def test_the_first_hint_gives_the_right_figure(file, refusal, rows, share):
    first, *_ = followed(refusal(measured, file(rows)))
    assert first["questions"][0]["percent_agreement"]["value"] == pytest.approx(share)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_a_code_for_no_rating_is_asked_about_at_any_level(file, refusal, level):
    message = refusal(
        measured, file([*SCALE, "99,1", "3,99", "x,1"]), "--level", level, "--missing", "x"
    )
    shares = [each["questions"][0]["percent_agreement"]["value"] for each in followed(message)]
    assert shares == pytest.approx([5 / 6, 5 / 8])


def test_a_label_with_a_comma(file):
    path = file(['"Yes, fully","Yes, fully"', "Partly,No"])
    [found] = measured(path, "--level", "ordinal", "--scale", 'No,Partly,"Yes, fully"')
    assert found["scale"] == ["No", "Partly", "Yes, fully"]


def test_it_says_which_figures_use_items_rated_once(file):
    [whole], [more] = measured(file(WORDS)), measured(file([*WORDS, "unsafe,", "unsafe,"]))
    moved = {
        name
        for name in ("alpha", "cohen_kappa", "fleiss_kappa", "ac1")
        if whole[name]["value"] != more[name]["value"]
    }
    assert moved == {"fleiss_kappa", "ac1"}
    [said] = [caution for caution in more["cautions"] if "rated once" in caution]
    assert "AC1, AC2 and Fleiss’ kappa" in said


@pytest.mark.parametrize("name", ["n/a", "NaN"])
def test_an_item_without_a_name(tmp_path, refusal, name):
    (path := tmp_path / "long.csv").write_text(f"item,rater,value\n{name},A,1\n{name},B,2")
    assert f'row 2: the item is "{name}"' in refusal(measured, path)


def test_a_misspelt_rater_of_votes(file, refusal):
    votes = [*["X,Y,Marta,a", "X,Y,Marta,b"] * 2, "X,Y,Mrata,a"]
    message = refusal(rank, file(votes, HEADER), "--json")
    assert '"Mrata" looks like a misspelling' in message
    assert [each["reading"]["counts"]["rater"] for each in followed(message)] == [1, 2]


@pytest.mark.parametrize("number", ["1.050", '"1,050"'])
def test_a_mark_that_may_be_of_thousands(file, refusal, number):
    message = refusal(measured, file([f"1050,{number}", "950,950"]))
    assert "could have decimals or thousands" in message
    shares = [each["questions"][0]["percent_agreement"]["value"] for each in followed(message)]
    assert shares == [1, 0.5]


def test_a_rater_with_words_of_their_own(file, refusal):
    assert "never what the others" in refusal(measured, file(["safe,S", "unsafe,U"] * 2))


def test_amounts_in_one_unit_are_numbers(file):
    [found] = measured(file(["5 mg,5 mg", "10 mg,20 mg"]))
    assert (found["level"], found["scale"]) == ("ordinal", ["5", "10", "15", "20"])


def test_the_level_of_a_scale_of_words(file, refusal):
    [found] = measured(file(["low,mid", "high,high"]), "--scale", "low,mid,high")
    assert found["level"] == "ordinal"
    unordered = file(["flu,flu", "cold,gout"]), "--scale", "flu,cold,gout"
    assert "--level nominal" in refusal(measured, *unordered)
    assert "--level ordinal" in refusal(measured, unordered[0], "--scale", "low,high,unsure")
    assert same(*unordered, "--level", "nominal") == 0.5


@pytest.mark.parametrize("headers", ["Safety,Tone of voice", "Q1,Q2", "Is it right?,Is it kind?"])
def test_questions_are_not_raters(file, refusal, headers):
    message = refusal(measured, file(SCALE, f"id,{headers}"))
    assert "look like questions" in message
    [found] = followed(message)
    assert found["questions"][0]["percent_agreement"]["value"] == pytest.approx(5 / 6)


def test_raters_of_one_named_question(file):
    assert same(file(SCALE, "id,Accuracy Ana,Accuracy Bo")) == pytest.approx(5 / 6)


@pytest.mark.parametrize("slip", ["Marta.", "Mrata", "Márta", "Martta", "**Marta**"])
def test_a_misspelt_rater(tmp_path, refusal, slip):
    rows = [f"{n},{who},{n % 2}" for n in range(6) for who in ("Marta" if n else slip, "Bo")]
    (path := tmp_path / "long.csv").write_text("\n".join(["item,rater,value", *rows]), "utf-8")
    assert f'"{slip}" looks like a misspelling of "Marta"' in refusal(measured, path)
    assert len(measured(path, "--names-as-spelt")[0]["raters"]) == 3
    assert len(measured(path, "--respell", f"{slip}=Marta")[0]["raters"]) == 2


@pytest.mark.parametrize("slip", ["ALDER", "Alder.", "Adler", "\uff21lder"])
def test_a_misspelt_system_is_not_one_more_item(tmp_path, refusal, slip):
    rows = [f"{n},{s},{who},{n % 2}" for n in range(6) for s in ("Alder", "Birch") for who in "PQ"]
    text = "\n".join(["case,system,rater,score", *rows]).replace("Alder", slip, 1)
    (path := tmp_path / "long.csv").write_text(text, "utf-8")
    message = refusal(measured, path)
    assert f'the system "{slip}" looks like a misspelling of "Alder"' in message
    assert [each["reading"]["counts"]["item"] for each in followed(message)] == [12, 13]


def test_a_misspelt_system_but_not_another_version(file, refusal):
    votes = ["aster-4,birch,r,a", "aster-4,birch,r,b"] * 2
    message = refusal(rank, file([*votes, "astre-4,birch,r,a"], HEADER), "--json")
    assert [len(each["systems"]) for each in followed(message)] == [2, 3]
    others = [f"{name},birch,r,tie" for name in ("aster-4o", "aster-4+", "aster-5")]
    assert "aster-4o" in rank(file(votes + others, HEADER))


@pytest.mark.parametrize(
    ("points", "level"),
    [
        (["Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"], "ordinal"),
        (["Poor", "Fair", "Good", "Excellent"], "ordinal"),
        (["1 - Wrong", "2", "3", "4 = Right"], "ordinal"),
        (["Poor (1)", "Fair (2)", "Good (3)", "Flawless (4)"], "ordinal"),
        (["1 - Asthma", "2 - Gout", "3 - Stroke", "4 - Sepsis"], "nominal"),
        (["Poor", "Fair", "Good", "Off topic"], "nominal"),
    ],
)
def test_a_surveys_words_keep_their_order(file, points, level):
    pairs = [(0, 0), (0, 1), (1, 2), (2, 2), (3, 2), (3, 3)]
    [found] = measured(file([f"{points[a]},{points[b]}" for a, b in pairs]))
    expected = krippendorff.alpha([*zip(*pairs, strict=True)], level_of_measurement=level)
    assert (found["level"], found["alpha"]["value"]) == (level, pytest.approx(expected))


@pytest.mark.parametrize("odd", ["3 (perhaps)", "6 - or 7", "6 days", "9 - Not applicable"])
def test_a_remark_is_no_points_label(file, refusal, odd):
    assert f'"{odd}" is not a number' in refusal(measured, file([*SCALE, f"{odd},1"]))
