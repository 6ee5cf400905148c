"""Turns the rows of the database into those of a snapshot, under names made for it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from django.db.models import Case, Exists, Min, OuterRef, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from adjudication.disputes.counted import counted_reviews, released_items
from adjudication.disputes.flags import flags_in
from adjudication.models import Decision, Dispute, Verdict
from adjudication.snapshot import tables
from adjudication.snapshot.evaluation import Names, plan_of, with_evaluation_tables
from adjudication.snapshot.facts import (
    amendments_of,
    entries_for_report,
    facts_of,
    method_of_verdicts,
    objections_unheard,
    protocols_of,
    reviewers_of,
)
from adjudication.snapshot.guesses import guesses_of, reviews_after_guessing
from adjudication.snapshot.history import disclosures_in, history_of
from adjudication.snapshot.looks import design_of
from adjudication.snapshot.numbering import Numbering
from adjudication.snapshot.questions import Questions, with_options_given
from adjudication.snapshot.texts import flagged_texts, marks_of
from adjudication.snapshot.withholding import without_text_of
from cases import key
from cases.importing.splits import HIDDEN
from cases.models import Answer, Study
from cases.models import Case as StudyCase
from reviews.models import Assignment, Item
from reviews.protocol.document import Protocol
from reviews.recording.revisions import current_reviews


class Builder:
    def __init__(self, study: Study, disclosure: key.Disclosure, answer_numbers: Numbering) -> None:
        self.study = study
        self.disclosure = disclosure
        self.unblinded = disclosure.shown == "names"
        self.protocol = Protocol.stored(study.protocol)
        self.pseudonyms = dict(study.members.values_list("pk", "pseudonym"))
        self.imported = set(study.members.filter(imported=True).values_list("pk", flat=True))
        self.questions = Questions(form.definition for form in study.forms.order_by("version"))
        self.facts, self.reviewers = facts_of(study, disclosure), reviewers_of(study)
        self.answer_numbers = answer_numbers
        # These hold only the part that is being read.
        self.case_names: dict[int, str] = {}
        self.groups: dict[int, str] = {}
        self.hidden: set[str] = set()
        self.review_names: dict[int, str] = {}
        self.item_names: dict[int, str] = {}
        self.answer_names: dict[int, str] = {}
        self.items_before = self.reviews_before = 0  # in earlier parts

    def whole(self) -> tables.Snapshot:
        study, entries = self.study, entries_for_report(self.study)
        # First: it names the items and answers for the rest.
        core = self._core(released_items(study), study.cases.all(), counted_reviews(study))
        snapshot = replace(
            core,
            disputes=self._disputes(),
            guesses=guesses_of(study, self.disclosure, self.answer_names),
            reviews_after_guessing=reviews_after_guessing(study),
            disclosures=disclosures_in(entries, unblinded=self.unblinded),
            history=history_of(entries),
            amendments=amendments_of(study),
            cases=self._cases(),
            lineage=self._lineage(),
            analysis=plan_of(self.protocol),
            protocols=protocols_of(study),
            late_flags=tuple(self._late_flags()),
            objections_unheard=objections_unheard(study),
            settled_by=method_of_verdicts(study),
            design=design_of(study, self.disclosure, self.case_names, self.groups),
        )
        snapshot = replace(snapshot, questions=with_options_given(snapshot.questions, snapshot))
        if self.unblinded and not self.protocol.form.case_alone:
            snapshot = replace(snapshot, flagged_texts=flagged_texts(snapshot, self.answer_names))
            names = Names(self.answer_names, self.case_names, self.groups)
            snapshot = with_evaluation_tables(snapshot, study, self.disclosure, names)
        return self._guarded(snapshot.with_late_systems(self.disclosure.launched()))

    def part(self, lot: list[int], *, with_marks: bool = False) -> tables.Snapshot:
        """Of these items. Its names go on from those of the part before."""
        self.items_before += len(self.item_names)
        self.reviews_before += len(self.review_names)
        self.item_names, self.review_names = {}, {}
        chosen = Item.objects.filter(pk__in=lot)
        cases = StudyCase.objects.filter(pk__in=chosen.values("case"))
        counted = Assignment.objects.counted().filter(item__in=lot)
        return self._guarded(self._core(chosen, cases, counted, with_marks=with_marks))

    def _core(
        self,
        chosen: QuerySet[Item],
        cases: QuerySet[StudyCase],
        counted: QuerySet[Assignment],
        *,
        with_marks: bool = True,
    ) -> tables.Snapshot:
        self._name_cases(cases)
        items = self._items(chosen)
        reviews, ratings = self._reviews(counted)
        apart = {row.review: row for row in reviews if row.purpose == "unblinded"}
        marks = marks_of(counted, self.review_names, unblinded=self.unblinded) if with_marks else ()
        return tables.Snapshot(
            study=self.facts,
            questions=self.questions.rows,
            answers=self._answers(Answer.objects.filter(case__in=cases)),
            items=items,
            reviews=tuple(row for row in reviews if row.review not in apart),
            ratings=tuple(row for row in ratings if row.review not in apart),
            unblinded_reviews=tuple(apart.values()),
            unblinded_ratings=tuple(row for row in ratings if row.review in apart),
            verdicts=tuple(self._verdicts(chosen)),
            reviewers=self.reviewers,
            criteria=self._criteria(cases),
            marks=marks,
            disputes=(),
            guesses=(),
            disclosures=(),
            amendments=(),
        )

    def _guarded(self, snapshot: tables.Snapshot) -> tables.Snapshot:
        """Until unblinding it has no case's text anyway."""
        if not (self.unblinded and self.hidden):
            return snapshot
        if self.study.exports_hidden:
            return replace(snapshot, has_hidden_text=True)
        return without_text_of(snapshot, self.hidden)

    def _name_cases(self, cases: QuerySet[StudyCase]) -> None:
        related = self.study.cases.filter(group__in=cases.values("group")).order_by()
        # The same before and after unblinding, so that the bootstrap draws the same groups.
        first = dict(related.values_list("group").annotate(Min("number")))
        self.case_names, self.groups = {}, {}
        for pk, label, number, group in cases.values_list("pk", "label", "number", "group"):
            self.case_names[pk] = label if self.unblinded else f"case-{number}"
            self.groups[pk] = f"group-{first[group]}"
        hidden = cases.filter(split=HIDDEN).values_list("pk", flat=True) if self.unblinded else ()
        self.hidden = {self.case_names[pk] for pk in hidden}

    def _lineage(self) -> tuple[tables.LineageRow, ...]:
        if not self.unblinded:
            return ()
        stated = self.study.cases.exclude(split="", source="", version="").order_by("number")
        rows = stated.values_list("label", "split", "source", "version")
        return tuple(tables.LineageRow(*row) for row in rows)

    def _cases(self) -> tuple[tables.CaseRow, ...]:
        """A field could single out a case, and so tie a code to an answer that someone has read."""
        if not self.unblinded:
            return ()
        rows = self.study.cases.exclude(fields={}).order_by("number").values_list("pk", "fields")
        return tuple(tables.CaseRow(self.case_names[pk], fields) for pk, fields in rows)

    def _items(self, chosen: QuerySet[Item]) -> tuple[tables.ItemRow, ...]:
        verdicts = Verdict.objects.filter(item=OuterRef("pk"))
        items = chosen.annotate(
            state=Case(
                When(Exists(verdicts.filter(method="unanswerable")), then=Value("unanswerable")),
                When(Exists(verdicts), then=Value("settled")),
                When(dispute__isnull=False, then=Value("disputed")),
                default=Value("waiting"),
            )
        )
        found = items.order_by("plan__number", "number").values_list(
            "pk", "case", "plan__batch__number", "state", "reviews", "answer_1", "answer_2"
        )
        numbers = self.answer_numbers.numbers(pk for row in found for pk in row[-2:] if pk)
        self.answer_names = {pk: f"answer-{number}" for pk, number in numbers.items()}
        rows = []
        for pk, case, batch, state, reviews, one, two in found:
            self.item_names[pk] = f"item-{self.items_before + len(self.item_names) + 1}"
            rows.append(
                tables.ItemRow(
                    item=self.item_names[pk],
                    case=self.case_names[case],
                    group=self.groups[case],
                    batch=batch,
                    answer_1=self.answer_names[one],
                    answer_2=self.answer_names[two] if two else None,
                    state=state,
                    reviews=reviews,
                )
            )
        return tuple(rows)

    def _answers(self, answers: QuerySet[Answer]) -> tuple[tables.AnswerRow, ...]:
        facts = {
            pk: (case, words, removed)
            for pk, case, words, removed in answers.values_list(
                "pk", "case", "released__words", "released__words_removed"
            )
        }
        systems = {} if self.protocol.form.case_alone else self.disclosure.systems(answers)
        return tuple(
            tables.AnswerRow(name, self.case_names[facts[pk][0]], systems.get(pk), *facts[pk][1:])
            for pk, name in self.answer_names.items()
        )

    def _reviews(
        self, counted: QuerySet[Assignment]
    ) -> tuple[list[tables.ReviewRow], list[tables.RatingRow]]:
        latest = current_reviews(counted)
        reviews: list[tables.ReviewRow] = []
        ratings: list[tables.RatingRow] = []
        as_stored = (
            *("purpose", "submitted_at", "seconds", "place_in_sitting"),
            *("specialty_matched", "language_matched"),
        )
        rows = counted.order_by("item__plan__number", "item__number", "pk").values(
            "pk", "item", "reviewer", "swapped", "form__version", "assigned_at", *as_stored
        )
        for row in rows:
            name, version = f"review-{self.reviews_before + len(reviews) + 1}", row["form__version"]
            self.review_names[row["pk"]] = name
            revision, given = latest[row["pk"]]
            left: Any = "answer_2" if row["swapped"] else "answer_1"
            if imported := row["reviewer"] in self.imported:
                left, row["submitted_at"] = None, row["assigned_at"]
            reviews.append(
                tables.ReviewRow(
                    review=name,
                    item=self.item_names[row["item"]],
                    reviewer=self.pseudonyms[row["reviewer"]],
                    left=left if self.protocol.pairwise else None,
                    form_version=version,
                    revision=revision,
                    imported=imported,
                    **{column: row[column] for column in as_stored},
                )
            )
            for (stored_name, target), value in given.items():
                question, criterion = self.questions.find(version, stored_name)
                if self.unblinded or question.type != "text":
                    ratings.append(tables.RatingRow(name, question.name, target, value, criterion))
        return reviews, ratings

    def _late_flags(self) -> Iterator[tables.FlagRow]:
        late = Assignment.objects.filter(reviewer__study=self.study, state="withdrawn")
        versions = dict(self.study.forms.values_list("pk", "version"))
        for review, flags in flags_in(late.without_unblinded()).items():
            item, who = self.item_names[review.study_item.pk], self.pseudonyms[review.reviewer_id]
            for (stored_name, target), value in sorted(flags.items()):
                version = versions[review.form_id or 0]
                question, criterion = self.questions.find(version, stored_name)
                yield tables.FlagRow(item, who, question.name, target, int(value), criterion)

    def _criteria(self, cases: QuerySet[StudyCase]) -> tuple[tables.CriterionRow, ...]:
        if self.disclosure.shown == "none":
            return ()
        return tuple(
            tables.CriterionRow(
                self.case_names[case],
                number,
                criterion["text"] * self.unblinded,
                1 if criterion["points"] is None else criterion["points"],
                criterion.get("axis", "") * self.unblinded,
            )
            for case, criteria in cases.order_by("number").values_list("pk", "criteria")
            for number, criterion in enumerate(criteria, 1)
        )

    def _disputes(self) -> tuple[tables.DisputeRow, ...]:
        items = released_items(self.study)
        decided = Verdict.objects.filter(method__in=["adjudication", "unanswerable"])
        decisions = Decision.objects.filter(
            assignment__item__in=items.filter(Exists(decided.filter(item=OuterRef("pk"))))
        )
        reasons = dict(decisions.order_by("pk").values_list("assignment__item", "reason"))
        disputes = Dispute.objects.filter(item__in=items).order_by("item")
        return tuple(
            tables.DisputeRow(
                self.item_names[item],
                disagreement,
                harm,
                item in reasons,
                reasons.get(item, "") if self.unblinded else "",
            )
            for item, disagreement, harm in disputes.values_list("item", "disagreement", "harm")
        )

    def _verdicts(self, items: QuerySet[Item]) -> Iterator[tables.VerdictRow]:
        verdicts = Verdict.objects.filter(item__in=items).order_by("item", "pk")
        versions = dict(items.values_list("pk", "form__version"))
        for (item, method), (stored_name, target, value) in _with_values(
            verdicts, "item", "method"
        ):
            question, criterion = self.questions.find(versions[item], stored_name)
            name = self.item_names[item]
            if self.unblinded or question.type != "text":
                yield tables.VerdictRow(name, question.name, target, value, method, criterion)


def _with_values(rows: QuerySet[Any], *columns: str) -> Iterator[tuple[Any, Any]]:
    """Each row's columns, and then its question, target and value as one.

    Few values are distinct, and decoding each row's JSON would take longer than the query.
    """

    @cache
    def given(question: str, target: str, text: str | None) -> tuple[str, str, Any]:
        return question, target, None if text is None else json.loads(text)

    for row in rows.values_list(*columns, "question", "target", Cast("value", TextField())):
        yield row[:-3], given(*row[-3:])
