"""What a replication package gives away of the posts' files: only what its admin ticks."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from pydantic import Field

from annotator.core.requests import StrictRequest, Text
from annotator.corpus.loading import sampled_cells
from annotator.corpus.models import Post
from annotator.learning.outside.models import OutsideModel
from annotator.projects.models import Project
from ml.columns.authors import author_columns
from ml.posts import Posts

SHOWN = 5  # values of a column
# A cell as the methods quote it: in the group that was oversampled, and in an import's filter.
_CELL = re.compile(
    r"(?P<start>(?:whose (?P<bare>[^“”]+?)|“(?P<quoted>[^“”]+)”) (?:is|is not|contains) )"
    r"“.*?”(?=[.,;)]| [\d.]+ times| or “|$)",
    re.DOTALL,
)


class ReplicationRequest(StrictRequest):
    texts: bool = Field(default=False, description="With the posts' texts.")
    ids: bool = Field(default=False, description="With the posts' ids.")
    column: list[Text] = Field(default=[], description="With these columns of the posts' files.")


@dataclass(frozen=True)
class Offer:
    """Something that can be ticked, with its commonest or first values."""

    title: str
    field: str  # of the request
    value: str
    cells: list[str]


def offers(project: Project, posts: Posts) -> Iterator[Offer]:
    first = Post.objects.filter(pk__in=posts.ids[:SHOWN].tolist()).order_by("id")
    yield Offer("The posts’ ids", "ids", "on", [it.key for it in first])
    yield Offer("The posts’ texts", "texts", "on", [it.text for it in first])
    for name, cells in sampled_cells(project).items():
        # A column that few posts have may be empty in the sample.
        counts = Counter(filter(None, cells)) or Counter(filter(None, posts.column(name).cells))
        yield Offer(name, "column", name, [cell for cell, _ in counts.most_common(SHOWN)])


def without_cells(project: Project, paragraph: str, ticked: Collection[str]) -> str:
    """A methods paragraph that names no file, and no value of a column that is not ticked."""
    names = set(map(str.casefold, ticked))
    return _withholding(project, paragraph, lambda column, _: column.casefold() not in names)


def without_people(project: Project, paragraph: str) -> str:
    """One that names no file, no author and no address. Other groups are a part of the method."""
    return _withholding(
        project, paragraph, lambda column, cell: "@" in cell or bool(author_columns([column]))
    )


def _withholding(project: Project, paragraph: str, is_private: Callable[[str, str], bool]) -> str:
    def withheld(found: re.Match[str]) -> str:
        column, cell = found["bare"] or found["quoted"], found[0].removeprefix(found["start"])
        return f"{found['start']}[withheld]" if is_private(column, cell) else found[0]

    return _CELL.sub(withheld, _without_file_names(project, paragraph))


def _without_file_names(project: Project, text: str) -> str:
    """Of the files that outside predictions came in."""
    for origin in OutsideModel.objects.filter(project=project).values_list("origin", flat=True):
        if origin.startswith("the file "):
            text = text.replace(f"({origin};", "(a file;")
    return text
