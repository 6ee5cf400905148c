"""The analyses that were planned at the launch, beside what happened, and the exploratory ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from adjudication.report.plan import topics
from adjudication.report.plan.changes import Amendment, Card, amendments_in, cards_in
from adjudication.report.ratings.subgroups import subgroups_of
from adjudication.snapshot.tables import QuestionRow, Snapshot, SystemRow
from annotate.wording import counted


@dataclass(frozen=True)
class Planned:
    topic: str
    at_launch: str  # empty: not stated
    happened: str
    amended_by: tuple[int, ...]


@dataclass(frozen=True)
class Exploratory:
    topic: str
    what: str
    amendment: int | None = None


@dataclass(frozen=True)
class Plan:
    planned: tuple[Planned, ...]
    exploratory: tuple[Exploratory, ...]
    amendments: tuple[Amendment, ...]
    primary_amended_by: tuple[int, ...]
    cards: tuple[Card, ...]
    systems: tuple[SystemRow, ...]  # none until unblinding

    def of(self, topic: topics.Topic) -> Planned | None:
        return next((row for row in self.planned if row.topic == topic.title), None)


def describe_plan(snapshot: Snapshot, kept: Snapshot) -> Plan | None:
    """`kept` is without the excluded reviewers' work. With no protocol there is no plan."""
    if not snapshot.protocols:
        return None
    amendments = amendments_in(snapshot)
    # Each amendment to the form makes its next version, and the launch made the first.
    made_by = dict(enumerate((a.number for a in amendments if a.touches("form")), 2))
    primary_amended_by = _primary_amended_by(snapshot, amendments, made_by)
    happened = {
        topics.SAMPLE_SIZE: _size_reached(kept),
        topics.EXCLUSIONS: _exclusions_made(snapshot),
        topics.STOPPING: _how_it_stopped(snapshot),
    }
    return Plan(
        planned=tuple(
            Planned(
                topic.title,
                words,
                happened.get(topic, ""),
                primary_amended_by
                if topic is topics.ENDPOINT
                else tuple(a.number for a in amendments if a.touches(*topic.settings)),
            )
            for topic, words in topics.planned_in(snapshot.protocols[0]).items()
        ),
        exploratory=(*_unplanned(snapshot), *_amended(snapshot, amendments, made_by)),
        amendments=amendments,
        primary_amended_by=primary_amended_by,
        cards=cards_in(snapshot.protocols, amendments),
        systems=tuple(sorted(snapshot.systems, key=lambda row: row.name)),
    )


def _primary_amended_by(
    snapshot: Snapshot, amendments: Sequence[Amendment], made_by: dict[int, int]
) -> tuple[int, ...]:
    names = (topics.primary_questions(protocol).keys() for protocol in snapshot.protocols)
    steps = zip(amendments, pairwise(names), strict=True)
    switched = {amendment.number for amendment, (before, after) in steps if before != after}
    reworded = {
        number
        for version, number in made_by.items()
        for row in snapshot.questions
        if row.primary and version - 1 in row.form_versions and version not in row.form_versions
    }
    return tuple(sorted(switched | reworded))


def _analysed(snapshot: Snapshot, since_version: int) -> list[QuestionRow]:
    """Free text has no statistics, and a margin goes with its preference."""
    return [
        row
        for row in snapshot.questions
        if row.form_versions[0] == since_version and row.type != "text" and not row.margin_of
    ]


def _unplanned(snapshot: Snapshot) -> Iterator[Exploratory]:
    if others := [row.label for row in _analysed(snapshot, 1) if not row.primary]:
        yield Exploratory("Other questions", topics.quoted(others))
    if fields := [one.field for one in subgroups_of(snapshot) if not one.prespecified]:
        yield Exploratory("Other subgroups", topics.quoted(fields))


def _amended(
    snapshot: Snapshot, amendments: Sequence[Amendment], made_by: dict[int, int]
) -> Iterator[Exploratory]:
    versions = {number: version for version, number in made_by.items()}
    for amendment, (before, after) in zip(amendments, pairwise(snapshot.protocols), strict=True):
        number = amendment.number
        if number in versions and (new := _analysed(snapshot, versions[number])):
            labels = topics.quoted(row.label for row in new)
            yield Exploratory("Questions added or changed", labels, number)
        earlier = topics.primary_questions(snapshot.protocols[0]) | topics.primary_questions(before)
        if promoted := [q for n, q in topics.primary_questions(after).items() if n not in earlier]:
            yield Exploratory("Made primary after the launch", topics.quoted(promoted), number)
        for topic in topics.TOPICS:
            if amendment.touches(*topic.settings) and (topic.words(before) or topic.words(after)):
                words = topic.words(after) or "Removed"
                last = not any(later.touches(*topic.settings) for later in amendments[number:])
                used = "\nThe report’s figures follow this." * (topic.in_figures and last)
                yield Exploratory(topic.title, words + used, number)


def _size_reached(kept: Snapshot) -> str:
    """`kept` is without the excluded reviewers' work."""
    if kept.exam:
        return f"Reached: {counted(sum(map(bool, kept.exam.keys.values())), 'case')} with a key."
    if kept.analysis.is_exam:
        return f"{counted(kept.study.cases_imported, 'case')} imported, to be scored at unblinding."
    reviewed = {review.item for review in kept.reviews if review.purpose == "first"}
    groups = {item.case: item.group for item in kept.items if item.item in reviewed}
    independent = len(set(groups.values()))
    related = f", in {counted(independent, 'independent group')}" * (independent != len(groups))
    so_far = " so far" * (kept.study.state == "open")
    return f"Reached{so_far}: {counted(len(groups), 'case')} with a review that counts{related}."


def _exclusions_made(snapshot: Snapshot) -> str:
    study = snapshot.study
    unanswerable = sum(item.state == "unanswerable" for item in snapshot.items)
    counts = [
        (len(snapshot.excluded), "reviewer", "excluded"),
        (study.answers_excluded, "answer", "left out by the key holder"),
        (study.answers_held, "answer", "still held"),
        (study.items_annulled, "item", "annulled"),
        (study.items_reviewed_again, "item", "replaced"),
        (unanswerable, "item", "declared unanswerable"),
    ]
    made = [f"{counted(number, what)} {how}" for number, what, how in counts if number]
    return f"{', '.join(made)}." if made else "Nothing was excluded."


def _how_it_stopped(snapshot: Snapshot) -> str:
    study = snapshot.study
    looks = sum(row.kind == "interim_look" for row in snapshot.disclosures)
    looked = f" It had {counted(looks, 'interim look')} at the results." * bool(looks)
    if study.state == "open":
        return f"The study is still open.{looked}"
    if study.early_lock_reason:
        return f"The study was locked with work unfinished: “{study.early_lock_reason}”{looked}"
    return f"The study was locked with its work finished.{looked}"
