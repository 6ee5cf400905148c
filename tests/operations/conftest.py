from io import StringIO

import pytest
from django.core.management import call_command


@pytest.fixture
def command(settings, tmp_path):
    """Runs one on the tests' database. Returns what it printed, or raises with its refusal."""
    settings.DATA_FOLDER, settings.SECRET_KEY_FILE = tmp_path, tmp_path / "secret-key"
    settings.DATABASE_FILE, settings.KEY_IS_IN_FOLDER = None, True

    def run(*arguments):
        output, errors = StringIO(), StringIO()
        try:
            call_command(*map(str, arguments), stdout=output, stderr=errors)
        except SystemExit:
            raise SystemExit(errors.getvalue().splitlines()[-1]) from None
        return output.getvalue()

    return run
