import io
from dataclasses import dataclass

import pytest
import xlsxwriter

from annotator.files.imports.importing import import_file
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.matching.entries import Entries
from annotator.files.imports.reading.files import open_table
from annotator.files.imports.storing.summary import left_out
from tests.codebooks import make_codebook

CODEBOOK = make_codebook(
    sides={"for": "Wants the tram.", "against": "Does not want it."},
    targets=("Mayor Oak",),
    tags={"certainty": "Is sure.", "cost/benefit": "Weighs it up.", "humour": "Jokes."},
    has_topics=True,
)


@dataclass
class Read:
    entries: list
    notes: list
    source: str
    left_out: list

    @property
    def texts(self):
        return [entry.text for entry in self.entries]

    @property
    def posts(self):
        return [(entry.id, entry.text) for entry in self.entries]

    @property
    def answers(self):
        return [entry.answers for entry in self.entries]


@pytest.fixture
def save(tmp_path):
    def save(content, name="posts.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """What an import would store, with no database."""

    def read(content, name="posts.csv", kind="posts", codebook=CODEBOOK, **choices):
        mapping = FileMapping(**choices)
        with open_table(save(content, name), name, mapping.options()) as table:
            entries = Entries(table, kind, codebook, mapping)
            found = list(entries)
            entries.faults.check()
        return Read(found, table.notes, table.source, left_out(entries))

    return read


@pytest.fixture
def workbook():
    def workbook(**sheets):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return file.getvalue()

    return workbook


@pytest.fixture
def store(save):
    """Import a file as the commands do. Its posts are left unparsed."""

    def store(project, content, kind="posts", name="posts.csv", **choices):
        return import_file(project, kind, save(content, name), FileMapping(**choices))

    return store
