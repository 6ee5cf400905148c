"""What a study has had imported so far, and adding to it. The caller holds the study's lock."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from django.db import connection
from django.utils import timezone

from adjudication.imported.checking import Answers, Given
from adjudication.settling import reconsider_all
from cases.bulk import insert
from cases.chance import stream
from cases.importing.problems import quoted
from cases.members import IMPORTED, imported_raters
from cases.models import Answer, Member, Study
from reviews.batches.creation import next_plan_number, plans_of
from reviews.ledger import record_imported
from reviews.models import (
    THIRD_SLOT,
    Assignment,
    Form,
    Item,
    Plan,
    PlannedAnswer,
    Profile,
    Rating,
    Review,
)
from reviews.panel.invitations import MAX_REVIEWERS
from reviews.planning.settings import MAX_REVIEWS
from reviews.revisions import ratings_of
from reviews.staffing.restaffing import in_lots
from reviews.staffing.slots import search_again, vacate

_AT_ONCE = 500


class Ledger:
    def __init__(self, study: Study, form: Form) -> None:
        self._study, self._form = study, form
        items = Item.objects.filter(plan__batch__study=study, plan__imported=True)
        items = items.select_related("plan__batch")
        # The first of an item and its replacements, which is the one that has the imported reviews.
        self._items = {tuple(sorted(item.answer_ids)): item for item in items.order_by("-pk")}
        theirs = Assignment.objects.filter(reviewer__study=study, reviewer__imported=True)
        ratings = ratings_of(theirs)
        self._stored = {
            (item, name.removesuffix(IMPORTED).casefold()): ratings[pk]
            for pk, item, name in theirs.values_list("pk", "item", "reviewer__name")
        }
        thirds = Assignment.objects.filter(item__in=items, slot=THIRD_SLOT).exclude(opened_at=None)
        self._heard = set(thirds.values_list("item", flat=True))
        answers = Answer.objects.filter(case__study=study)
        columns = ("pk", "state", "planned__plan__imported", "planned__plan__batch__number")
        self._answers = {pk: rest for pk, *rest in answers.values_list(*columns)}

    def new_among(
        self, given: Sequence[Given], complain: Callable[[str, str], None]
    ) -> list[Given]:
        new = []
        added: Counter[Answers] = Counter()
        raters = {name for _, name in self._stored}
        for review in given:
            item, rater = self._items.get(review.answers), review.rater.casefold()
            if item and (stored := self._stored.get((item.pk, rater))) is not None:
                if stored != review.ratings_for(item.answer_1_id):
                    complain(
                        review.place,
                        f"{quoted(review.rater)} has other ratings of this item from an earlier "
                        "import, and a review is never overwritten.",
                    )
                continue
            added[review.answers] += 1
            if added[review.answers] + (item.reviews if item else 0) > MAX_REVIEWS:
                complain(review.place, f"an item can have at most {MAX_REVIEWS} raters.")
            elif obstacle := self._closed(item) if item else self._unavailable(review.answers):
                complain(review.place, obstacle)
            if rater not in raters and len(raters) == MAX_REVIEWERS:
                complain(
                    review.place, f"a study can have at most {MAX_REVIEWERS:,} imported raters."
                )
            raters.add(rater)
            new.append(review)
        return new

    def _closed(self, item: Item) -> str:
        if item.voided:
            return "this item was set aside after an objection, so it takes no more ratings."
        if item.pk in self._heard:
            return "a third expert has had this item, so it takes no more ratings."
        if item.form_id != self._form.pk:
            return "this item was rated on an earlier form, so it takes no more ratings."
        return ""

    def _unavailable(self, answers: Answers) -> str:
        for state, imported, batch in map(self._answers.__getitem__, answers):
            if batch and not imported:
                return f"this answer has gone to the panel, in batch {batch}."
            if state == Answer.State.EXCLUDED:
                return "this answer has been left out of the study."
            if state != Answer.State.READY:
                return "a third expert could not be shown this answer yet. See the Blinding page."
        return ""

    def store(self, new: Sequence[Given], actor: Member | None) -> list[Item]:
        """Returns the items that got a review."""
        if not new:
            return []
        # By lot, since a file's order, and so that of any id, may follow its systems.
        chance = stream(self._study.seed, "import", len(self._stored))
        new = sorted(new, key=lambda review: (review.answers, review.rater))
        chance.shuffle(new)
        raters = imported_raters(self._study, actor, sorted({review.rater for review in new}))
        Profile.objects.bulk_create(
            (Profile(member=member) for member in raters.values()), ignore_conflicts=True
        )
        self._add_items([review for review in new if review.answers not in self._items], chance)
        assignments, now = [], timezone.now()
        for review in new:
            item = self._items[review.answers]
            item.reviews += 1
            assignments.append(
                Assignment(
                    item=item,
                    reviewer=raters[review.rater],
                    purpose=Assignment.Purpose.FIRST,
                    slot=item.reviews,
                    position=0,
                    state=Assignment.State.SUBMITTED,
                    assigned_at=now,
                    form=self._form,
                )
            )
        Assignment.objects.bulk_create(assignments, _AT_ONCE)
        stored = Review.objects.bulk_create((Review(assignment=a) for a in assignments), _AT_ONCE)
        as_json = Rating._meta.get_field("value").get_db_prep_save
        ratings = [
            (row.pk, question, target, as_json(value, connection))
            for row, review in zip(stored, new, strict=True)
            for (question, target), value in sorted(
                review.ratings_for(self._items[review.answers].answer_1_id).items()
            )
        ]
        insert(Rating, ["review", "question", "target", "value"], ratings)
        ours = Review.objects.filter(assignment__reviewer__study=self._study)
        record_imported(self._study, actor, ours.filter(pk__gte=stored[0].pk))
        items = list(dict.fromkeys(self._items[review.answers] for review in new))
        for lot in in_lots(items):
            for count in {item.reviews for item in lot}:
                alike = [item.pk for item in lot if item.reviews == count]
                Item.objects.filter(pk__in=alike).update(reviews=count)
            # Seated again by the next search, since the new rater may be that very expert.
            if seats := list(Assignment.objects.live().filter(item__in=lot, slot=THIRD_SLOT)):
                vacate(self._study, seats)
                search_again(self._study)
        reconsider_all(self._study, items)
        return items

    def _add_items(self, reviews: Sequence[Given], chance: Random) -> None:
        if not (cases := {review.answers: review.case.id for review in reviews}):
            return
        study = self._study
        # All imports share a batch: with a file for each system, a batch would be a system.
        earlier = plans_of(study).filter(imported=True).first()
        batch = earlier.batch if earlier else study.batches.create(number=study.batches.count() + 1)
        had = {item.case_id for item in self._items.values()}
        plan = batch.plans.create(
            number=next_plan_number(study),
            state=Plan.State.RELEASED,
            released_at=timezone.now(),
            previewed=False,
            imported=True,
            cases=len(set(cases.values()) - had),
            inputs={},
        )
        shown = self._form.definition.show_reference
        references = dict(study.cases.values_list("pk", "reference")) if shown else {}
        items = {}
        for number, (answers, case) in enumerate(cases.items()):
            one, two, *_ = *chance.sample(answers, len(answers)), None
            items[answers] = Item(
                plan=plan,
                number=number,
                case_id=case,
                answer_1_id=one,
                answer_2_id=two,
                reviews=0,
                form=self._form,
                reference=references.get(case, ""),
            )
        Item.objects.bulk_create(items.values(), _AT_ONCE)
        self._items |= items
        planned = {answer for answers in cases for answer in answers}
        PlannedAnswer.objects.bulk_create(
            (PlannedAnswer(plan=plan, answer_id=answer) for answer in sorted(planned)),
            _AT_ONCE,
            ignore_conflicts=True,  # An earlier import may have had it in another pair.
        )
