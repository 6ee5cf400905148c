import django.db.models.deletion
import django.utils.timezone
import reviews.models.submitted
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('cases', '0001_initial'),
        ('reviews', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reviews', models.JSONField()),
                ('values', models.JSONField(null=True)),
                ('reason', models.TextField()),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('salt', models.CharField(default=reviews.models.submitted.new_salt, max_length=32)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='decisions', to='reviews.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Dispute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('disagreement', models.BooleanField()),
                ('harm', models.BooleanField()),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('settled_at', models.DateTimeField(null=True)),
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='dispute', to='reviews.item')),
            ],
        ),
        migrations.CreateModel(
            name='ReportBuild',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.PositiveSmallIntegerField(choices=[(0, 'Waiting for its turn'), (1, 'Reading the reviews'), (2, 'Computing the figures'), (3, 'Writing the report')], default=0)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('held_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='report_build', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='StoredReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(max_length=12)),
                ('changes', models.PositiveBigIntegerField()),
                ('edition', models.CharField(max_length=64)),
                ('taken_at', models.DateTimeField()),
                ('html', models.TextField()),
                ('json', models.TextField()),
                ('has_marks', models.BooleanField()),
                ('has_hidden_text', models.BooleanField(default=False)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='stored_report', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question', models.CharField(max_length=60)),
                ('target', models.CharField(max_length=60)),
                ('value', models.JSONField(null=True)),
                ('method', models.CharField(max_length=12)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='reviews.item')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('item', 'question', 'target'), name='one_verdict')],
            },
        ),
        migrations.CreateModel(
            name='Judge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('version', models.CharField(max_length=200)),
                ('prompt', models.TextField()),
                ('temperature', models.FloatField()),
                ('rubric_version', models.CharField(max_length=200)),
                ('own_system', models.CharField(blank=True, max_length=200)),
                ('pass_from', models.FloatField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judges', to='cases.study')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(fields=('study', 'name', 'version'), name='distinct_judges')],
            },
        ),
        migrations.CreateModel(
            name='JudgeVerdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.CharField(blank=True, max_length=10)),
                ('ratings', models.JSONField(default=list)),
                ('version', models.CharField(blank=True, max_length=200)),
                ('answer_1', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.answer')),
                ('answer_2', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.answer')),
                ('judge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='adjudication.judge')),
            ],
        ),
    ]
