"""What each release stored opens whole. Its folder is never edited; `making` adds the next."""

import json
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from adjudication.evidence.package import Differs
from adjudication.evidence.verifying import verify
from frontend.reporting.reports import as_page
from reviews.protocol.document import load_protocol
from reviews.setup.amendments import as_toml
from tests.adjudication.evidence.bundles import files_of, save
from tests.adjudication.evidence.forgeries import FORGERIES, editing
from tests.conftest import ROOT
from tests.support.services import pgbouncer_before, postgresql_server
from tests.whole.processes import environment, read_csv

RELEASES = [path.parent for path in Path(__file__).parent.glob("*/data.zip")]
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def ratings(path, like):
    columns = read_csv(like)[0]
    return [{name: row[name] for name in columns} for row in read_csv(path)]


@pytest.mark.parametrize(
    "stored_as",
    ["a data folder", "a backup", "a backup, into PostgreSQL", "a backup, through PgBouncer"],
)
def test_its_ratings_come_out_the_same_and_its_open_study_can_be_finished(
    release, stored_as, tmp_path
):
    backup = [release / "backup.zip"] * ("backup" in stored_as)
    if not backup:
        shutil.unpack_archive(release / "data.zip", tmp_path / "data")
    with ExitStack() as stack:
        settings = {"ANNOTATE_DATA": str(tmp_path / "data")}
        if "," in stored_as:
            server = stack.enter_context(postgresql_server())
            if "PgBouncer" in stored_as:
                server = stack.enter_context(pgbouncer_before(server))
            settings["DATABASE_URL"] = server.url
        done = subprocess.run(
            [sys.executable, "-m", "tests.released.opening", tmp_path, *backup],
            cwd=ROOT,
            env=environment(DJANGO_SETTINGS_MODULE="annotate.settings", **settings),
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\nVerified.") == 4
    for then in release.glob("*.csv"):
        assert ratings(tmp_path / then.name, like=then) == read_csv(then)
    rated = {(row["case"], row["system"]) for row in read_csv(release / "finished.csv")}
    answers = read_csv(tmp_path / "finished-answers.csv")
    assert {(row["case_id"], row["system"]) for row in answers if row["ratings"]} == {
        (case, system) for case, system in rated if system
    }
    at_the_end = read_csv(tmp_path / "open-at-the-end.csv")
    assert len({row["item"] for row in at_the_end}) == 8 * 3
    assert {row["item_state"] for row in at_the_end} == {"settled"}


def test_its_protocol_keeps_every_setting(release):
    then = tomllib.loads((release / "protocol.toml").read_text("utf-8"))
    now = tomllib.loads(as_toml(load_protocol(str(release / "protocol.toml")).protocol))
    assert then.pop("format") == 1
    assert {name: {each: now[name][each] for each in then[name]} for name in then} == then


@pytest.mark.parametrize("study", ["finished", "exam"])
def test_its_bundle_verifies(release, study):
    call_command("verify", release / f"{study}.zip", stdout=(said := StringIO()))
    assert "The report was made by method 1, and this is method 2." in said.getvalue()
    assert said.getvalue().endswith("\nVerified.\n")


def test_the_figures_whose_method_changed_are_listed_with_both_values(release, tmp_path):
    said, out = StringIO(), tmp_path / "report.html"
    call_command("verify", release / "finished.zip", "--out", out, stdout=said)
    stated = json.loads(files_of(release / "finished.zip")["report.json"])
    then = stated["questions"][0]["agreement"]["alpha"]["value"]
    # Of 10 items, doubled by the mirror, 8 agree: 1 - (39 / 40) * 0.2 / 0.5.
    assert (
        f"questions[preference].agreement.alpha.value: was {then:.4g}, now 0.61\n"
        in said.getvalue()
    )
    assert "0.61" in out.read_text("utf-8")


def change_a_count(files):
    with editing(files, "report.json") as report:
        report["progress"]["items"] += 1


def change_a_figure_whose_method_stands(files):
    with editing(files, "report.json") as report:
        report["questions"][1]["agreement"]["alpha"]["value"] += 0.01


def change_a_count_on_the_page(files):
    files["report.html"] = files["report.html"].replace("16 cases", "160 cases", 1)


def swap_the_names_on_the_page(files):
    page = files["report.html"].replace("Aster-7B", "\0").replace("Cedar-Med", "Aster-7B")
    files["report.html"] = page.replace("\0", "Cedar-Med")


def name_the_loser_as_the_winner(files):
    with editing(files, "report.json") as report:
        report["questions"][0]["results"]["winner"] = "Cedar-Med"


def add_a_figure_to_the_page(files):
    claim = "<p>It was right in 99.123% of cases.</p>"
    files["report.html"] = files["report.html"].replace("</h1>", f"</h1>{claim}", 1)


def rename_a_column_in_the_dictionary(files):
    files["dictionary.csv"] = files["dictionary.csv"].replace("\nverdict,", "\ntruth,")


def claim_a_later_method(files):
    with editing(files, "datapackage.json") as package:
        package["method_version"] = 2


OF_ANY_BUNDLE = (
    *("alter_a_rating", "alter_the_review_itself", "drop_a_review", "change_a_verdict"),
    *(
        "cut_the_end_off_the_trail",
        "hide_the_page_s_paragraphs",
        "rewrite_the_plan",
        "drop_an_entry",
    ),
)
CAUGHT = {forge: "" for forge in FORGERIES if forge.__name__ in OF_ANY_BUNDLE} | {
    change_a_count: "report.json, at progress.items",
    change_a_figure_whose_method_stands: r"report.json, at questions\[quality\].agreement.alpha",
    change_a_count_on_the_page: "report.html has .*160 cases",
    swap_the_names_on_the_page: "report.html has .*(Aster|Cedar)",
    name_the_loser_as_the_winner: "results.winner",
    add_a_figure_to_the_page: "99.123",
    rename_a_column_in_the_dictionary: "dictionary.csv",
    claim_a_later_method: "method_version",
}


@pytest.mark.parametrize("forge", CAUGHT)
def test_a_forged_bundle_of_it_fails(release, forge, tmp_path):
    forge(files := files_of(release / "finished.zip"))
    assert json.dumps(files) != json.dumps(files_of(release / "finished.zip"))
    with pytest.raises(Differs, match=CAUGHT[forge] or "."):
        list(verify(save(files, tmp_path / "forged.zip"), as_page))
