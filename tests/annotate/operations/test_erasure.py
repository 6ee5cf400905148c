import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from adjudication.lifecycle.erasure import erase, traces_of
from adjudication.models import StoredReport
from annotate.accounts.credentials import set_credentials
from annotate.accounts.models import ApiToken, LinkRequest, User
from annotate.accounts.tokens import create_token
from annotate.errors import NotFound, Refusal
from cases.membership.links import issue_link, use_link
from cases.membership.members import Role, imported_raters
from cases.membership.recovery import reset_sign_in
from frontend.reporting.reports import build_and_keep
from reviews.models import Plan, Profile
from reviews.panel.standing import restore_member
from tests.annotate.operations.contents import everything
from tests.support.studies import (
    answer_file,
    at_random,
    close,
    coordinator,
    finish,
    join,
    open_study,
    reviewers,
    sign_in,
    sweep,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db

HER = {
    "name": "Zelda Quokka",
    "email": "Z.Quokka@clinic.example",
    "profession": "Quokkologist",
    "specialties": ("Quokkatrics",),
    "country": "Quokkaland",
    "conflicts": ("Quokka Labs",),
}


def study_with_her(cases=4, **changed):
    study = open_study(answer_file(cases), team=team_of(HER | changed, "Ana", "Ben", "Cy"))
    return study, reviewers(study)[0]


def tables_that_know_her():
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            if "quokk" in repr(cursor.fetchall()).lower():
                found.add(table)
    return found


def test_no_table_knows_her_afterwards_and_every_review_stays(command, tmp_path):
    study, her = study_with_her()
    browser = sign_in(her)
    finish(study, at_random())
    close(study)
    build_and_keep(study)
    elsewhere, there = study_with_her(5, email="")
    use_link(issue_link(there), "a browser", her.user)
    only_invited, _ = study_with_her(6, email=HER["email"].lower())
    [rater] = imported_raters(only_invited, None, [HER["name"]]).values()
    reset_sign_in(her.user)
    set_credentials(her.user, "private@quokka.example", "three plain words")
    browser.force_login(her.user)
    create_token(her.user, "Quokka's laptop", ["read"], 1, signed_in_freshly=True)
    Authenticator.objects.create(user=her.user, type="totp", data={})
    User.objects.filter(pk=her.user_id).update(has_second_factor=True)
    waiting = Client()
    waiting.post("/sign-in/", {"login": "private@quokka.example", "password": "three plain words"})
    assert "account_login" in waiting.session
    LinkRequest.objects.create(address="private@quokka.example")
    colleague = sign_in(coordinator(study))

    def ratings():
        command("export", study.slug, "--format", "csv", "--out", tmp_path / "ratings.csv")
        return (tmp_path / "ratings.csv").read_text()

    before, known = ratings(), tables_that_know_her()
    assert her.pseudonym in before
    assert known >= {"reviews_plan", "account_emailaddress", StoredReport._meta.db_table}
    with pytest.raises(SystemExit, match="add --confirm"):
        command("erase", "--email", "private@quokka.example")
    assert tables_that_know_her() == known

    listed = command("erase", "--email", "Private@quokka.example", "--confirm")
    assert all(each.slug in listed for each in (study, elsewhere, only_invited))
    assert tables_that_know_her() == set()
    assert (Authenticator.objects.count(), ApiToken.objects.count()) == (0, 0)
    assert [each.pk for each in Session.objects.all()] == [colleague.session.session_key]
    assert ratings() == before
    assert colleague.get(f"/studies/{study.slug}/report/").status_code == 200
    rater.refresh_from_db()
    assert rater.name == "Former member 2 (imported)"


def test_a_coordinator_erases_her_mid_study_and_the_rest_finish_it():
    study, her = study_with_her()
    browser, page = sign_in(her), f"/studies/{study.slug}/panel/{her.pk}/"
    [done] = work(her, at_random(), limit=1)
    boss = sign_in(coordinator(study))
    assert browser.post(f"{page}erase/", {"action": "erase"}).status_code == 404
    assert f"{page}erase/" in boss.get(page).text
    assert "Their account is deleted too" in boss.get(f"{page}erase/").text
    for _ in range(2):
        after = boss.post(f"{page}erase/", {"action": "erase"}, follow=True).text
        assert "<h1>Former member 1</h1>" in after
    assert her.pseudonym not in after
    assert tables_that_know_her() == set()
    assert browser.get(f"/studies/{study.slug}/next/").url.startswith("/sign-in/")
    with pytest.raises(Refusal, match="cannot come back"):
        restore_member(her, None)

    sweep()
    finish(study, at_random())
    assert list(her.assignments.counted()) == [done]
    assert all(item.verdicts.exists() for item in Plan.objects.get().items.all())


def test_a_coordinator_reaches_only_the_studies_that_they_coordinate():
    (study, her), (second, there), (foreign, far) = (study_with_her(n) for n in (4, 5, 6))
    sign_in(her)
    sign_in(boss := coordinator(study))
    for member, account in (there, her.user), (far, her.user), (coordinator(second), boss.user):
        use_link(issue_link(member), "a browser", account)
    with pytest.raises(NotFound):
        traces_of(far, boss)
    erase(traces_of(her, boss), boss)
    names = [each.members.get(pk=m.pk).name for each, m in ((study, her), (second, there))]
    assert names == ["Former member 1"] * 2
    assert [*her.user.memberships.values_list("study", "name")] == [(foreign.pk, HER["name"])]


def test_a_refused_erasure_changes_nothing():
    study, her = study_with_her()
    boss, second = coordinator(study), join(study, "Second", Role.ADJUDICATOR)
    second.coordinates = True
    [rater] = imported_raters(study, None, ["Ana"]).values()
    Profile.objects.create(member=rater)
    before = everything()
    for member, actor, cause in (
        (boss, second, "holds the key"),
        (second, second, "or is you"),
        (rater, None, "settling their own disputes"),
    ):
        with pytest.raises(Refusal, match=cause):
            erase(traces_of(member, actor), actor)
    assert everything() == before
    Plan.objects.update(state=Plan.State.PLANNING)
    with pytest.raises(Refusal, match="being planned"):
        erase(traces_of(her, boss), boss)
