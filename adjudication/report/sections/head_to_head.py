"""The votes between two systems, as a reader could count them."""

from collections.abc import Sequence
from dataclasses import dataclass

from adjudication.document.counts import Traced, behind
from adjudication.document.numbers import percent
from adjudication.document.text import Text, say, tally, tally_of
from adjudication.report.compute import Report
from adjudication.report.details.preferences import MatrixBlock
from adjudication.report.questions import QuestionReport
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results
from adjudication.report.sections.estimates import in_prose
from adjudication.stats.estimate import Estimate


@dataclass(frozen=True)
class HeadToHead:
    won: int
    lost: int
    tied: int
    share: Estimate | None  # None with two systems, whose plot has their shares

    def in_words(self, rival: str, called: str = "it") -> Text:
        """`rival` ends in its comma."""
        return say(
            "Head to head with {} {} won {}, lost {} and tied {}{}.",
            rival,
            called,
            tally_of(self.won, _together(self.won, self.lost, self.tied), "vote"),
            tally(self.lost),
            tally(self.tied),
            self.share is not None
            and say(
                ": {}{}", in_prose(self.share, percent), ", with a tie as half" * bool(self.tied)
            ),
        )

    @property
    def shows_a_lead(self) -> bool:
        return bool(self.share and self.share.ci and self.share.ci[0] > 0.5)

    def beside_the_ranking(self, *, has_won: bool) -> str:
        """Where these votes alone would not put it first."""
        is_weaker = self.won < self.lost or (has_won and not self.shows_a_lead)
        return "The ranking also counts their votes against the others." * bool(
            self.share and is_weaker
        )


def _together(*counts: int) -> int:
    return Traced(sum(counts), behind(*counts))


def matrix_of(question: QuestionReport, report: Report) -> Sequence[MatrixBlock]:
    return next((each.matrix for each in report.details if each.question == question.name), ())


def head_to_head(
    results: Results | None, matrix: Sequence[MatrixBlock], system: str, rival: str
) -> HeadToHead | None:
    """None unless there were votes between the two."""
    if not isinstance(results, PreferenceResults):
        return None
    if len(results.systems) == 2:
        [own] = (row for row in results.systems if row.name == system)
        counts = own.win_share.count, own.loss_share.count, own.tie_share.count
        return HeadToHead(*counts, None) if any(counts) else None
    for block in (block for block in matrix if rival in block.opponents):
        if met := dict(block.rows)[system][block.opponents.index(rival)]:
            return HeadToHead(met.won, met.lost, met.tied, met.share)
    return None
