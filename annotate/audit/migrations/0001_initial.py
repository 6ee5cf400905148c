from typing import Any

from django.db import migrations, models

# SQLite drops these whenever a later migration remakes the table, which must then add them again.
ITS_STUDY_STAYS = """NOT EXISTS (SELECT 1 FROM audit_auditentry AS last
    WHERE last.study_id = {}.study_id AND last.action = 'study.deleted')"""
GUARDS = {
    "sqlite": [
        """CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit_auditentry
        BEGIN SELECT RAISE(ABORT, 'The audit trail cannot be altered.'); END""",
        f"""CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit_auditentry
        WHEN {ITS_STUDY_STAYS.format("OLD")}
        BEGIN SELECT RAISE(ABORT, 'The audit trail cannot be altered.'); END""",
        # INSERT OR REPLACE would delete a row without firing the trigger above.
        """CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit_auditentry
        WHEN EXISTS (SELECT 1 FROM audit_auditentry WHERE id = NEW.id) OR EXISTS (
            SELECT 1 FROM audit_auditentry WHERE study_id = NEW.study_id AND number = NEW.number)
        BEGIN SELECT RAISE(ABORT, 'The audit trail cannot be altered.'); END""",
    ],
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION audit_guard() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF TG_OP = 'DELETE' THEN
                IF NOT {ITS_STUDY_STAYS.format("OLD")} THEN
                    RETURN OLD;
                END IF;
            ELSIF TG_OP = 'TRUNCATE' THEN
                IF NOT EXISTS (
                    SELECT 1 FROM audit_auditentry AS one WHERE {ITS_STUDY_STAYS.format("one")}
                ) THEN
                    RETURN NULL;
                END IF;
            END IF;
            RAISE integrity_constraint_violation USING MESSAGE = 'The audit trail cannot be altered.';
        END $$""",
        """CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE ON audit_auditentry
        FOR EACH ROW EXECUTE FUNCTION audit_guard()""",
        """CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON audit_auditentry
        EXECUTE FUNCTION audit_guard()""",
    ],
}


def guard(apps: Any, editor: Any) -> None:
    for statement in GUARDS[editor.connection.vendor]:
        editor.execute(statement, None)


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('study_id', models.BigIntegerField()),
                ('number', models.PositiveBigIntegerField()),
                ('member_id', models.BigIntegerField(null=True)),
                ('who', models.CharField(blank=True, max_length=12)),
                ('action', models.CharField(max_length=40)),
                ('details', models.JSONField(default=dict)),
                ('at', models.DateTimeField()),
                ('digest', models.CharField(max_length=64)),
            ],
            options={
                'indexes': [models.Index(fields=['study_id', 'action'], name='audit_audit_study_i_778d62_idx')],
                'constraints': [models.UniqueConstraint(fields=('study_id', 'number'), name='one_chain')],
            },
        ),
        migrations.RunPython(guard, migrations.RunPython.noop),
    ]
