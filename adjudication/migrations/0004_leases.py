from typing import Any

from django.db import migrations


def carry_builds(apps: Any, schema_editor: Any) -> None:
    leases = apps.get_model("jobs", "Lease").objects
    for build in apps.get_model("adjudication", "ReportBuild").objects.all():
        leases.create(kind="report", subject=build.study_id, attempts=build.attempts)


class Migration(migrations.Migration):
    dependencies = [('adjudication', '0003_catch_up'), ('jobs', '0001_initial')]

    operations = [migrations.RunPython(carry_builds), migrations.DeleteModel("ReportBuild")]
