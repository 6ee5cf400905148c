import pytest

from annotate.errors import Refusal
from cases import key
from cases.protocol import SystemFacts
from reviews.protocol.document import load_protocol, template_names
from reviews.setup.additions import add_answers
from reviews.setup.giveaways import refuse_giveaways
from reviews.setup.system_facts import describe
from tests.support.studies import amend_with, answer_file, open_study

pytestmark = pytest.mark.django_db
SYSTEMS = ("acme-med-70b-unreleased", "gpt-4o", "physician")


@pytest.mark.parametrize(
    ("sections", "where"),
    [
        ({"study": {"title": "GPT-4o against physicians"}}, "title"),
        ({"study": {"instructions": "One of them is by Acme."}}, "instructions"),
        ({"panel": {"consent": "I rate acme-med-70b-unreleased."}}, "consent text"),
        ({"training": {"instructions": "Do not favour ChatGPT."}}, "training"),
    ],
)
def test_what_reviewers_read_names_no_system(sections, where):
    with pytest.raises(Refusal, match=f"name in the study’s {where}") as refusal:
        open_study(answer_file(1, SYSTEMS), **sections)
    assert "acme" not in str(refusal.value).lower()
    with pytest.raises(Refusal, match=where):
        amend_with(open_study(answer_file(1, SYSTEMS)), **sections)


def test_nor_can_a_system_join_that_the_title_names():
    study = open_study(answer_file(1, SYSTEMS[1:]), study={"title": "Physicians and Acme"})
    with pytest.raises(Refusal, match="title"):
        add_answers(study, None, answer_file(1, (*SYSTEMS[1:], SYSTEMS[0])))
    assert key.names_to_remove(study) == SYSTEMS[1:]


def test_ordinary_words_as_names_block_no_template():
    for names in (
        ("Concise", "Detailed", "Reasoning", "Clinicians"),
        ("A", "Model 1", "Expert", "AI"),
    ):
        study = open_study(answer_file(1, names))
        for template in template_names():
            refuse_giveaways(study, load_protocol(template).protocol)


def test_a_reference_that_is_a_system_s_answer_is_not_shown():
    def file_with(reference):
        return answer_file(1, texts={(0, 0): reference}, fields={0: {"reference": reference}})

    long = "Rest the ankle, keep it raised, and see a doctor today if you cannot take four steps."
    with pytest.raises(Refusal, match="would give it away"):
        open_study(file_with(long), form={"show_reference": True})
    assert open_study(file_with(long)).launched_at
    assert open_study(file_with("A sprain"), form={"show_reference": True}).launched_at


def test_a_version_that_is_declared_after_the_launch_may_not_stand_in_the_title():
    study = open_study(answer_file(1, SYSTEMS), study={"title": "The Zyntra-7B trial"})
    with pytest.raises(Refusal, match="study’s title"):
        describe(study, None, {SYSTEMS[0]: SystemFacts(version="zyntra-7b")})
    assert not key.sealed_systems(study)[SYSTEMS[0]].version
