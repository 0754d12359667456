from django.db import migrations, models

from annotator.labelling.backfill import infer_circumstances

PURPOSES = [
    ("file", "Given in a file"),
    ("lot", "The first answer on a post that was drawn"),
    ("chosen", "The first answer on a post that was chosen"),
    ("second opinion", "Another answer, whatever the first was"),
    ("tie-break", "Another answer, because others differed"),
    ("decision", "An adjudicator's decision"),
    ("doubt", "A decision that the model prompted"),
]


def conditions(model):
    fields = {
        "saw_answers": models.BooleanField(default=False),
        "shown_columns": models.JSONField(blank=True, default=list),
        "overlap": models.PositiveSmallIntegerField(blank=True, null=True),
        "overlap_share": models.FloatField(blank=True, null=True),
    }
    return [migrations.AddField(model, name, field) for name, field in fields.items()]


def infer(apps, schema_editor):
    annotations = apps.get_model("labelling", "Annotation").objects
    annotations.filter(is_tie_break=True).update(purpose="tie-break")
    runs = apps.get_model("training", "Run").objects
    for pk in list(annotations.order_by().values_list("project", flat=True).distinct()):
        first = runs.filter(project=pk).aggregate(at=models.Min("finished_at"))["at"]
        infer_circumstances(apps, pk, first)


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0005_tie_break"),
        ("corpus", "0005_threads"),
        ("projects", "0009_pinned_topics"),
        ("training", "0001_initial"),
    ]
    operations = [
        *conditions("annotation"),
        *conditions("assignment"),
        migrations.AddField("annotation", "is_late", models.BooleanField(default=False)),
        migrations.AddField(
            "annotation",
            "purpose",
            models.CharField(choices=PURPOSES, default="file", max_length=20),
        ),
        migrations.RunPython(infer, migrations.RunPython.noop),
    ]
