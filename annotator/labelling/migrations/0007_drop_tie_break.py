from django.db import migrations


class Migration(migrations.Migration):
    """Apart, because PostgreSQL alters no table whose rows the same transaction has changed."""

    dependencies = [("labelling", "0006_circumstances")]
    operations = [migrations.RemoveField("annotation", "is_tie_break")]
