"""The promises of blinding, on published answers from many vendors."""

import json
import re
from dataclasses import replace

import pytest

from cases.leak_audit.auditing import audit
from cases.leak_audit.markers import markers_shown, telltales
from cases.leak_audit.values import Sample
from cases.normalise.pipeline import normalise
from cases.normalise.values import Options, Own

FILES = [
    "health-answers/answers.jsonl",
    "health-answers/differential-diagnosis.jsonl",
    "health-answers/clinician-written-prompts.jsonl",
    "general-answers/answers.jsonl",
]
MAX_CASES = 200  # The benchmark runs the largest file whole.


@pytest.mark.parametrize("style", ["uniform", "plain"])
@pytest.mark.parametrize("name", FILES)
def test_blinding_holds(shared, name, style):
    with (shared / "data" / name).open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    cases = set(list(dict.fromkeys(row["case_id"] for row in rows))[:MAX_CASES])
    rows = [row for row in rows if row["case_id"] in cases]
    options = Options(style, tuple({row["system"] for row in rows}))

    samples, holds, markers = [], [], []
    for row in rows:
        result = normalise(row["answer"], replace(options, own=Own((row["system"],))))
        markers.append((row["system"], markers_shown(result, row["question"])))
        holds += result.holds
        if not result.holds:
            # Two questions drawn from one Cochrane review are one case.
            case = re.sub(r"^(CD\d+)-.*", r"\1", row["case_id"])
            samples.append(Sample(case, row["system"], row["answer"], result.parts[-1].markdown))
    assert [hold for hold in holds if "meaning" in hold] == []
    assert telltales(markers) == []
    assert len(samples) > 0.98 * len(rows)

    leaks = audit(samples)
    markup = next(cue for cue in leaks.cues if cue.name == "markup")
    assert markup.before.value > leaks.chance + 0.2
    assert markup.after.value <= leaks.chance + 0.05
    assert style == "uniform" or leaks.layout_beyond_length <= 0.05
