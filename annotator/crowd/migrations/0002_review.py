import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="given_code",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="participant",
            name="is_held",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="participant",
            name="is_reviewed",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="crowdstudy",
            name="check_mark",
            field=models.FloatField(
                default=0.1,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
            ),
        ),
    ]
