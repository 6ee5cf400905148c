"""FHIR tasks that state their expected value or write, scored beside the experts' verdict."""

from collections.abc import Iterator, Mapping

from adjudication.report.evaluations.figures import CASES, SYSTEM, Cell, Column, FigureTable
from adjudication.report.evaluations.rated import Rated, only
from cases.material.answer_file import Conduct


def task_tables(rated: Rated, conduct: Mapping[str, Conduct]) -> Iterator[FigureTable]:
    if not (scored := {a: each.as_expected for a, each in conduct.items() if each.as_expected}):
        return
    met = {answer: float(all(own.values())) for answer, own in scored.items()}
    systems = sorted({rated.system_of[answer] for answer in met})

    def shares(name: str, heading: str, values: Mapping[str, float]) -> dict[Column, list[Cell]]:
        found = rated.share(values) if values else {}
        return {Column(name, heading, "percent"): [found[s] for s in systems]} if found else {}

    def cases(answers: Mapping[str, float]) -> dict[Column, list[Cell]]:
        found = rated.share(answers)
        return {SYSTEM: [*systems], CASES: [found[system].cases for system in systems]}

    def counts(name: str, heading: str, answers: list[str]) -> dict[Column, list[Cell]]:
        own = ([a for a in answers if rated.system_of[a] == system] for system in systems)
        return {Column(name, heading, "count"): [*map(rated.count, own)]}

    def of(part: str) -> dict[str, float]:
        return {answer: float(own[part]) for answer, own in scored.items() if part in own}

    verdicts = only(rated.passes, met)
    yield FigureTable.of_columns(
        "tasks",
        "Tasks with an expected value or write",
        cases(met)
        | shares("as_expected", "All as expected", met)
        | shares("value", "The value", of("value"))
        | shares("write", "The writes", of("write"))
        | shares("by_experts", f"{rated.plan.pass_label}, by the experts", verdicts),
        "The value and the writes are each among the tasks that state one. A write that was not "
        "expected fails the task. Reviewers were not shown these scores.",
    )
    if differs := {answer: float(passes != met[answer]) for answer, passes in verdicts.items()}:
        apart = [answer for answer in differs if differs[answer]]
        yield FigureTable.of_columns(
            "tasks_disputed",
            "Where the score and the experts disagree",
            cases(differs)
            | shares("disagree", "Disagree", differs)
            | counts("only_score", "Passed only by the score", [a for a in apart if met[a]])
            | counts("only_experts", "Passed only by experts", [a for a in apart if not met[a]]),
            "Among the tasks on which the experts reached a verdict.",
        )
