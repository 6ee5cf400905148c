"""Every answer as one row of a CSV file. The manual describes the columns."""

from collections.abc import Iterator
from operator import itemgetter

from adjudication.casebook.keeping import judged_in, require_unblinded
from adjudication.casebook.material import Written, is_withheld, question_of, with_answers
from adjudication.casebook.reading import choice_of, exam_options, paired
from adjudication.casebook.shapes import Finding, JudgedAnswer, JudgedCase, Opinion, Passage
from adjudication.exports.csv_lines import Cell, csv_lines, yes_no
from adjudication.models import Casebook
from adjudication.snapshot.withholding import WITHHELD
from annotate.errors import Refusal
from cases import key
from cases.models import Case, Member, Study
from reviews.protocol.document import Protocol

FORMAT_VERSION = 1
COLUMNS = (
    *("case_id", "system", "question", "answer", "blinded_answer", "outcome", "score"),
    *("votes_won", "votes_tied", "votes_lost", "chosen", "key", "harm", "severe_harm", "disputed"),
    *("verdicts", "ratings", "comments", "marks", "simulated", "format_version"),
)


def answer_lines(book: Casebook, study: Study, actor: Member | None) -> Iterator[str]:
    require_unblinded(study, actor)
    if Protocol.stored(study.protocol).form.case_alone:
        raise Refusal("This study has no answers. Export its reference standard instead.")
    return csv_lines(COLUMNS, map(itemgetter(*COLUMNS), _rows(book, study, actor)))


def _rows(book: Casebook, study: Study, actor: Member | None) -> Iterator[dict[str, Cell]]:
    cases = Case.objects.filter(entries__book=book).order_by("entries__label_place")
    for lot in with_answers(cases, key.disclose_for_results(study, actor)):
        entries = book.entries.filter(case__in=[case for case, _ in lot]).only("case", "judged")
        judged = {entry.case_id: judged_in(entry) for entry in entries}
        for case, written in lot:
            for answer, text in paired(judged[case.pk], written):
                yield _row(study, case, judged[case.pk], answer, text)


def _row(
    study: Study, case: Case, judged: JudgedCase, answer: JudgedAnswer, text: Written | None
) -> dict[str, Cell]:
    withheld, votes = is_withheld(study, case), answer.votes
    options = exam_options(case, judged, withheld=withheld)
    items = [item for item in judged.items if answer.system in item.systems]
    found = [(each.beside, each) for each in answer.findings]
    for item in items:
        other = "".join(name for name in item.systems if name != answer.system)
        found += [(other, each) for each in item.findings]
    rated = [(_asked(other, each), each) for other, each in found if not each.is_text]
    written = [(_asked(other, each), each) for other, each in found if each.is_text]
    comments = [f"{asked}, {_said(said)}" for asked, each in written for said in each.opinions]
    comments += [f"third expert’s reason: {item.reason}" for item in items if item.reason]
    return {
        "case_id": case.label,
        "system": answer.system,
        "question": WITHHELD if withheld else question_of(case),
        "answer": WITHHELD if withheld else text.original if text else None,
        "blinded_answer": WITHHELD if withheld else text.blinded if text else None,
        "outcome": answer.outcome,
        "score": answer.score,
        "votes_won": votes.won if votes.total else None,
        "votes_tied": votes.tied if votes.total else None,
        "votes_lost": votes.lost if votes.total else None,
        "chosen": choice_of(answer, options),
        "key": options.show(judged.key or ""),
        "harm": answer.harm,
        "severe_harm": yes_no(None if answer.severity is None else answer.severe),
        "disputed": yes_no(bool(answer.disputes) if items else None),
        "verdicts": "\n".join(f"{asked}: {each.verdict}" for asked, each in rated if each.verdict),
        "ratings": "\n".join(f"{a}, {_said(said)}" for a, each in rated for said in each.opinions),
        "comments": "\n".join(comments),
        "marks": "\n".join(map(_marked, answer.passages)),
        "simulated": yes_no(study.simulated),
        "format_version": FORMAT_VERSION,
    }


def _asked(other: str, finding: Finding) -> str:
    return f"{finding.question} (with {other})" if other else finding.question


def _said(opinion: Opinion) -> str:
    side = opinion.first_shown and f"A was {opinion.first_shown}"
    return f"{_who(opinion.reviewer, opinion.role, side)}: {opinion.value}"


def _marked(passage: Passage) -> str:
    quote = passage.quote and f": “{passage.quote}” {passage.comment}"
    return f"{passage.kind}, {_who(passage.reviewer, passage.role)}{quote}".strip()


def _who(reviewer: str, *notes: str) -> str:
    return f"{reviewer} ({said})" if (said := "; ".join(filter(None, notes))) else reviewer
