import json
from argparse import ArgumentParser, Namespace

from adjudication.monitoring.dashboard.items import ItemLine, find_items, line_of
from cases.models import Study
from frontend.api.running import progress
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def run_on(self, study: Study, options: Namespace) -> None:
        found = find_items(study, None, status="disputed").iterator(500)
        lines = [line_of(item, with_case=True) for item in found]
        if options.json:
            self.say(json.dumps({"disputes": progress.ItemLine(lines, many=True).data}, indent=1))
        else:
            self.say("\n".join(map(_in_words, lines)) or "No dispute is open.")


def _in_words(line: ItemLine) -> str:
    third = next((each.reviewer for each in line.opinions if each.is_third), None)
    expert = third.name if third else "nobody yet"
    harm = ", flagged for severe harm" * line.harm
    return f"Batch {line.batch}, case {line.case}{harm}: with {expert}"
