"""Puts each rating, verdict and marked passage into words, under the answer or pair it is about."""

from collections.abc import Mapping

from adjudication.casebook.shapes import Finding, JudgedCase, JudgedItem, Opinion, Passage
from adjudication.document.numbers import with_minus
from adjudication.snapshot.tables import (
    CANNOT_JUDGE,
    CANNOT_JUDGE_LABEL,
    ItemRow,
    QuestionRow,
    Snapshot,
    Target,
    Value,
)
from reviews.forms.marks import TAGS

REPEAT, EXCLUDED, UNBLINDED = "repeat", "excluded", "not blind"
_ROLES = {
    "first": "",
    "second": "second review",
    "repeat": REPEAT,
    "adjudication": "third opinion",
    "unblinded": UNBLINDED,
}
_METHODS = {
    "single": "one review",
    "agreement": "agreed",
    "mean": "mean",
    "majority": "majority",
    "adjudication": "third expert’s decision",
    "worst": "worst rating",
    "split": "no majority",
    "unrated": "",
    "unanswerable": "cannot be judged",
}


def add_opinions(cases: Mapping[str, JudgedCase], snapshot: Snapshot, kept: Snapshot) -> None:
    """Every review is shown, with its role. Verdicts and disputes are those that `kept` has."""
    sheet = _Sheet(cases, snapshot, kept)
    every = (*snapshot.reviews, *snapshot.unblinded_reviews)
    reviews, excluded = {row.review: row for row in every}, snapshot.excluded
    roles = {r.review: EXCLUDED if r.reviewer in excluded else _ROLES[r.purpose] for r in every}
    for rating in (*snapshot.ratings, *snapshot.unblinded_ratings):
        if rating.value == "":
            continue
        review = reviews[rating.review]
        item = sheet.items[review.item]
        finding = sheet.finding(item, rating.question, rating.target, rating.criterion)
        said = sheet.in_words(item, rating.question, rating.value)
        left = sheet.system(item, review.left) if finding.is_text else ""
        finding.opinions.append(Opinion(review.reviewer, roles[review.review], said, left))
    for flag in snapshot.late_flags:
        item = sheet.items[flag.item]
        late = Opinion(flag.reviewer, "late", sheet.in_words(item, flag.question, flag.value))
        sheet.finding(item, flag.question, flag.target, flag.criterion).opinions.append(late)
    for verdict in kept.verdicts:
        if verdict.method != "unrated":
            item = sheet.items[verdict.item]
            finding = sheet.finding(item, verdict.question, verdict.target, verdict.criterion)
            finding.method = _METHODS[verdict.method]
            if verdict.value is not None:
                finding.verdict = sheet.in_words(item, verdict.question, verdict.value)
    for mark in snapshot.marks:
        review = reviews[mark.review]
        item = sheet.items[review.item]
        if answer := cases[item.case].answers.get(sheet.system(item, mark.target)):
            who = review.reviewer, roles[mark.review]
            answer.passages.append(
                Passage(*who, TAGS[mark.tag], mark.start, mark.quote, mark.comment)
            )
    sheet.file_findings()


class _Sheet:
    def __init__(self, cases: Mapping[str, JudgedCase], snapshot: Snapshot, kept: Snapshot) -> None:
        self.items = {row.item: row for row in kept.items}
        self._cases, self._systems = cases, snapshot.systems_by_answer
        self._questions = {row.name: row for row in snapshot.questions}
        self._labels = {(q.name, o.value): o.label for q in snapshot.questions for o in q.options}
        self._criteria = {(row.case, row.number): row.text for row in snapshot.criteria}
        self._findings: dict[tuple[str, str, Target, int], Finding] = {}
        self._judged = {name: self._add_item(item) for name, item in self.items.items()}
        for dispute in kept.disputes:
            judged = self._judged[dispute.item]
            judged.disputes = ["disagreement"] * dispute.disagreement + ["harm"] * dispute.harm
            judged.reason = dispute.reason
            for system in judged.systems:
                answer = cases[self.items[dispute.item].case].answers[system]
                answer.disputes = sorted({*answer.disputes, *judged.disputes})

    def _add_item(self, item: ItemRow) -> JudgedItem:
        systems = filter(None, (self.system(item, "answer_1"), self.system(item, "answer_2")))
        self._cases[item.case].items.append(
            judged := JudgedItem(sorted(systems), item.batch, item.state)
        )
        return judged

    def system(self, item: ItemRow, target: Value | None) -> str:
        return self._systems.get(item.answer(target) or "", "")

    def finding(self, item: ItemRow, name: str, target: Target, criterion: int | None) -> Finding:
        key = item.item, name, target, criterion or 0
        if key not in self._findings:
            question = self._questions[name]
            other = {"answer_1": "answer_2", "answer_2": "answer_1"}.get(target)
            self._findings[key] = Finding(
                f"{name}.{criterion}" if criterion else name,
                self._label(item, question, criterion),
                question.type == "text",
                self.system(item, other),
            )
        return self._findings[key]

    def _label(self, item: ItemRow, question: QuestionRow, criterion: int | None) -> str:
        if not criterion:
            return question.label
        if question.per_step:
            return f"Step {criterion}: {question.label}"
        return self._criteria.get((item.case, criterion)) or f"Criterion {criterion}"

    def in_words(self, item: ItemRow, name: str, value: Value) -> str:
        question = self._questions[name]
        if question.type == "text":
            return str(value)
        if value == CANNOT_JUDGE:
            return CANNOT_JUDGE_LABEL
        if question.type == "preference" and (system := self.system(item, value)):
            return system
        label = self._labels.get((name, value))
        if isinstance(value, str):
            return label or value
        number = with_minus(f"{round(value, 2):.12g}")
        if question.type == "scale" and not question.margin_of:  # A mean falls between labels.
            return f"{label} ({number})" if label and label != number else number
        return label or f"{number} {question.unit}".strip()

    def file_findings(self) -> None:
        """In the form's order."""
        place = {name: number for number, name in enumerate(self._questions)}
        for key in sorted(self._findings, key=lambda key: (place[key[1]], key[3])):
            item = self.items[key[0]]
            answer = self._cases[item.case].answers.get(self.system(item, key[2]))
            (answer or self._judged[item.item]).findings.append(self._findings[key])
