"""A study's life as commands, with no server and no worker."""

import json
import shutil
import subprocess
import sys
from io import StringIO

import docx
import pandas
import pytest
from django.core.management import call_command, get_commands
from django.test import Client

from annotate.audit.models import AuditEntry
from annotate.entry import COMMANDS
from cases.models import Study
from frontend.reporting.downloads import DOWNLOADS
from tests.conftest import ROOT
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    close,
    consent,
    open_study,
    reviewers,
    work,
)
from tests.whole.files import wide_rows, write_csv

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("data_folder")]


def run(*arguments):
    call_command(*map(str, arguments), stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue().strip()


def refusal(*arguments):
    with pytest.raises(SystemExit, match="1"):
        call_command(*map(str, arguments), stderr=(errors := StringIO()))
    return errors.getvalue()


def test_a_study_is_run_from_its_draft_to_its_deletion(tmp_path):
    slug, toml = run("create", "--title", "Round 1"), tmp_path / "protocol.toml"
    assert "No answers yet" in refusal("launch", slug)
    toml.write_text(run("protocol", slug).replace("batch_cases = ", "batch_cases = 3 # "), "utf-8")
    run("protocol", slug, "--set", toml)
    run("add", slug, write_csv(tmp_path / "answers.csv", wide_rows(5, systems=2)))
    assert "panel     blocking" in run("status", slug)
    links = run("invite", slug, "Ana", "Ben <ben@example.org>", "Cleo").splitlines()
    assert [line.split()[:2] for line in links] == [["reviewer", n] for n in ("Ana", "Ben", "Cleo")]
    assert "Batch 1 is with the reviewers: 3 cases, 3 items." in run("launch", slug)

    study = Study.objects.get()
    consent(*reviewers(study))
    for member, side in zip(reviewers(study), ["tie", "both_bad"], strict=False):
        work(member, click(side))
    status = json.loads(run("status", slug, "--json"))
    assert [status["counts"][name] for name in ("reviews_done", "disputes_open")] == [4, 1]
    assert "Reviews: 4 done" in run("status", slug)
    assert run("disputes", slug).endswith(": with Cleo")
    assert len(json.loads(run("disputes", slug, "--json"))["disputes"]) == 1

    for ending, says in (("--discard", "is discarded"), ("--release", "2 cases, 2 items")):
        assert "Batch 2 waits" in run("batch", slug, "--cases", 2, "--preview")
        assert says in run("batch", slug, ending)
    toml.write_text(toml.read_text("utf-8").replace("Round 1", "Round one"), "utf-8")
    assert "Give a reason" in refusal("protocol", slug, "--set", toml)
    assert run("protocol", slug, "--set", toml, "--reason", "Style.") == "Amendment 1 is in force."

    assert "still open" in refusal("unblind", slug)
    assert "Give a reason" in refusal("lock", slug)
    run("lock", slug, "--reason", "Enough.")
    run("unblind", slug)
    assert AuditEntry.objects.get(action="study.unblinded").member_id is None
    run("export", slug, "--format", "csv", "--out", tmp_path / "out.csv")
    assert SYSTEMS[0] in (tmp_path / "out.csv").read_text("utf-8")

    assert run("copy", slug, "--title", "Round 2") == "study-2"
    assert "archived" in refusal("delete", slug, "--confirm", slug)
    run("archive", slug)
    assert "To confirm" in refusal("delete", slug, "--confirm", "yes")
    run("delete", slug, "--confirm", slug)
    assert (run("status"), Study.objects.count()) == ("study-2 (draft): Round 2", 1)


def test_a_token_is_made_listed_and_revoked():
    whose = ("token", "--study", open_study(answer_file(1)).slug, "--member", "reviewer 2")
    assert "read, manage, key, review" in refusal(*whose, "--scopes", "all")
    assert "no account yet" in refusal(*whose, "--list")
    headers = {"Authorization": f"Bearer {run(*whose, '--scopes', 'review', '--name', 'Tablet')}"}
    account = Client().get("/api/v1/account", headers=headers).json()
    assert (account["name"], account["scopes"]) == ("Reviewer 2", ["review"])
    number, *_, name = run(*whose, "--list").split()
    assert name == "Tablet"
    run(*whose, "--revoke", number)
    assert Client().get("/api/v1/account", headers=headers).status_code == 401


def test_the_entry_point_offers_every_command_and_starts_without_the_api():
    assert COMMANDS.keys() == {name for name, app in get_commands().items() if app == "frontend"}
    program = "from annotate.entry import main; main()"
    for arguments in (["--help"], ["lock", "--help"]):
        command = [sys.executable, "-X", "importtime", "-c", program, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "rest_framework" not in done.stderr


def test_only_its_owner_can_read_what_a_command_writes(tmp_path):
    close(open_study(answer_file(2)))
    write_csv(answers := tmp_path / "answers.csv", wide_rows(2, systems=2))
    (out := tmp_path / "out").mkdir()
    for _ in ("new", "over one that all could read"):
        for kind in ("csv", "bundle", "xlsx"):
            run("export", "study-1", "--format", kind, "--out", out / kind)
        run("blind", answers, "--out", out / "blinded")
        assert [path.stat().st_mode & 0o777 for path in out.iterdir()] == [0o600] * 4
        for path in out.iterdir():
            path.chmod(0o644)


def test_an_output_replaces_one_of_its_own_kind_and_nothing_else(tmp_path, data_folder):
    close(open_study(answer_file(2)))
    answers = tmp_path / "answers.jsonl"
    rows = [{"case_id": "1", "question": "Why?", "system": s, "answer": "Rest."} for s in SYSTEMS]
    answers.write_text("".join(json.dumps(row) + "\n" for row in rows))
    kinds = [kind for kind in DOWNLOADS if kind != "reference"]
    writers = {kind: ("export", "study-1", "--format", kind, "--out") for kind in kinds}
    writers["blind"] = ("blind", answers, "--out")
    for kind, writer in writers.items():
        (tmp_path / kind).touch()
        run(*writer, tmp_path / kind)
        run(*writer, tmp_path / kind)
    run("records", "study-1", "--out", tmp_path)
    run("records", "study-1", "--out", tmp_path)
    pandas.DataFrame(rows).to_excel(tmp_path / "answers.xlsx", engine="xlsxwriter")
    docx.Document().save(str(tmp_path / "paper.docx"))
    shutil.copy(ROOT / "tests/released/7f1b0d9/backup.zip", tmp_path)
    (tmp_path / "key").symlink_to(data_folder / "secret-key")
    (moved := tmp_path / "moved").mkdir()
    (moved / "annotate.sqlite3").touch()
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    for kind in ("csv", "blind", "bundle"):
        for path in before.keys() - {tmp_path / kind}:
            assert "Choose another name" in refusal(*writers[kind], path)
    for kind, name in (("xlsx", "answers.xlsx"), ("docx", "paper.docx")):
        assert "is no earlier output" in refusal(*writers[kind], tmp_path / name)
    for path in (data_folder / "secret-key", data_folder / "new.csv", moved / "annotate.sqlite3"):
        assert "is in a data folder" in refusal(*writers["csv"], path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before
