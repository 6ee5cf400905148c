from typing import Any

from django.db import migrations


def carry_attempts(apps: Any, schema_editor: Any) -> None:
    """The workers have stopped for the upgrade, so whatever they held is free."""
    leases = apps.get_model("jobs", "Lease").objects
    uploads = apps.get_model("cases", "Upload").objects
    for upload in uploads.filter(state__in=("reading", "storing"), attempts__gt=0):
        leases.create(kind="upload", subject=upload.pk, attempts=upload.attempts)


class Migration(migrations.Migration):
    dependencies = [('cases', '0004_blind_again'), ('jobs', '0001_initial')]

    operations = [migrations.RunPython(carry_attempts), migrations.RemoveField("blindingrun", "percent_done"), migrations.RemoveField("intake", "open_until"), migrations.RemoveField("member", "mail_retry_at"), migrations.RemoveField("upload", "attempts"), migrations.RemoveField("upload", "busy_until"), migrations.RemoveField("upload", "turn")]
