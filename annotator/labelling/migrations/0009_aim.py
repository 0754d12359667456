import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0008_copies"),
        ("projects", "0009_pinned_topics"),
    ]

    operations = [
        migrations.AlterField(
            model_name="annotation",
            name="reason",
            field=models.CharField(
                choices=[
                    ("test", "Next test post in the random order"),
                    ("random", "Drawn at random"),
                    ("aimed", "Drawn at random, by its worth to the focus"),
                    ("coverage", "Chosen to cover the key topics"),
                    ("uncertain", "Chosen by the model"),
                    ("picked", "Picked by a person"),
                    ("file", "Labelled in a file"),
                ],
                default="file",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="queuerow",
            name="reason",
            field=models.CharField(
                choices=[
                    ("test", "Next test post in the random order"),
                    ("random", "Drawn at random"),
                    ("aimed", "Drawn at random, by its worth to the focus"),
                    ("coverage", "Chosen to cover the key topics"),
                    ("uncertain", "Chosen by the model"),
                    ("picked", "Picked by a person"),
                    ("file", "Labelled in a file"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="AimPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aim_parts",
                        to="projects.project",
                    ),
                ),
            ],
        ),
    ]
