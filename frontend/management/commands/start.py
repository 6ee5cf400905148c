from argparse import ArgumentParser, Namespace

from annotate.data_folder import prepare_data_folder
from cases.importing import AnswerFile
from cases.models import Study
from frontend.management.base import add_answer_file_options
from frontend.management.serving import ServingCommand
from reviews.batches import stock_of
from reviews.launch import Team, draft_study, earlier_study, launch
from reviews.protocol import ProtocolFile, load_protocol, template_names


class Command(ServingCommand):
    help = "Open a study on a file of answers and serve it. Run again, it resumes that study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_answer_file_options(parser)
        parser.add_argument(
            "--form",
            metavar="TEMPLATE",
            help=f"{', '.join(template_names())}, or a protocol file (default: pairwise)",
        )
        parser.add_argument("--reviewers", metavar="N", type=int, help="default: 3")
        parser.add_argument(
            "--blind-coordinator", action="store_true", help="give the key to a separate person"
        )
        super().add_arguments(parser)

    def run(self, options: Namespace) -> None:
        protocol_file = load_protocol(options.form or "pairwise")
        file = self.read_answer_file(options)
        listener = self.listen(options)
        prepare_data_folder()
        study = earlier_study(file, protocol_file if options.form else None)
        if study is None:
            study = self._draft(file, protocol_file, options)
        else:
            self.say(f"Resuming {study.slug}.")
            if options.reviewers is not None or options.blind_coordinator:
                self.tell(
                    "Ignored --reviewers and --blind-coordinator: its members and its key holder "
                    "stay as they are. Invite more people on its Panel page."
                )
        if study.state == Study.State.DRAFT:
            study = launch(study, self.progress("Normalising"))
        self._describe(study)
        self.serve(listener, options.host, study)

    def _draft(self, file: AnswerFile, protocol_file: ProtocolFile, options: Namespace) -> Study:
        reviewers = Team.reviewers if options.reviewers is None else options.reviewers
        study = draft_study(file, protocol_file, Team(reviewers, options.blind_coordinator))
        if Study.objects.exclude(pk=study.pk).exists():
            self.tell("No earlier study here has these answers and this form, so this one is new.")
        self.say(
            f"Imported {study.slug}: {len(file.cases):,} cases, {len(file.systems):,} systems, "
            f"{len(file.answers):,} answers. The key is sealed."
        )
        return study

    def _describe(self, study: Study) -> None:
        if study.state != Study.State.OPEN:
            self.say(f"The study is {study.state}.")
            return
        stock = stock_of(study)
        counts = {
            "released to reviewers": study.cases.exclude(batched=None).count(),
            "ready for the next batch": len(stock.ready),
            "held for the key holder": stock.held,
            "with too few answers to review": stock.unusable,
        }
        summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        self.say(f"The study is open. Cases: {summary}.")
