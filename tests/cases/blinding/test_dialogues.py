"""Structured material, from the file to the database and the key holder's page."""

import json

import pytest
from django.core.management import call_command

from annotate.errors import Refusal
from cases.blinding import decisions, runs
from cases.blinding.inspection import preview_rule, side_by_side
from cases.models import Answer
from cases.storing.new_study import digest_of
from cases.storing.novelty import unknown_part
from tests.cases.importing.files import Folder
from tests.support.studies import key_holder, open_study, sign_in, sweep

pytestmark = pytest.mark.django_db
MATERIAL = {
    "facts": {"Pulse": 72},
    "guideline": "Use an emollient.",
    "criteria": [{"criterion": "Asks about soap", "points": 2}, "Is kind"],
}


def lines(cases=1, **material):
    return "\n".join(
        json.dumps(
            {"case_id": case, "question": f"Rash {case}?", "system": system, **material}
            | {
                "answer": [
                    {"role": "system", "content": "SECRET-PROMPT"},
                    {"role": "assistant", "content": asks},
                    {"role": "user", "content": "For 3 days."},
                    {"role": "result", "name": "Swab", "content": "Clear", "status": "simulated"},
                    {"role": "assistant", "content": "It is eczema."},
                ]
            }
        )
        for case in range(cases)
        for system, asks in (("Zyntra", "Since **when** exactly?"), ("Quorvex", "How long?"))
    )


@pytest.fixture
def read(tmp_path):
    return lambda *cases, **material: Folder(tmp_path).read(lines(*cases, **material), ".jsonl")


@pytest.fixture
def study(read):
    return open_study(read(**MATERIAL))


@pytest.fixture
def answer(study):
    return next(a for a in Answer.objects.all() if "when" in a.released.markdown("clinician"))


def test_the_material_is_stored(answer):
    html = [part.pop("html") for part in answer.released.parts]
    assert html[1:3] == ["<p>For 3 days.</p>\n", "<p>Clear</p>\n"]
    assert answer.released.parts == [
        {"kind": "clinician", "markdown": "Since when exactly?", "label": "", "status": ""},
        {"kind": "patient", "markdown": "For 3 days.", "label": "", "status": ""},
        {"kind": "result", "markdown": "Clear", "label": "Swab", "status": "simulated"},
        {"kind": "final", "markdown": "It is eczema.", "label": "", "status": ""},
    ]
    case = answer.case
    assert case.parts == [
        {"kind": "fact", "markdown": "72", "label": "Pulse", "status": "observed"}
    ]
    assert case.criteria == [
        {"text": "Asks about soap", "points": 2, "axis": ""},
        {"text": "Is kind", "points": None, "axis": ""},
    ]
    assert (case.guideline, case.fields, answer.released.words) == ("Use an emollient.", {}, 6)


def test_the_key_holder_sees_every_turn(study, answer):
    holder = key_holder(study)
    page = sign_in(holder).get(f"/studies/{study.slug}/blinding/answers/{answer.pk}/").text
    for shown in ("<del>**</del>", "<p>For 3 days.</p>", "Swab</strong> (simulated)", "Pulse"):
        assert shown in page
    assert "SECRET-PROMPT" not in page
    assert preview_rule(holder, "exactly", "").answers == 1


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (" exactly", "", None),
        ("3 days", "8 days", "“3” became “8”"),
        ("simulated", "observed", "at turn 3, result simulated became result observed"),
        ("[[patient]]\n", "", "at turn 2, patient became nothing"),
    ],
)
def test_an_edit_of_any_turn_is_guarded(study, answer, old, new, change):
    holder = key_holder(study)
    text = side_by_side(holder, answer.pk).editable.replace(old, new)
    decisions.edit_answer(holder, answer.pk, answer.latest_id, text, "A tell.")
    sweep()
    answer.refresh_from_db()
    assert answer.latest.holds == (
        [f"The edit may change the meaning: {change}."] if change else []
    )
    assert answer.released.markdown("clinician") == (
        "Since when exactly?" if change else "Since when?"
    )


def test_an_edit_that_breaks_the_transcript_is_refused_and_not_kept(study, answer):
    client = sign_in(key_holder(study))
    edit = {
        "action": "edit",
        "edit-version": answer.latest_id,
        "edit-text": "Hi",
        "edit-reason": "A",
    }
    page = client.post(f"/studies/{study.slug}/blinding/answers/{answer.pk}/", edit).text
    assert "Begin with the heading of a turn" in page
    decisions.add_rule(key_holder(study), "exactly", "was it")
    sweep()
    assert Answer.objects.get(pk=answer.pk).released.markdown("clinician") == "Since when was it?"


def test_the_leak_audit_finds_a_tell_that_is_only_in_an_early_turn(read):
    study = open_study(read(20))
    sweep()
    cues = {cue["name"]: cue for cue in runs.newest_run(study).leak_audit["cues"]}
    assert (cues["markup"]["before"]["value"], cues["markup"]["after"]["value"]) == (1, 0.5)
    assert cues["words"]["after"]["value"] == 1


@pytest.mark.parametrize(
    "other", [{"facts": {"Pulse": 99}}, {"guideline": "No."}, {"criteria": "A"}]
)
def test_other_material_is_another_study_and_cannot_be_added(study, read, other):
    assert digest_of(read(**MATERIAL)) == study.source_digest != digest_of(read(**MATERIAL | other))
    with pytest.raises(Refusal, match=f"case 0 with (an)?other {next(iter(other))}"):
        unknown_part(study, read(**MATERIAL | other))


def test_a_later_file_may_repeat_or_omit_the_material(study, read):
    for new in (unknown_part(study, read(2, **MATERIAL)), unknown_part(study, read(2))):
        assert ([case.label for case in new.cases], len(new.answers)) == (["1"], 2)


def test_the_blind_command_writes_every_turn(tmp_path):
    (tmp_path / "in.jsonl").write_text(lines(**MATERIAL))
    call_command("blind", str(tmp_path / "in.jsonl"), "--out", str(tmp_path / "out.jsonl"))
    row = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert row["answer"] == (
        "[[clinician]]\nSince when exactly?\n\n[[patient]]\nFor 3 days.\n\n"
        "[[result, simulated: Swab]]\nClear\n\n[[final]]\nIt is eczema."
    )
    assert [part["kind"] for part in row["parts"]] == ["clinician", "patient", "result", "final"]
    assert (row["case_parts"][0]["label"], row["guideline"]) == ("Pulse", "Use an emollient.")
