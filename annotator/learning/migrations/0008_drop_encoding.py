"""Apart from the last one, since PostgreSQL alters no table with checks still to be made."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("training", "0007_schedule_fields")]

    operations = [
        migrations.RemoveField("schedule", "predicted"),
        migrations.DeleteModel("Encoding"),
    ]
