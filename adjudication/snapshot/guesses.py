from collections.abc import Iterator, Mapping
from typing import Any, cast

from django.db.models import Count, Exists, OuterRef, QuerySet

from adjudication.snapshot.tables import GuessRow
from cases import key
from cases.models import Answer, Study
from cases.protocol import KINDS
from reviews.models import Assignment, Guess


def guesses_made(study: Study) -> QuerySet[Guess]:
    return Guess.objects.filter(reviewer__study=study).exclude(made_at=None).order_by("pk")


def guesses_of(
    study: Study, disclosure: key.Disclosure, answer_names: Mapping[int, str]
) -> tuple[GuessRow, ...]:
    if disclosure.shown != "names":
        return ()
    systems = {name: dict(facts) for name, facts in disclosure.facts().items()}
    system_of = disclosure.systems(Answer.objects.filter(case__study=study))

    def rows() -> Iterator[GuessRow]:
        for guess in guesses_made(study).select_related("reviewer"):
            if guess.answer_id not in answer_names:  # Its items have been annulled since.
                continue
            offered = sources_offered(guess.by, guess.options or guess.line_up, system_of)
            yield GuessRow(
                answer=answer_names[guess.answer_id],
                reviewer=guess.reviewer.pseudonym,
                guess=offered[guess.choices.index(guess.option)] if guess.option else None,
                truth=right_guess(guess.by, system_of[guess.answer_id], systems),
                confidence=cast(Any, guess.confidence or None),
                cue=guess.cue,
                by=cast(Any, guess.by),
                offered=offered,
            )

    return tuple(rows())


def sources_offered(by: str, shown: list[Any], system_of: Mapping[int, str]) -> tuple[str, ...]:
    """The report's name for each option, kind or answer that was shown."""
    if by == "line_up":
        return tuple(system_of[answer] for answer in shown)
    return tuple(KINDS[each] if by == "kind" else each for each in shown)


def right_guess(by: str, system: str, systems: Mapping[str, Mapping[str, Any]]) -> str:
    if by == "kind":
        return KINDS.get(systems[system]["kind"], system)
    return system if by == "line_up" else str(systems[system]["guess_option"])


def reviews_after_guessing(study: Study) -> dict[str, int]:
    earlier = Guess.objects.filter(
        reviewer=OuterRef("reviewer"), made_at__lt=OuterRef("submitted_at")
    )
    guessers = guesses_made(study).values("reviewer")
    firsts = Assignment.objects.counted().firsts().filter(reviewer__in=guessers, item__voided="")
    counts = firsts.filter(Exists(earlier)).values_list("reviewer__pseudonym").annotate(Count("pk"))
    return dict(sorted(counts))
