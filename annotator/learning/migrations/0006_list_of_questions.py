"""Store a run's codebook as a list of questions, and call the groups of its report groups."""

from typing import Any

from django.db import migrations

OPINIONS = [["support", ""], ["oppose", ""], ["neutral", ""]]
PRESENCE = [["yes", ""], ["no", ""]]
FIELDS = ("key", "sentences", "text", "ordered", "gate")


def as_list(old: dict[str, Any]) -> dict[str, Any]:
    sides = dict(old["sides"])
    sentences = [[side, sides[side]] for side in ("for", "against", "none") if side in sides]
    rows: list[tuple[Any, ...]] = [
        *([("stance", sentences, "", False, old.get("stance_gate", {}))] if sides else []),
        *((f"choice:{name}", *rest) for name, *rest in old.get("choices", ())),
        *((f"target:{name}", OPINIONS, "", False, {}) for name in old["targets"]),
        *((f"tag:{name}", PRESENCE, text, False, {}) for name, text in old["tags"]),
    ]
    return {
        "questions": [dict(zip(FIELDS, row, strict=True)) for row in rows],
        "has_topics": old["has_topics"],
        "language": old.get("language", "en"),
    }


def by_group(report: dict[str, Any]) -> dict[str, Any]:
    report["groups"] = report.pop("kinds")
    for part in filter(None, [*report["groups"].values(), report.get("key_topic_tags")]):
        part["group"] = part.pop("kind")
    return report


def rename_groups(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("training", "Run").objects
    for pk in list(runs.values_list("pk", flat=True)):
        run = runs.filter(pk=pk)
        run.update(report_json=by_group(run.values_list("report_json", flat=True).get()))


def list_questions(apps: Any, schema_editor: Any) -> None:
    for name in ("Run", "Schedule"):
        rows = apps.get_model("training", name).objects
        for pk, old in list(rows.values_list("pk", "scheme_json")):
            if old:
                rows.filter(pk=pk).update(scheme_json=as_list(old))


class Migration(migrations.Migration):
    dependencies = [("training", "0005_unstacked")]

    operations = [migrations.RunPython(list_questions), migrations.RunPython(rename_groups)]
