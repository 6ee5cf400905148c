import django.db.models.deletion
import django.utils.timezone
import reviews.models.assignments
import reviews.models.submitted
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('cases', '0001_initial'),
    ]

    # Each table is made whole: to add a field or a constraint, SQLite has to make it again.
    operations = [
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('member', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='profile', serialize=False, to='cases.member')),
                ('profession', models.CharField(blank=True, max_length=200)),
                ('specialties', models.JSONField(default=list)),
                ('years_in_practice', models.PositiveSmallIntegerField(null=True)),
                ('country', models.CharField(blank=True, max_length=200)),
                ('languages', models.JSONField(default=list)),
                ('conflicts', models.JSONField(default=list)),
                ('time_zone', models.CharField(blank=True, max_length=64)),
                ('capacity', models.PositiveIntegerField(null=True)),
                ('consent', models.TextField(blank=True)),
                ('training', models.CharField(choices=[('due', 'Due'), ('begun', 'Begun'), ('done', 'Done'), ('passed', 'Passed'), ('failed', 'Failed')], default='due', max_length=10)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('tests_failed', models.PositiveSmallIntegerField(default=0)),
                ('paused', models.BooleanField(default=False)),
                ('excluded_because', models.TextField(blank=True)),
                ('needs_recheck', models.BooleanField(default=False)),
                ('invited_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_active_at', models.DateTimeField(null=True)),
                ('next_reminder_at', models.DateTimeField(null=True)),
            ],
            options={
                'ordering': ['member_id'],
            },
        ),
        migrations.CreateModel(
            name='Form',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveSmallIntegerField()),
                ('document', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='forms', to='cases.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'version'), name='distinct_forms')],
            },
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('deadline', models.DateField(null=True)),
                ('left_out', models.JSONField(default=list)),
                ('paused', models.BooleanField(default=False)),
                ('resumed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='cases.study')),
            ],
            options={
                'ordering': ['number'],
                'constraints': [models.UniqueConstraint(fields=('study', 'number'), name='distinct_batches')],
            },
        ),
        migrations.CreateModel(
            name='Plan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('state', models.CharField(choices=[('planning', 'Planning'), ('ready', 'Ready'), ('released', 'Released'), ('discarded', 'Discarded')], default='planning', max_length=10)),
                ('previewed', models.BooleanField()),
                ('cases', models.PositiveIntegerField()),
                ('inputs', models.JSONField()),
                ('without_third', models.PositiveIntegerField(default=0)),
                ('imported', models.BooleanField(default=False)),
                ('released_at', models.DateTimeField(null=True)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='plans', to='reviews.batch')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('reviews', models.PositiveSmallIntegerField()),
                ('voided', models.CharField(blank=True, choices=[('annulled', 'Annulled'), ('replaced', 'Replaced')], max_length=10)),
                ('reference', models.TextField(blank=True)),
                ('answer_1', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('answer_2', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='items', to='cases.case')),
                ('form', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='reviews.form')),
                ('plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='reviews.plan')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('plan', 'number'), name='distinct_items')],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('first', 'First'), ('repeat', 'Repeat'), ('training', 'Training'), ('adjudication', 'Adjudication'), ('unblinded', 'Unblinded')], max_length=12)),
                ('slot', models.PositiveSmallIntegerField(null=True)),
                ('token', models.CharField(default=reviews.models.assignments.new_token, max_length=32, unique=True)),
                ('position', models.FloatField()),
                ('swapped', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('open', 'Open'), ('deciding', 'Deciding'), ('submitted', 'Submitted'), ('withdrawn', 'Withdrawn')], default='waiting', max_length=10)),
                ('skip', models.CharField(blank=True, choices=[('specialty', 'It is outside my specialty'), ('conflict', 'I have a conflict of interest with this case'), ('recognised', 'I know who wrote this'), ('faulty', 'The item is faulty')], max_length=12)),
                ('assigned_at', models.DateTimeField(null=True)),
                ('opened_at', models.DateTimeField(null=True)),
                ('specialty_matched', models.BooleanField(null=True)),
                ('language_matched', models.BooleanField(null=True)),
                ('shown_at', models.DateTimeField(null=True)),
                ('counted_to', models.DateTimeField(null=True)),
                ('draft', models.JSONField(null=True)),
                ('drafted_at', models.DateTimeField(null=True)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('seconds', models.FloatField(default=0)),
                ('turn', models.PositiveIntegerField(default=0)),
                ('place_in_sitting', models.PositiveIntegerField(default=0)),
                ('sitting_seconds', models.FloatField(default=0)),
                ('repeat_of', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='repeat', to='reviews.assignment')),
                ('reviewer', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='assignments', to='cases.member')),
                ('text_1', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
                ('text_2', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
                ('form', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='reviews.form')),
                ('item', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='reviews.item')),
            ],
            options={
                'indexes': [
                    models.Index(fields=['reviewer', 'state', 'position'], name='reviews_ass_reviewe_f00ba7_idx'),
                    models.Index(condition=models.Q(('submitted_at__isnull', False)), fields=['reviewer', 'submitted_at', 'turn'], name='submissions'),
                    models.Index(condition=models.Q(('skip', 'recognised')), fields=['reviewer'], name='recognised'),
                    models.Index(condition=models.Q(('purpose', 'training')), fields=['reviewer'], name='training'),
                ],
                'constraints': [
                    models.UniqueConstraint(condition=models.Q(('state', 'withdrawn'), _negated=True), fields=('item', 'slot'), name='one_live_assignment_a_slot'),
                    models.UniqueConstraint(condition=models.Q(('purpose__in', ['first', 'adjudication', 'unblinded'])), fields=('item', 'reviewer'), name='one_opinion_a_reviewer'),
                    models.UniqueConstraint(condition=models.Q(('state', 'open')), fields=('reviewer',), name='one_open_assignment'),
                    models.CheckConstraint(condition=models.Q(models.Q(('item', None), ('purpose', 'training'), ('repeat_of', None), ('slot', None)), models.Q(('item__isnull', False), ('purpose', 'repeat'), ('repeat_of__isnull', False), ('slot', None)), models.Q(('item__isnull', False), ('purpose', 'unblinded'), ('repeat_of', None), ('slot', None)), models.Q(('item__isnull', False), ('repeat_of', None), ('slot__isnull', False), models.Q(models.Q(('purpose', 'first'), ('slot__range', (1, 5))), models.Q(('purpose', 'adjudication'), ('slot', 6)), _connector='OR')), _connector='OR'), name='slot_fits_purpose'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('use', models.CharField(max_length=10)),
                ('round', models.PositiveSmallIntegerField()),
                ('exercise', models.JSONField()),
                ('parts', models.JSONField()),
                ('passed', models.BooleanField(null=True)),
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='attempt', to='reviews.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Bar',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('why', models.CharField(choices=[('skipped', 'Skipped'), ('answered', 'Answered'), ('saw_reviews', 'Saw Reviews')], max_length=12)),
                ('answer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.answer')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bars', to='cases.case')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bars', to='cases.member')),
            ],
        ),
        migrations.CreateModel(
            name='Guess',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=reviews.models.assignments.new_token, max_length=32, unique=True)),
                ('made_at', models.DateTimeField(null=True)),
                ('option', models.CharField(blank=True, max_length=200)),
                ('confidence', models.CharField(blank=True, choices=[('low', 'Not sure'), ('medium', 'Fairly sure'), ('high', 'Very sure')], max_length=6)),
                ('cue', models.TextField(blank=True)),
                ('answer', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.answer')),
                ('reviewer', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='guesses', to='cases.member')),
                ('text', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('reviewer', 'answer'), name='guessed_once')],
            },
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=reviews.models.assignments.new_token, max_length=32, unique=True)),
                ('title', models.CharField(max_length=200)),
                ('lines', models.JSONField(default=list)),
                ('markdown', models.TextField(blank=True)),
                ('read_at', models.DateTimeField(null=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notices', to='cases.member')),
                ('practice', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Objection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('about', models.CharField(choices=[('item', 'This item'), ('reference', 'The reference answer'), ('form', 'The questions or instructions'), ('correction', 'My own review')], max_length=12)),
                ('reason', models.TextField()),
                ('correction', models.JSONField(null=True)),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('token', models.CharField(default=reviews.models.assignments.new_token, max_length=32, unique=True)),
                ('taken_up_at', models.DateTimeField(null=True)),
                ('outcome', models.CharField(blank=True, choices=[('accepted', 'Accept the correction'), ('passed_on', 'Uphold it, and ask the coordinator to amend the protocol'), ('corrected', 'Correct the reference, and have the case reviewed again'), ('again', 'Have the item reviewed again'), ('annulled', 'Annul the item'), ('rejected', 'Reject it')], max_length=12)),
                ('ruling', models.TextField(blank=True)),
                ('ruled_at', models.DateTimeField(null=True)),
                ('adjudicator', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='rulings', to='cases.member')),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='objections', to='reviews.assignment')),
                ('seen_by', models.ManyToManyField(related_name='+', to='cases.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('outcome', '')), fields=('assignment', 'about'), name='one_pending_objection')],
            },
        ),
        migrations.CreateModel(
            name='PlannedAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answer', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='planned', to='cases.answer')),
                ('plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='reviews.plan')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveSmallIntegerField(default=1)),
                ('submitted_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('salt', models.CharField(default=reviews.models.submitted.new_salt, max_length=32)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='reviews', to='reviews.assignment')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('assignment', 'revision'), name='stored_once')],
            },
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
            options={
                'constraints': [models.UniqueConstraint(fields=('review', 'question', 'target'), name='rated_once')],
            },
        ),
        migrations.CreateModel(
            name='Mark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('target', models.CharField(max_length=60)),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('quote', models.TextField()),
                ('tag', models.CharField(max_length=20)),
                ('comment', models.TextField(blank=True)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='marks', to='reviews.review')),
            ],
        ),
        migrations.CreateModel(
            name='Vacancy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slot', models.PositiveSmallIntegerField()),
                ('swapped', models.BooleanField()),
                ('remedy', models.TextField(blank=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='vacancies', to='reviews.item')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('item', 'slot'), name='distinct_vacancies')],
            },
        ),
        migrations.CreateModel(
            name='Amendment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reason', models.TextField()),
                ('sections', models.JSONField()),
                ('before', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='amendments', to='cases.study')),
            ],
            options={
                'ordering': ['number'],
                'constraints': [models.UniqueConstraint(fields=('study', 'number'), name='distinct_amendments')],
            },
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('name', models.CharField(max_length=60, primary_key=True, serialize=False)),
                ('holder', models.CharField(blank=True, max_length=32)),
                ('until', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Respondent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('models', 'Models'), ('judges', 'Judges'), ('people', 'People')], max_length=6)),
                ('name', models.CharField(max_length=200)),
                ('settings', models.JSONField()),
                ('protocol', models.JSONField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(fields=('study', 'kind', 'name'), name='distinct_respondents')],
            },
        ),
        migrations.CreateModel(
            name='Collection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('models', 'Models'), ('judges', 'Judges'), ('people', 'People')], max_length=6)),
                ('state', models.CharField(choices=[('running', 'Running'), ('paused', 'Paused'), ('sealing', 'Sealing'), ('finished', 'Finished'), ('discarded', 'Discarded')], default='running', max_length=10)),
                ('paused_because', models.TextField(blank=True)),
                ('cap', models.FloatField(null=True)),
                ('spent', models.FloatField(default=0)),
                ('with_hidden', models.BooleanField(default=False)),
                ('is_stopped', models.BooleanField(default=False)),
                ('writers', models.JSONField(default=list)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
                ('respondent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.respondent')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('state__in', ['finished', 'discarded']), _negated=True), fields=('study', 'kind'), name='one_collection_at_a_time')],
            },
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('run', models.PositiveSmallIntegerField(default=1)),
                ('outcome', models.CharField(blank=True, choices=[('answered', 'Answered'), ('refused', 'Refused'), ('empty', 'Empty'), ('cut_off', 'Cut Off'), ('failed', 'Failed')], max_length=8)),
                ('failures', models.PositiveSmallIntegerField(default=0)),
                ('not_before', models.DateTimeField(null=True)),
                ('fault', models.CharField(blank=True, max_length=200)),
                ('reply', models.JSONField(null=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.case')),
                ('text_1', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.blindedtext')),
                ('text_2', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.blindedtext')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='reviews.collection')),
                ('respondent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='reviews.respondent')),
            ],
            options={
                'indexes': [models.Index(fields=['collection', 'outcome', 'id'], name='calls_owed')],
            },
        ),
        migrations.CreateModel(
            name='Script',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=reviews.models.assignments.new_token, max_length=32, unique=True)),
                ('text', models.TextField(blank=True)),
                ('resources', models.JSONField(default=list)),
                ('seconds', models.FloatField(default=0)),
                ('seen_at', models.DateTimeField(null=True)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('given_up', models.BooleanField(default=False)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.case')),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scripts', to='reviews.collection')),
                ('writer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('given_up', False)), fields=('collection', 'case'), name='one_writer')],
            },
        ),
    ]
