"""All that a project holds, with names in place of ids, so that two projects can be compared."""

import json

from annotator.corpus.models import Import, Post
from annotator.files.archive import format
from annotator.files.exports.exporting import export
from annotator.projects.models import Annotator, Question
from tests.agreement.figures import agreement_document


def exported(project, table, **options):
    content = b"".join(export(project, table, "jsonl", **options).chunks)
    return [json.loads(line) for line in content.splitlines()]


def results(project):
    """What a researcher takes away."""
    tables = {name: exported(project, name) for name in ("posts", "labels", "consensus")}
    return tables | {"agreement": agreement_document(project)}


def rows(project):
    """Each archived table's rows, as JSON would hold them."""
    questions = {each.pk: each.key for each in project.questions.all()}
    annotations = project.annotations.order_by("pk").values_list("pk", flat=True)
    names = {
        Question: questions,
        Post: dict(project.posts.values_list("pk", "key")),
        Annotator: dict(project.annotators.values_list("pk", "name")),
        format.OUTSIDE_MODELS.model: dict(project.outside_models.values_list("pk", "name")),
        format.CHECK_POSTS.model: dict(project.check_posts.values_list("pk", "text")),
        format.FROZEN_RESULTS.model: dict(project.frozen_results.values_list("pk", "name")),
        format.ANNOTATIONS.model: {pk: place for place, pk in enumerate(annotations)},
    }

    def named(table, field, value):
        if value is not None and field.is_relation:
            return names[field.related_model][value]
        if value and field.name == "withdrawn":
            return sorted(questions[pk] for pk in value)
        if table is format.CHECK_POSTS and field.name == "answers":
            return {questions[int(pk)]: each for pk, each in value.items()}
        if value and field.name == "asked":
            return {key: [questions[pk] for pk in ids] for key, ids in value.items()}
        if value and field.name == "suggestion" and table is not format.QUEUE_ROWS:
            return {questions[int(pk)]: each for pk, each in value.items()}
        return value

    found = {}
    for table in (table for table in format.TABLES if table is not format.IMPORTS):
        fields = [field for field in table.fields if field.name not in ("id", "slug", "source")]
        found[table.name] = [
            {field.name: named(table, field, getattr(row, field.attname)) for field in fields}
            for row in table.rows(project)
        ]
    if project.imports.filter(kind=Import.Kind.ARCHIVE).exists():
        assert "Restored" in found["log"].pop()["summary"]
    return json.loads(json.dumps(found, default=str))
