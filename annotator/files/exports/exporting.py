"""One export for the page, the command and the API."""

from collections.abc import Callable

from pydantic import Field

from annotator.core.requests import StrictRequest
from annotator.files.downloads import Download
from annotator.files.exports.labels import labels_table
from annotator.files.exports.predicted import predictions_table, wide_table
from annotator.files.exports.quotations import reasons_table, starred_table
from annotator.files.exports.tables import ExportTable, consensus_table, posts_table
from annotator.files.exports.writers import FORMATS
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

TABLES: dict[str, Callable[[Project, bool], ExportTable]] = {
    "posts": posts_table,
    "labels": labels_table,
    "consensus": consensus_table,
    "predictions": predictions_table,
    "wide": wide_table,
    "reasons": reasons_table,
    "starred": starred_table,
}


class StarredOptions(StrictRequest):
    authors: bool = Field(default=False, description="Give the starred posts' authors and ids.")


class StarredRequest(StarredOptions):
    format: str = "csv"


class ExportOptions(StarredOptions):
    pseudonyms: bool = Field(
        default=False, description="Number the annotators instead of naming them."
    )


class ExportRequest(ExportOptions):
    table: str
    format: str = "csv"


def export(
    project: Project,
    table: str,
    format: str = "csv",
    pseudonyms: bool = False,
    authors: bool = False,
    reader: Annotator | None = None,
) -> Download:
    """Any refusal comes from this call, before the first chunk."""
    for asked, known in ((table, TABLES), (format, FORMATS)):
        if asked not in known:
            raise Refusal(f"There is no export called “{asked}”. Use {', '.join(known)}.")
    if table == "starred":
        found = starred_table(project, pseudonyms, authors, reader)
    elif authors:
        raise Refusal("“authors” is an option of the starred posts only.")
    else:
        found = TABLES[table](project, pseudonyms)
    return download(f"{project.slug}-{table}", found, format)


def download(stem: str, table: ExportTable, format: str) -> Download:
    writer = FORMATS[format]
    return Download(
        f"{stem}.{format}", writer.content_type, writer.write(table.columns, table.rows)
    )
