from django.apps.registry import Apps
from django.db import migrations


def blind_again(apps: Apps, schema_editor: object) -> None:
    """The normaliser finds more now. The sweep carries out these runs."""
    studies = apps.get_model("cases", "Study").objects.filter(
        state__in=["draft", "open"], archived_at=None, deleted_at=None
    )
    for study in studies:
        apps.get_model("cases", "BlindingRun").objects.create(study=study)


class Migration(migrations.Migration):
    dependencies = [("cases", "0003_markers_and_recalls")]

    operations = [migrations.RunPython(blind_again, migrations.RunPython.noop)]
