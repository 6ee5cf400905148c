import json
import re
import shlex

import pytest
from django.core.management import call_command

from cases import key
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import new_study
from tests.cases.importing.files import FEVER, MILD, YES, as_csv
from tests.cases.importing.test_several_tables import ASTER, BIRCH, QUESTIONS


def saved(folder, **tables):
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text(as_csv(rows), "utf-8")
    return [str(folder / f"{name}.csv") for name in tables]


@pytest.mark.django_db
def test_add_fills_a_draft_from_several_files_once(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("frontend.management.study_command.open_data_folder", lambda: None)
    study = new_study(None, load_protocol("pairwise").protocol).study
    files = saved(tmp_path, questions=QUESTIONS, Aster=ASTER, Birch=BIRCH)
    for outcome in ("2 cases and 4 answers", "Nothing to add"):
        call_command("add", study.slug, *files, "--show", "specialty")
        assert outcome in capsys.readouterr().out
    assert set(key.names_to_remove(study)) == {"Aster", "Birch"}


VERDICT = "1) Accuracy: Option A\n2) Clarity: Tie\n3) Possible harm: Option B"
REMARK = "The physician chose paracetamol and is better than Model A"
WIDE_ROW = [FEVER, YES, MILD]
RECORDS = [{"question": FEVER, "Aster": YES, "Birch": MILD}]
UNCLEAR = {
    "verdicts beside answers": [
        ["Question", "nurse (Option B)", "gpt4 (Option A)", "gpt4-evaluation", "medical_expert_1"],
        [*WIDE_ROW, "1) Accuracy: Tie, as both give sound advice and omit nothing.", VERDICT],
    ],
    "remarks": [["question", "Physician", "Model A", 'Dr "K", $5 it\'s!'], [*WIDE_ROW, REMARK]],
    "labels": [["question", "-Aster", "Model B", "ward"], [*WIDE_ROW, "North"]],
    "an unknown question": [["What was asked", "Aster", "Birch"], WIDE_ROW],
    "questions for ids": [["id", "Aster", "Birch"], WIDE_ROW],
    "two questions": [["question", "pregunta", "Aster", "Birch"], [FEVER, *WIDE_ROW]],
    "unknown in a long table": [
        ["Frage", "Produkt", "Antwort"],
        [FEVER, "Aster", YES],
        [FEVER, "Birch", MILD],
    ],
    "two lists": {"pilot": RECORDS, "redo": RECORDS},
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_every_hint_is_a_command_that_gives_the_sensible_reading(
    tmp_path, capsys, monkeypatch, kind
):
    content, out = UNCLEAR[kind], tmp_path / "blinded.jsonl"
    path = tmp_path / ("my file.csv" if isinstance(content, list) else "my file.json")
    path.write_text(as_csv(content) if isinstance(content, list) else json.dumps(content), "utf-8")
    monkeypatch.setattr("sys.argv", typed := ["annotate", "blind", str(path), "--out", str(out)])
    with pytest.raises(SystemExit):
        call_command(*typed[1:])
    hints = re.findall(r"^  annotate (.*)", capsys.readouterr().err, re.MULTILINE)
    assert hints
    for hint in hints:
        call_command(*shlex.split(hint))
        rows = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
        assert [(row["question"], row["answer"][:9]) for row in rows] == [
            (FEVER, YES[:9]),
            (FEVER, MILD[:9]),
        ]
        out.unlink()
