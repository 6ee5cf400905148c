"""A study's pages, grouped by what a person has come to do. The first group has the next step."""

from dataclasses import dataclass
from typing import Any

from django import template

from adjudication.casebook.disputed import reads_disputes
from cases.models import Member, Study

register = template.Library()

# The tab under which a page without one of its own lies. Any other is reached from the first.
_UNDER = {
    page: tab
    for tab, pages in {
        "panel": "invite member new_link new_links send_links erase_member rescue join_pilot",
        "blinding": "answers answer conflicts drop_rule marker",
        "disputes": "dispute",
        "objections": "objection",
        "cases": "case faults",
        "report": "doubted_keys",
        "compare": "purpose",
        "evidence": "publishing",
        "protocol": "cards prices training exercise",
        "manage": "copy unlock",
    }.items()
    for page in pages.split()
}


@dataclass(frozen=True)
class Tab:
    page: str
    label: str
    is_current: bool


def _groups(member: Member, study: Study) -> dict[str, list[tuple[str, str, object]]]:
    launched, coordinates = study.launched_at is not None, member.coordinates
    reads = study.state == Study.State.OPEN and reads_disputes(member)
    plans, has_systems = coordinates and not launched, not study.protocol["form"]["case_alone"]
    return {
        "Progress" if launched else "Set-up": [
            ("overview", "Overview", True),
            ("items", "Items", coordinates and launched),
            ("disputes", "Disputes", reads),
            ("objections", "Objections", reads),
        ],
        "Panel": [
            ("panel", "People", coordinates),
            ("quality", "Quality", coordinates and launched),
        ],
        "Material": [
            ("blinding", "Blinding", member.holds_key and has_systems),
            ("lineage", "Lineage", member.holds_key),
        ],
        "Results": [
            ("report", "Report", launched),
            ("cases", "Cases", study.state == Study.State.UNBLINDED),
            ("compare", "Versions", study.state == Study.State.UNBLINDED and has_systems),
            ("evidence", "Evidence", True),
            ("planner", "Planner", not (plans or study.protocol.get("design"))),
        ],
        "Settings": [
            ("protocol", "Protocol", coordinates),
            ("outline", "Plan", plans),
            ("manage", "Manage", coordinates),
        ],
    }


@register.inclusion_tag("study/tabs.html")
def study_tabs(member: Member, study: Study, here: str) -> dict[str, Any]:
    here, groups, within = _UNDER.get(here, here), [], []
    offered = _groups(member, study)
    if not any(page == here and shown for pages in offered.values() for page, _, shown in pages):
        here = "overview"
    for label, pages in offered.items():
        if tabs := [Tab(page, name, page == here) for page, name, shown in pages if shown]:
            is_current = any(tab.is_current for tab in tabs)
            groups.append(Tab(tabs[0].page, label, is_current))
            if is_current and len(tabs) > 1:
                within = tabs
    return {"groups": groups, "within": within, "slug": study.slug}
