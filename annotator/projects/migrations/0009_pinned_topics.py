from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0008_consensus"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("is_pinned", True)), fields=["project"], name="pinned"
            ),
        ),
    ]
