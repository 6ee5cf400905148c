"""Which results share a row of the map, and which are out of date for which."""

from datetime import UTC, date, datetime

import pytest

from adjudication.evidence_map import findings
from adjudication.evidence_map.grid import map_of
from adjudication.evidence_map.versions import MappedStudy, Result

NOTES, ADVICE = "Clinical Note Generation", "Clinical Decision Support"
system = findings.Tested


def result(day, tested, purpose=NOTES, *, simulated=False, rung="", **found):
    at = datetime(2026, 1, day, tzinfo=UTC)
    study = MappedStudy(f"s{day}", "A study", simulated, at, at, purpose, rung, restated=False)
    return Result(study, findings.Finding(tested, "Good?", 10, **found))


def filled(*results):
    return [
        (version.label, cell.purpose, cell.status, [each.study.slug for each in cell.results])
        for version, cells in map_of(results).rows
        for cell in cells
        if cell.status != "untested"
    ]


def test_a_stated_version_is_one_snapshot_on_any_day_and_its_studies_stand_newest_first():
    early, late = (system("A", version="1", answered_on=date(2025, m, 1)) for m in (1, 6))
    assert filled(result(1, early), result(2, late)) == [("A (1)", NOTES, "tested", ["s2", "s1"])]


@pytest.mark.parametrize(
    "facts", [{"version": "2"}, {"prompt_digest": "ab"}, {"temperature": 0}, {"tools": "Search"}]
)
def test_any_other_stated_fact_makes_a_later_snapshot(facts):
    old, new = system("A", version="1"), system("A", **{"version": "1"} | facts)
    found = filled(result(1, old), result(2, new, ADVICE))
    assert [row[2:] for row in found] == [
        *(("tested", ["s2"]), ("out_of_date", ["s1"]), ("tested", ["s1"]))
    ]
    assert found[0][0] != found[2][0]


def test_the_date_of_the_answers_orders_snapshots_and_not_that_of_the_study():
    old, new = (system("A", answered_on=date(2025, month, 1)) for month in (1, 6))
    assert ("A (1 June 2025)", ADVICE, "out_of_date", ["s2"]) in filled(
        result(1, new), result(2, old, ADVICE)
    )


@pytest.mark.parametrize(
    "earlier",
    [
        result(1, system("A")),
        result(1, system("B", version="1")),
        result(1, system("A", version="1"), simulated=True),
        result(1, system("A", version="2"), simulated=True),
        result(1, system("A", version="1"), ""),
    ],
)
def test_nothing_is_carried_over_on_a_guess(earlier):
    found = filled(earlier, result(2, system("A", version="2"), ADVICE))
    assert [row[2] for row in found] == ["tested", "tested"]
    assert len(map_of([earlier, result(2, system("A", version="2"))]).rows) == 2


def test_rounds_make_a_line_even_if_one_goes_back_to_an_old_version():
    a, b, c = map(system, "ABC")
    line = [result(1, a, ADVICE), result(2, b, replaces=a), result(3, c, replaces=b)]
    assert filled(*line)[0] == ("C", ADVICE, "out_of_date", ["s1"])
    assert [each.label for each, _ in map_of([*line, result(4, a, replaces=c)]).rows] == [*"ACB"]


def test_a_model_is_no_later_version_of_clinicians():
    people = system("Doctors", kind="clinician")
    found = filled(result(1, people, ADVICE), result(2, system("A"), replaces=people))
    assert [row[2] for row in found] == ["tested", "tested"]


def test_a_rung_is_inferred_only_from_encounters_and_never_above_what_was_stated():
    assert result(1, system("A")).rung == ""
    assert result(1, system("A"), ran_encounters=True).rung == "encounters"
    assert result(1, system("A"), rung="static", ran_encounters=True).rung == "static"
