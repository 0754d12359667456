"""Apart from the one before, since PostgreSQL alters no table that has changes pending."""

from django.db import migrations, models

from annotator.learning.vectors import VectorField

ANSWERS = ("predictedanswer", "heldoutanswer")
COLUMNS = ("p0", "p1", "p2", "fast_p0", "fast_p1", "fast_p2")
VALUE = models.CharField(blank=True, max_length=60)


class Migration(migrations.Migration):
    dependencies = [("training", "0002_probability_vectors")]

    operations = [
        *(migrations.RemoveField(table, name) for table in ANSWERS for name in COLUMNS),
        *(migrations.AlterField(table, "probabilities", VectorField()) for table in ANSWERS),
        *(migrations.AlterField(table, "value", VALUE.clone()) for table in ANSWERS),
        migrations.AlterField("heldoutanswer", "consensus", VALUE.clone()),
    ]
