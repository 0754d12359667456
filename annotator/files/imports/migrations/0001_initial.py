import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0003_parents_and_undo"),
    ]

    operations = [
        migrations.CreateModel(
            name="AddedCells",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("column", models.TextField()),
                ("is_field", models.BooleanField()),
                ("post_ids", models.JSONField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="added_cells",
                        to="corpus.import",
                    ),
                ),
            ],
        ),
    ]
