"""An answer records whether a fast model gave it, and `Prediction` becomes `PredictedPost`."""

from django.db import migrations, models
from django.db.models.functions import Coalesce

ANSWERS = ("predictedanswer", "heldoutanswer")


def mark_fast_answers(apps, editor):
    """A stored answer of the fast model has the same vector twice."""
    for name in ANSWERS:
        rows = apps.get_model("training", name).objects
        rows.filter(fast_probabilities=Coalesce("unstacked", "probabilities")).update(is_fast=True)


class Migration(migrations.Migration):
    dependencies = [("training", "0008_drop_encoding")]

    operations = [
        migrations.RenameModel("Prediction", "PredictedPost"),
        *(
            migrations.AddField(name, "is_fast", models.BooleanField(default=False))
            for name in ANSWERS
        ),
        migrations.RunPython(mark_fast_answers),
    ]
