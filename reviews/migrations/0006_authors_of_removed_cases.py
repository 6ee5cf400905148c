from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviews', '0005_collecting_limits'),
    ]

    operations = [
        migrations.AddField(
            model_name='removedcase',
            name='authors',
            field=models.JSONField(default=list),
        ),
    ]
