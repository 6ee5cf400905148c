"""Checking a bundle, from its digests up to its figures. It needs no database."""

from collections.abc import Collection, Iterator
from pathlib import Path

from adjudication.evidence.checks.committed import check_key, check_plan
from adjudication.evidence.checks.figures import (
    check_derived_files,
    check_description,
    check_report,
)
from adjudication.evidence.checks.locked import check_closing_facts
from adjudication.evidence.checks.looks import check_looks
from adjudication.evidence.checks.panel import check_panel
from adjudication.evidence.checks.reviews import check_lines, check_ratings
from adjudication.evidence.checks.trail import check_chain, check_deposits, check_records
from adjudication.evidence.checks.verdicts import check_verdicts
from adjudication.evidence.contents import Evidence, Render
from adjudication.evidence.package import Differs, open_package
from adjudication.stats.economy import collector_paused

# Each may rely on those before it.
CHECKS = (
    *(check_chain, check_records, check_plan, check_key),
    *(check_lines, check_ratings, check_verdicts, check_closing_facts, check_panel),
)
_MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def verify(path: Path, render: Render, deposited: Collection[str] = ()) -> Iterator[str]:
    """Says what each check found, until one raises `Differs`."""
    try:
        with open_package(path) as package, collector_paused():
            package.check_digests()
            yield f"Each of its {len(package.names) - 1} files has its digest."
            evidence = Evidence.read(package)
            if evidence.snapshot.study.simulated:
                yield "The study is a simulation: a program made its reviews."
            yield from (check(evidence) for check in CHECKS)
            yield from check_looks(evidence)
            check_description(evidence, package)
            yield check_derived_files(evidence, package)
            yield from check_report(evidence, package, render)
            package.check_resources()
            yield check_deposits(evidence, deposited)
    except _MISSHAPEN as error:
        cause = " ".join(str(error).split())[:200]
        raise Differs(
            f"Its files do not have the shape of a bundle's ({type(error).__name__}: {cause!r})."
        ) from error
