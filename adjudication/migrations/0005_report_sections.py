from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("adjudication", "0004_leases")]

    operations = [
        migrations.AddField(
            model_name="storedreport",
            name="document",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        # Those have no sections. Each is built again from its study at the next look.
        migrations.RunSQL("DELETE FROM adjudication_storedreport", migrations.RunSQL.noop),
    ]
