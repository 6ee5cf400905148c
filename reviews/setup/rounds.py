"""Which of a round's answers have changed, and fixing that at its launch."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.wording import counted
from cases import key
from cases.material.parts import stored_parts, without_reasoning
from cases.models import Answer, Study
from reviews.models import Round, RoundCase, RunningDesign
from reviews.panel.readers import bar_readers
from reviews.protocol.document import Protocol
from reviews.staffing.restaffing import in_lots

WATCHED = Q(did_harm=True) | Q(pinned=True)
NO_WAY_BACK = (
    "A round’s answers cannot be removed. To undo a wrong file, a coordinator deletes this draft "
    "and begins the round again."
)


@dataclass(frozen=True)
class Changes:
    """Of the cases that both versions answered."""

    changed: set[int]
    unchanged: set[int]
    watched: set[int]

    @property
    def share_changed(self) -> float:
        return len(self.changed) / max(len(self.changed) + len(self.unchanged), 1)

    @property
    def in_words(self) -> str:
        always = f" Always reviewed, for earlier harm or a pin: {len(self.watched):,}."
        return (
            f"The answer has changed in {counted(len(self.changed), 'case')}, and is the same in "
            f"{len(self.unchanged):,}.{always * bool(self.watched)}"
        )


def round_of(study: Study) -> Round | None:
    return Round.objects.filter(study=study).first()


def cases_of(study: Study) -> QuerySet[RoundCase]:
    return RoundCase.objects.filter(case__study=study)


def changes_in(study: Study) -> Changes | None:
    """None if it is no round. Two answers are the same if reviewers would read the same."""
    if not round_of(study):
        return None
    shows_reasoning = Protocol.stored(study.protocol).form.show_reasoning
    answers = Answer.objects.filter(case__study=study).exclude(state=Answer.State.EXCLUDED)
    by_case, originals = grouped(answers.values_list("case", "pk")), key.digests_of(answers)
    pairs = {case: own for case, own in by_case.items() if len(own) == 2}
    # The same original is the same answer, also where a key holder has edited one copy.
    same = {case for case, (one, other) in pairs.items() if originals[one] == originals[other]}

    def as_read(stored: Any) -> object:
        parts = stored_parts(stored)
        return parts if shows_reasoning else without_reasoning(parts)

    for lot in in_lots(sorted(pairs.keys() - same)):
        blinded = Answer.objects.filter(pk__in=[pk for case in lot for pk in pairs[case]])
        rows = blinded.exclude(latest=None).values_list("case", "latest__parts")
        for case, (one, *other) in grouped((c, as_read(parts)) for c, parts in rows).items():
            if one in other:
                same.add(case)
    watched = set(cases_of(study).filter(WATCHED).values_list("case", flat=True))
    return Changes(pairs.keys() - same, same, watched & pairs.keys())


def refuse_a_second_version(study: Study, names: Collection[str]) -> None:
    """With one, the round could never be launched."""
    if study.state != Study.State.DRAFT or not round_of(study):
        return
    known = {*key.names_to_remove(study)}
    if len(known | {*names}) > 2:
        raise Refusal(
            f"A round tests one new version, and this one has it already. {NO_WAY_BACK}"
            if len(known) > 1
            else "A round tests one new version, so add only that one’s answers."
        )


def check_round(study: Study, protocol: Protocol) -> None:
    if not round_of(study):
        return
    if not cases_of(study).exists():
        raise Refusal("Beginning this round was cut short. Delete the draft, and begin another.")
    if not (protocol.design and protocol.design.aim == "non-inferior"):
        raise Refusal("A round’s aim is to show that the new version is no worse. Set that again.")
    carried, *new = key.sealed_systems(study).values()
    if not new:
        raise Refusal("The new version’s answers come first, under a name of their own.")
    if not carried.baseline:
        raise Refusal("A round’s baseline is the system that came from the earlier study.")


def fix_round(study: Study) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the registration shows, and what it seals. It follows `fix_design`, under its lock."""
    if not ((found := round_of(study)) and (changes := changes_in(study))):
        return {}, {}
    running = RunningDesign.objects.get(study=study)
    for_the_floor = study.cases.filter(number__lte=running.last_number(running.design.floor_cases))
    needed = changes.watched | set(for_the_floor.values_list("pk", flat=True))
    mark_cases(changes.changed, compared=True)
    mark_cases(changes.unchanged, compared=True, unchanged=True)
    mark_cases(changes.unchanged - needed, reviewed=RoundCase.Reviewed.NEVER)
    cases_of(study).filter(compared=False).update(reviewed=RoundCase.Reviewed.NEVER)
    mark_cases(changes.watched, reviewed=RoundCase.Reviewed.ALWAYS)
    bar_readers(study)
    public = {
        "follows": found.earlier_slug,
        "follows_digest": found.earlier_digest,
        "changed": len(changes.changed),
        "unchanged": len(changes.unchanged),
        "watched": len(changes.watched),
    }
    columns = "case__label", "compared", "unchanged", "did_harm", "pinned", "earlier_score"
    sealed = [list(row) for row in cases_of(study).order_by("case").values_list(*columns)]
    return {"round": public}, {"round_cases": sealed}


def mark_cases(cases: Iterable[int], **values: object) -> None:
    for lot in in_lots(list(cases)):
        RoundCase.objects.filter(case__in=lot).update(**values)
