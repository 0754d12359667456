"""What someone should know about an export before they open it."""

from functools import reduce
from operator import or_

from django.db.models import Q

from annotator.corpus.models import Post
from annotator.files.exports.tables import consensus_table
from annotator.labelling.models import Annotation, Origin
from annotator.projects.models import Project
from ml.columns.formulas import RISKY

GUARDED = (
    "Some texts start with =, +, - or @. In CSV they get an apostrophe in front, so that no "
    "spreadsheet takes them for formulas. JSON Lines and XLSX keep them exactly."
)


def empty_tables(project: Project) -> dict[str, str]:
    """The tables that would have no rows, each with the reason."""
    annotations = Annotation.objects.visible(project)
    if not Post.objects.visible(project).exists():
        return dict.fromkeys(("posts", "labels", "consensus", "wide"), "There are no posts yet.")
    if not annotations.exists():
        return dict.fromkeys(("labels", "consensus"), "Nothing has been labelled yet.")
    if not annotations.exclude(role=Origin.IMPORTED).exists():
        return {"labels": "Labels that came with the posts are in the posts and the consensus."}
    return {} if _has_consensus(project) else {"consensus": "No question has a consensus yet."}


def _has_consensus(project: Project) -> bool:
    return next(iter(consensus_table(project, pseudonyms=False).rows), None) is not None


def has_guarded_texts(project: Project) -> bool:
    starts = reduce(or_, (Q(text__startswith=mark) for mark in "=+-@"))
    texts = Post.objects.visible(project).filter(starts).values_list("text", flat=True)
    return any(map(RISKY.match, texts[:100]))
