"""The schedule gets a plain field for each part of its strings, and takes over `Encoding`."""

from ast import literal_eval

from django.db import migrations, models

STAMP_LENGTH = 32
ALL_TAUGHT = 5  # the steps of a fast model that has all its posts
FIELDS: dict[str, models.Field] = {
    "revision": models.PositiveIntegerField(default=0),
    "parsed_posts": models.PositiveIntegerField(default=0),
    "labels_version": models.PositiveBigIntegerField(default=0),
    "reading_stamp": models.CharField(blank=True, max_length=STAMP_LENGTH),
    "has_doubts": models.BooleanField(default=False),
    "needs_reading": models.BooleanField(default=False),
    "milestone": models.PositiveIntegerField(blank=True, null=True),
    "renewed_annotation": models.PositiveBigIntegerField(blank=True, null=True),
    "has_fast_answers": models.BooleanField(default=False),
    "seconds_a_post": models.FloatField(blank=True, null=True),
}


def count_steps(steps):
    """After the labelled and the taught, each says that a sample is unread. 1.0.0 had one fewer."""
    labelled, lacks_test_sample, taught, *lacks_others = steps
    samples = 3 - lacks_test_sample - sum(lacks_others)
    return labelled + (ALL_TAUGHT if taught is True else taught) + samples


def split_strings(apps, editor):
    """So that the upgrade itself starts no run, and predicts nothing again."""
    schedules = apps.get_model("training", "Schedule").objects
    for pk, predicted in list(schedules.exclude(predicted="").values_list("pk", "predicted")):
        revision, parsed, _ = predicted.split(".")
        schedules.filter(pk=pk).update(revision=int(revision), parsed_posts=int(parsed))
    for old in apps.get_model("training", "Encoding").objects.all():
        stamp = (old.finished_at_stamp or old.milestone or old.renewed)[:STAMP_LENGTH]
        new = {"seconds_a_post": old.seconds_a_post, "reading_stamp": stamp, "needs_reading": True}
        if old.milestone and old.milestone.startswith(stamp):
            new["milestone"] = count_steps(literal_eval(old.milestone[STAMP_LENGTH:]))
        if old.renewed and old.renewed.startswith(stamp):
            new["renewed_annotation"] = int(old.renewed[STAMP_LENGTH + 1 :])
        schedules.update_or_create(project_id=old.project_id, defaults=new)
    fast = apps.get_model("training", "PackedAnswers").objects.filter(is_fast=True)
    schedules.filter(project__in=fast.values("question__project")).update(has_fast_answers=True)


class Migration(migrations.Migration):
    dependencies = [("training", "0006_list_of_questions")]

    operations = [
        *(migrations.AddField("schedule", name, field) for name, field in FIELDS.items()),
        migrations.RunPython(split_strings),
    ]
