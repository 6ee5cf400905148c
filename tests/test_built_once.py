import pytest
from django.db import transaction

from tests.annotate.operations.contents import everything
from tests.support.built_once import built_once
from tests.support.studies import answer_file, click, finish, open_study

pytestmark = pytest.mark.django_db


def test_a_copy_has_every_row_and_none_of_an_earlier_test_s_changes(settings):
    builds = []

    @built_once
    def study_of(cases):
        builds.append(cases)
        return open_study(answer_file(cases))

    def as_in_a_test(cases):
        with transaction.atomic():
            study = study_of(cases)
            found = study.slug, everything()
            finish(study, click("tie"))
            transaction.set_rollback(True)
        return found

    # Of three in a row, two fall within one minute.
    first, second, third = (as_in_a_test(1) for _ in range(3))
    assert second in (first, third)
    assert len(builds) < 3
    builds.clear()
    as_in_a_test(2)
    settings.TIME_ZONE = "Europe/Lisbon"
    as_in_a_test(2)
    assert builds == [2, 2]
