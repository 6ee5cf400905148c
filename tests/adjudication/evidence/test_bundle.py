import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from datetime import datetime, timedelta
from io import StringIO
from pathlib import Path
from random import Random

import pytest
from django.core.management import call_command
from django.db import transaction

from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.evidence.checks.earlier_report import reworded_passages
from adjudication.evidence.contents import Evidence
from adjudication.evidence.package import Differs, open_package
from adjudication.evidence.verifying import CHECKS, verify
from adjudication.lifecycle.closing import lock_study
from annotate.errors import Refusal
from cases.models import Study
from cases.models.sealed import Opening, Source, System
from frontend.reporting.downloads import write_download
from frontend.reporting.reports import as_page
from reviews.batches.creation import create_batch
from reviews.guessing.guesses import submit_guess
from reviews.models import Guess, Rating
from reviews.setup.additions import add_answers
from tests.adjudication.evidence.bundles import (
    assert_evidence_holds,
    chained,
    files_of,
    save,
    sha256,
)
from tests.adjudication.evidence.forgeries import DESCRIPTIONS, FORGERIES, editing
from tests.conftest import ROOT
from tests.support.studies import (
    SYSTEMS,
    amend_with,
    answer_file,
    at_random,
    close,
    finish,
    join,
    open_study,
    sweep,
)


def finished_study():
    """With an amendment, a later import, repeats, comments, disputes, decisions and a guess."""
    repeats = {"repeat_share": 0.3, "repeat_distance": 1}
    study = open_study(answer_file(8), planning=repeats, guess={"when": "end", "answers": 1})
    amend_with(study, breaks={"break_minutes": 5})
    add_answers(study, None, answer_file(10))
    sweep("cases")
    create_batch(study, None, 2)
    sweep("reviews")
    chance = Random(3)
    options = ("a", "a", "b", "tie", "both_bad")
    finish(study, lambda _: {"pair-preference": [chance.choice(options)], "pair-reason": ["=é"]})
    submit_guess(Guess.objects.first(), {"option": ["1"], "confidence": ["low"], "cue": ["Tone"]})
    exclude_reviewer(join(study, "Idle"), None, "Never came.")
    close(study)
    return study


@pytest.fixture(scope="module")
def bundle(django_db_setup, django_db_blocker, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "evidence.zip"
    with django_db_blocker.unblock(), transaction.atomic():
        write_download("bundle", finished_study().pk, None, path)
        transaction.set_rollback(True)
    return path


@pytest.mark.parametrize("forge", FORGERIES)
def test_verify_names_what_was_changed(bundle, forge, tmp_path):
    forge(files := files_of(bundle))
    with pytest.raises(Differs, match="does not have the digest that datapackage"):
        list(verify(save(files, tmp_path / "crude.zip", with_new_digests=False), as_page))
    with pytest.raises(Differs, match=FORGERIES[forge]):
        list(verify(save(files, tmp_path / "forged.zip"), as_page))


@pytest.mark.parametrize("name", [*DESCRIPTIONS, "encoding"])
def test_the_descriptor_cannot_be_rewritten(bundle, name, tmp_path):
    with editing(files := files_of(bundle), "datapackage.json") as package:
        (package if name in DESCRIPTIONS else package["resources"][0])[name] = DESCRIPTIONS.get(
            name
        )
    with pytest.raises(Differs, match=f"datapackage.json(, at {name}| describes)"):
        list(verify(save(files, tmp_path / "forged.zip"), as_page))


def test_an_earlier_page_may_have_a_changed_bound_rounded_up_and_nothing_else():
    changed = {"Flags": [("harm.upper_bound", 0.5273, 0.6848)]}
    assert not [*reworded_passages("<p>At most 52.8%</p>", "<p>At most 68.5%</p>", [], changed)]
    with pytest.raises(Differs):
        [*reworded_passages("<p>At most 52.9%</p>", "<p>At most 68.5%</p>", [], changed)]


# As docs/reference/results.md lists them, under "What it cannot prove".
UNCOVERED = {
    "reviews": "seconds place_in_sitting specialty_matched language_matched",
    "reviewers": "profession specialties years_in_practice country languages "
    "checks_done checks_passed",
    "items": "group",  # its name: who is in it is checked
    "disputes": "reason",
    "guesses": "cue",
}


def altered(value):
    if value is None or isinstance(value, bool):
        return not value
    more = {str: "x", int: 1, float: 1, tuple: ("x",), datetime: timedelta(days=1)}
    return value | {"x": 1} if isinstance(value, dict) else value + more[type(value)]


def test_every_field_is_either_checked_or_said_not_to_be(bundle):
    with open_package(bundle) as package:
        evidence = Evidence.read(package)
    passed = set()
    for table, stated in vars(evidence.snapshot).items():
        if table == "reviewers":  # One who has reviewed comes first.
            stated = tuple(sorted(stated, key=lambda row: row.excluded_because is not None))
        row = stated[0] if isinstance(stated, tuple) and stated else stated
        for name in [field.name for field in fields(row)] if is_dataclass(row) else ():
            forged = replace(row, **{name: altered(getattr(row, name))})
            tables = replace(
                evidence.snapshot, **{table: forged if row is stated else (forged, *stated[1:])}
            )
            with suppress(Differs, LookupError):
                if all(check(replace(evidence, snapshot=tables)) for check in CHECKS):
                    passed.add((table, name))
    assert evidence.snapshot.guesses
    assert passed == {(table, name) for table, names in UNCOVERED.items() for name in names.split()}


@pytest.mark.django_db
def test_the_registration_fixes_the_key_and_a_lock_is_lifted_only_on_record():
    def forged(change):
        with transaction.atomic():
            change()
            close(Study.objects.get())
            with pytest.raises(Differs) as found:
                assert_evidence_holds(Study.objects.get())
            transaction.set_rollback(True)
        return str(found.value)

    def reopen():
        lock_study(study, None)
        Study.objects.update(state="open")

    study = open_study(answer_file(2), systems={SYSTEMS[0]: {"version": "v1"}})
    finish(study, lambda _: {"pair-preference": ["tie"]})
    assert "a second time" in forged(lambda: Opening.objects.update(last_answer=0))
    assert "earlier commitment" in forged(lambda: System.objects.update(snapshot={"version": "v2"}))
    assert "a study that was locked" in forged(reopen)


def test_an_untouched_bundle_verifies_on_another_installation(bundle, tmp_path):
    files = files_of(bundle)
    assert files["decisions.jsonl"]
    (registration := tmp_path / "registration.json").write_bytes(files["records/1.json"].encode())
    deposited = ["--deposited", registration, "--deposited", sha256(files["records/4.json"])]
    elsewhere = {"ANNOTATE_DATA": str(tmp_path / "none"), "ANNOTATE_TIME_ZONE": "Asia/Tokyo"}
    elsewhere |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    command = [Path(sys.executable).with_name("annotate"), "verify", bundle, *deposited]
    said = subprocess.check_output(command, env=elsewhere, text=True)
    assert re.search(r"record 1 \(registration\).*record 4 \(lock\).*\nVerified.\n$", said)
    assert not (tmp_path / "none").exists()


def test_the_chain_is_as_documented_and_holds_no_case(bundle):
    files = files_of(bundle)
    entries = [*map(json.loads, files["trail.jsonl"].splitlines())]
    assert entries == list(chained(entries))
    lock = json.loads(files["records/4.json"])["trail"]
    assert entries[lock["length"] - 1]["action"] == "study.locked"
    assert entries[lock["length"] - 1]["digest"] == lock["head"]
    public = "".join(text for name, text in files.items() if name.startswith(("trail", "records/")))
    assert not re.search("CANARY|complaint|Reviewer \\d", public)
    assert not re.search("Reviewer \\d", "".join(files.values()))


@pytest.mark.parametrize(("number", "lacking"), [(1, "last lock's"), (4, "registration's")])
def test_verify_says_which_deposit_it_was_not_given(bundle, number, lacking):
    digest, said = sha256(files_of(bundle)[f"records/{number}.json"]), StringIO()
    call_command("verify", bundle, "--deposited", digest, stdout=said)
    assert re.findall(r"The ([\w ']+) was not given", said.getvalue()) == [lacking]


def test_a_digest_that_was_never_this_study_s_fails_the_command(bundle):
    errors = StringIO()
    with pytest.raises(SystemExit):
        call_command("verify", bundle, "--deposited", "a" * 64, stdout=StringIO(), stderr=errors)
    assert errors.getvalue().startswith("NOT VERIFIED. No record in the bundle has")


@pytest.mark.django_db
@pytest.mark.parametrize("systems", [2, 3])
def test_the_script_in_the_manual_gives_the_headline_alpha(systems, tmp_path, capsys, monkeypatch):
    study = open_study(answer_file(12 // systems, SYSTEMS[:systems]))
    finish(study, at_random())
    close(study)
    write_download("bundle", study.pk, None, bundle := tmp_path / "evidence.zip")
    [script] = re.findall(
        "```python\n(import zipfile.*?)```", (ROOT / "docs/reference/results.md").read_text(), re.S
    )
    monkeypatch.chdir(tmp_path)
    exec(script, {})
    stated = json.loads(files_of(bundle)["report.json"])["questions"][0]["agreement"]["alpha"]
    assert float(capsys.readouterr().out) == pytest.approx(stated["value"], abs=1e-9)


def test_what_is_no_bundle_is_refused_by_name(bundle, tmp_path):
    (text := tmp_path / "text.zip").write_text("No.")
    files = files_of(bundle)
    with editing(files, "datapackage.json") as package:
        package["format_version"] = 2
    for path, cause in {
        text: "not a ZIP",
        tmp_path / "none.zip": "Cannot read",
        save(files, tmp_path / "newer.zip"): "newer Annotate",
        save(files_of(bundle) | {"more.txt": ""}, tmp_path / "more.zip"): "does not list",
    }.items():
        with pytest.raises(Refusal, match=cause):
            list(verify(path, as_page))


@pytest.mark.django_db
def test_what_is_altered_in_the_database_shows_in_the_next_bundle(tmp_path):
    study, path = open_study(answer_file(2)), tmp_path / "evidence.zip"
    finish(study, lambda _: {"pair-preference": ["tie"]})
    with pytest.raises(Refusal, match="must be locked and unblinded"):
        write_download("bundle", study.pk, None, path)
    close(study)
    Rating.objects.filter(pk=Rating.objects.first().pk).update(value="both_bad")
    write_download("bundle", study.pk, None, path)
    with pytest.raises(Differs, match="does not have a digest in the trail"):
        list(verify(path, as_page))
    Source.objects.update(system=System.objects.first())
    write_download("bundle", study.pk, None, path)
    with pytest.raises(Differs, match="The key for answer"):
        list(verify(path, as_page))


def test_only_an_earlier_method_may_word_the_dictionary_otherwise(bundle, tmp_path):
    files = files_of(bundle)
    files["dictionary.csv"] = files["dictionary.csv"].replace("ISO 8601", "Any time")
    with pytest.raises(Differs, match=r"of dictionary\.csv"):
        list(verify(save(files, tmp_path / "forged.zip"), as_page))
