"""What a study has had imported so far, and adding to it. The caller holds the study's lock."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from random import Random

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from adjudication.disputes.settling import reconsider_all, unsettle
from adjudication.external.imported.checking import Answers, Given
from annotate.db.bulk import insert
from cases.membership.members import IMPORTED, imported_raters
from cases.models import Answer, Member, Study
from cases.studies.chance import stream
from cases.studies.changes import record
from cases.tables.problems import quoted
from reviews.batches.creation import next_plan_number, plans_of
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
    Vacancy,
)
from reviews.panel.invitations import MAX_REVIEWERS
from reviews.protocol.planning import MAX_REVIEWS
from reviews.recording.ledger import record_imported
from reviews.recording.revisions import ratings_of
from reviews.staffing.restaffing import in_lots
from reviews.staffing.roster import Roster
from reviews.staffing.slots import cancel, search_again, vacate

_AT_ONCE = 500
_RULED_OUT = (Item.Voided.ANNULLED, Item.Voided.REPLACED)


def count_cases(study: Study) -> None:
    """Each case belongs to the first plan of imports that has an item of it."""
    had: set[int] = set()
    for plan in plans_of(study).filter(imported=True).order_by("number"):
        own = {*plan.items.exclude(voided=Item.Voided.WITHDRAWN).values_list("case", flat=True)}
        Plan.objects.filter(pk=plan.pk).update(cases=len(own - had))
        had |= own


def _repeat_of(first: Assignment) -> Assignment:
    same = ("item", "reviewer", "position", "state", "assigned_at", "form")
    shared = {name: getattr(first, name) for name in same}
    return Assignment(purpose=Assignment.Purpose.REPEAT, repeat_of=first, **shared)


def _late_flag(item: Item, rater: Member, form: Form) -> Assignment:
    """Like a review that came after its slot had moved, it counts only for its harm."""
    return Assignment(
        item=item,
        reviewer=rater,
        purpose=Assignment.Purpose.ADJUDICATION,
        slot=THIRD_SLOT,
        position=0,
        state=Assignment.State.WITHDRAWN,
        assigned_at=(now := timezone.now()),
        submitted_at=now,
        form=form,
    )


class Ledger:
    def __init__(self, study: Study, form: Form) -> None:
        self._study, self._form = study, form
        items = Item.objects.filter(plan__batch__study=study, plan__imported=True)
        # One whose reviews were withdrawn is used again if that saves a third opinion or a flag.
        thirds = Assignment.objects.filter(item__in=items, slot=THIRD_SLOT)
        given = thirds.counted() | thirds.filter(opened_at=None).exclude(submitted_at=None)
        worth_keeping = Q(form=form, pk__in=given.values("item"))
        usable = items.filter(~Q(voided=Item.Voided.WITHDRAWN) | worth_keeping)
        # The first of an item and its replacements, which is the one that has the imported reviews.
        self._items = {
            tuple(sorted(item.answer_ids)): item
            for item in usable.select_related("plan__batch").order_by("-pk")
        }
        ever = Assignment.objects.filter(reviewer__study=study, reviewer__imported=True)
        withdrawn = ever.firsts().filter(state="withdrawn")
        self._corrected = set(withdrawn.values_list("item", flat=True))
        standing = ever.without_withdrawn_imports().exclude(purpose=Assignment.Purpose.FIRST)
        flagged = ratings_of(standing)
        self._flagged = {
            (item, name.removesuffix(IMPORTED).casefold(), *rating)
            for pk, item, name in standing.values_list("pk", "item", "reviewer__name")
            for rating in flagged[pk].items()
        }
        theirs = ever.live().firsts()
        self._slots: dict[int, set[int | None]] = defaultdict(set)
        firsts = Assignment.objects.filter(item__in=items).live().firsts()
        for rows in (firsts, Vacancy.objects.filter(item__in=items)):
            for pk, slot in rows.values_list("item", "slot"):
                self._slots[pk].add(slot)
        ratings = ratings_of(theirs)
        self._stored = {
            (item, name.removesuffix(IMPORTED).casefold()): ratings[pk]
            for pk, item, name in theirs.values_list("pk", "item", "reviewer__name")
        }
        heard = thirds.exclude(opened_at=None).values_list("item", flat=True)
        self._heard = set(heard) - self._corrected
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
                        "import. Withdraw that import first.",
                    )
                continue
            if item and item.pk in self._corrected and item.voided in _RULED_OUT:
                continue  # Its corrected ratings would count nowhere either.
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

    def flags_among(
        self, flags: Sequence[Given], new: Sequence[Given], notes: list[str]
    ) -> list[Given]:
        """Those that the study lacks. One that has no item to count on is named in the notes."""
        coming, lacking = {review.answers for review in new}, []
        for flag in flags:
            item = self._items.get(flag.answers)
            if item and not item.voided and item.form_id == self._form.pk:
                own = flag.ratings_for(item.answer_1_id).items()
                if {(item.pk, flag.rater.casefold(), *rating) for rating in own} - self._flagged:
                    lacking.append(flag)
            elif flag.answers in coming:
                lacking.append(flag)
            else:
                notes.append(
                    f"Harm is flagged on {flag.place}, which is not imported: its item has no "
                    "imported first rating that counts on this form."
                )
        return lacking

    def _closed(self, item: Item) -> str:
        if item.voided == Item.Voided.WITHDRAWN:
            return self._unavailable(tuple(item.answer_ids))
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

    def store(
        self, new: Sequence[Given], flags: Sequence[Given], actor: Member | None
    ) -> list[Item]:
        """Returns the items that got a review or a flag."""
        if not (new or flags):
            return []
        # By lot, since a file's order, and so that of any id, may follow its systems.
        chance = stream(self._study.seed, "import", len(self._stored))
        new, flags = (sorted(some, key=attrgetter("answers", "rater")) for some in (new, flags))
        chance.shuffle(new)
        chance.shuffle(flags)
        names = sorted({review.rater for review in (*new, *flags)})
        raters = imported_raters(self._study, actor, names)
        Profile.objects.bulk_create(
            (Profile(member=member) for member in raters.values()), ignore_conflicts=True
        )
        self._add_items([review for review in new if review.answers not in self._items], chance)
        assignments, now = [], timezone.now()
        for review in new:
            item = self._items[review.answers]
            if item.voided:
                self._revive(item)
            item.reviews += 1
            slot = min({*range(1, MAX_REVIEWS + 1)} - self._slots[item.pk])
            self._slots[item.pk].add(slot)
            assignments.append(
                Assignment(
                    item=item,
                    reviewer=raters[review.rater],
                    purpose=Assignment.Purpose.FIRST,
                    slot=slot,
                    position=0,
                    state=Assignment.State.SUBMITTED,
                    assigned_at=now,
                    form=self._form,
                )
            )
        Assignment.objects.bulk_create(assignments, _AT_ONCE)
        repeats = [
            (first, each.repeat)
            for first, each in zip(assignments, new, strict=True)
            if each.repeat
        ]
        assignments += Assignment.objects.bulk_create(_repeat_of(first) for first, _ in repeats)
        assignments += Assignment.objects.bulk_create(
            _late_flag(self._items[flag.answers], raters[flag.rater], self._form) for flag in flags
        )
        given = [*new, *(flag for _, flag in repeats), *flags]
        stored = Review.objects.bulk_create((Review(assignment=a) for a in assignments), _AT_ONCE)
        as_json = Rating._meta.get_field("value").get_db_prep_save
        ratings = [
            (row.pk, question, target, as_json(value, connection))
            for row, review in zip(stored, given, strict=True)
            for (question, target), value in sorted(
                review.ratings_for(self._items[review.answers].answer_1_id).items()
            )
        ]
        insert(Rating, ["review", "question", "target", "value"], ratings)
        ours = Review.objects.filter(assignment__reviewer__study=self._study)
        record_imported(self._study, actor, ours.filter(pk__gte=stored[0].pk))
        items = list(dict.fromkeys(self._items[review.answers] for review in given))
        for lot in in_lots(items):
            for count in {item.reviews for item in lot}:
                alike = [item.pk for item in lot if item.reviews == count]
                Item.objects.filter(pk__in=alike).update(reviews=count)
            # Seated again by the next search, since the new rater may be that very expert.
            if seats := list(Assignment.objects.unbegun().filter(item__in=lot, slot=THIRD_SLOT)):
                vacate(self._study, seats)
                search_again(self._study)
        self._unseat_raters([item for item in items if item.pk in self._corrected])
        reconsider_all(self._study, items)
        count_cases(self._study)
        return items

    def _unseat_raters(self, items: Sequence[Item]) -> None:
        """A corrected file may show that an item's third expert is one of its raters."""
        for lot in in_lots(items):
            roster = Roster(self._study, lot)
            for third in Assignment.objects.in_slots().filter(item__in=lot, slot=THIRD_SLOT):
                firsts = third.study_item.assignments.live().firsts()
                if third.reviewer_id in roster.with_namesakes(each.reviewer_id for each in firsts):
                    unsettle([third.study_item])
                    cancel(Assignment.objects.filter(pk=third.pk))

    def _revive(self, item: Item) -> None:
        item.change(voided="")
        for answer in item.answer_ids:
            PlannedAnswer.objects.get_or_create(answer_id=answer, defaults={"plan": item.plan})
        record(self._study, None, "item.revived", item=item.pk)

    def _add_items(self, reviews: Sequence[Given], chance: Random) -> None:
        if not (cases := {review.answers: review.case.id for review in reviews}):
            return
        study = self._study
        # All imports share a batch: with a file for each system, a batch would be a system.
        earlier = plans_of(study).filter(imported=True).first()
        batch = earlier.batch if earlier else study.batches.create(number=study.batches.count() + 1)
        plan = batch.plans.create(
            number=next_plan_number(study),
            state=Plan.State.RELEASED,
            released_at=timezone.now(),
            previewed=False,
            imported=True,
            cases=0,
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
