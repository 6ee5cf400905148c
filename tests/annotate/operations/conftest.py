from io import StringIO

import pytest
from django.core.management import call_command

from annotate.audit.models import AuditEntry
from tests.annotate.operations.contents import stray_entry


@pytest.fixture
def command(data_folder):
    """Runs one on the tests' database. Returns what it printed, or raises with its refusal."""

    def run(*arguments):
        output, errors = StringIO(), StringIO()
        try:
            call_command(*map(str, arguments), stdout=output, stderr=errors)
        except SystemExit:
            raise SystemExit(errors.getvalue().splitlines()[-1]) from None
        return output.getvalue()

    return run


@pytest.fixture(autouse=True)
def trails_may_go(request):
    """A test that commits ends by emptying every table, which a living study's trail refuses."""
    marker = request.node.get_closest_marker("django_db")
    if commits := marker and marker.kwargs.get("transaction"):
        request.getfixturevalue("transactional_db")
    yield
    if commits:
        for study_id in set(AuditEntry.objects.values_list("study_id", flat=True)):
            stray_entry(study_id)
