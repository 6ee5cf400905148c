"""Which clinicians write a study's comparison answers, and who gets which case."""

from collections import Counter
from collections.abc import Collection as Some
from collections.abc import Mapping
from math import ceil
from typing import Any

from django.db.models import QuerySet

from annotate.errors import Refusal
from annotate.grouping import grouped
from cases import access, key
from cases.importing import runs
from cases.models import Case, Member, Study
from cases.protocol import Label, validate
from cases.studies.changes import changing, record
from reviews.collecting.encounter_rules import freeze, rules_for
from reviews.collecting.listing import check_new_system
from reviews.collecting.owed import hidden_cases, hosts_of
from reviews.collecting.settings import WritingSettings
from reviews.collecting.steering import cap_for
from reviews.models.collecting import Call, Collection, Respondent, Script
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol
from reviews.staffing.collections import unfinished
from reviews.staffing.matching import Matcher
from reviews.staffing.needs import facts_of, person_of
from reviews.staffing.roster import profiles_of


class _Named(WritingSettings):
    name: Label


def possible_writers(study: Study) -> QuerySet[Member]:
    """Not whoever runs the study, since they can read its answers."""
    return study.members.filter(
        reviews=True,
        removed_at=None,
        **dict.fromkeys(("holds_key", "coordinates", "imported", "simulated"), False),
    )


def ask_clinicians(
    actor: Member,
    writers: Some[int],
    given: Mapping[str, Any],
    *,
    may_leave: bool = False,
    with_hidden: bool = False,
    cap: float | None = None,
) -> None:
    """Only in a draft: once reviewing has begun, they could have read the other answers.

    The keywords are for work-ups, in which models play the patient and the laboratory.
    """
    access.require(actor, access.holds_key, actor.study)
    asked = validate(_Named, given, "The request")
    with changing(actor.study_id, Study.State.DRAFT) as study:
        if unfinished(study).filter(kind=Kind.PEOPLE).exists():
            raise Refusal("Clinicians are writing already.")
        if not cases_to_write(study):
            raise Refusal("Upload the cases first.")
        check_new_system(study, asked.name)
        models = freeze(rules) if (rules := rules_for(study, Kind.PEOPLE)) else []
        if models and not may_leave:
            raise Refusal(
                f"Work-ups send case text to {', '.join(hosts_of(models))}. Agree to that."
            )
        if models and not with_hidden and hidden_cases(study):
            raise Refusal(
                "Some cases are hidden, and their work-ups would be sent too. Agree to that."
            )
        frozen = asked.model_dump(mode="json", exclude={"name"})
        system = Respondent.objects.create(
            study=study, kind=Kind.PEOPLE, name=asked.name, settings=frozen
        )
        collection = Collection.objects.create(
            study=study,
            kind=Kind.PEOPLE,
            respondent=system,
            writers=_checked(study, writers),
            cap=cap_for(models, cap) if models else None,
            with_hidden=with_hidden,
        )
        seen = _seen_before(collection)
        if any(all((group, w) in seen for w in writers) for group in {g for g, _ in seen}):
            raise Refusal("Nobody answers a case twice, so choose another writer as well.")
        record(study, actor, "collection.started", kind=Kind.PEOPLE.value)


def change_writers(actor: Member, writers: Some[int]) -> None:
    with access.acting(actor, access.holds_key, actor.study, Study.State.DRAFT) as study:
        if not unfinished(study).filter(kind=Kind.PEOPLE).update(writers=_checked(study, writers)):
            raise Refusal("No collection is under way.")
        record(study, actor, "collection.writers_changed")


def _checked(study: Study, writers: Some[int]) -> list[int]:
    found = list(possible_writers(study).filter(pk__in=writers).values_list("pk", flat=True))
    if not found or len(found) < len(set(writers)):
        raise Refusal("Choose at least one of the study's reviewers.")
    return found


def cases_to_write(study: Study) -> dict[int, str]:
    """Each one's group. A later run needs no second answer by a person."""
    rows = study.cases.order_by("number").values_list("pk", "label", "group")
    return {pk: group for pk, label, group in rows if not runs.is_variant(label)}


def deal(collection: Collection, writer: Member) -> Script | None:
    """Their next case. The caller holds the study's lock.

    A group goes whole to one writer, sparsest level first, so that it bars only one reviewer.
    """
    present = set(possible_writers(collection.study).values_list("pk", flat=True))
    present &= set(collection.writers)
    unwritten = collection.scripts.filter(submitted_at=None, given_up=False)
    pass_on(unwritten.exclude(writer__in=present))
    own = unwritten.filter(writer=writer).order_by("-case__masking", "case__number")
    if writer.pk in present and not own.exists():
        Script.objects.bulk_create(
            Script(collection=collection, writer=writer, case_id=case)
            for case in _next_group(collection, writer.pk, present)
        )
    return own.first()


def pass_on(scripts: QuerySet[Script]) -> None:
    """The next writer begins afresh."""
    begun = Call.objects.filter(pk__in=scripts.values("call"))
    begun.update(outcome=Call.Outcome.FAILED, fault="")
    scripts.update(given_up=True)


def _seen_before(collection: Collection) -> set[tuple[str, int]]:
    """Groups and their writers in other sets of answers, who know one answer already."""
    others = Script.objects.filter(collection__study=collection.study).exclude(seen_at=None)
    return set(others.exclude(collection=collection).values_list("case__group", "writer"))


def _next_group(collection: Collection, writer: int, present: set[int]) -> list[int]:
    study, group_of = collection.study, cases_to_write(collection.study)
    scripts = list(collection.scripts.values_list("case", "writer", "given_up"))
    taken = {case for case, _, given_up in scripts if not given_up}
    declined = {(group_of[case], member) for case, member, given_up in scripts if given_up}
    declined |= _seen_before(collection)
    loads = Counter(member for _, member, given_up in scripts if not given_up)
    with_room = {each for each in present if loads[each] < ceil(len(group_of) / len(present))}
    free = grouped((group, case) for case, group in group_of.items() if case not in taken)
    facts = facts_of(Case.objects.filter(study=study), Protocol.stored(study.protocol))
    people = [person_of(profile) for profile in profiles_of(study).filter(pk__in=present)]
    matcher, best_fit = Matcher(people, key.system_ties(study)), -1
    best: list[int] = []
    for group, cases in free.items():
        barred = {
            member for case in cases for member in matcher.barred_from_case(facts[case].needs)
        }
        able = {each for each in present - barred if (group, each) not in declined}
        # Past an even share, they get only what nobody with room can take.
        if writer in able and (writer in with_room or not able & with_room):
            fit = matcher.fit(facts[cases[0]].needs).get(writer, 0)
            best, best_fit = (cases, fit) if fit > best_fit else (best, best_fit)
    return best
