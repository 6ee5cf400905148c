from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from django.db import connection
from django.db.models import Q
from django.utils.functional import SimpleLazyObject

from annotate.prepared import Prepared
from cases.models import Member, Study
from tests.studies import answer_file, open_study, reviewers

pytestmark = pytest.mark.django_db


def test_it_finds_what_the_query_set_finds_whatever_the_arguments():
    @Prepared
    def members(study, name, after, since):
        chosen = Q(name=name) | Q(pk__gt=after, profile__last_active_at__gte=since)
        return study.members.filter(chosen, study__created_at__lte=since).select_related("study")

    sizes = set()
    for study in (open_study(), open_study()):
        first, *_ = reviewers(study)
        for name in ("Coordinator", "%s'; --"):
            for since in (study.created_at, study.created_at + timedelta(days=1)):
                arguments = (study, name, first.pk, since)
                expected = list(members(*arguments))
                assert members.all(*arguments) == expected
                assert members.first(*arguments) == members(*arguments).first()
                assert members.count(*arguments) == len(expected)
                assert members.exists(*arguments) == bool(expected)
                sizes.add(len(expected))
    assert sizes == {0, 1, 2, 3}


def test_the_query_is_built_once_and_the_rows_are_read_each_time():
    built = []

    @Prepared
    def deadlines(study, today):
        built.append(study)
        return study.batches.filter(deadline__gte=today).values_list("deadline", flat=True)

    study, day = open_study(), date(2030, 1, 2)
    assert deadlines.all(study, day) == []
    study.batches.update(deadline=day)
    assert deadlines.all(study, day) == [day]
    assert deadlines.all(SimpleLazyObject(lambda: study), day + timedelta(days=1)) == []
    assert len(built) == 1


def test_rows_know_their_owner_as_those_of_a_related_manager_do(django_assert_num_queries):
    work = Prepared(lambda reviewer: reviewer.assignments.all())
    for reviewer in reviewers(open_study(answer_file(3))):
        with django_assert_num_queries(1):
            assert work.first(reviewer).reviewer is reviewer


def test_each_thread_uses_its_own_connection():
    absent = Prepared(lambda slug: Study.objects.filter(slug=slug))

    def ask():
        try:
            return absent.exists("none")
        finally:
            connection.close()

    assert not absent.exists("none")
    with ThreadPoolExecutor(1) as pool:
        assert not pool.submit(ask).result()


def test_a_query_that_cannot_be_prepared_fails_and_is_not_answered_wrongly():
    [member, *_] = reviewers(open_study())
    with pytest.raises(TypeError, match="as it is"):
        Prepared(lambda pk: Member.objects.filter(pk=pk + 10)).all(1)
    with pytest.raises(TypeError, match="cannot take a NoneType"):
        Prepared(lambda user: Member.objects.filter(user=user)).all(None)
    with pytest.raises(Member.DoesNotExist):
        Prepared(lambda who: Member.objects.filter(pk=who.pk, name=who.name)).all(member)
