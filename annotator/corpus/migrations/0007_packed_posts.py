import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0006_blanks"),
        ("projects", "0013_rounds"),
    ]

    operations = [
        migrations.CreateModel(
            name="PackedPosts",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="projects.project",
                    ),
                ),
                ("state", models.TextField()),
                ("content", models.BinaryField()),
            ],
        ),
    ]
