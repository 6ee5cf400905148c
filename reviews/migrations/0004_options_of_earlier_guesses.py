from typing import Any

from django.db import migrations


def note_options(apps: Any, schema_editor: Any) -> None:
    """Until now, a study's first guess fixed its options, and every guess offered them all."""
    guesses = apps.get_model("reviews", "Guess").objects.using(schema_editor.connection.alias)
    systems = apps.get_model("cases", "System").objects.using(schema_editor.connection.alias)
    for study in set(guesses.values_list("reviewer__study", flat=True)):
        options = set(systems.filter(study=study).values_list("guess_option", flat=True))
        guesses.filter(reviewer__study=study).update(options=sorted(options, key=str.casefold))


class Migration(migrations.Migration):

    dependencies = [
        ("reviews", "0003_what_a_guess_offers"),
    ]

    operations = [migrations.RunPython(note_options, migrations.RunPython.noop)]
