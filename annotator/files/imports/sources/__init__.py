"""The platforms and tools whose files are recognised. The readers call only what is named here."""

from collections.abc import Iterable, Iterator

from annotator.files.imports.reading.records import Record
from annotator.files.imports.reading.table import FileTable
from annotator.files.imports.sources import jetstream, pages, tools
from annotator.files.imports.sources.pages import document_records
from annotator.files.imports.sources.platforms import ACCOUNT_POSTS
from annotator.files.imports.sources.posts import read_platform
from annotator.files.imports.sources.surveys import read_qualtrics, read_surveymonkey
from annotator.files.imports.sources.tools import DOCCANO
from annotator.files.imports.sources.whatsapp import is_chat, read_chat

__all__ = [
    "ACCOUNT_POSTS",
    "DOCCANO",
    "document_records",
    "is_chat",
    "jetstream",
    "read_chat",
    "recognise",
    "unnest",
]


def unnest(records: Iterable[Record]) -> Iterator[Record]:
    """A record for each post or annotation, where the file has one for each page or task."""
    return tools.unnest(pages.unnest(records))


def recognise(table: FileTable, file_name: str) -> FileTable:
    """The table as it is, unless its columns show where it came from."""
    table = tools.reshape(table, file_name)
    if table.tool:
        return table
    return read_qualtrics(table) or read_surveymonkey(table) or read_platform(table) or table
