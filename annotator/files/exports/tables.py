"""The tables that leave a project: posts and consensus. Each is read in batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotator.core.batches import batches
from annotator.corpus.models import Import, Post
from annotator.files import layout
from annotator.files.exports.writers import Cell, Rows
from annotator.files.imports.faults import Fault
from annotator.files.layout import NO_TAG, fold
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.models import Annotation, Origin
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.questions import TAG, TOPIC, name_of

AT_ONCE = 4_000
# The columns that a post may have, with their fields.
OPTIONAL = {
    layout.SPLIT: "split",
    layout.SUBJECT: "subject",
    layout.AUTHOR: "author",
    layout.PARENT: "parent_key",
}


@dataclass(frozen=True)
class ExportTable:
    columns: Sequence[str]
    rows: Rows


def post_batches(posts: QuerySet[Post], *fields: str) -> Iterator[dict[int, tuple[Any, ...]]]:
    """These fields by post id, in the order of import. No query stays open."""
    for ids in batches(sorted(posts.values_list("id", flat=True)), AT_ONCE):
        rows = Post.objects.filter(pk__in=ids).order_by("id").values_list("id", *fields)
        yield {row[0]: row[1:] for row in rows}


def other_columns(project: Project) -> list[str]:
    imports = project.imports.filter(status=Import.Status.READY).order_by("id")
    return list(dict.fromkeys(name for each in imports for name in each.columns))


class PostColumns:
    """The columns that came with the posts, for the tables that have a row for each post."""

    def __init__(self, project: Project) -> None:
        posts = Post.objects.visible(project)
        self.own = [
            n for n, field in OPTIONAL.items() if posts.filter(**{f"{field}__gt": ""}).exists()
        ]
        self.others = other_columns(project)
        if layout.PARENT in self.own and layout.PARENT in self.others:  # where 1.0.0 kept it
            self.others.remove(layout.PARENT)
        self.fields = ["key", "text", "columns", *(OPTIONAL[name] for name in self.own)]

    def names(self, between: Sequence[str]) -> list[str]:
        """One of the file's columns gives way where it has the name of one of ours."""
        names = [layout.ID, layout.TEXT, *self.own, *between]
        taken = set(map(fold, names))
        for name in self.others:
            while fold(name) in taken:
                name += " (file)"
            names.append(name)
            taken.add(fold(name))
        return names

    def row(self, post: Sequence[Any], between: Iterable[Cell]) -> list[Cell]:
        key, text, others, *own = post
        return [key, text, *own, *between, *[others.get(name, "") for name in self.others]]


def posts_table(project: Project, pseudonyms: bool) -> ExportTable:
    """The posts as a posts file, with the labels that came in one."""
    codebook, columns = load_codebook(project), PostColumns(project)
    imported = Annotation.objects.visible(project).filter(role=Origin.IMPORTED)
    labelled = set(imported.values_list("post", flat=True))
    topics = project.questions.filter(kind=TOPIC, answers__annotation__in=imported).distinct()
    live = sorted({topic.root.key for topic in topics if not topic.root.is_retired})
    tags = codebook.questions(TAG)
    own = [key for key in layout.fixed_questions(codebook) if key not in tags]
    keys, names = [*own, *live], [*map(_column_name, own), *live]

    def rows() -> Iterator[list[Cell]]:
        for posts in post_batches(Post.objects.visible(project), *columns.fields):
            given: dict[int, dict[str, str]] = {}
            ids = labelled.intersection(posts)
            for unit in (
                read_units(project, ids, with_excluded=True, with_gated=True) if ids else ()
            ):
                if unit.imported:
                    given.setdefault(unit.post_id, {})[unit.question.key] = unit.imported
            for pk, post in posts.items():
                answers = given.get(pk, {})
                cells = [answers.get(key, "") for key in keys]
                yield columns.row(post, [*cells, _tags_cell(tags, answers)] if tags else cells)

    return ExportTable(columns.names([*names, layout.TAGS] if tags else names), rows())


def _column_name(key: str) -> str:
    """A question's name, or its key where an import would take the name for something else."""
    name = name_of(key)
    return name if name and ":" not in name and fold(name) != fold(layout.PARENT) else key


def _tags_cell(tags: list[str], answers: Mapping[str, str]) -> str:
    applying = "|".join(name_of(key) for key in tags if answers.get(key) == "yes")
    return applying or (NO_TAG if any(key in answers for key in tags) else "")


def consensus_table(project: Project, pseudonyms: bool) -> ExportTable:
    labelled = Post.objects.filter(pk__in=Annotation.objects.visible(project).values("post"))
    rows = (
        [posts[unit.post_id][0], unit.question.key, unit.consensus, _basis(unit), len(unit.answers)]
        for posts in post_batches(labelled, "key")
        for unit in read_units(project, posts.keys())
        if unit.consensus
    )
    return ExportTable([layout.ID, layout.QUESTION, layout.VALUE, "basis", "annotators"], rows)


def _basis(unit: Unit) -> str:
    return "adjudicator" if unit.adjudicated else unit.basis


def faults_table(faults: Iterable[Fault]) -> ExportTable:
    return ExportTable(("row", "column", "cause"), (fault[:3] for fault in faults))
