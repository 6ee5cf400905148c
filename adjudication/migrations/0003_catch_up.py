import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def owe_it_to_open_studies(apps: Apps, schema_editor: object) -> None:
    for study in apps.get_model("cases", "Study").objects.filter(state="open"):
        apps.get_model("adjudication", "CatchUp").objects.create(study=study)


class Migration(migrations.Migration):

    dependencies = [
        ('adjudication', '0002_collecting_limits'),
        ('cases', '0004_blind_again'),
    ]

    operations = [
        migrations.CreateModel(
            name='CatchUp',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
            ],
        ),
        migrations.RunPython(owe_it_to_open_studies, migrations.RunPython.noop),
    ]
