from argparse import ArgumentParser, Namespace
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from annotate.operations.backup.saving import save_backup
from annotate.operations.data_folder import reach_database, refuse_new_folder
from frontend.management.base import DataCommand
from frontend.management.files import draft_for


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="such as monday.zip")

    def run(self, options: Namespace) -> None:
        path = options.file
        refuse_new_folder()
        reach_database()
        with draft_for(path) as draft, draft.open("wb") as file:
            manifest = save_backup(file, self.progress("Saving"))
        rows = sum(table.rows for table in manifest.tables.values())
        self.say(
            f"Wrote {path}: {rows:,} rows, {filesizeformat(path.stat().st_size)}. "
            "It holds the cases and says who wrote each answer, so keep it private."
        )
        if not settings.KEY_IS_IN_FOLDER:
            self.say("It does not hold ANNOTATE_SECRET_KEY. Keep that too: second factors need it.")
