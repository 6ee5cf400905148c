from datetime import UTC, datetime

import pytest
from django.utils import timezone

from cases.membership.members import Role, add_member
from reviews.models import Profile
from tests.adjudication.exports.reading import read_back
from tests.support.studies import click, coordinator, open_study, reviewers, sign_in, team_of, work

pytestmark = pytest.mark.django_db


def test_the_time_sheet_names_everyone_who_was_asked_to_review(settings):
    settings.TIME_ZONE = "America/Sao_Paulo"
    study = open_study(team=team_of("Zoe", {"name": "=Ana", "email": "ana@example.org"}, "Bo"))
    ana = study.members.get(name="=Ana")
    for day, assignment in enumerate(work(ana, click("tie"), limit=2), 2):
        at = datetime(2026, 3, day, 1, tzinfo=UTC)
        ana.assignments.filter(pk=assignment.pk).update(seconds=450, submitted_at=at)
    study.members.filter(pk=ana.pk).update(removed_at=timezone.now())
    Profile.objects.filter(member=ana).update(excluded_because="Did not read")

    text = sign_in(coordinator(study)).get(f"/studies/{study.slug}/time-sheet.csv").getvalue()
    assert [list(row.values()) for row in read_back(text.decode(), as_written=True)] == [
        ["'=Ana", "ana@example.org", "2", "0", "0.25", "2026-03-01", "2026-03-02", "no"],
        ["Bo", "", "0", "0", "0.00", "", "", "no"],
        ["Zoe", "", "0", "0", "0.00", "", "", "no"],
    ]


def test_only_a_coordinator_gets_the_time_sheet():
    study = open_study()
    for member in (reviewers(study)[0], add_member(study, "Olga", Role.OBSERVER)):
        assert sign_in(member).get(f"/studies/{study.slug}/time-sheet.csv").status_code == 404
