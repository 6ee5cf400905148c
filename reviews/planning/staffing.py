"""Whether a panel can give every item two opinions and keep a third expert for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.errors import Refusal


@dataclass(frozen=True)
class Panelist:
    member: int
    adjudicates: bool
    in_batch: bool = True  # An adjudicator outside the batch can still give third opinions.
    earlier_load: int = 0


def check_staffing(panel: Sequence[Panelist], items_kept_apart: int = 1) -> None:
    """Refuse a panel that is too small. `items_kept_apart` items may share no reviewer."""
    firsts, thirds = 2 * items_kept_apart, items_kept_apart
    adjudicators = sum(p.adjudicates for p in panel)
    chosen = [p for p in panel if p.in_batch]
    need = (
        "Each item needs two reviewers and a third expert who rated neither"
        if items_kept_apart == 1
        else f"A case has up to {items_kept_apart} items, each needs two reviewers and a third "
        "expert, and the protocol lets nobody see a case twice"
    )
    if len(panel) < firsts + thirds:
        raise Refusal(
            f"{need}. That takes at least {firsts + thirds} reviewers; the panel has {len(panel)}."
        )
    if adjudicators < thirds:
        raise Refusal(
            f"{need}. At least {thirds} of the panel must be able to adjudicate; "
            f"{adjudicators} can."
        )
    chosen_adjudicators = sum(p.adjudicates for p in chosen)
    kept_back = max(0, chosen_adjudicators - (adjudicators - thirds))
    if (lacking := firsts - (len(chosen) - kept_back)) > 0:
        raise Refusal(f"{need}. Choose at least {lacking} more for this batch.")
