import django.db.models.deletion
import django.utils.timezone
import reviews.models.work
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('cases', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('deadline', models.DateField(null=True)),
                ('panel', models.JSONField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('released_at', models.DateTimeField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='cases.study')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='BatchCase',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='reviews.batch')),
                ('case', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='batched', to='cases.case')),
            ],
        ),
        migrations.CreateModel(
            name='Form',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveSmallIntegerField()),
                ('document', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='forms', to='cases.study')),
            ],
        ),
        migrations.AddField(
            model_name='batch',
            name='form',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='reviews.form'),
        ),
        migrations.CreateModel(
            name='Guess',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=reviews.models.work.new_token, max_length=32, unique=True)),
                ('made_at', models.DateTimeField(null=True)),
                ('option', models.CharField(blank=True, max_length=200)),
                ('confidence', models.CharField(blank=True, choices=[('low', 'Not sure'), ('medium', 'Fairly sure'), ('high', 'Very sure')], max_length=6)),
                ('cue', models.TextField(blank=True)),
                ('answer', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('reviewer', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='guesses', to='cases.member')),
                ('text', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('answer_1', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('answer_2', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='reviews.batch')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='items', to='cases.case')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('first', 'First'), ('repeat', 'Repeat'), ('adjudication', 'Adjudication')], max_length=12)),
                ('slot', models.PositiveSmallIntegerField(null=True)),
                ('token', models.CharField(default=reviews.models.work.new_token, max_length=32, unique=True)),
                ('position', models.FloatField()),
                ('swapped', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('open', 'Open'), ('submitted', 'Submitted'), ('withdrawn', 'Withdrawn')], default='waiting', max_length=10)),
                ('withdrawal', models.CharField(blank=True, choices=[('recognised', 'Recognised'), ('same_answer', 'Same Answer')], max_length=20)),
                ('opened_at', models.DateTimeField(null=True)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('repeat_of', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='repeat', to='reviews.assignment')),
                ('reviewer', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='assignments', to='cases.member')),
                ('text_1', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
                ('text_2', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
                ('form', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='reviews.form')),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='reviews.item')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveSmallIntegerField(default=1)),
                ('submitted_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='reviews', to='reviews.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('question', models.CharField(max_length=60)),
                ('target', models.CharField(max_length=60)),
                ('value', models.JSONField()),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='ratings', to='reviews.review')),
            ],
        ),
        migrations.AddConstraint(
            model_name='form',
            constraint=models.UniqueConstraint(fields=('study', 'version'), name='distinct_forms'),
        ),
        migrations.AddConstraint(
            model_name='batch',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='distinct_batches'),
        ),
        migrations.AddConstraint(
            model_name='guess',
            constraint=models.UniqueConstraint(fields=('reviewer', 'answer'), name='guessed_once'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('batch', 'number'), name='distinct_items'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['reviewer', 'state', 'position'], name='reviews_ass_reviewe_f00ba7_idx'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['reviewer', 'submitted_at'], name='reviews_ass_reviewe_ca878a_idx'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'withdrawn'), _negated=True), fields=('item', 'slot'), name='one_live_assignment_a_slot'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('purpose__in', ['first', 'adjudication'])), fields=('item', 'reviewer'), name='one_opinion_a_reviewer'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'open')), fields=('reviewer',), name='one_open_assignment'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('purpose', 'repeat'), ('repeat_of__isnull', False), ('slot', None)), models.Q(('repeat_of', None), ('slot__isnull', False), models.Q(models.Q(('purpose', 'first'), ('slot__in', (1, 2))), models.Q(('purpose', 'adjudication'), ('slot', 3)), _connector='OR')), _connector='OR'), name='slot_fits_purpose'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(fields=('assignment', 'revision'), name='stored_once'),
        ),
        migrations.AddConstraint(
            model_name='rating',
            constraint=models.UniqueConstraint(fields=('review', 'question', 'target'), name='rated_once'),
        ),
    ]
