"""What people typed or uploaded that a site could show, for the key holder to read first."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from adjudication.publishing.figures import PROMPTS, REASONS
from annotate.audit.trail import trail_of
from cases import access, key
from cases.models import Member

_WITH_A_REASON = (
    "protocol.amended",
    "key.interim_look",
    "study.locked",
    "study.unlocked",
    "ratings.withdrawn",
    "judge.withdrawn",
)


@dataclass(frozen=True)
class Candidates:
    fields: dict[str, list[str]]  # each one's values, the commonest first
    texts: dict[str, list[str]]  # by kind


def candidates_for(actor: Member) -> Candidates:
    access.require(actor, access.holds_key, study := actor.study)
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for fields in study.cases.values_list("fields", flat=True).iterator():
        for name, value in fields.items():
            values[name][value] += 1
    entries = trail_of(study.pk).filter(action__in=_WITH_A_REASON)
    texts = {
        REASONS: [details["reason"] for details in entries.values_list("details", flat=True)],
        PROMPTS: [
            *(facts.prompt for facts in key.disclose_system_facts(actor).values()),
            *study.judges.values_list("prompt", flat=True),
        ],
    }
    return Candidates(
        {name: [value for value, _ in values[name].most_common()] for name in sorted(values)},
        {kind: [*dict.fromkeys(filter(None, typed))] for kind, typed in texts.items()},
    )
