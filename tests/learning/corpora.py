"""Posts and labels for the figures that need neither a parse nor a model."""

from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.labelling.answers import add_annotation
from annotator.labelling.models import Origin
from annotator.projects.models import IMPORTED
from tests.factories import question_for


def store_posts(project, count, cells=None, **fields):
    """`cells` has each column's cells, which are dealt out in turn."""
    cells = cells or {}
    source = project.imports.create(kind="posts", status=Import.Status.READY, columns=list(cells))
    posts, start = [], project.posts.count()
    for number in range(start, start + count):
        group = split.text_group(text := f"Post number {number}.")
        own = {"is_test": split.is_test(group, project.test_share), "draw": split.draw(group)}
        own["columns"] = {name: column[number % len(column)] for name, column in cells.items()}
        own |= {"key": f"p{number}", "text": text, "group": group} | fields
        posts.append(Post(project=project, source=source, **own))
    return Post.objects.bulk_create(posts)


def label_from_file(project, posts, value, name="ann", key="stance", **fields):
    annotator, _ = project.annotators.get_or_create(name=name)
    question = question_for(project, key)
    role = Origin.IMPORTED if name == IMPORTED else Origin.ANNOTATOR
    for post in posts:
        add_annotation(annotator, post.pk, {question.pk: value}, role=role, **fields)
    project.mark_changed()
