from django.db import migrations


def hold_paused(apps, schema_editor):
    """Paused people keep the code that they got, and their work now waits for a review."""
    people = apps.get_model("crowd", "Participant").objects
    for study in apps.get_model("crowd", "CrowdStudy").objects.all():
        paused = people.filter(project=study.project_id, stage="paused")
        paused.update(given_code=study.failure_code)
        paused.filter(annotator__is_excluded=False).update(is_held=True)
        apps.get_model("jobs", "Job").objects.create(
            project_id=study.project_id, kind="screen_crowd", key="screen_crowd", queue="quick"
        )
    held = people.filter(is_held=True).values("annotator")
    apps.get_model("projects", "Annotator").objects.filter(pk__in=held).update(is_excluded=True)
    answered = apps.get_model("labelling", "Annotation").objects.filter(annotator__in=held)
    # Handing a post out counts its slots exactly.
    rows = apps.get_model("labelling", "QueueRow").objects
    rows.filter(missing=0, post__in=answered.values("post")).update(missing=1, slots=1)


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0002_review"),
        ("jobs", "0001_initial"),
        ("labelling", "0005_tie_break"),
    ]
    operations = [migrations.RunPython(hold_paused, migrations.RunPython.noop)]
