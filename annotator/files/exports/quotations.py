"""What people picked out of the posts: the words that decided an answer, and starred posts."""

from collections.abc import Iterator

from annotator.corpus.models import Post
from annotator.files import layout
from annotator.files.exports.pseudonyms import annotator_names
from annotator.files.exports.tables import ExportTable, post_batches
from annotator.files.exports.writers import Cell
from annotator.labelling.consensus import read_units
from annotator.labelling.models import Rationale
from annotator.labelling.rationales import read_reasons
from annotator.labelling.stars import visible_stars
from annotator.projects.models import Annotator, Project
from annotator.projects.questions import load_codebook
from ml.refusal import Refusal

REASON_COLUMNS = (
    *(layout.ID, layout.ANNOTATOR, layout.QUESTION, layout.VALUE),
    *(layout.STATUS, "start", "end", "words"),
)


def reasons_table(project: Project, pseudonyms: bool) -> ExportTable:
    names = annotator_names(project, pseudonyms)
    given = Rationale.objects.filter(question__project=project).values("annotation__post")

    def rows() -> Iterator[list[Cell]]:
        for posts in post_batches(Post.objects.visible(project).filter(pk__in=given), "key"):
            for it in read_reasons(project, posts.keys()):
                answer = names.get(it.annotator_id, ""), it.question.key, it.value
                status = it.status or layout.RETIRED
                yield [posts[it.post_id][0], *answer, status, it.start, it.end, it.text]

    return ExportTable(REASON_COLUMNS, rows())


def starred_table(
    project: Project, _pseudonyms: bool, authors: bool = False, reader: Annotator | None = None
) -> ExportTable:
    """What the `reader` may see, or everything. A post's own id would lead to its author."""
    sees_all = reader is None or reader.is_reviewer
    if authors and not sees_all:
        raise Refusal("Only reviewers and admins can export the posts’ authors.")
    stars = visible_stars(reader) if reader else project.stars.all()
    starred = Post.objects.visible(project).filter(pk__in=stars.values("post"))
    fields = {layout.ID: "key", layout.AUTHOR: "author"} if authors else {}
    fields[layout.TEXT] = "text"
    keys = layout.fixed_questions(load_codebook(project)) if sees_all else []

    def rows() -> Iterator[list[Cell]]:
        for posts in post_batches(starred, *fields.values()):
            units = read_units(project, posts.keys()) if keys else []
            agreed = {(it.post_id, it.question.key): it.consensus for it in units}
            for pk, cells in posts.items():
                yield [pk, *cells, *(agreed.get((pk, key)) or "" for key in keys)]

    return ExportTable(["post", *fields, *keys], rows())
