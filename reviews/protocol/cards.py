"""What the protocol says in words: its cards, and the rest of a registered plan.

A field's title is its name in pages and in the report, and its description is the page's help.
"""

import re
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints

from cases.protocol import Prose, Section

LONGEST_ENTRY = 2000
_Entry = Annotated[Prose, StringConstraints(max_length=LONGEST_ENTRY)]
# MedHELM's, as it spells them.
CATEGORIES = (
    "Clinical Decision Support",
    "Clinical Note Generation",
    "Patient Communication and Education",
    "Medical Research Assistance",
    "Administration and Workflow",
)
RUNGS = {
    "static": "Static questions",
    "encounters": "Simulated encounters",
    "retrospective": "External retrospective cases",
    "pilot": "A pilot in real work",
}


def _as_a_category(typed: str) -> str:
    plain = re.sub(r"[\s_-]+", " ", typed.replace("&", " and ")).casefold()
    return next((each for each in CATEGORIES if each.casefold() == plain), " ".join(typed.split()))


def _asked(title: str, hint: str) -> Any:
    return Field("", title=title, description=hint)


class PurposeCard(Section):
    # Left out while blank, so that a protocol from before these two is still written the same.
    category: Annotated[
        Prose, StringConstraints(max_length=200), AfterValidator(_as_a_category)
    ] = Field(
        "",
        title="Purpose",
        description="Choose one of MedHELM’s five categories, or type your own. Name no system.",
        exclude_if=not_,
    )
    rung: Literal["", "static", "encounters", "retrospective", "pilot"] = Field(
        "", title="Rung of evidence", description="How near is it to real work?", exclude_if=not_
    )
    users: _Entry = _asked("Users", "Who would use such a system, and where?")
    patients: _Entry = _asked("Patients", "Whose care would it affect?")
    role: _Entry = _asked("The system’s role", "Does it inform, draft, advise or decide?")
    oversight: _Entry = _asked("Who checks it", "Who reads its output before anyone acts on it?")
    harm: _Entry = _asked("The harm of failure", "What could happen if it is wrong?")


class DataCard(Section):
    source: _Entry = _asked("Source", "Where are the cases from, and how were they sampled?")
    authorisation: _Entry = _asked("Authorisation", "The consent, licence or agreement.")
    ethics: _Entry = _asked("Ethics approval", "The board and its reference, or the waiver.")
    inclusion: _Entry = _asked("Inclusion", "Which cases were eligible?")
    exclusion: _Entry = _asked("Exclusion", "Which were left out before the import?")
    period: _Entry = _asked("Period", "The dates of the oldest and newest cases.")
    missingness: _Entry = _asked("Missing data", "What is missing, and what was done about it?")
    contamination: _Entry = _asked(
        "Checks for contamination", "How did you check that no model was trained on these cases?"
    )


class TaskCard(Section):
    information: _Entry = _asked("Information given", "What was given with each case?")
    tools: _Entry = _asked("Tools allowed", "Such as search, a calculator, or none.")
    stopping_rule: _Entry = _asked("When an answer ends", "Such as one reply, or ten questions.")


class CardsSection(Section):
    purpose: PurposeCard = Field(PurposeCard(), title="Purpose")
    data: DataCard = Field(DataCard(), title="Data")
    task: TaskCard = Field(TaskCard(), title="Task")


class RegistrationSection(Section):
    sample_size: Annotated[int, Field(ge=1, le=10_000_000)] | None = Field(
        None, title="Sample size", description="In cases."
    )
    sample_size_reason: _Entry = _asked("Why this sample size", "Such as the power that it gives.")
    comparisons: _Entry = _asked("Comparisons", "Such as “each model against the clinicians”.")
    exclusion_rules: _Entry = _asked(
        "Exclusion rules", "When will a reviewer, an answer or an item be left out?"
    )
    stopping_rule: _Entry = _asked("Stopping rule", "When will the study end, or end early?")


CARDS: dict[str, type[Section]] = {"purpose": PurposeCard, "data": DataCard, "task": TaskCard}
