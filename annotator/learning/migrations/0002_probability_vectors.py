"""A prediction becomes a vector of any length, and a run records what it was trained on."""

import numpy as np
from django.db import migrations, models

from annotator.learning.vectors import VectorField

ANSWERS = ("predictedanswer", "heldoutanswer")
COLUMNS = ("p0", "p1", "p2", "fast_p0", "fast_p1", "fast_p2")
OLD_RECORD = [("post", "<i8"), ("value", "i1"), ("probability", "<f4"), ("given", "<f4", (2,))]
OPINIONS = ["support", "oppose", "neutral"]


def vector(cells):
    return np.array([it for it in cells if it is not None], "<f4").tobytes() or None


def join_columns(apps, editor):
    for name in ANSWERS:
        table = apps.get_model("training", name)
        rows, last = table.objects.order_by("id").values_list("id", *COLUMNS), 0
        while batch := list(rows.filter(id__gt=last)[:5000]):
            last = batch[-1][0]
            with editor.connection.cursor() as cursor:
                cursor.executemany(
                    f"UPDATE {table._meta.db_table} "
                    "SET probabilities = %s, fast_probabilities = %s WHERE id = %s",
                    [(vector(row[1:4]), vector(row[4:]), row[0]) for row in batch],
                )


def widen_packs(apps, editor):
    """A pack held two probabilities, and a third value had what they left."""
    packs = apps.get_model("training", "packedanswers").objects
    for pk in list(packs.values_list("pk", flat=True)):
        pack = packs.get(pk=pk)
        sides = [it for it in ("for", "against", "none") if it in pack.question.project.sides]
        pack.values = {"stance": sides, "tag": ["yes", "no"]}.get(pack.question.kind, OPINIONS)
        old, size = np.frombuffer(pack.content, OLD_RECORD), len(pack.values)
        rest = np.maximum(1 - old["given"].sum(axis=1), 0)
        vectors = np.column_stack([old["given"], rest])[:, :size]
        added = [
            ("is_fast", "?"),
            ("probabilities", "<f4", (size,)),
            ("fast_probabilities", "<f4", (size * pack.is_fast,)),
        ]
        new = np.zeros(len(old), OLD_RECORD[:3] + added)
        for name, *_ in OLD_RECORD[:3]:
            new[name] = old[name]
        new["is_fast"], new["probabilities"] = pack.is_fast, vectors
        new["fast_probabilities"] = vectors[:, : size * pack.is_fast]
        pack.content = new.tobytes()
        pack.save(update_fields=["values", "content"])


class Migration(migrations.Migration):
    dependencies = [("training", "0001_initial")]

    operations = [
        migrations.AddField("run", "annotations", models.PositiveIntegerField(null=True)),
        migrations.AddField("run", "excluded_ids", models.JSONField(null=True)),
        migrations.AddField("run", "test_share", models.FloatField(null=True)),
        migrations.RemoveField("schedule", "packed_at"),
        migrations.RemoveField("encoding", "outdated_at"),
        migrations.AddField("packedanswers", "values", models.JSONField(default=list)),
        *(
            migrations.AddField(table, name, VectorField(null=True))
            for table in ANSWERS
            for name in ("probabilities", "fast_probabilities")
        ),
        migrations.RunPython(join_columns),
        migrations.RunPython(widen_packs),
    ]
