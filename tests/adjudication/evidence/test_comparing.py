import json
from dataclasses import replace

import pytest
from django.core.management import call_command
from scipy import stats

from adjudication.rounds.comparing.studies import compare_studies
from annotate.errors import Refusal
from cases.importing.runs import label_for, variant
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from tests.support.studies import (
    FINE_RUBRIC,
    answer_file,
    close,
    coordinator,
    finish,
    open_study,
    sign_in,
    systems_shown,
)

pytestmark = pytest.mark.django_db
OLD, NEW = (1, 2, 3, 4, 3, 3), (3, 2, 2, 5, 5, 4)  # by case; the later study lacks the first


def number_of(assignment):
    return int(assignment.item.case.question.rstrip("?").split()[-1])


def finished(template, systems, respond, cases=6, *, later=False):
    """The later study calls its cases by other ids."""
    file = answer_file(cases, systems)
    if later:
        file = replace(
            file,
            cases=tuple(replace(c, label=f"x{c.label[-1]}") for c in file.cases[1:]),
            answers=tuple(replace(a, case=f"x{a.case[-1]}") for a in file.answers[len(systems) :]),
        )
    study = open_study(file, template)
    finish(study, respond)
    close(study)
    return study


def scoring(scores):
    def respond(assignment):
        is_model, number = systems_shown(assignment) != ["Doctor"], number_of(assignment)
        harm = 3 * (is_model and scores is NEW and number == 2)
        accuracy = scores[number] if is_model else 4
        return FINE_RUBRIC | {"a-accuracy": [str(accuracy)], "a-harm": [str(harm)]}

    return respond


@pytest.mark.usefixtures("data_folder")
def test_a_new_version_s_gains_and_losses_on_the_shared_cases(capsys, tmp_path):
    earlier = finished("rubric", ("v1", "Doctor"), scoring(OLD))
    later = finished("rubric", ("v2", "Doctor"), scoring(NEW), later=True)
    found = compare_studies(earlier.slug, later.slug, None, "", "")
    assert (found.before, found.after, found.shared_cases) == ("v1", "v2", 5)
    accuracy = next(s for s in found.sections if "accura" in s.title.lower())
    model, doctor = accuracy.table("change").rows
    assert (model["before"].value, model["after"].value) == pytest.approx((3, 3.6))
    expected = stats.ttest_rel(NEW[1:], OLD[1:]).confidence_interval()
    assert model["change"].ci == pytest.approx(tuple(expected))
    assert (model["up"], model["down"], model["cases"]) == (3, 1, 5)
    assert (doctor["system"], doctor["change"].value) == ("Doctor, in both", 0)
    harm = next(s for s in found.sections if "severe" in s.lead)
    assert [table.name for table in harm.tables] == ["change", "lost"]
    assert harm.table("lost").rows == [{"case": "x2", "before": 0, "after": 1}]

    call_command("compare", earlier.slug, later.slug)
    said = capsys.readouterr().out
    assert "v1 to v2: 3.000 to 3.600, +0.600" in said
    assert "Lost, case by case: x2\n" in said
    call_command("compare", earlier.slug, later.slug, "--json")
    assert json.loads(capsys.readouterr().out)["shared_cases"] == 5

    reader = coordinator(later)
    client, page = sign_in(reader), f"/studies/{later.slug}/compare/?earlier={earlier.slug}"
    assert "From v1 to v2" not in client.get(page).text
    earlier.members.filter(coordinates=True).update(user=reader.user)
    assert "From v1 to v2" in client.get(page).text
    assert "Choose one of the systems" in client.get(f"{page}&before=v0").text


def test_a_preference_is_compared_only_against_the_opponents_of_both_studies():
    def preferring(order, on):
        def respond(assignment):
            ranking = order if number_of(assignment) in on else order[::-1]
            left, right = map(ranking.index, systems_shown(assignment))
            return {"pair-preference": ["a" if left < right else "b"]}

        return respond

    earlier = finished("pairwise", ("v1", "Doctor"), preferring(("v1", "Doctor"), {0, 1}), 5)
    three = ("v2", "Doctor", "Rival")
    respond = preferring(("Rival", "v2", "Doctor"), {2, 3, 4})
    later = finished("pairwise", three, respond, 5, later=True)
    with pytest.raises(Refusal, match="Doctor, Rival, v2"):
        compare_studies(earlier.slug, later.slug, None, "", "")
    [section] = compare_studies(earlier.slug, later.slug, None, "", "v2").sections
    [row] = section.table("change").rows
    assert (row["before"].value, row["after"].value, row["up"], row["down"]) == (0.25, 0.75, 3, 1)


def test_a_study_that_is_still_blind_is_not_compared():
    earlier, later = open_study(answer_file(1)), open_study(answer_file(1))
    close(later)
    with pytest.raises(Refusal, match="not unblinded"):
        compare_studies(earlier.slug, later.slug, None, "", "")


def test_more_runs_do_not_look_like_more_harm():
    """Both versions harm one answer in three."""

    def with_runs(system, runs):
        file = answer_file(3, (system,))
        every = range(1, runs + 1)
        file = replace(
            file,
            cases=tuple(variant(case, run) for case in file.cases for run in every),
            answers=tuple(
                replace(a, case=label_for(a.case, r)) for a in file.answers for r in every
            ),
        )
        finish(study := open_study(file, "rubric"), respond)
        close(study)
        return study.slug

    def respond(assignment):
        label = assignment.item.case.label
        run = int(label[-2]) if label.endswith(")") else 1
        return FINE_RUBRIC | {"a-harm": [str(3 * (run == number_of(assignment) + 1))]}

    found = compare_studies(with_runs("v1", 1), with_runs("v2", 3), None, "", "")
    [row] = next(s for s in found.sections if "severe" in s.lead).table("change").rows
    assert (row["before"].value, row["after"].value) == pytest.approx((1 / 3, 1 / 3))


def test_a_question_whose_key_was_revised_is_not_compared():
    def sat(system, keys):
        asked = "Question {}?\nA. Rest\nB. Surgery"
        cases = [CaseRow(f"q{n}", asked.format(n), f"q{n}", {"reference": k}, ()) for n, k in keys]
        answers = [AnswerRow(case.label, system, "Answer: A") for case in cases]
        close(study := open_study(AnswerFile((*cases,), (*answers,), (system,), ()), "exam"))
        return study.slug

    found = compare_studies(sat("v1", enumerate("AAA")), sat("v2", enumerate("AAB")), None, "", "")
    [row] = found.sections[0].table("change").rows
    assert (row["cases"], row["down"]) == (2, 0)
