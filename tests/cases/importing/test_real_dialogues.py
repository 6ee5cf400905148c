"""CRAFT-MD's dialogues and AgentClinic's findings, reshaped into answer files."""

import json

from cases.normalise.turns import normalise_answer
from cases.normalise.values import Options, Own


def test_craft_md_keeps_every_turn_and_none_is_held(shared, folder):
    rows = [["case_id", "question", "system", "answer"]]
    for path in sorted((shared / "data/transcripts/craft-md").glob("*/*.json")):
        case = json.loads(path.read_text())
        for trial in (key for key in case if key.startswith("trial_")):
            dialogue = case[trial]["multiturn_conversation"]
            rows.append([f"{path.stem} {trial}", case["case_vignette"], path.parent.name, dialogue])
    file = folder.read(rows, ".jsonl")
    assert len(file.answers) == 8 * 5 * 3
    for answer, (*_, dialogue) in zip(file.answers, rows[1:], strict=True):
        spoken = [turn for turn in dialogue if turn["role"] != "system"]
        assert [p.markdown.split() for p in answer.parts] == [t["content"].split() for t in spoken]
        blinded = normalise_answer(
            answer.parts, Options(system_names=file.systems, own=Own((answer.system,))), ""
        )
        assert [p.kind == "patient" for p in blinded.parts] == [t["role"] == "user" for t in spoken]
        assert blinded.holds == ()


def test_agentclinic_findings_become_facts(shared, folder):
    lines = (shared / "data/transcripts/agentclinic_medqa.jsonl").read_text().splitlines()
    cases = [json.loads(line)["OSCE_Examination"] for line in lines]
    rows = [[n, "Diagnosis?", case, "Aster", "Unsure."] for n, case in enumerate(cases)]
    file = folder.read([["case_id", "question", "facts", "system", "answer"], *rows], ".jsonl")
    facts = {part.label: part.markdown for part in file.cases[0].parts}
    assert len(file.cases) == 30
    assert facts["Physical Examination Findings / Vital Signs / Heart Rate"] == "72 bpm"
