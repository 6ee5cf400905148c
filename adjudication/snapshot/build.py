"""The one module that turns the database into a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.db import connection
from django.db.models import Count, Exists, Max, OuterRef, Q
from django.utils import timezone

from adjudication.models import Dispute, Verdict
from adjudication.progress import released_items
from adjudication.snapshot import tables
from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import key
from cases.changes import record
from cases.models import Answer, BlindedText, Member, Study
from cases.normalise import STUDY_RULE
from reviews.forms.definition import SEVERE_HARM, FormDefinition
from reviews.models import Assignment, Guess
from reviews.protocol import Protocol
from reviews.submission import ratings_of


def take_snapshot(
    study: Study, actor: Member | None, interim_reason: str | None = None
) -> tables.Snapshot:
    """The study as this moment allows it to be seen.

    Until unblinding, cases go by random numbers and free text is left out, since either could tie
    a system's code to an answer that someone has read.
    """
    study = Study.objects.get(pk=study.pk)
    if study.state == Study.State.DRAFT:
        raise Refusal("This study has not opened yet, so there is nothing to report.")
    disclosure = key.disclose_for_results(study, actor, interim_reason)
    record(study, actor, "snapshot.taken", systems=disclosure.shown)
    with _one_moment():
        return _Builder(study, disclosure).build()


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


class _Builder:
    def __init__(self, study: Study, disclosure: key.Disclosure) -> None:
        self.study = study
        self.disclosure = disclosure
        self.unblinded = disclosure.shown == "names"
        self.protocol = Protocol(**study.protocol)
        self.pseudonyms = dict(study.members.values_list("pk", "pseudonym"))
        self.case_names: dict[int, str] = {}
        self.groups: dict[int, str] = {}
        group_names: dict[str, str] = {}
        for case in study.cases.order_by("number").only("study", "label", "number", "group"):
            self.case_names[case.pk] = case.label if self.unblinded else f"case-{case.number}"
            # The same before and after unblinding, so that the bootstrap draws the same groups.
            self.groups[case.pk] = group_names.setdefault(case.group, f"group-{case.number}")
        self.item_names: dict[int, str] = {}
        self.answer_names: dict[int, str] = {}

    def build(self) -> tables.Snapshot:
        items = self._items()  # First: it names the items and answers that the rest refer to.
        reviews, ratings = self._reviews()
        return tables.Snapshot(
            study=self._facts(),
            questions=_questions(self.protocol.form),
            answers=self._answers(),
            items=items,
            reviews=reviews,
            ratings=ratings,
            disputes=self._disputes(),
            verdicts=self._verdicts(),
            guesses=self._guesses(),
            disclosures=self._disclosures(),
        )

    def _items(self) -> tuple[tables.ItemRow, ...]:
        items = released_items(self.study).annotate(
            settled=Exists(Verdict.objects.filter(item=OuterRef("pk"))),
            disputed=Exists(Dispute.objects.filter(item=OuterRef("pk"))),
        )
        rows = []
        for pk, case, batch, one, two, settled, disputed in items.order_by(
            "batch__number", "number"
        ).values_list("pk", "case", "batch__number", "answer_1", "answer_2", "settled", "disputed"):
            self.item_names[pk] = f"item-{len(self.item_names) + 1}"
            rows.append(
                tables.ItemRow(
                    item=self.item_names[pk],
                    case=self.case_names[case],
                    group=self.groups[case],
                    batch=batch,
                    answer_1=self._name_answer(one),
                    answer_2=self._name_answer(two) if two else None,
                    state="settled" if settled else "disputed" if disputed else "waiting",
                )
            )
        return tuple(rows)

    def _name_answer(self, pk: int) -> str:
        return self.answer_names.setdefault(pk, f"answer-{len(self.answer_names) + 1}")

    def _answers(self) -> tuple[tables.AnswerRow, ...]:
        answers = Answer.objects.filter(case__study=self.study)
        facts = {
            pk: (case, words, removed)
            for pk, case, words, removed in answers.values_list(
                "pk", "case", "released__words", "released__words_removed"
            )
        }
        return tuple(
            tables.AnswerRow(
                name, self.case_names[facts[pk][0]], self.disclosure.systems.get(pk), *facts[pk][1:]
            )
            for pk, name in self.answer_names.items()
        )

    def _reviews(self) -> tuple[tuple[tables.ReviewRow, ...], tuple[tables.RatingRow, ...]]:
        submitted = Assignment.objects.filter(
            reviewer__study=self.study, state=Assignment.State.SUBMITTED
        )
        all_ratings = ratings_of(submitted)
        form = self.protocol.form
        withheld = set() if self.unblinded else {q.name for q in form.questions if q.type == "text"}
        reviews: list[tables.ReviewRow] = []
        ratings: list[tables.RatingRow] = []
        columns = "pk item reviewer purpose swapped form__version opened_at submitted_at"
        for row in submitted.order_by("item__batch__number", "item__number", "pk").values(
            *columns.split()
        ):
            name = f"review-{len(reviews) + 1}"
            left: Any = "answer_2" if row["swapped"] else "answer_1"
            reviews.append(
                tables.ReviewRow(
                    review=name,
                    item=self.item_names[row["item"]],
                    reviewer=self.pseudonyms[row["reviewer"]],
                    purpose=row["purpose"],
                    left=left if form.kind == "pairwise" else None,
                    form_version=row["form__version"],
                    submitted_at=row["submitted_at"],
                    seconds=(row["submitted_at"] - row["opened_at"]).total_seconds(),
                )
            )
            ratings += [
                tables.RatingRow(name, question, target, value)
                for (question, target), value in all_ratings[row["pk"]].items()
                if question not in withheld
            ]
        return tuple(reviews), tuple(ratings)

    def _disputes(self) -> tuple[tables.DisputeRow, ...]:
        disputes = Dispute.objects.filter(item__batch__study=self.study).order_by("item")
        return tuple(
            tables.DisputeRow(self.item_names[item], *grounds)
            for item, *grounds in disputes.values_list("item", "disagreement", "harm")
        )

    def _verdicts(self) -> tuple[tables.VerdictRow, ...]:
        verdicts = Verdict.objects.filter(item__batch__study=self.study).order_by("item", "pk")
        return tuple(
            tables.VerdictRow(self.item_names[item], *cast(Any, ruling))
            for item, *ruling in verdicts.values_list(
                "item", "question", "target", "value", "method"
            )
        )

    def _guesses(self) -> tuple[tables.GuessRow, ...]:
        if not self.unblinded:
            return ()
        made = Guess.objects.filter(reviewer__study=self.study).exclude(made_at=None)
        return tuple(
            tables.GuessRow(
                answer=self.answer_names[guess.answer_id],
                reviewer=self.pseudonyms[guess.reviewer_id],
                guess=guess.option or None,
                truth=self.disclosure.right_guesses[guess.answer_id],
                confidence=cast(Any, guess.confidence or None),
                cue=guess.cue,
            )
            for guess in made.order_by("pk")
        )

    def _disclosures(self) -> tuple[tables.DisclosureRow, ...]:
        kinds: dict[str, Any] = {"key.emergency": "emergency", "key.interim_look": "interim_look"}
        entries = AuditEntry.objects.filter(study_id=self.study.pk, action__in=kinds)
        return tuple(
            tables.DisclosureRow(kinds[entry.action], entry.at, self._reason(entry))
            for entry in entries.order_by("pk")
        )

    def _reason(self, entry: AuditEntry) -> str:
        # The key holder's words about one answer may well name its system.
        sealed = entry.action == "key.emergency" and not self.unblinded
        return "The reason is shown after unblinding." if sealed else str(entry.details["reason"])

    def _facts(self) -> tables.StudyFacts:
        study = self.study
        answers = Answer.objects.filter(case__study=study)
        texts = BlindedText.objects.filter(answer__case__study=study)
        options = sorted(set(self.disclosure.right_guesses.values()), key=str.casefold)
        rules = tuple(study.blinding_rules.values_list("phrase", "replacement"))
        return tables.StudyFacts(
            title=study.title,
            state=cast(Any, study.state),
            kind=self.protocol.form.kind,
            simulated=study.simulated,
            systems_shown=self.disclosure.shown,
            coordinator_blind=not study.members.filter(coordinates=True, holds_key=True).exists(),
            style=self.protocol.blinding.style,
            normaliser_version=texts.aggregate(newest=Max("normaliser_version"))["newest"],
            bootstrap_seed=study.bootstrap_seed,
            planning_seed=study.seed if self.unblinded else None,
            taken_at=timezone.now(),
            launched_at=study.launched_at or study.created_at,
            locked_at=study.locked_at,
            unblinded_at=study.unblinded_at,
            early_lock_reason=study.early_lock_reason,
            cases_imported=len(self.case_names),
            answers_imported=answers.count(),
            answers_held=answers.filter(state=Answer.State.HELD).count(),
            answers_edited=answers.filter(released__edited=True).count(),
            answers_excluded=answers.filter(state=Answer.State.EXCLUDED).count(),
            blinding_rules=len(rules),
            answers_changed_by_rules=texts.filter(removals__icontains=f'"{STUDY_RULE}"')
            .values("answer")
            .distinct()
            .count(),
            rules_listed=rules if self.unblinded else (),
            items_with_changed_text=Assignment.objects.filter(
                reviewer__study=study, state=Assignment.State.SUBMITTED
            )
            .values("item")
            .annotate(one=Count("text_1", distinct=True), two=Count("text_2", distinct=True))
            .filter(Q(one__gt=1) | Q(two__gt=1))
            .count(),
            sources_recognised=Assignment.objects.filter(
                reviewer__study=study, withdrawal=Assignment.Withdrawal.RECOGNISED
            ).count(),
            guesses_made=Guess.objects.filter(reviewer__study=study).exclude(made_at=None).count(),
            guess_options=tuple(options),
        )


def _questions(form: FormDefinition) -> tuple[tables.QuestionRow, ...]:
    return tuple(
        tables.QuestionRow(
            name=question.name,
            label=question.label,
            type=cast(Any, question.type),
            about=question.about,
            options=tuple(tables.Option(o.value, o.label) for o in question.choices),
            favourable=None if question.favourable == "neither" else question.favourable,
            key=question.key,
            primary=question.primary,
            severe_from=SEVERE_HARM if question.type == "harm" else None,
        )
        for question in form.as_rated()
    )
