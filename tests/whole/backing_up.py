"""Run as a program, on a real database: restore one backup, and make the next under a writer."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import django


def main(source, target):
    from django.core.management import call_command
    from django.db import connection

    from annotate.operations.backup.saving import save_backup
    from annotate.operations.data_folder import prepare_data_folder
    from reviews.models import Rating
    from tests.annotate.operations.contents import awkward_study, everything, stray_entry

    if source == "new":
        prepare_data_folder()
        awkward_study()
    else:
        call_command("restore", source)
    found, writes = everything(), []

    def write():
        Rating.objects.update(value="changed after the backup began")
        connection.close()

    def meanwhile(done, total):
        if not writes:
            writes.append(ThreadPoolExecutor().submit(write).result(timeout=15))

    with Path(target).open("wb") as file:
        save_backup(file, meanwhile)
    assert everything() != found
    next_id = stray_entry(99).pk
    Path(f"{target}.rows").write_bytes(pickle.dumps((found, next_id)))


if __name__ == "__main__":
    django.setup()
    main(*sys.argv[1:])
