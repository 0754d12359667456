import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("llm", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="reply",
            name="asked_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="reply",
            name="fault",
            field=models.CharField(
                blank=True,
                choices=[
                    ("nonsense", "The reply was no listed value"),
                    ("cut_off", "The reply was cut off at the limit of tokens"),
                    ("refused", "The model or its filter refused"),
                    ("rejected", "The server rejected the request"),
                    ("rate_limit", "The server asked to slow down"),
                    ("timeout", "The server took too long"),
                    ("server", "The server failed, or could not be reached"),
                    ("option", "The server lacks an option, such as log-probabilities"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="reply",
            name="max_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
