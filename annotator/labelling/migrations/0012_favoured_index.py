from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0007_packed_posts"),
        ("labelling", "0011_rounds"),
        ("projects", "0013_rounds"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="queuerow",
            index=models.Index(
                condition=models.Q(("stratum__gt", 0)),
                fields=["project", "stratum"],
                name="queue_favoured",
            ),
        ),
    ]
