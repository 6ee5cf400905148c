from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from django.db import DatabaseError, connection
from django.db.models import F, Q
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from annotate.audit.models import AuditEntry
from annotate.db.prepared import Prepared, save_fields, save_new
from cases.models import Member, Study
from reviews.models import Assignment
from tests.support.studies import answer_file, at_random, open_study, reviewers, work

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
    own = Prepared(lambda reviewer: reviewer.assignments.all())
    for reviewer in reviewers(open_study(answer_file(3))):
        with django_assert_num_queries(1):
            assert own.first(reviewer).reviewer is reviewer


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
    with pytest.raises(TypeError, match="gives models"):
        Prepared(lambda pk: Member.objects.filter(pk=pk).values("name")).all(1)


def contents(row):
    if row is None:
        return None
    related = {
        name: contents(getattr(row, name)) for name in ("item", "case") if hasattr(row, name)
    }
    return {name: value for name, value in vars(row).items() if name != "_state"} | related


def test_rows_and_their_relations_hold_what_django_reads(django_assert_num_queries):
    @Prepared
    def with_cases(reviewer):
        return (
            reviewer.assignments.select_related("item__case", "form")
            .annotate(at=F("opened_at"))
            .order_by("pk")
        )

    [reviewer, *_] = reviewers(open_study())
    work(reviewer, at_random(), limit=2)
    with django_assert_num_queries(1):
        found = with_cases.all(reviewer)
        assert {row.form is None for row in found} == {True, False}
        read = [contents(row) for row in found]
    assert read == [contents(row) for row in with_cases(reviewer)]


@pytest.mark.parametrize("name", ["coordinator", "Coordinator", "x' OR ''='", "100%", "%s"])
def test_constants_mean_what_they_mean_to_django(name):
    study = open_study()
    study.members.filter(coordinates=True).update(name=name)
    named = Prepared(lambda study: study.members.filter(name=name, pk__gt=-1))
    beginning = Prepared(lambda study: study.members.filter(name__startswith=name))
    assert [m.name for m in named.all(study)] == [m.name for m in beginning.all(study)] == [name]


def test_saving_stores_what_django_stores():
    values = {"study_id": 1, "action": "%s'", "details": {"é": [1.5, None]}}
    ours = save_new(AuditEntry(**values, number=1, at=timezone.now()))
    theirs = AuditEntry.objects.create(**values, number=2, at=ours.at)
    stored = [contents(row) for row in AuditEntry.objects.order_by("pk")]
    assert stored == [contents(ours), contents(theirs)]


def test_saving_fields_leaves_the_rest_and_fails_if_the_row_has_gone():
    open_study()
    row, other, *_ = Assignment.objects.order_by("pk")
    row.draft, row.seconds, row.turn = {"a": ["1"]}, 2.5, 7
    save_fields(row, "draft", "seconds")
    stored = Assignment.objects.order_by("pk").values_list("draft", "seconds", "turn")
    assert list(stored[:2]) == [({"a": ["1"]}, 2.5, 0), (None, 0, 0)]
    row.draft = None
    save_fields(row, "draft")
    assert Assignment.objects.filter(pk=row.pk, draft__isnull=True).exists()
    Assignment.objects.filter(pk=other.pk).delete()
    with pytest.raises(DatabaseError, match="no longer stored"):
        save_fields(other, "turn")
