"""Importing a file of ratings: all of it, or none."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction

from adjudication.external.imported.checking import Checker, Given, KnownCase
from adjudication.external.imported.entries import Entries
from adjudication.external.imported.storing import Ledger
from adjudication.models import Dispute
from annotate.errors import Refusal
from annotate.wording import counted
from cases import access, key
from cases.importing.ratings import RatingColumns, Reading
from cases.importing.ratings.shapes import Paths
from cases.models import Member, Study
from cases.studies.changes import changing, record
from cases.tables.problems import Problems
from reviews.batches.creation import refuse_if_aimed, refuse_if_pending


@dataclass(frozen=True)
class Imported:
    reviews: int  # that were added
    items: int  # that those are of
    raters: int
    disputes: int  # among those items
    known: int  # reviews that the study had already
    notes: tuple[str, ...]
    readings: tuple[str, ...]  # for each question, what each spelling was taken to mean
    stored: bool

    @property
    def summary(self) -> str:
        if not self.items:
            return "The study already has every rating in this file, so nothing was added."
        return (
            f"{'Imported' if self.stored else 'It would import'} "
            f"{counted(self.reviews, 'review')} of {counted(self.items, 'item')}, by "
            f"{counted(self.raters, 'rater')}. For a third expert: {self.disputes:,}."
        ) + f" Already in the study: {counted(self.known, 'review')}." * bool(self.known)


def import_ratings(
    study: Study,
    actor: Member | None,
    paths: Paths,
    columns: RatingColumns | None = None,
    *,
    preview: bool = False,
    tell: Callable[[Reading], None] = lambda _: None,
) -> Imported:
    """Store the file's ratings as first reviews of answers that the panel has not been given.

    `columns.named` is keyed by `ROLES`. It takes the key, since the file names systems.
    A preview does all of it, and then takes it back. `tell` is called before anything is stored.
    """
    access.require(actor, access.holds_key, study)
    refuse_if_aimed(study, "has its own panel give every review")
    if (form := study.forms.order_by("version").last()) is None:
        raise Refusal("Launch the study first, saying that its ratings were collected elsewhere.")
    entries = Entries(paths, columns or RatingColumns(), form.definition)
    found: dict[tuple[str, str], None] = {}  # Each rater's column would repeat a row's fault.

    def complain(place: str, cause: str) -> None:
        found[place, cause] = None

    record(study, actor, "key.ratings_matched")
    checker = Checker(form.definition, _cases_of(study))
    given = checker.reviews(entries.read(complain), complain)
    reading = entries.reading(_counts(given))
    tell(reading)
    with changing(study.pk, Study.State.OPEN) as study:
        refuse_if_pending(study)
        if study.forms.latest("version") != form:
            raise Refusal("The form has just been amended. Import the file again.")
        ledger = Ledger(study, form)
        new = ledger.new_among(given, complain)
        problems = Problems(entries.source)
        for place, cause in found:
            problems.add(place, cause)
        problems.refuse_if_any()
        if not (given or checker.flags):
            raise Refusal(f"{entries.source}: there are no ratings.")
        disputed = Dispute.objects.filter(item__plan__batch__study=study)
        notes, fresh = [*reading.lines(), *entries.notes], {*map(id, new)}
        repeats = [each.repeat for each in given if each.repeat and id(each) not in fresh]
        flags = ledger.flags_among([*checker.flags, *repeats], new, notes)
        items = {item.pk for item in ledger.store(new, flags, actor)}
        if items:
            more = {"flags": len(flags)} if flags else {}
            record(study, actor, "ratings.imported", reviews=len(new), items=len(items), **more)
        if flagged := len(flags) + sum(each.repeat is not None for each in new):
            notes.append(f"Harm in such rows still counts: {counted(flagged, 'review')}.")
        for place, cause in [*checker.unread.items()][:1]:
            rows = counted(len(checker.unread), "such row")
            notes.append(f"The harm of {rows} could not be read. On {place}, {cause}")
        disputes = len(items.intersection(disputed.values_list("item", flat=True)))
        transaction.set_rollback(preview)
    return Imported(
        reviews=len(new),
        items=len(items),
        raters=len({review.rater for review in new}),
        disputes=disputes,
        known=len(given) - len(new),
        notes=(*notes, *_gaps(new)),
        readings=checker.readings.lines(),
        stored=not preview,
    )


def _counts(given: list[Given]) -> dict[str, int]:
    return {
        "case": len({each.case.id for each in given}),
        "item": len({each.answers for each in given}),
        "rater": len({each.rater for each in given}),
        "question": len({name for each in given for name, _ in each.ratings}),
        "rating": sum(len(each.ratings) for each in given),
    }


def _cases_of(study: Study) -> list[KnownCase]:
    names = key.system_ties(study)
    answers: dict[int, dict[str, int]] = defaultdict(dict)
    for source in key.provenance(study.cases.all()):
        answers[source.case][names[source.system][0]] = source.answer
    return [
        KnownCase(pk, label, tuple(criterion["text"] for criterion in criteria), answers[pk])
        for pk, label, criteria in study.cases.values_list("pk", "label", "criteria")
    ]


def _gaps(reviews: list[Given]) -> list[str]:
    lacking: dict[str, int] = defaultdict(int)
    for review in reviews:
        form = review.form
        for question in form.questions:
            if question.required and not question.when and (rated := question.as_rated()):
                asked = ((rated[0].name, target) for target in form.targets(question))
                lacking[question.name] += any(each not in review.ratings for each in asked)
    return [
        f"Without a value for {name}, which counts as blank: {counted(number, 'review')}."
        for name, number in lacking.items()
        if number
    ]
