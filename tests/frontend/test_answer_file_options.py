import pytest
from django.core.management import call_command

from cases import key
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import new_study
from tests.cases.importing.files import WIDE, as_csv, with_column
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


def test_a_command_names_the_option_that_makes_the_choice(tmp_path, capsys):
    rows = with_column([[*WIDE[0][:4], "Model B"], *WIDE[1:]], "ward", "North", "South")
    with pytest.raises(SystemExit):
        call_command("blind", *saved(tmp_path, wide=rows), "--out", str(tmp_path / "out"))
    assert 'Choose with --systems "Aster,Model B"' in capsys.readouterr().err
