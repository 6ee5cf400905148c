import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from annotate.settings import installation
from cases.membership.links import issue_link
from tests.frontend.pages.account.people import EMAIL, PASSWORD
from tests.support.studies import open_study, reviewers

CLIENT = {"OIDC_CLIENT_ID": "annotate", "OIDC_SECRET": "a secret"}


@pytest.fixture
def read(monkeypatch):
    def settings_from(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"ANNOTATE_{name}", value)
        site = runpy.run_path(installation.__file__)
        monkeypatch.setattr(installation, "BEHIND_TLS_PROXY", site["BEHIND_TLS_PROXY"])
        return site | runpy.run_path(
            installation.__file__.replace("installation.py", "accounts.py")
        )

    return settings_from


@pytest.mark.parametrize(
    ("variables", "idle_hours", "days"),
    [
        ({}, 7 * 24, 30),
        ({"URL": "https://review.example.org"}, 8, 7),
        ({"IDLE_MINUTES": "30", "SESSION_HOURS": "12"}, 0.5, 0.5),
    ],
)
def test_how_long_sessions_last(read, variables, idle_hours, days):
    found = read(**variables)
    assert found["SESSION_IDLE_SECONDS"] == idle_hours * 3600
    assert found["SESSION_COOKIE_AGE"] == days * 86400


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"SECOND_FACTOR": "yes"}, "ANNOTATE_SECOND_FACTOR must be optional or required"),
        ({"IDLE_MINUTES": "0"}, "ANNOTATE_IDLE_MINUTES must be a whole number"),
        (CLIENT, "must be set together"),
        (CLIENT | {"OIDC_URL": "http://login.example.org"}, "must begin with https"),
        (CLIENT | {"OIDC_URL": "login.example.org"}, "ANNOTATE_OIDC_URL must look like"),
    ],
)
def test_a_bad_setting_is_named(read, variables, said):
    with pytest.raises(ImproperlyConfigured, match=said):
        read(**variables)


@pytest.mark.django_db
def test_with_an_https_address_no_cookie_travels_without_tls(read, settings, client):
    for name, value in read(URL="https://review.example.org").items():
        if "SECURE" in name:
            setattr(settings, name, value)
    page = client.post(f"/sign-in/{issue_link(reviewers(open_study())[0])}/", secure=True)
    client.post("/language/", {"language": "es"}, secure=True)
    client.post("/account/", {"email": EMAIL, "password": PASSWORD}, secure=True)
    assert page["Strict-Transport-Security"] == "max-age=31536000"
    flags = {
        n: (c["secure"], bool(c["httponly"]), c["samesite"]) for n, c in client.cookies.items()
    }
    assert flags == {
        **dict.fromkeys(["sessionid", "django_language", "messages"], (True, True, "Lax")),
        "csrftoken": (True, False, "Lax"),  # The autosave reads it.
    }
