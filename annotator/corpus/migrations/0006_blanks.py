from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0005_threads"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="blanks",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
