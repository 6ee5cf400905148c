from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [('reviews', '0007_displaced_and_informed')]

    operations = [migrations.RunSQL("DELETE FROM reviews_hold WHERE name = 'the collector'"), migrations.RemoveField("hold", "holder"), migrations.RenameModel("Hold", "Rest")]
