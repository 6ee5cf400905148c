"""The one module that turns the database into a snapshot."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Case, Exists, Min, OuterRef, QuerySet, Value, When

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
from adjudication.snapshot.late import with_late_systems
from adjudication.snapshot.numbering import Numbering
from adjudication.snapshot.questions import Questions, with_options_given
from adjudication.snapshot.texts import flagged_texts, marks_of
from adjudication.snapshot.values import with_values
from adjudication.snapshot.withholding import without_text_of
from adjudication.stats.economy import collector_paused
from annotate.errors import Refusal
from cases import key
from cases.importing.splits import HIDDEN
from cases.models import Answer, Member, Study
from cases.models import Case as StudyCase
from cases.studies.changes import record
from reviews.models import Assignment, Item, Plan, Review
from reviews.protocol.document import Protocol
from reviews.recording.revisions import current_reviews

_ITEMS_AT_ONCE = 500


def is_large(study: Study) -> bool:
    counted = Assignment.objects.counted().filter(reviewer__study=study)
    return counted[: settings.LARGE_STUDY_REVIEWS].count() == settings.LARGE_STUDY_REVIEWS


def take_snapshot(
    study: Study, actor: Member | None, interim_reason: str | None = None
) -> tables.Snapshot:
    """The study as this moment allows it to be seen.

    Until unblinding, cases go by random numbers and free text is left out, since either could tie
    a system's code to an answer that someone has read.
    """
    with _reading(study, actor, interim_reason) as builder, collector_paused():
        return builder.guarded(builder.build())


def snapshot_with_links(study: Study, actor: Member | None) -> tuple[tables.Snapshot, tables.Links]:
    with _reading(study, actor, None) as builder, collector_paused():
        snapshot = builder.guarded(builder.build())
        names = builder.answer_names, builder.review_names
        return snapshot, tables.Links(*({name: pk for pk, name in n.items()} for n in names))


@contextmanager
def snapshot_in_parts(
    study: Study, actor: Member | None, *, with_marks: bool = False
) -> Iterator[Iterator[tables.Snapshot]]:
    """One snapshot, a few hundred items at a time, so that no study is too large to export.

    A part holds its items with their answers, criteria, reviews, ratings and verdicts.
    """
    with _reading(study, actor, None) as builder:
        yield builder.parts(builder.lots(), with_marks)


def snapshot_of_latest(study: Study, actor: Member | None, items: int) -> tables.Snapshot:
    """One part, with the items that were reviewed last."""
    with _reading(study, actor, None) as builder:
        # By review, whose ids follow time. An item has up to six, and perhaps some repeats.
        reviews = Review.objects.filter(assignment__in=builder.counted).order_by("-pk")
        latest = dict.fromkeys(reviews.values_list("assignment__item", flat=True)[: 8 * items])
        return next(builder.parts([list(latest)[:items]], with_marks=False))


@contextmanager
def _reading(
    study: Study, actor: Member | None, interim_reason: str | None
) -> Iterator["_Builder"]:
    study = Study.objects.get(pk=study.pk)
    if study.state == Study.State.DRAFT:
        raise Refusal("This study has not opened yet, so there is nothing to report.")
    disclosure = key.disclose_for_results(study, actor, interim_reason)
    record(study, actor, "snapshot.taken", systems=disclosure.shown)
    with _one_moment(), closing(Numbering()) as answer_numbers:
        yield _Builder(study, disclosure, answer_numbers)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Make every read see the same state, without holding up a reviewer."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        # Not `atomic`: on SQLite that would take the write lock.
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _with_unblinded_apart(snapshot: tables.Snapshot) -> tables.Snapshot:
    apart = {row.review: row for row in snapshot.reviews if row.purpose == "unblinded"}
    if not apart:
        return snapshot
    return replace(
        snapshot,
        reviews=tuple(row for row in snapshot.reviews if row.review not in apart),
        ratings=tuple(row for row in snapshot.ratings if row.review not in apart),
        unblinded_reviews=tuple(apart.values()),
        unblinded_ratings=tuple(row for row in snapshot.ratings if row.review in apart),
    )


class _Builder:
    def __init__(self, study: Study, disclosure: key.Disclosure, answer_numbers: Numbering) -> None:
        self.study = study
        self.disclosure = disclosure
        self.unblinded = disclosure.shown == "names"
        self.protocol = Protocol.stored(study.protocol)
        self.pseudonyms = dict(study.members.values_list("pk", "pseudonym"))
        self.imported = set(study.members.filter(imported=True).values_list("pk", flat=True))
        self.questions = Questions(form.definition for form in study.forms.order_by("version"))
        self.counted = counted_reviews(study)
        self.answer_numbers = answer_numbers
        # These hold only the part that is being read.
        self.case_names: dict[int, str] = {}
        self.groups: dict[int, str] = {}
        self.hidden: set[str] = set()
        self.review_names: dict[int, str] = {}
        self.item_names: dict[int, str] = {}
        self.answer_names: dict[int, str] = {}
        self.items_before = self.reviews_before = 0  # in earlier parts

    def build(self) -> tables.Snapshot:
        released = released_items(self.study)
        self._name_cases(self.study.cases.all())
        items = self._items(released)  # First: it names the items and answers for the rest.
        reviews, ratings = self._reviews(self.counted)
        entries = entries_for_report(self.study)
        snapshot = tables.Snapshot(
            study=facts_of(self.study, self.disclosure),
            questions=self.questions.rows,
            answers=self._answers(Answer.objects.filter(case__study=self.study)),
            items=items,
            reviews=reviews,
            ratings=ratings,
            disputes=self._disputes(),
            verdicts=tuple(self._verdicts(released)),
            guesses=guesses_of(self.study, self.disclosure, self.answer_names),
            reviews_after_guessing=reviews_after_guessing(self.study),
            disclosures=disclosures_in(entries, unblinded=self.unblinded),
            history=history_of(entries),
            reviewers=reviewers_of(self.study),
            amendments=amendments_of(self.study),
            criteria=self._criteria(self.study.cases.all()),
            marks=self._marks(self.counted),
            cases=self._cases(),
            lineage=self._lineage(),
            analysis=plan_of(self.protocol),
            protocols=protocols_of(self.study),
            late_flags=tuple(self._late_flags()),
            objections_unheard=objections_unheard(self.study),
            settled_by=method_of_verdicts(self.study),
        )
        snapshot = _with_unblinded_apart(snapshot)
        snapshot = replace(snapshot, questions=with_options_given(snapshot.questions, snapshot))
        if self.unblinded and not self.protocol.form.case_alone:
            snapshot = replace(snapshot, flagged_texts=flagged_texts(snapshot, self.answer_names))
            names = Names(self.answer_names, self.case_names, self.groups)
            snapshot = with_evaluation_tables(snapshot, self.study, self.disclosure, names)
        return with_late_systems(snapshot, self.disclosure.launched())

    def parts(self, lots: Iterable[list[int]], with_marks: bool) -> Iterator[tables.Snapshot]:
        facts, reviewers = facts_of(self.study, self.disclosure), reviewers_of(self.study)
        for lot in lots:
            chosen = Item.objects.filter(pk__in=lot)
            cases = StudyCase.objects.filter(pk__in=chosen.values("case"))
            counted = Assignment.objects.counted().filter(item__in=lot)
            self._name_cases(cases)
            items = self._items(chosen)
            reviews, ratings = self._reviews(counted)
            part = tables.Snapshot(
                study=facts,
                questions=self.questions.rows,
                answers=self._answers(Answer.objects.filter(case__in=cases)),
                items=items,
                reviews=reviews,
                ratings=ratings,
                verdicts=tuple(self._verdicts(chosen)),
                reviewers=reviewers,
                criteria=self._criteria(cases),
                disputes=(),
                guesses=(),
                disclosures=(),
                amendments=(),
                marks=self._marks(counted) if with_marks else (),
            )
            yield self.guarded(_with_unblinded_apart(part))
            self.items_before += len(items)
            self.reviews_before += len(reviews)
            self.item_names.clear()
            self.review_names.clear()

    def guarded(self, snapshot: tables.Snapshot) -> tables.Snapshot:
        """Until unblinding it has no case's text anyway."""
        if not (self.unblinded and self.hidden):
            return snapshot
        if self.study.exports_hidden:
            return replace(snapshot, has_hidden_text=True)
        return without_text_of(snapshot, self.hidden)

    def lots(self) -> Iterator[list[int]]:
        plans = Plan.objects.filter(batch__study=self.study, state=Plan.State.RELEASED)
        for plan in plans.order_by("number").values_list("pk", flat=True):
            items, last = released_items(self.study).filter(plan=plan).order_by("number"), -1
            while lot := dict(
                items.filter(number__gt=last).values_list("number", "pk")[:_ITEMS_AT_ONCE]
            ):
                yield list(lot.values())
                last = max(lot)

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

    def _marks(self, counted: QuerySet[Assignment]) -> tuple[tables.MarkRow, ...]:
        return marks_of(counted, self.review_names, unblinded=self.unblinded)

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
    ) -> tuple[tuple[tables.ReviewRow, ...], tuple[tables.RatingRow, ...]]:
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
        return tuple(reviews), tuple(ratings)

    def _late_flags(self) -> Iterator[tables.FlagRow]:
        late = Assignment.objects.filter(reviewer__study=self.study, state="withdrawn")
        versions = dict(self.study.forms.values_list("pk", "version"))
        for review, flags in flags_in(late.without_unblinded()).items():
            item, who = self.item_names[review.study_item.pk], self.pseudonyms[review.reviewer_id]
            for (stored_name, target), value in sorted(flags.items()):
                question, criterion = self.questions.find(
                    versions[review.form_id or 0], stored_name
                )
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
        for (item, method), (stored_name, target, value) in with_values(verdicts, "item", "method"):
            question, criterion = self.questions.find(versions[item], stored_name)
            name = self.item_names[item]
            if self.unblinded or question.type != "text":
                yield tables.VerdictRow(name, question.name, target, value, method, criterion)
