import pytest

from annotate.accounts.models import User
from tests.frontend.pages.account.people import is_signed_in
from tests.support.authenticator import enrol
from tests.support.studies import open_study, reviewers, sign_in

pytestmark = pytest.mark.django_db
ANOTHER = "0123456789abcdef" * 4


def test_a_key_that_was_left_behind_stops_the_start_until_it_is_back(command, settings):
    client, key = sign_in(reviewers(open_study())[0]), settings.SECRET_KEY
    settings.SECRET_KEY_FILE.unlink()
    settings.SECRET_KEY = ANOTHER
    with pytest.raises(SystemExit, match=r"secret key is not in .*Copy.*annotate reset-secret-key"):
        command("status")
    assert not settings.SECRET_KEY_FILE.exists()
    settings.SECRET_KEY_FILE.write_text(key)
    assert "study-1" in command("status")
    assert is_signed_in(client)


@pytest.mark.parametrize("signs_out", [False, True])
def test_another_key_is_refused_until_the_operator_gives_up_the_old(command, settings, signs_out):
    enrol(client := sign_in(reviewers(open_study())[0]))
    command("reset-secret-key")
    assert is_signed_in(client)  # The key was right, so nothing goes.
    if signs_out:
        client.post("/sign-out/")
    settings.SECRET_KEY, settings.KEY_IS_IN_FOLDER = ANOTHER, False
    with pytest.raises(SystemExit, match="ANNOTATE_SECRET_KEY is not the secret key"):
        command("status")
    command("reset-secret-key")
    assert "study-1" in command("status")
    assert not User.objects.filter(has_second_factor=True).exists()
