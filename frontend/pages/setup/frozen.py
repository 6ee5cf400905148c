"""What the launch page says is about to be frozen, and what is not stated."""

from typing import Any

from adjudication.report.plan.changes import cards_in
from adjudication.report.plan.topics import planned_in
from annotate.wording import counted
from cases.models import Study
from reviews.setup.system_facts import count_without_snapshot


def about_to_freeze(study: Study) -> dict[str, Any]:
    planned = planned_in(study.protocol)
    gaps = {"Plan": [topic.title.lower() for topic, words in planned.items() if not words]}
    for card in cards_in([study.protocol], ()):
        gaps[f"{card.title} card"] = ["all of it"] if card.is_blank else card.unstated
    if not study.protocol["form"]["case_alone"] and (systems := count_without_snapshot(study)):
        gaps["Snapshots"] = [f"{counted(systems, 'system')}, for the key holder to describe"]
    unstated = [f"{where}: {', '.join(lacking)}." for where, lacking in gaps.items() if lacking]
    return {"planned": planned, "unstated": unstated}
