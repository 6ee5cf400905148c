from argparse import ArgumentParser, Namespace

from annotate.wording import counted
from cases.key import names_to_remove
from cases.models import Study
from cases.storing.novelty import known_cases
from frontend.management.answer_files import add_answer_file_options, answer_files
from frontend.management.markers import marker_lines
from frontend.management.overlaps import overlap_lines
from frontend.management.study_command import StudyCommand, finish_blinding
from reviews.batches.stock import stock_of
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers
from reviews.setup.rounds import NO_WAY_BACK, changes_in


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_answer_file_options(parser)
        new = parser.add_argument_group("for the file's new systems")
        new.add_argument("--guess-option", metavar="TEXT", help="what a right guess is")
        new.add_argument(
            "--affiliation",
            metavar="NAME",
            action="append",
            default=[],
            help="a maker or owner that a reviewer may have a conflict with; can be repeated",
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        case_alone = Protocol.stored(study.protocol).form.case_alone
        options.questions_only |= case_alone
        with answer_files(options, self.tell, known_cases(study), names_to_remove(study)) as file:
            new = add_answers(
                study,
                None,
                file,
                guess_option=options.guess_option,
                affiliations=options.affiliation,
            )
        if new.additions:
            self.say(f"Added fields or authors to {counted(len(new.additions), 'case')}.")
        elif not (new.cases or new.answers):
            self.say(f"Nothing to add: {study.slug} already has all of this.")
        if not (new.cases or new.answers):
            return
        finish_blinding(self, study)
        cases, answers = counted(len(new.cases), "case"), counted(len(new.answers), "answer")
        added = cases if case_alone else f"{cases} and {answers}" if new.cases else answers
        self.say(f"Added to {study.slug}: {added}.")
        for line in (*overlap_lines(study), *marker_lines(study)):
            self.say(line)
        if changes := changes_in(study):
            self.say(changes.in_words)
            self.tell(NO_WAY_BACK)
        if study.state == Study.State.DRAFT:
            return
        stock = stock_of(study)
        self.say(
            f"Cases that the coordinator can now put in a batch: {len(stock.ready):,}."
            + f" Held for the key holder: {stock.held:,}." * bool(stock.held)
        )
