"""Files whose text could be stored wrongly without a word."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter

from cases.importing.prices import read_prices
from tests.cases.importing.files import FEVER, MILD, YES


@pytest.mark.parametrize("gold", ["reference_answer", "expected", "groundTruth"])
@pytest.mark.parametrize("label", ["{{ask}}", "prompts/chat.json"])
def test_promptfoos_question_has_only_what_was_sent(folder, gold, label):
    result = {
        "provider": {"id": "Aster"},
        "prompt": {"raw": f"Be brief. {FEVER}", "label": label},
        "vars": {"ask": FEVER, gold: "fever", "topic": "Infection"},
        "response": {"output": MILD},
    }
    log = {"results": {"results": [result | {"testIdx": 0, "promptIdx": 0}]}}
    [case] = folder.read(json.dumps(log), ".json").cases
    assert (case.question, case.fields["reference"]) == (FEVER, "fever")


@pytest.mark.parametrize("gold", [{"diagnosis": "Gout"}, {"label": "B"}, {"correct_letter": "B"}])
@pytest.mark.parametrize("label", ["{{ask}}", "prompts/chat.js"])
def test_a_right_answer_among_the_options_was_not_sent(folder, gold, label):
    asked = "Why is the toe red? A) Flu B) Gout"
    result = {"provider": {"id": "Aster"}, "testIdx": 0, "promptIdx": 0}
    result |= {"prompt": {"raw": asked, "label": label}, "vars": {"ask": asked} | gold}
    [case] = folder.read(json.dumps(result | {"response": {"output": MILD}}), ".jsonl").cases
    assert case.question == asked


def test_a_vendors_error_in_an_inspect_log_is_no_answer(folder):
    def sample(stop, text):
        said = {"role": "assistant", "source": "generate", "content": text}
        output = {"choices": [{"message": said, "stop_reason": stop}]}
        return {"id": stop, "epoch": 1, "input": f"{stop}?", "messages": [said], "output": output}

    samples = [sample("model_length", "Too long."), sample("content_filter", "Flagged by us.")]
    log = {"eval": {"task": "t", "model": "Aster"}, "samples": [*samples, sample("stop", YES)]}
    assert [(a.case, a.text) for a in folder.read(json.dumps(log), ".json").answers] == [
        ("t-content_filter", "(No answer was given.)"),
        ("t-stop", YES),
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Примите одну таблетку", "cp1251"),
        ("Πάρτε ένα χάπι", "cp1253"),
        ("Gorączka i ból głowy", "cp1250"),
        ("Dítě má horečku", "cp1250"),
        ("Ağrınız var mı?", "cp1254"),
        ("A fertőzés nem súlyos, előbb pihenjen", "cp1250"),
        ("Dacă aveţi tuse şi febră", "cp1250"),
        ("Proszę pić dużo wody", "cp1250"),
        ("Liječnik će vas pregledati", "cp1250"),
        ("Bol su için, ateş düşer", "cp1254"),
        ("Gerkite daug skysčių", "cp1257"),
        ("每天服用一片", "gbk"),
        ("Consulte a su médico", "mac_roman"),
        ("Consulte a su médico", "cp850"),
    ],
)
def test_another_code_page_is_refused(folder, text, encoding):
    assert "UTF-8" in folder.refusal(f"question,gpt-4\nQ,{text}".encode(encoding))


@pytest.mark.parametrize(
    "text",
    [
        "Größe, Füße",
        "L’œdème… « sévère », il a dû être sûr",
        "ação, 5 mm³, infecções, você, mãe, amanhã, nº 2",
        "così è",
        "¿qué pasó, niño? 38 ºC, 1º",
        "Søren García’s naïve café, 10³ cells/mm³",
        "på grund af øget væske",
    ],
)
def test_western_text_is_not_refused(folder, text):
    assert folder.read(f'question,gpt-4\nQ,"{text}"'.encode("cp1252")).answers[0].text == text


def test_a_workbooks_percentages_and_units_are_read_as_shown(folder):
    shown = {
        "5%": (0.05, 9),
        "7.5%": (0.075, "0.0%"),
        "2.5 mg": (2.5, '0.0" mg"'),
        "-3 mL": (-3, r"General\ \m\L"),
        "4%": (4, '0"%"'),
        "30": (30, '"$"#,##0.00'),
        "1200": (1200, "#,##0_);(#,##0)"),
    }
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["question", "system", "answer"])
        for row, (value, code) in enumerate(shown.values(), 2):
            sheet.write_row(row, 1, [f"Dose {row}?", "Aster"])
            sheet.write(row, 3, value, book.add_format({"num_format": code}))
        sheet.write_blank(20, 9, None, book.add_format({"num_format": 9}))
    assert [answer.text for answer in folder.read(out.getvalue(), ".xlsx").answers] == [*shown]


def test_so_are_those_of_an_old_workbook(folder):
    saved = (Path(__file__).parent / "samples" / "units.xls").read_bytes()
    assert [a.text for a in folder.read(saved, ".xls").answers] == ["5%", "2.5 mg", "30"]
    assert "is #REF!" in folder.refusal(saved, ".xls", answer="check", ignored=("answer",))


def test_so_are_those_of_an_open_document(folder):
    def cell(shown, kind="string", value=""):
        said = f'office:value-type="{kind}"' + f' office:value="{value}"' * bool(value)
        return f"<table:table-cell {said}><text:p>{shown}</text:p></table:table-cell>"

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        cell("question") + cell("gpt-4 answer"),
        cell("Risk?") + cell("5,0 %", "percentage", "0.05"),
        cell("Dose?") + cell("2,5 mg", "float", "2.5"),
        cell("Count?") + cell("1,20E+03", "float", "1200"),
    ]
    table = f'<table:table-row table:number-rows-repeated="2">{gap}</table:table-row>'
    table += "".join(f"<table:table-row>{gap}{row}</table:table-row>" for row in rows)
    sample = Path(__file__).parent / "samples" / "wide.ods"
    with ZipFile(sample) as old, ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name == "content.xml":
                before = part.partition(b"<table:table-row")[0]
                part = before + table.encode() + part.rpartition(b"</table:table-row>")[2]
            new.writestr(name, part)
    file = folder.read(out.getvalue(), ".ods", systems=("gpt-4 answer",))
    assert [answer.text for answer in file.answers] == ["5%", "2.5 mg", "1200"]


@pytest.mark.parametrize("label", ["Total", "GRAND TOTAL:", "Subtotal (blood)"])
def test_a_total_is_no_test_of_a_price_list(tmp_path, label):
    (path := tmp_path / "prices.csv").write_text("test,price\nTotal bilirubin,8\n")
    assert read_prices(path) == {"Total bilirubin": 8}
    path.write_text(f"test,price\nTotal bilirubin,8\n{label},8\n")
    said = []
    assert read_prices(path, said.append) == {"Total bilirubin": 8}
    assert f'Passed over row 3 ("{label}")' in said[0]


def test_a_price_list_says_how_it_was_read(tmp_path):
    (path := tmp_path / "prices.csv").write_text(
        "test,fee,ward\nUrea,4.25E+00,A\nCT,１２,B", "utf-8"
    )
    said = []
    assert read_prices(path, said.append) == {"Urea": 4.25, "CT": 12}
    assert said == [
        'Each row is one test. Columns used: test "test", price "fee". Columns ignored: "ward".'
    ]
