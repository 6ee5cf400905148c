"""New studies hide layout, unless their form rates it. Those that exist keep their style."""

import pytest

from reviews.protocol.document import load_protocol, read_protocol, template_names
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.drafting import copy_study, replace_protocol
from reviews.setup.launch import earlier_study
from tests.support.studies import answer_file, open_study


def test_only_templates_that_rate_presentation_keep_the_structure():
    styles = {name: load_protocol(name).protocol.blinding.style for name in template_names()}
    assert {name: style for name, style in styles.items() if style != "plain"} == {
        "lay": "uniform",
        "notes": "uniform",
    }


@pytest.mark.django_db
def test_a_file_that_names_no_style_leaves_a_study_its_own():
    study = open_study(blinding={"style": "uniform"})
    silent = protocol_text(study).replace('style = "uniform"\n', "")
    assert read_protocol(silent, "file").protocol.blinding.style == "plain"
    assert earlier_study(answer_file(), read_protocol(silent, "file")) == study

    draft = copy_study(study, None).study
    replace_protocol(draft, None, silent)
    amend(study, None, silent.replace("interim_looks = false", "interim_looks = true"), "Safety")
    for kept in (study, draft):
        kept.refresh_from_db()
        assert kept.protocol["blinding"]["style"] == "uniform"
