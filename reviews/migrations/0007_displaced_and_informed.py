import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('cases', '0004_blind_again'),
        ('reviews', '0006_authors_of_removed_cases'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='assignment',
            name='one_live_assignment_a_slot',
        ),
        migrations.RemoveConstraint(
            model_name='assignment',
            name='one_opinion_a_reviewer',
        ),
        migrations.AddField(
            model_name='assignment',
            name='displaced',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='bar',
            name='item',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='bars', to='reviews.item'),
        ),
        migrations.AlterField(
            model_name='bar',
            name='why',
            field=models.CharField(choices=[('skipped', 'Skipped'), ('answered', 'Answered'), ('saw_reviews', 'Saw Reviews'), ('informed', 'Informed')], max_length=12),
        ),
        migrations.AlterField(
            model_name='item',
            name='voided',
            field=models.CharField(blank=True, choices=[('annulled', 'Annulled'), ('replaced', 'Replaced'), ('withdrawn', 'Withdrawn')], max_length=10),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(models.Q(('state', 'withdrawn'), _negated=True), ('displaced', False)), fields=('item', 'slot'), name='one_live_assignment_a_slot'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('purpose__in', ['first', 'adjudication', 'unblinded']), models.Q(('opened_at', None), ('state', 'withdrawn'), _negated=True)), fields=('item', 'reviewer'), name='one_opinion_a_reviewer'),
        ),
    ]
