from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("subject", models.BigIntegerField()),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("until", models.DateTimeField(default=timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("kind", "subject"), name="one_lease_a_job")]},
        ),
    ]
