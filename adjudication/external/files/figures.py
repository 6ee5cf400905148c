"""Agreement and rankings for files of ratings, without a study. Commands and pages share them."""

from collections.abc import Callable
from dataclasses import dataclass

from adjudication.document.blocks import Blocks
from adjudication.external.files.votes import QuestionVotes, VoteFile
from adjudication.report.agreement.file_agreement import FileQuestion, describe_file_question
from adjudication.report.agreement.file_values import Declared
from adjudication.report.details.ranking import Ranking, compute_ranking
from adjudication.report.sections.from_files import agreement_report, ranking_report
from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.ratings import RatingFile, Reading
from cases.tables.problems import printable


@dataclass(frozen=True)
class FileAgreement:
    reading: Reading
    questions: list[FileQuestion]

    def blocks(self, title: str) -> Blocks:
        return agreement_report(title, self.questions, [*self.reading.lines()])


@dataclass(frozen=True)
class FileRanking:
    reading: Reading
    questions: list[tuple[QuestionVotes, Ranking]]

    def blocks(self, title: str) -> Blocks:
        rankings = {votes.name: ranking for votes, ranking in self.questions}
        notes = [note for votes, _ in self.questions for note in notes_on(votes)]
        return ranking_report(title, rankings, [*self.reading.lines(), *notes])


def agreement_in(
    file: RatingFile, declared: Declared, progress: Callable[[int, int], None] = lambda *_: None
) -> FileAgreement:
    """`file` comes from `read_ratings`. It may still ask what a value means."""
    questions = []
    for question in file.questions:
        questions.append(describe_file_question(question, declared))
        progress(len(questions), len(file.questions))
    return FileAgreement(file.reading, questions)


def ranking_in(file: VoteFile, seed: int = 1) -> FileRanking:
    """`file` comes from `read_votes`."""
    if seed < 0:
        raise Refusal("--seed takes a whole number, 0 or more.")
    ranked = [(each, compute_ranking(each.votes, each.names, seed)) for each in file.questions]
    return FileRanking(file.reading, ranked)


def notes_on(votes: QuestionVotes) -> list[str]:
    notes = [*votes.notes]
    if votes.blank:
        notes.append(f"Left out: {counted(votes.blank, 'row')} without a winner.")
    if votes.same_system:
        notes.append(f"Left out: {counted(votes.same_system, 'vote')} of a system against itself.")
    return [f"{printable(votes.name)}: {note}" if votes.name else note for note in notes]
