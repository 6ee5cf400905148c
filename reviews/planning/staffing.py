"""Whether a panel can give every item its reviews and keep a third expert for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.errors import Refusal
from annotate.wording import counted

_REVIEWERS = {1: "one reviewer", 2: "two reviewers"}


@dataclass(frozen=True)
class Panelist:
    member: int
    adjudicates: bool
    in_batch: bool = True  # An adjudicator outside the batch can still give third opinions.
    earlier_load: int = 0
    room: int | None = None  # the items that they can still take; None is no limit


def check_staffing(
    panel: Sequence[Panelist],
    *,
    reviews: int = 2,
    disputable: bool = True,
    items_kept_apart: int = 1,
    only_some: bool = False,
) -> None:
    """Refuse a panel that is too small. `items_kept_apart` items may share no reviewer.

    With `only_some`, the other items have fewer reviews.
    """
    firsts, thirds = reviews * items_kept_apart, items_kept_apart if disputable else 0
    adjudicators = sum(p.adjudicates for p in panel)
    chosen = [p for p in panel if p.in_batch]
    people = _REVIEWERS.get(reviews, f"{reviews} reviewers")
    if disputable:
        people += f" and a third expert who has not rated {'them' if only_some else 'it'}"
    items, each = (
        ("Some items need", "some need") if only_some else ("Each item needs", "each needs")
    )
    need = (
        f"{items} {people}"
        if items_kept_apart == 1
        else f"A case has up to {items_kept_apart} items, {each} {people}, "
        "and the protocol lets nobody see a case twice"
    )
    if len(panel) < (size := firsts + thirds):
        raise Refusal(
            f"{need}. That takes at least {counted(size, 'reviewer')}; "
            f"the panel has {len(panel)}. Invite {size - len(panel)} more."
        )
    if adjudicators < thirds:
        raise Refusal(
            f"{need}. At least {thirds} of the panel must be able to adjudicate; "
            f"{adjudicators} can. Let {thirds - adjudicators} more adjudicate."
        )
    chosen_adjudicators = sum(p.adjudicates for p in chosen)
    kept_back = max(0, chosen_adjudicators - (adjudicators - thirds))
    if (lacking := firsts - (len(chosen) - kept_back)) > 0:
        raise Refusal(f"{need}. Choose at least {lacking} more for this batch.")
