"""Store a run's codebook as a list of questions, in place of a key for each kind."""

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


def list_questions(apps: Any, schema_editor: Any) -> None:
    for name in ("Run", "Schedule"):
        rows = apps.get_model("training", name).objects
        for pk, old in list(rows.values_list("pk", "scheme_json")):
            if old:
                rows.filter(pk=pk).update(scheme_json=as_list(old))


class Migration(migrations.Migration):
    dependencies = [("training", "0005_unstacked")]

    operations = [migrations.RunPython(list_questions)]
