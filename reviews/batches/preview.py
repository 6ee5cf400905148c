"""Who gets what in a plan or batch, how long it will take, and what cannot be staffed."""

from dataclasses import dataclass

from django.db.models import Avg, Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Length

from cases.models import Answer, Member, Study
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.models import Assignment, Batch, Item, Plan, Vacancy
from reviews.protocol.document import Protocol

WORDS_A_MINUTE = 200
SECONDS_A_QUESTION = 10
LETTERS_A_WORD = 6


@dataclass(frozen=True)
class Share:
    member: Member
    firsts: int
    repeats: int
    done: int
    hours: float


@dataclass(frozen=True)
class Gap:
    slots: int
    remedy: str  # blank while a reviewer is being looked for


@dataclass(frozen=True)
class Workload:
    items: int
    shares: list[Share]
    gaps: list[Gap]

    @property
    def hours(self) -> float:
        return sum(share.hours for share in self.shares)

    @property
    def is_being_staffed(self) -> bool:
        return any(not gap.remedy for gap in self.gaps)


def hours_for(reviews: int, words: float, form: FormDefinition) -> float:
    return words / WORDS_A_MINUTE / 60 + reviews * len(fields_of(form)) * SECONDS_A_QUESTION / 3600


def minutes_a_review(study: Study) -> float:
    """From the length of the study's cases and answers."""
    protocol = Protocol.stored(study.protocol)
    answer = Answer.objects.filter(case__study=study).aggregate(n=Avg("latest__words"))["n"] or 0
    letters = study.cases.aggregate(n=Avg(Length("question")))["n"] or 0
    words = float(letters) / LETTERS_A_WORD + float(answer) * (1 + protocol.pairwise)
    return 60 * hours_for(1, words, protocol.form)


def plan_workload(plan: Plan) -> Workload:
    return _workload_of(plan.batch.study, plan.items.all())


def batch_workload(batch: Batch) -> Workload:
    items = Item.objects.filter(plan__batch=batch, plan__state=Plan.State.RELEASED, voided="")
    return _workload_of(batch.study, items)


def _workload_of(study: Study, items: QuerySet[Item]) -> Workload:
    """Third opinions are left out: nobody knows beforehand how many there will be."""
    form = Protocol.stored(study.protocol).form
    purposes = (Assignment.Purpose.FIRST, Assignment.Purpose.REPEAT)
    tallies = (
        Assignment.objects.live()
        .filter(item__in=items, purpose__in=purposes, reviewer__imported=False)
        .values_list("reviewer")
        .annotate(
            total=Count("pk"),
            repeats=Count("repeat_of"),
            done=Count("pk", filter=Q(state=Assignment.State.SUBMITTED)),
            words=Sum(
                Length("item__case__question") / LETTERS_A_WORD
                + Coalesce("item__answer_1__released__words", 0)
                + Coalesce("item__answer_2__released__words", 0)
            ),
        )
    )
    members = study.members.in_bulk()
    shares = [
        Share(members[member], total - repeats, repeats, done, hours_for(total, words, form))
        for member, total, repeats, done, words in tallies.order_by("reviewer")
    ]
    return Workload(items.count(), shares, gaps_in(Vacancy.objects.filter(item__in=items)))


def gaps_in(vacancies: QuerySet[Vacancy]) -> list[Gap]:
    counts = vacancies.values_list("remedy").annotate(slots=Count("pk")).order_by("-slots")
    return [Gap(slots, remedy) for remedy, slots in counts]
