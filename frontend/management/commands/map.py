import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from django.utils import timezone

from adjudication.evidence_map.files import map_json
from adjudication.evidence_map.grid import map_of
from adjudication.evidence_map.showing import Setting, map_lines
from annotate.errors import Refusal
from annotate.operations.data_folder import open_data_folder
from frontend.management.base import DataCommand
from frontend.management.files import write_file
from frontend.reporting.maps import MAP_FILES, seen_by


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--out", metavar="FILE", type=Path, help="ending in .html or .csv")

    def run(self, options: Namespace) -> None:
        kind = options.out and options.out.suffix.lower().removeprefix(".")
        if options.out and kind not in MAP_FILES:
            raise Refusal("The name after --out must end in .html or .csv.")
        open_data_folder()
        found = map_of((seen := seen_by(None)).results)
        if options.out:
            write_file(options.out, MAP_FILES[kind][1](seen.results))
        if options.json:
            self.say(json.dumps(map_json(found) | {"awaited": seen.awaited}, indent=1))
        elif options.out:
            self.say(f"Wrote {options.out}.")
        else:
            self.say("\n".join(map_lines(found, Setting(timezone.get_current_timezone()))))
        if unstated := sorted({r.study.slug for r in seen.results if not r.study.purpose}):
            self.tell(
                f"No purpose is stated for {', '.join(unstated)}. Give one as in "
                f"`annotate purpose {unstated[0]} --purpose 'Clinical Decision Support'`."
            )
