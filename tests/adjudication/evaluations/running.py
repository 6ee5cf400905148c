"""A template's study, from a file to its report, by the product's own functions."""

import pytest

from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from cases.importing.pipeline import read_answers
from reviews.setup.launch import Team, draft_study, launch
from reviews.setup.templates import example_file
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.adjudication.report.counting import assert_counts_add_up
from tests.support.studies import (
    close,
    consent,
    finish,
    protocol_file,
    reviewers,
    sweep,
    systems_shown,
)


def drafted(template, path=None, team=None, **sections):
    file = read_answers(path or example_file(template))
    return draft_study(file, protocol_file(template, **sections), team or Team(), seed="test")


def opened(draft):
    study = launch(draft)
    sweep("reviews")
    consent(*reviewers(study))
    return study


def answering(rate):
    """`rate` takes the case's label, the system and the slot, and gives values by question."""

    def respond(assignment):
        given = rate(assignment.item.case.label, systems_shown(assignment)[0], assignment.slot)
        listed = {name: v if isinstance(v, list) else [v] for name, v in given.items()}
        return {f"a-{name}": list(map(str, values)) for name, values in listed.items()}

    return respond


def report_after(study, respond):
    finish(study, respond)
    assert not progress_of(study).unfinished
    close(study)
    assert_evidence_holds(study)
    assert_counts_add_up(report := compute_report(take_snapshot(study, None)))
    return report


def figures(table, column, *keys):
    """A column's values, by the system or by these other columns."""
    found = {}
    for row in table.rows:
        key = tuple(row[name] for name in keys) if keys else row["system"]
        found[key] = getattr(row[column], "value", row[column])
    return found


def near(values):
    return pytest.approx(values, abs=1e-9)


def measured(report):
    return {group.name for group in report.indicators if group.indicators}
