from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.external.judges.importing import JudgeFacts, import_judge
from cases.models import Study
from cases.protocol import validate
from frontend.management.files import read_text
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a table of its verdicts")
        parser.add_argument("--name", required=True, help="of the model")
        parser.add_argument("--model-version", metavar="VERSION", required=True)
        parser.add_argument("--prompt", metavar="FILE", type=Path, required=True)
        parser.add_argument("--temperature", type=float, required=True)
        parser.add_argument("--rubric-version", metavar="VERSION", required=True)
        parser.add_argument("--own-system", metavar="NAME", default="", help="for self-preference")
        parser.add_argument("--pass-from", metavar="SCORE", type=float, help="if it gives scores")
        parser.add_argument(
            "--preview", action="store_true", help="say how it is read, and store nothing"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        given = {
            name: getattr(options, name) for name in JudgeFacts.model_fields.keys() - {"version"}
        }
        given |= {"version": options.model_version, "prompt": read_text(options.prompt)}
        facts = validate(JudgeFacts, given, "The judge")
        imported = import_judge(study, None, options.file, facts, preview=options.preview)
        for line in imported.readings:
            (self.say if options.preview else self.tell)(line)
        self.say(imported.summary)
