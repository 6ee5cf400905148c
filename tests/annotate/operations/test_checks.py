import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotate.operations import data_folder
from annotate.settings import variables
from tests.conftest import ROOT
from tests.support.services import free_port
from tests.whole.processes import annotate, environment


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "postgres://me:CANARY/1@localhost/annotate", "must look like"),
        ("DATABASE_URL", "mysql://me:CANARY@localhost/annotate", "must look like"),
        ("DATABASE_URL", "postgres://me:CANARY@127.0.0.1:PORT/annotate", "refused"),
        ("REDIS_URL", "redis://:CANARY@localhost:port", "must look like"),
        ("EMAIL_URL", "me:CANARY@localhost", "must look like"),
        ("ANNOTATE_URL", "https://example.org/annotate", "no path"),
        ("ANNOTATE_TIME_ZONE", "Europe/Atlantis", "not a known time zone"),
        ("ANNOTATE_SWEEP_SECONDS", "0", "whole number"),
        ("ANNOTATE_SECRET_KEY", "CANARY", "too easy to guess"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_that_never_quotes_it(tmp_path, name, value, cause):
    done = annotate("create", cwd=tmp_path, **{name: value.replace("PORT", free_port())})
    [line] = done.stderr.splitlines()
    assert (done.returncode, name in line, cause in line) == (1, True, True), line
    assert "CANARY" not in line


def test_a_folder_is_never_passed_over_for_the_database_of_the_environment(tmp_path):
    url = f"postgres://me@127.0.0.1:{free_port()}/annotate"
    restore = "restore", "monday.zip", "--replace", "--data", "rehearsal"
    done = annotate(*restore, cwd=tmp_path, DATABASE_URL=url)
    assert done.returncode == 1
    assert "--data names a folder, but DATABASE_URL" in done.stderr


def test_redis_needs_postgresql_and_a_key_that_is_not_in_a_folder(tmp_path):
    done = annotate("worker", cwd=tmp_path, REDIS_URL=f"redis://127.0.0.1:{free_port()}")
    database, key = sorted(done.stderr.splitlines(), key=str.lower)
    assert "cannot share SQLite" in database
    assert "needs ANNOTATE_SECRET_KEY" in key
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        (" HTTPS://Review.Example.org:443/ ", "https://review.example.org"),
        ("http://[::1]:8080", "http://[::1]:8080"),
        ("review.example.org", None),
        ("https://", None),
        ("https://me@example.org", None),
        ("https://example.org:70000", None),
    ],
)
def test_the_public_address_is_written_as_a_browser_writes_it(monkeypatch, given, origin):
    monkeypatch.setenv("ANNOTATE_URL", given)
    if origin:
        assert variables.site("ANNOTATE_URL") == origin
    else:
        with pytest.raises(ImproperlyConfigured, match="ANNOTATE_URL must look like"):
            variables.site("ANNOTATE_URL")


@pytest.mark.django_db
def test_a_database_that_a_newer_version_has_migrated_is_left_alone(command):
    MigrationRecorder(connection).record_applied("cases", "9999_later")
    with pytest.raises(SystemExit, match="A newer Annotate"):
        command("status")


def test_no_database_is_begun_where_it_would_be_corrupted_but_one_there_opens(tmp_path):
    synced = tmp_path / "OneDrive - Clinic" / "data"
    assert "half written" in annotate("create", "--data", synced, cwd=tmp_path).stderr
    assert not synced.exists()
    shutil.unpack_archive(ROOT / "tests/released/7f1b0d9/data.zip", synced)
    done = annotate("protocol", "open", "--data", synced, cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert "to a local disk" in done.stderr
    assert "Valoración" in done.stdout  # in UTF-8, whatever the code page


def test_a_network_drive_is_told_by_the_nearest_mount(tmp_path, monkeypatch):
    mounts = "/dev/sda1 / ext4 rw\nnas:/a /my\\040share nfs4 rw\ntmpfs /my\\040share/own tmpfs rw\n"
    (tmp_path / "mounts").write_text(mounts)
    monkeypatch.setattr(data_folder, "_MOUNTS", tmp_path / "mounts")
    folders = ("/srv/data", "/my share/data", "/my share/own/data")
    assert [bool(data_folder.why_unsafe(Path(each))) for each in folders] == [False, True, False]


def test_redis_over_tls_checks_the_certificate():
    script = "from annotate.celery import app; print(app.connection().ssl['ssl_cert_reqs'].name)"
    given = environment(REDIS_URL="rediss://127.0.0.1:1/0")
    said = subprocess.check_output([sys.executable, "-c", script], env=given, cwd=ROOT, text=True)
    assert said == "CERT_REQUIRED\n"
