from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0010_scores")]

    operations = [
        # The projects that exist go on using the outputs that they have stored.
        migrations.AddField("project", "reads_in_eight_bits", models.BooleanField(default=False)),
        migrations.AlterField("project", "reads_in_eight_bits", models.BooleanField(default=True)),
        migrations.AddField("project", "reads_every_post", models.BooleanField(default=False)),
    ]
