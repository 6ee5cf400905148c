from dataclasses import replace

import pytest

from adjudication.snapshot import build
from adjudication.snapshot.numbering import Numbering
from annotate.audit.models import AuditEntry
from cases import key
from cases.models import Answer
from tests.support.studies import SYSTEMS, answer_file, close, open_study

pytestmark = pytest.mark.django_db


def test_an_id_keeps_the_number_of_its_first_appearance():
    numbering = Numbering()
    assert numbering.numbers([70, 5, 70]) == {70: 1, 5: 2}
    assert numbering.numbers([9, 5]) == {9: 3, 5: 2}
    numbering.close()


def test_parts_hold_only_their_own_answers_and_share_groups_and_one_disclosure(monkeypatch):
    monkeypatch.setattr(build, "_ITEMS_AT_ONCE", 1)
    file = answer_file(2, SYSTEMS[:3])
    study = open_study(replace(file, cases=tuple(replace(c, group="one") for c in file.cases)))
    close(study)
    disclosures = AuditEntry.objects.filter(action="key.names_shown")
    before = disclosures.count()
    with build.snapshot_in_parts(study, None) as reading:
        parts = list(reading)
    assert disclosures.count() == before + 1
    assert [len(part.answers) for part in parts] == [2] * 6
    assert len({item.group for part in parts for item in part.items}) == 1
    named = {(row.answer, row.case, row.system) for part in parts for row in part.answers}
    assert sorted(name for name, *_ in named) == [f"answer-{n}" for n in range(1, 7)]
    assert {row[1:] for row in named} == {(c.label, s) for c in file.cases for s in SYSTEMS[:3]}


def test_a_disclosure_shows_nothing_of_an_open_study():
    closed, still_open = open_study(answer_file(1)), open_study(answer_file(2))
    close(closed)
    shown, hidden = (key.disclose_for_results(study, None) for study in (closed, still_open))
    everything = Answer.objects.all()
    own = set(everything.filter(case__study=closed).values_list("pk", flat=True))
    assert set(shown.systems(everything)) == own
    assert not hidden.systems(everything)
    assert not hidden.measures(everything)
    assert not hidden.guess_options()
