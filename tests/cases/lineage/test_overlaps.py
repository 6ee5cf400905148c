import json
import re
from itertools import combinations, pairwise
from random import Random

import pytest

from annotate.errors import Refusal
from cases.importing.pipeline import read_answers
from cases.lineage.overlaps import CaseToCheck, find_overlaps
from cases.lineage.similarity import alike_sets

STORY = (
    "A man of 54 has had pain in the chest for two hours. It spreads to his left arm and jaw, and "
    "he is pale and sweating. He smokes, and takes metformin. What should be done first?"
)
OTHER = "A girl of six has a barking cough at night, and a hoarse voice. What is the likely cause?"


def found(*entries):
    overlaps = find_overlaps([CaseToCheck(*entry) for entry in entries])
    return [(o.kind, o.across_splits, sorted(label for label, _ in o.cases)) for o in overlaps]


def test_a_patient_or_a_text_in_two_splits_comes_before_one_that_is_there_twice():
    assert found(
        ("a", "P1", "development", "One."),
        ("b", "p1", "development", OTHER),
        ("c", "P2", "development", STORY),
        ("d", "", "hidden", STORY.upper().replace("54", "55")),
    ) == [("text", True, ["c", "d"]), ("patient", False, ["a", "b"])]


def test_runs_variants_levels_and_other_images_are_no_overlap():
    own = ("a", "a (run 2)", "a (variant es)", "a (level 1)")
    assert not found(*((label, "P1", "", STORY) for label in own))
    assert not found(("a", "", "", "What is it?", "x-ray"), ("b", "", "", "What is it?", "rash"))


def test_the_search_finds_what_comparing_every_pair_finds_in_real_questions(shared):
    lines = (shared / "data/health-answers/answers.jsonl").read_text("utf-8").splitlines()
    texts = [text for line in lines if (text := json.loads(line)["answer"]).isascii()]
    texts, chance = [text for text in texts if len(text.split()) > 20][:150], Random(1)
    for text in texts[:60]:
        words = text.split()
        for place in chance.sample(range(len(words)), len(words) // 15):
            words[place] = "changed"
        texts.append(" ".join(words))
    grams = [set(pairwise(re.findall(r"[a-z0-9]+", text.lower()))) for text in texts]
    expected = {
        (i, j)
        for i, j in combinations(range(len(texts)), 2)
        if len(grams[i] & grams[j]) >= 0.7 * len(grams[i] | grams[j])
    }
    assert len(expected) >= 55
    assert {pair for each in alike_sets(texts) for pair in combinations(each, 2)} == expected


def read(tmp_path, text):
    (path := tmp_path / "cases.csv").write_text(text, "utf-8")
    return {case.label: case for case in read_answers(path).cases}


def test_a_file_gives_splits_as_people_spell_them_and_one_group_to_each_patient(tmp_path):
    cases = read(
        tmp_path,
        "Case,Patient ID,Partición,Question,System,Answer\n"
        "1,7,Test set,Why?,A,So.\n2,7.0,dev,How?,A,So.\n"
        "3,8,Validação,Who?,A,So.\n4,9,,When?,A,So.\n",
    )
    splits = [case.fields.get("split") for case in cases.values()]
    assert splits == ["hidden", "development", "validation", None]
    assert [case.patient for case in cases.values()] == ["7", "7", "8", "9"]
    assert cases["1"].group == cases["2"].group != cases["3"].group


@pytest.mark.parametrize(
    ("second", "says"), [("1,dev", "in two splits"), ("2,hiden", "“hiden”, is not development")]
)
def test_a_doubtful_split_is_refused_and_never_dropped(tmp_path, second, says):
    with pytest.raises(Refusal, match=says.replace("“", ".").replace("”", ".")):
        read(tmp_path, f"case,split,question,system,answer\n1,hidden,Q?,A,So.\n{second},Q?,B,No.\n")
