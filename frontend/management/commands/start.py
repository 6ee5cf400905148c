from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from adjudication.monitoring.progress import progress_of
from annotate.errors import Refusal
from annotate.operations.data_folder import prepare_data_folder
from cases.importing.people import read_people
from cases.material.answer_file import AnswerFile
from cases.models import Study
from cases.protocol import SystemFacts
from frontend.management.aim_options import add_aim_options, aimed_by, forecast_lines
from frontend.management.answer_files import add_answer_file_options, answer_files
from frontend.management.markers import marker_lines
from frontend.management.overlaps import overlap_lines
from frontend.management.purpose_options import add_purpose_options
from frontend.management.serving import ServingCommand
from reviews.protocol.document import Protocol, ProtocolFile, load_protocol, template_names
from reviews.setup.aims import check_aim
from reviews.setup.launch import Team, blind_for_launch, draft_study, earlier_study, launch
from reviews.setup.purposes import with_placing


class Command(ServingCommand):
    help = "Open a study on files of answers and serve it. Run again, it resumes that study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_answer_file_options(parser)
        parser.add_argument(
            "--form",
            metavar="TEMPLATE",
            help=f"{', '.join(template_names())}, or a protocol file (default: pairwise)",
        )
        panel = parser.add_mutually_exclusive_group()
        panel.add_argument("--reviewers", metavar="N", type=int, help="default: 3")
        panel.add_argument(
            "--panel", metavar="FILE", type=Path, help="a spreadsheet of the reviewers"
        )
        parser.add_argument(
            "--preview",
            action="store_true",
            help="release nothing until the coordinator has seen the plan",
        )
        parser.add_argument(
            "--blind-coordinator", action="store_true", help="give the key to a separate person"
        )
        parser.add_argument("--baseline", metavar="SYSTEM", help="the one to compare with")
        super().add_arguments(parser)
        add_purpose_options(parser)
        add_aim_options(parser)

    def run(self, options: Namespace) -> None:
        protocol_file = load_protocol(options.form or "pairwise")
        case_alone = protocol_file.protocol.form.case_alone
        options.questions_only |= case_alone
        with answer_files(options, self.tell) as file:
            if not (file.answers or case_alone):
                raise Refusal("These are questions without answers. Give the answers' files too.")
            reviewers = Team.reviewers if options.reviewers is None else options.reviewers
            people = read_people(options.panel, self.tell) if options.panel else ()
            team = Team(reviewers, options.blind_coordinator, people=people)
            listener = self.listen(options)
            prepare_data_folder()
            wanted = _as_wanted(protocol_file, options)
            is_chosen = options.form or wanted != protocol_file
            study = earlier_study(file, wanted if is_chosen else None)
            if study is None:
                study = self._draft(file, wanted, team)
            else:
                self._resume(study, options)
        if study.state == Study.State.DRAFT:
            for line in overlap_lines(study):
                self.tell(line)
            study = self._launch(study, preview=options.preview)
        for line in marker_lines(study):
            self.tell(line)
        self.serve(listener, options.host, study)

    def _launch(self, study: Study, *, preview: bool) -> Study:
        """An aim is fixed at the launch, so its preview comes before."""
        progress = self.progress("Normalising")
        if study.protocol.get("design"):
            blind_for_launch(study, progress, rest_behind=True)
            check_aim(study, Protocol.stored(study.protocol))
            self.say("\n".join(forecast_lines(study)))
            if preview:
                return study
        return launch(study, progress, preview=preview, rest_behind=True)

    def _resume(self, study: Study, options: Namespace) -> None:
        self.say(f"Resuming {study.slug}.")
        if options.reviewers is not None or options.panel or options.blind_coordinator:
            self.tell(
                "Ignored --reviewers, --panel and --blind-coordinator: its members and its key "
                "holder stay as they are. Invite more people on its Panel page."
            )

    def _draft(self, file: AnswerFile, protocol_file: ProtocolFile, team: Team) -> Study:
        study = draft_study(file, protocol_file, team)
        if Study.objects.exclude(pk=study.pk).exists():
            self.tell("No earlier study here has these answers and this form, so this one is new.")
        answers = (
            f", {len(file.systems):,} systems, {len(file.answers):,} answers. The key is sealed"
        )
        self.say(f"Imported {study.slug}: {len(file.cases):,} cases{answers * bool(file.answers)}.")
        return study

    def describe(self, study: Study) -> None:
        if study.state == Study.State.DRAFT:
            self.say(
                f"It is a draft. Launch it on its page, or with `annotate launch {study.slug}`."
            )
            return
        if study.state != Study.State.OPEN:
            self.say(f"The study is {study.state}.")
            return
        progress = progress_of(study)
        stock, pending = progress.stock, sum(batch.cases_pending for batch in progress.batches)
        counts = {
            "released to reviewers": sum(batch.cases for batch in progress.batches) - pending,
            "in a plan that is not yet released": pending,
            "to follow as they are needed" if progress.looks else "ready for the next batch": len(
                stock.ready
            ),
            "to be blinded while it serves": stock.being_blinded,
            "held for the key holder": stock.held,
            "with too few answers to review": stock.unusable,
        }
        summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        self.say(f"The study is open. Cases: {summary}.")
        for blocker in progress.blockers:
            self.say(f"For the coordinator: {blocker.what} {blocker.remedy}")


def _as_wanted(file: ProtocolFile, options: Namespace) -> ProtocolFile:
    systems = dict(file.systems)
    if name := options.baseline:
        systems[name] = systems.get(name, SystemFacts()).model_copy(update={"baseline": True})
    protocol = with_placing(aimed_by(options, file.protocol), options.purpose, options.rung)
    return replace(file, protocol=protocol, systems=systems)
