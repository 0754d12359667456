from django.db import migrations, models
from django.db.models import Count, F

UNRANKED, FRESH = 1000.0, (1, 2)


def count_copies(apps, schema_editor):
    """The waiting texts move to their lots over their copies."""
    queue_rows = apps.get_model("labelling", "QueueRow").objects
    texts = (
        queue_rows.values_list("project", "group").annotate(count=Count("pk")).filter(count__gt=1)
    )
    for project, group, count in list(texts):
        rows = queue_rows.filter(project=project, group=group)
        rows.update(copies=count)
        waiting = rows.filter(lane__in=FRESH, reason__in=("test", "random"))
        waiting.update(priority=UNRANKED + (F("priority") - UNRANKED) / count)


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0007_drop_tie_break"),
    ]

    operations = [
        migrations.AddField(
            model_name="queuerow",
            name="copies",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="queuerow",
            name="was_skipped",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunPython(count_copies, migrations.RunPython.noop),
    ]
