from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotate.errors import Refusal
from annotate.operations.backup.archive import reading
from annotate.operations.backup.restoring import restore_backup
from annotate.operations.data_folder import reach_database
from frontend.management.base import DataCommand


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="from `annotate backup`")
        parser.add_argument(
            "--replace", action="store_true", help="delete whatever the installation holds now"
        )
        parser.add_argument(
            "--forget-second-factors",
            action="store_true",
            help="if the secret key is lost; people then set theirs up again",
        )

    def run(self, options: Namespace) -> None:
        try:
            with reading(options.file) as backup:
                reach_database(with_any_key=True)
                restore_backup(
                    backup,
                    self.progress("Restoring"),
                    replace=options.replace,
                    forget_second_factors=options.forget_second_factors,
                )
        except Refusal as refusal:
            raise Refusal(f"{refusal} Nothing was changed.") from refusal
        made_at = backup.manifest.made_at
        self.say(f"Restored the installation as it was on {made_at:%Y-%m-%d at %H:%M} UTC.")
