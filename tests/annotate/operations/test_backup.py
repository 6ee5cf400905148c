import json
import pickle
from base64 import b64encode
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import TOTP
from django.core.cache import cache
from django.core.management import call_command

from annotate.accounts.credentials import create_account
from annotate.accounts.models import CacheEntry, User
from annotate.audit.models import AuditEntry
from annotate.operations.backup.saving import save_backup
from cases.models import Study
from tests.annotate.operations.contents import awkward_study, everything, stray_entry
from tests.support.studies import open_study

pytestmark = pytest.mark.django_db(transaction=True)

OTHER_KEY = "0123456789abcdef" * 2


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def account_with_an_app():
    user = create_account("Dr Ito")
    user.has_second_factor = True
    user.save()
    TOTP.activate(user, "A" * 32)


def members_of(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(file, members, method=ZIP_DEFLATED):
    with ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.read_bytes()


def test_everything_comes_back_and_no_id_is_given_out_again(command, file):
    awkward_study()
    before, newest = everything(), AuditEntry.objects.latest("pk").pk
    command("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600

    open_study(seed="later")
    with pytest.raises(SystemExit, match=r"already holds data.*--replace"):
        command("restore", file)
    assert Study.objects.count() == 2
    command("restore", file, "--replace")
    assert everything() == before
    assert stray_entry(99).pk == newest + 2


def test_a_bad_file_is_named_and_changes_nothing(command, file, tmp_path):
    open_study()
    command("backup", file)
    good, members = file.read_bytes(), members_of(file)
    manifest, users = json.loads(members["manifest.json"]), "tables/accounts_user.jsonl"

    def changed(name, content):
        return packed(file, members | {name: content})

    def declaring(**entries):
        return changed("manifest.json", json.dumps(manifest | entries))

    with ZipFile(file) as archive:
        middle = archive.getinfo("tables/cases_case.jsonl").header_offset + 120
    orphans = members["tables/cases_study.jsonl"].replace(b"[[", b"[[9", 1)
    bad_files = [
        (b"", "not a backup"),
        (packed(file, {"answers.csv": "a,b"}), "not a backup"),
        (good[: len(good) // 2], "cut short"),
        (changed("annotate-backup", "2"), "format 2, which takes a newer Annotate"),
        (declaring(migrations=[["cases", "9999_later"]]), "newer Annotate.*cases.9999_later"),
        (changed("manifest.json", "{"), "damaged: manifest.json"),
        (packed(file, members, ZIP_BZIP2), "packed again"),
        (declaring(tables={"../x": manifest["tables"]["cases_case"]}), "not those of its migr"),
        (changed(users, "[[1]]"), f"damaged: {users}"),
        (good[:middle] + b"\0\0" + good[middle + 2 :], "damaged: tables/cases_case"),
        (changed("tables/cases_study.jsonl", orphans), "refers to one that is missing"),
    ]
    create_account("Someone who came later")
    before = everything()
    for content, cause in bad_files:
        file.write_bytes(content)
        with pytest.raises(SystemExit, match=f"backup.zip .*{cause}.* Nothing was changed."):
            command("restore", file, "--replace")
    assert everything() == before
    with pytest.raises(SystemExit, match="Cannot read"):
        command("restore", tmp_path / "absent.zip")


def test_an_older_backup_is_loaded_as_it_was_and_then_migrated(command, file):
    """allauth's sixth migration puts addresses into lower case."""
    user = create_account("Dr Ito")
    call_command("migrate", "account", "0005", verbosity=0)
    try:
        EmailAddress.objects.create(user=user, email="ITO@example.org")
        command("backup", file)
    finally:
        call_command("migrate", verbosity=0)
    assert b"ITO@" in members_of(file)["tables/account_emailaddress.jsonl"]
    command("restore", file, "--replace")
    assert EmailAddress.objects.get().email == "ito@example.org"


def test_a_folder_s_key_travels_with_it_and_no_pickle_does(command, file, settings):
    cache.set("limit", 3)
    command("backup", file)
    key, members = settings.SECRET_KEY, members_of(file)
    assert members["tables/accounts_cacheentry.jsonl"] == b""

    manifest = json.loads(members["manifest.json"])
    manifest["tables"]["accounts_cacheentry"]["rows"] = 1
    row = [":1:limit", b64encode(pickle.dumps(4)).decode(), "2099-01-01 00:00:00+00:00"]
    members["tables/accounts_cacheentry.jsonl"] = json.dumps([row])
    packed(file, members | {"manifest.json": json.dumps(manifest)})
    settings.SECRET_KEY_FILE.write_text(OTHER_KEY)
    command("restore", file)
    assert settings.SECRET_KEY_FILE.read_text() == key
    assert not CacheEntry.objects.exists()


def test_second_factors_are_not_restored_under_a_key_that_cannot_read_them(command, file, settings):
    settings.KEY_IS_IN_FOLDER = False
    account_with_an_app()
    assert "does not hold ANNOTATE_SECRET_KEY" in command("backup", file)
    assert settings.SECRET_KEY.encode() not in b"".join(members_of(file).values())
    command("restore", file, "--replace")
    assert Authenticator.objects.count() == 1

    settings.SECRET_KEY = OTHER_KEY
    with pytest.raises(SystemExit, match="another secret key"):
        command("restore", file, "--replace")
    command("restore", file, "--replace", "--forget-second-factors")
    assert (Authenticator.objects.count(), User.objects.get().has_second_factor) == (0, False)


def test_a_key_that_the_servers_never_had_is_not_trusted(command, file, settings):
    account_with_an_app()
    settings.SECRET_KEY_FILE.write_text(OTHER_KEY)  # as in a shell without ANNOTATE_SECRET_KEY
    with pytest.raises(SystemExit, match="is not the secret key"):
        command("backup", file)
    with file.open("wb") as out:  # An earlier version did make such a backup.
        save_backup(out, lambda done, total: None)
    with pytest.raises(SystemExit, match="the one that the servers had"):
        command("restore", file, "--replace")


def test_a_backup_replaces_only_an_earlier_backup(command, file, tmp_path):
    file.write_text("case_id,question")
    with pytest.raises(SystemExit, match="no earlier output"):
        command("backup", file)
    assert file.read_text() == "case_id,question"
    file.unlink()
    command("backup", file)
    assert "Wrote" in command("backup", file)
    with pytest.raises(SystemExit, match="Cannot write"):
        command("backup", tmp_path / "absent" / "backup.zip")
    assert not list(tmp_path.glob("*.part"))
