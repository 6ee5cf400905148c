import pytest
from django.test import Client

from annotate.accounts.models import User
from cases.membership.first_account import claim_code
from tests.support.studies import coordinator, open_study, reviewers, sign_in

pytestmark = pytest.mark.django_db

ME = {"name": "Dr Ito", "email": "ito@example.org", "password": "three plain words"}


def test_the_first_visitor_at_this_computer_gets_the_only_free_account():
    client = Client()
    assert client.get("/", follow=True).request["PATH_INFO"] == "/welcome/"
    assert "too short" in client.post("/welcome/", ME | {"password": "short"}).text
    assert client.post("/welcome/", ME, follow=True).request["PATH_INFO"] == "/new-study/"
    second = Client().post("/welcome/", ME | {"email": "two@example.org"}, follow=True)
    assert (second.request["PATH_INFO"], User.objects.count()) == ("/sign-in/", 1)


@pytest.mark.parametrize(
    ("marks", "public"),
    [
        ({"REMOTE_ADDR": "192.0.2.7"}, ""),
        ({}, "http://a.test"),
        ({"HTTP_X_FORWARDED_FOR": "127.0.0.1"}, ""),
        ({"SERVER_PROTOCOL": "HTTP/1.0"}, ""),
    ],
)
def test_from_elsewhere_or_through_a_proxy_it_takes_the_printed_code(settings, marks, public):
    settings.PUBLIC_URL = public
    client = Client(**marks)
    for code in ("", "0" * 32):
        assert "open the link" in client.post(f"/welcome/?code={code}", ME).text
    assert not User.objects.exists()
    client.post(f"/welcome/?code={claim_code()}", ME)
    assert User.objects.get().email == ME["email"]


def test_an_installation_with_a_study_is_by_invitation_and_only_coordinators_begin_more():
    study = open_study()
    Client().post("/welcome/", ME)
    assert not User.objects.exists()
    choice = {"template": "rubric"}
    assert sign_in(reviewers(study)[0]).post("/new-study/", choice).status_code == 404
    assert sign_in(coordinator(study)).post("/new-study/", choice).url == "/studies/study-2/"
    assert sign_in(reviewers(study)[0]).get("/studies/study-2/").status_code == 404
