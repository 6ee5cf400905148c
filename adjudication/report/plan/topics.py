"""The analyses that one protocol plans, in words. The launch page and the report both say them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from adjudication.report.plan.changes import Document
from annotate.wording import counted
from reviews.protocol.design import AIMS

_PAIRS = {
    "all": "every pair of a case’s answers",
    "baseline": "each answer beside the baseline’s",
    "sample": "a balanced sample of the pairs of a case’s answers",
}


@dataclass(frozen=True)
class Topic:
    title: str
    settings: tuple[str, ...]  # by which an amendment changes it
    # Empty if a plan should state it and does not. None if the study does without it.
    words: Callable[[Document], str | None]
    in_figures: bool = False  # The report computes with it as it last stood.


def quoted(labels: Iterable[str]) -> str:
    return ", ".join(f"“{label}”" for label in labels)


def primary_questions(protocol: Document) -> dict[str, str]:
    """Their labels, by name."""
    return {q["name"]: q["label"] for q in protocol["form"]["questions"] if q["primary"]}


def _endpoint(protocol: Document) -> str:
    if protocol["form"]["case_alone"]:
        return "None: the panel writes a reference standard, and no system is compared."
    exam = "The exam, scored against its key. " * bool(protocol["exam"]["question"])
    return (exam + quoted(primary_questions(protocol).values())).strip()


def _comparisons(protocol: Document) -> str | None:
    stated: str = protocol["registration"]["comparisons"]
    return stated or (None if protocol["form"]["case_alone"] or protocol.get("design") else "")


def _pairs(protocol: Document) -> str | None:
    if protocol["form"]["kind"] != "pairwise" or protocol.get("design"):
        return None
    return f"Reviewers see {_PAIRS[protocol['planning']['pairs']]}."


def _sample_size(protocol: Document) -> str | None:
    size = protocol["registration"]["sample_size"]
    return counted(size, "case") if size else None if protocol.get("design") else ""


def _registered(title: str, setting: str, by_an_aim: str | None = "") -> Topic:
    def words(protocol: Document) -> str | None:
        return str(protocol["registration"][setting]) or (
            by_an_aim if protocol.get("design") else ""
        )

    return Topic(title, (f"registration.{setting}",), words)


def _aim(protocol: Document) -> str | None:
    return AIMS[design["aim"]] if (design := protocol.get("design")) else None


def _asked(protocol: Document, names: Iterable[str]) -> dict[str, Document]:
    wanted = set(names)
    return {q["name"]: q for q in protocol["form"]["questions"] if q["name"] in wanted}


def _by_question(title: str, setting: str, shown: Callable[[Document, float], str]) -> Topic:
    def words(protocol: Document) -> str | None:
        values = protocol["analysis"][setting]
        asked = _asked(protocol, values).items()
        return "\n".join(f"“{q['label']}”: {shown(q, values[name])}" for name, q in asked) or None

    return Topic(title, (f"analysis.{setting}",), words, in_figures=True)


def _margin(question: Document, margin: float) -> str:
    if question["type"] == "yes_no":
        return f"{100 * margin:.10g} percentage points"
    return f"{margin:.10g} {question['unit'] or 'on its scale'}"


def _good_from(question: Document, point: float) -> str:
    return f"“{question['options'][int(point) - 1]}” or better"


def _tolerance(protocol: Document) -> str | None:
    if share := protocol["analysis"]["harm_tolerance"]:
        return f"Severe harm in at most {100 * share:.10g}% of cases"
    return "" if any(q["type"] == "harm" for q in protocol["form"]["questions"]) else None


def _labels(protocol: Document, names: Iterable[str]) -> str | None:
    return quoted(q["label"] for q in _asked(protocol, names).values()) or None


def _passes(protocol: Document) -> str | None:
    labels = _labels(protocol, protocol["analysis"]["passes"])
    return labels and f"An answer must be good on {labels}"


def _marks(protocol: Document) -> str | None:
    if not (exam := protocol["exam"])["question"]:
        return None
    marks = ", ".join(f"{name} {exam[name]:.10g}" for name in ("right", "wrong", "blank"))
    scored = exam["scored_questions"]
    return marks.capitalize() + (f"; {counted(scored, 'question')} scored" if scored else "")


def _prices(protocol: Document) -> str | None:
    if not (prices := protocol["analysis"]["prices"]):
        return None
    listed = counted(len(prices["tests"]), "price")
    return f"{listed} in {prices['currency']}, for {prices['region']}, as of {prices['date']}"


# A primary question's wording counts too, so its amendments are found from the questions' rows.
ENDPOINT = Topic("Primary endpoint", (), _endpoint)
COMPARISONS = Topic("Comparisons", ("registration.comparisons",), _comparisons)
SAMPLE_SIZE = Topic("Sample size", ("registration.sample_size",), _sample_size)
SIZE_REASON = _registered("Why this sample size", "sample_size_reason", None)
EXCLUSIONS = _registered("Exclusion rules", "exclusion_rules")
STOPPING = _registered(
    "Stopping rule",
    "stopping_rule",
    "At the first look that decides the aim, or shows it to be out of reach.",
)
TOPICS = (
    Topic("Aim", ("design",), _aim),
    ENDPOINT,
    COMPARISONS,
    Topic("Pairs", ("planning.pairs",), _pairs),
    SAMPLE_SIZE,
    SIZE_REASON,
    Topic("Subgroups", ("analysis.subgroups",), lambda p: quoted(p["analysis"]["subgroups"])),
    _by_question("Non-inferiority margins", "margins", _margin),
    Topic("Harm tolerance", ("analysis.harm_tolerance",), _tolerance, in_figures=True),
    _by_question("Weights", "weights", lambda _, weight: f"{weight:.10g}"),
    _by_question("What counts as good", "good_from", _good_from),
    Topic("Passing", ("analysis.passes",), _passes, in_figures=True),
    Topic("Exam marks", ("exam",), _marks, in_figures=True),
    Topic(
        "Sources of harm",
        ("analysis.harm_source",),
        lambda p: _labels(p, [p["analysis"]["harm_source"]]),
        in_figures=True,
    ),
    Topic(
        "Measures of reasoning",
        ("analysis.reasoning",),
        lambda p: _labels(p, (p["analysis"]["reasoning"] or {}).values()),
        in_figures=True,
    ),
    Topic("Prices of tests", ("analysis.prices",), _prices, in_figures=True),
    EXCLUSIONS,
    STOPPING,
)


def planned_in(protocol: Document) -> dict[Topic, str]:
    return {topic: words for topic in TOPICS if (words := topic.words(protocol)) is not None}
