import json
from dataclasses import replace

import pytest
from django.core.management import call_command

from annotate.errors import Refusal
from cases.blinding import decisions
from cases.blinding.inspection import check_blinding
from cases.leak_audit.markers import markers_shown, telltales
from cases.models import Answer
from cases.normalise.pipeline import normalise
from cases.normalise.values import Options
from reviews.batches.stock import stock_of
from reviews.models import Item
from reviews.setup.additions import add_answers
from tests.support.studies import amend_with, answer_file, key_holder, open_study, sign_in, sweep

pytestmark = pytest.mark.django_db
DEBRIS = [
    "⟦Rest for {n} days.⟧",
    "@@Rest for {n} days.@@",
    "Rest for {n} days. <|fin_{n}|>",
    "Rest for {n} days. [DONE]",
    "Rest ◆ for {n} days.",
    "Rest for {n} days. [doc:{n}]",
    "Rest for {n} days. step{n}hit3",
    "Rest for {n} days. end_of_reply",
    "Rest for {n} days. ;;",
    "Rest for {n} days. [[Doc {n}]]",
    "Rest for {n} days. (ref:{n})",
]


def marked(shape="Rest ◆ for {n} days.", cases=4, among=None):
    return answer_file(cases, texts={(n, 0): shape.format(n=n) for n in among or range(cases)})


def released():
    return [a.released.markdown("final") for a in Answer.objects.filter(state="ready")]


@pytest.mark.parametrize("shape", DEBRIS)
def test_new_debris_is_named_and_can_be_removed(shape):
    texts = [("x", shape.format(n=n)) for n in range(3)] + [("y", "Rest for 2 days.")] * 3
    found = telltales((s, markers_shown(normalise(text, Options()), "")) for s, text in texts)
    cleaned = normalise(shape.format(n=5), Options(markers=tuple(f.marker for f in found)))
    assert (cleaned.parts[-1].markdown, cleaned.holds) == ("Rest for 5 days.", ())


def test_ordinary_writing_and_the_case_s_own_signs_are_no_markers():
    text = '## Dose\n\n- **HbA1c** ≥ 7% (53 mmol/mol) → "treat" at 38 °C\n\n| a |\n|---|\n| 1 ♀ |'
    for style in ("uniform", "plain", "verbatim"):
        assert markers_shown(normalise(text, Options(style)), "A 40-year-old ♀ patient") == set()


@pytest.mark.parametrize(
    ("own", "rest", "each", "is_found"),
    [(2, 0, 2, False), (3, 0, 3, True), (11, 2, 20, True), (10, 0, 20, False), (20, 3, 20, False)],
)
def test_it_takes_most_of_one_system_and_hardly_any_of_the_rest(own, rest, each, is_found):
    rows = [(s, ["§"] * (n < k)) for s, k in (("x", own), ("y", rest)) for n in range(each)]
    assert bool(telltales(rows)) == is_found


@pytest.mark.parametrize("button", [{}, {"keep": ""}])
def test_the_first_batch_waits_for_the_key_holder(button):
    study = open_study(marked())
    assert (Item.objects.count(), stock_of(study).held) == (0, 4)
    client, address = sign_in(key_holder(study)), f"/studies/{study.slug}/blinding/"
    assert "“◆” stands in 4 of 4 answers of one system, and in 0 of 4" in client.get(address).text
    client.post(f"{address}markers/", {"marker": "◆"} | button)
    sweep()
    assert len(stock_of(study).ready) == 4
    assert sum("◆" in text for text in released()) == 4 * bool(button)
    assert check_blinding(key_holder(study)).markers == []


def test_editing_some_answers_does_not_release_the_rest():
    study = open_study(marked())
    for answer in Answer.objects.filter(state="held")[:3]:
        text = answer.latest.markdown("final").replace("◆", "")
        decisions.edit_answer(key_holder(study), answer.pk, answer.latest_id, text, "A marker.")
    sweep()
    assert stock_of(study).held == 1


def test_debris_in_a_later_file_is_found_among_many_clean_answers():
    study = open_study(answer_file(10))
    file = marked(cases=14, among=range(10, 14))
    add_answers(study, None, replace(file, cases=file.cases[10:], answers=file.answers[20:]))
    sweep()
    assert (stock_of(study).held, stock_of(study).ready) == (4, {})


def test_a_verbatim_study_is_held_too_and_can_only_release():
    study = open_study(marked(), blinding={"style": "verbatim"})
    assert stock_of(study).held == 4
    with pytest.raises(Refusal, match="verbatim"):
        decisions.decide_on_marker(key_holder(study), "◆", remove=True)


def test_a_wrapper_inside_a_token_goes_too():
    options = Options(markers=("[DONE]", "…/]", "@@…"))
    assert (
        normalise("@@Rest for 2 days./] [DONE]", options).parts[-1].markdown == "Rest for 2 days."
    )


@pytest.mark.parametrize(
    ("choice", "written", "with_it"), [("hold", 4, 0), ("remove", 8, 0), ("keep", 8, 4)]
)
def test_the_command_names_the_marker(tmp_path, capsys, choice, written, with_it):
    rows = [
        {"case_id": a.case, "question": f"{a.case}?", "system": a.system, "answer": a.text}
        for a in marked().answers
    ]
    given, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    given.write_text("\n".join(map(json.dumps, rows)))
    call_command(
        "blind", str(given), "--out", str(out), *["--markers", choice] * (choice != "hold")
    )
    assert "“◆” stands in 4 of 4" in capsys.readouterr().out
    assert (out.read_text().count("\n"), out.read_text().count("◆")) == (written, with_it)


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_marker_in_reasoning_counts_where_reviewers_read_that(is_shown):
    file = marked("<think>It ◆ is mild.</think>Rest for {n} days.")
    study = open_study(file, form={"show_reasoning": is_shown})
    assert stock_of(study).held == 4 * is_shown
    if is_shown:
        decisions.decide_on_marker(key_holder(study), "◆", remove=True)
        sweep()
        assert len(stock_of(study).ready) == 4
        assert "◆" not in str([answer.released.parts for answer in Answer.objects.all()])


def test_an_amendment_that_shows_reasoning_has_its_markers_looked_for():
    study = open_study(marked("<think>It ◆ is mild.</think>Rest for {n} days."))
    sweep()
    amend_with(study, "To judge it.", form={"show_reasoning": True})
    sweep()
    assert Answer.objects.filter(recalled=True).count() == 4
