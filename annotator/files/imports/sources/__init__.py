"""The platforms and tools whose files are recognised. The readers call only what is named here."""

from collections.abc import Iterable, Iterator

from annotator.files.imports.reading.records import Record
from annotator.files.imports.reading.table import FileTable
from annotator.files.imports.sources import pages, tools
from annotator.files.imports.sources.pages import document_records
from annotator.files.imports.sources.platforms import ACCOUNT_POSTS
from annotator.files.imports.sources.posts import read_platform
from annotator.files.imports.sources.qualtrics import read_qualtrics
from annotator.files.imports.sources.tools import DOCCANO

__all__ = ["ACCOUNT_POSTS", "DOCCANO", "document_records", "recognise", "unnest"]


def unnest(records: Iterable[Record]) -> Iterator[Record]:
    """A record for each post or annotation, where the file has one for each page or task."""
    return tools.unnest(pages.unnest(records))


def recognise(table: FileTable, file_name: str) -> FileTable:
    """The table as it is, unless its columns show where it came from."""
    table = tools.reshape(table, file_name)
    return table if table.tool else read_qualtrics(table) or read_platform(table) or table
