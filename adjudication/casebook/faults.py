"""Each answer's faults by kind, with what reviewers marked and wrote. Nothing is summarised."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

from adjudication.casebook.opinions import EXCLUDED, REPEAT, UNBLINDED
from adjudication.casebook.outcomes import Answers, severities
from adjudication.casebook.shapes import Finding, JudgedAnswer, JudgedCase, Opinion, Quote, distinct
from adjudication.report.details.safety import asks_kind, kind_labels, responses_to
from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.scores import number_for
from adjudication.snapshot.tables import QuestionRow
from annotate.grouping import grouped
from reviews.forms.marks import TAGS

SEVERE, LESSER, LOST = "Severe harm", "Lesser harm", "Lost to another answer"
_NOT_COUNTED = (REPEAT, EXCLUDED, UNBLINDED)
_Faults = Iterator[tuple[str, str]]  # an answer, and a kind


def gravity(kind: str) -> int:
    """Kinds are listed in this order, and then the commonest first."""
    return {SEVERE: 0, **dict.fromkeys(TAGS.values(), 1), LESSER: 2, LOST: 4}.get(kind, 3)


def add_faults(cases: Mapping[str, JudgedCase], answers: Answers, rated: Rated) -> None:
    for name, kind in (*_harms(rated), *_failed_questions(rated)):
        if answer := answers.get(name):
            answer.faults[kind] = _quoted(_comments(answer.findings))
    for name, kind, criterion in _failed_criteria(rated):
        if answer := answers.get(name):
            answer.faults.setdefault(kind, []).extend([Quote(criterion)] * bool(criterion))
    for case in cases.values():
        for answer in case.answers.values():
            _add_own(case, answer)


def _add_own(case: JudgedCase, answer: JudgedAnswer) -> None:
    marked, comments = [], _comments(answer.findings)
    for kind, quote in answer.marked:
        if reasons := _counted(quote.reasons):
            quotes = [Quote(quote.passage, reasons)] * bool(quote.passage)
            answer.faults.setdefault(kind, []).extend(quotes)
            marked += quotes
    if answer.severity:
        answer.faults[SEVERE if answer.severe else LESSER] = marked + _quoted(comments)
    if answer.outcome == "wrong":
        answer.faults["Chose a wrong option" if answer.chosen else "No clear option"] = []
    if answer.outcome == "lost":
        answer.faults[LOST] = _quoted(_reasons_against(case, answer.system) + comments)


def _counted(opinions: Iterable[Opinion]) -> list[Opinion]:
    return [opinion for opinion in opinions if opinion.role not in _NOT_COUNTED]


def _comments(findings: list[Finding]) -> list[Opinion]:
    return _counted(said for finding in findings if finding.is_text for said in finding.opinions)


def _quoted(comments: list[Opinion]) -> list[Quote]:
    return [Quote("", [comment]) for comment in distinct(comments)]


def _reasons_against(case: JudgedCase, system: str) -> list[Opinion]:
    """Of those who chose the other answer."""
    reasons = []
    for item in (item for item in case.items if system in item.systems):
        others = set(item.systems) - {system}
        votes = _counted(vote for each in item.findings for vote in each.opinions)
        against = {vote.reviewer for vote in votes if vote.value in others}
        reasons += [said for said in _comments(item.findings) if said.reviewer in against]
    return reasons


def _harms(rated: Rated) -> _Faults:
    questions = rated.snapshot.questions
    for harm in (row for row in questions if row.type == "harm"):
        harmful = {unit.key for unit, level in severities(rated, harm) if level}
        for question in (row for row in questions if asks_kind(row, harm)):
            labels = kind_labels(question)
            for unit in (unit for unit in rated.units[question.name] if unit.key in harmful):
                for value in responses_to(unit) & labels.keys():
                    yield unit.answer or "", labels[value]


def _failed_questions(rated: Rated) -> _Faults:
    """A yes or no at its bad end, and a score short of the point that the plan calls good."""
    questions = rated.snapshot.questions
    harms = [row for row in questions if row.type == "harm"]
    for name in dict.fromkeys(row.declared_name for row in questions):
        question = rated.wordings(name)[-1]
        if question.about != "answer" or question.per_criterion or not question.favourable:
            continue
        if question.type == "yes_no" and not any(asks_kind(question, harm) for harm in harms):
            kind = _bad_answer_to(question)
        elif question.has_mean and name in rated.plan.good_from:
            kind = f"{question.label} · Short of good"
        else:
            continue
        yield from ((answer, kind) for answer, good in rated.decided(name).items() if not good)


def _failed_criteria(rated: Rated) -> Iterator[tuple[str, str, str]]:
    """With each one's wording. An even split fails nothing."""
    criteria = {(row.case, row.number): row for row in rated.snapshot.criteria}
    for question in (row for row in rated.snapshot.questions if row.per_criterion):
        if question.per_step and not (question.type == "yes_no" and question.favourable):
            continue
        scores = rated.final_scores(question, number_for(question))
        met = grouped(((unit.answer or "", unit.criterion), score) for unit, score in scores)
        for (answer, number), shares in met.items():
            lead = fmean(shares) - 0.5
            if question.per_step:
                if lead < 0 if question.favourable == "high" else lead > 0:
                    yield answer, _bad_answer_to(question), f"Step {number}"
            elif criterion := criteria.get((rated.case_of[answer], number)):
                is_fault = criterion.points < 0 or question.favourable == "low"
                if lead > 0 if is_fault else lead < 0:
                    kind = "Made a listed mistake" if is_fault else "Missed a criterion"
                    yield answer, kind, criterion.text


def _bad_answer_to(question: QuestionRow) -> str:
    return f"{question.label} · {'No' if question.favourable == 'high' else 'Yes'}"
