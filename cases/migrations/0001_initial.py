import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    # Each table is made whole: to add a field or a constraint, SQLite has to make it again.
    operations = [
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('protocol', models.JSONField()),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('locked', 'Locked'), ('unblinded', 'Unblinded')], default='draft', max_length=12)),
                ('simulated', models.BooleanField(default=False)),
                ('source_digest', models.CharField(max_length=64)),
                ('seed', models.CharField(max_length=64)),
                ('bootstrap_seed', models.PositiveIntegerField()),
                ('exports_hidden', models.BooleanField(default=False)),
                ('published_splits', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('launched_at', models.DateTimeField(null=True)),
                ('locked_at', models.DateTimeField(null=True)),
                ('early_lock_reason', models.TextField(blank=True)),
                ('unblinded_at', models.DateTimeField(null=True)),
                ('archived_at', models.DateTimeField(null=True)),
                ('deleted_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='BlindingRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('percent_done', models.PositiveSmallIntegerField(default=0)),
                ('leak_audit', models.JSONField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blinding_runs', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='OverlapCheck',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cases', models.CharField(max_length=100)),
                ('summary', models.JSONField()),
                ('overlaps', models.JSONField()),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='Intake',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('open_until', models.DateTimeField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='intakes', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.CharField(max_length=200)),
                ('number', models.PositiveIntegerField()),
                ('group', models.CharField(max_length=200)),
                ('masking', models.PositiveSmallIntegerField(default=0)),
                ('question', models.TextField()),
                ('fields', models.JSONField(default=dict)),
                ('reference', models.TextField(blank=True)),
                ('parts', models.JSONField(default=list)),
                ('guideline', models.TextField(blank=True)),
                ('criteria', models.JSONField(default=list)),
                ('specialty', models.TextField(blank=True)),
                ('specialty_required', models.BooleanField(default=False)),
                ('language', models.TextField(blank=True)),
                ('language_required', models.BooleanField(default=False)),
                ('institution', models.TextField(blank=True)),
                ('authors', models.JSONField(default=list)),
                ('patient', models.CharField(blank=True, max_length=200)),
                ('split', models.CharField(blank=True, max_length=12)),
                ('source', models.TextField(blank=True)),
                ('version', models.TextField(blank=True)),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='cases.study')),
                ('intake', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='cases.intake')),
            ],
            options={
                'indexes': [models.Index(fields=['study', 'group'], name='groups')],
                'constraints': [
                    models.UniqueConstraint(fields=('study', 'label'), name='distinct_case_labels'),
                    models.UniqueConstraint(fields=('study', 'number'), name='distinct_case_numbers'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('sealed', 'Sealed'), ('held', 'Held'), ('ready', 'Ready'), ('excluded', 'Excluded')], default='sealed', max_length=10)),
                ('chosen', models.CharField(blank=True, max_length=5)),
                ('blinded_in', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='cases.blindingrun')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='cases.case')),
            ],
        ),
        migrations.CreateModel(
            name='BlindedText',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('parts', models.JSONField()),
                ('words', models.PositiveIntegerField()),
                ('words_removed', models.PositiveIntegerField()),
                ('removals', models.JSONField()),
                ('holds', models.JSONField()),
                ('edited', models.BooleanField(default=False)),
                ('normaliser_version', models.PositiveSmallIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('answer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='cases.answer')),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('email', models.EmailField(blank=True, max_length=254)),
                ('invitation_mail', models.CharField(blank=True, choices=[('due', 'Due'), ('sent', 'Sent'), ('refused', 'Refused')], max_length=10)),
                ('mail_retry_at', models.DateTimeField(null=True)),
                ('pseudonym', models.CharField(max_length=12)),
                ('holds_key', models.BooleanField(default=False)),
                ('coordinates', models.BooleanField(default=False)),
                ('observes', models.BooleanField(default=False)),
                ('reviews', models.BooleanField(default=False)),
                ('adjudicates', models.BooleanField(default=False)),
                ('simulated', models.BooleanField(default=False)),
                ('imported', models.BooleanField(default=False)),
                ('rates_unblinded', models.BooleanField(default=False)),
                ('removed_at', models.DateTimeField(null=True)),
                ('invited_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.member')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='cases.study')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [
                    models.UniqueConstraint(fields=('study', 'user'), name='one_membership'),
                    models.UniqueConstraint(fields=('study', 'pseudonym'), name='distinct_pseudonyms'),
                    models.CheckConstraint(condition=models.Q(('holds_key', True), ('rates_unblinded', False), ('reviews', True), _negated=True), name='key_holders_do_not_review'),
                    models.CheckConstraint(condition=models.Q(('adjudicates', True), ('reviews', False), _negated=True), name='adjudicators_are_reviewers'),
                ],
            },
        ),
        migrations.CreateModel(
            name='SignInLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('used_in', models.CharField(blank=True, max_length=64)),
                ('issued_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.member')),
                ('generation', models.PositiveIntegerField(null=True)),
                ('member', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='links', to='cases.member')),
                ('account', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('reading', 'Reading'), ('needs_choices', 'Needs Choices'), ('ready', 'Ready'), ('storing', 'Storing'), ('stored', 'Stored'), ('failed', 'Failed')], default='reading', max_length=15)),
                ('names', models.JSONField(default=list)),
                ('columns', models.JSONField(default=dict)),
                ('guess_option', models.CharField(blank=True, max_length=200)),
                ('affiliations', models.JSONField(default=list)),
                ('problems', models.JSONField(default=list)),
                ('preview', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('hidden', models.BooleanField(default=True)),
                ('turn', models.PositiveIntegerField(default=0)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('busy_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='cases.member')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='UploadPiece',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.PositiveIntegerField()),
                ('content', models.BinaryField()),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pieces', to='cases.upload')),
            ],
        ),
        migrations.CreateModel(
            name='BlindingRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('phrase', models.CharField(max_length=200)),
                ('replacement', models.CharField(blank=True, max_length=200)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blinding_rules', to='cases.study')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(fields=('study', 'phrase'), name='distinct_rules')],
            },
        ),
        migrations.CreateModel(
            name='System',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('code', models.CharField(max_length=20)),
                ('guess_option', models.CharField(max_length=200)),
                ('affiliations', models.JSONField(default=list)),
                ('baseline', models.BooleanField(default=False)),
                ('kind', models.CharField(blank=True, max_length=10)),
                ('cutoff', models.DateField(null=True)),
                ('snapshot', models.JSONField(default=dict)),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
                ('intake', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.intake')),
            ],
            options={
                'constraints': [
                    models.UniqueConstraint(fields=('study', 'name'), name='distinct_system_names'),
                    models.UniqueConstraint(fields=('study', 'code'), name='distinct_system_codes'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Record',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('registration', 'Registration'), ('amendment', 'Amendment'), ('import', 'Import'), ('lock', 'Lock')], max_length=12)),
                ('made_at', models.DateTimeField()),
                ('text', models.TextField()),
                ('digest', models.CharField(max_length=64)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='records', to='cases.study')),
            ],
            options={
                'ordering': ['number'],
                'constraints': [models.UniqueConstraint(fields=('study', 'number'), name='distinct_records')],
            },
        ),
        migrations.CreateModel(
            name='Opening',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('record', models.PositiveIntegerField()),
                ('last_answer', models.PositiveBigIntegerField()),
                ('text', models.TextField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.study')),
            ],
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('answer', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='cases.answer')),
                ('author', models.TextField(blank=True)),
                ('original', models.TextField()),
                ('digest', models.CharField(max_length=64)),
                ('parts', models.JSONField(default=list)),
                ('measures', models.JSONField(default=dict)),
                ('origin', models.JSONField(default=dict)),
                ('edit', models.TextField(blank=True)),
                ('system', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='cases.system')),
            ],
        ),
        migrations.CreateModel(
            name='CaseImage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('media_type', models.CharField(max_length=20)),
                ('content', models.BinaryField()),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='images', to='cases.case')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('case', 'number'), name='distinct_images')],
            },
        ),
        migrations.AddField(
            model_name='answer',
            name='latest',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext'),
        ),
        migrations.AddField(
            model_name='answer',
            name='released',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='cases.blindedtext'),
        ),
    ]
