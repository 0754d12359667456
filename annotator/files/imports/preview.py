"""How an upload's first rows would be read, so that the admin can correct it before the import."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import groupby, islice

from annotator.corpus.models import Import
from annotator.files.imports import mapping as m
from annotator.files.imports.faults import Fault, FaultyFile
from annotator.files.imports.importing import OPEN, faults_of
from annotator.files.imports.matching import likeliest
from annotator.files.imports.matching.columns import Columns, is_answer
from annotator.files.imports.matching.entries import FIRST_KEPT, Entries, FileEntry
from annotator.files.imports.matching.predictions import note_model_columns
from annotator.files.imports.matching.values import ANY_TOPIC, Vocabulary
from annotator.files.imports.reading.files import open_table
from annotator.files.imports.reading.table import SAMPLE_ROWS, FileRow, FileTable
from annotator.files.imports.storing import copied_answers
from annotator.files.imports.storing.staging import Stage
from annotator.files.imports.storing.summary import left_out
from annotator.files.imports.uploads import unpacked
from annotator.files.layout import fold
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.columns.cells import holds_dates
from ml.questions import name_of
from ml.refusal import Refusal

ROWS, COLUMNS, WORDS = FIRST_KEPT, 200, 60  # the most that are shown


@dataclass(frozen=True)
class Column:
    name: str
    use: str
    is_guess: bool
    cells: list[str]
    is_spare: bool  # a known source's or a nested field, which is seldom wanted


@dataclass(frozen=True)
class Word:
    """A value as the file spells it. Without a `meaning` it is unknown."""

    family: str
    spelling: str
    meaning: str | None
    choices: tuple[str, ...]
    is_guess: bool


@dataclass
class Preview:
    description: str = ""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    annotators: dict[str, str] = field(default_factory=dict)  # each one's name in the project
    entries: list[FileEntry] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    refusal: str = ""  # why the file cannot be imported as it is mapped
    counts: list[str] = field(default_factory=list)  # of what is left out of the first rows
    is_whole: bool = True  # those are all of the file
    all_columns: list[str] = field(default_factory=list)
    has_labels: bool = False
    names_annotators: bool = False
    has_records: bool = False
    dates: list[str] = field(default_factory=list)  # the kept columns that hold them

    @property
    def author(self) -> str:
        return next((it.name for it in self.columns if it.use == m.AUTHOR), "")

    @property
    def possible_authors(self) -> list[Column]:
        return [it for it in self.columns if it.use in (m.AUTHOR, m.KEEP, m.IGNORE)]

    def placed_entries(self) -> Iterator[tuple[str, FileEntry]]:
        """Each with its row. A page of an API's results is one row with many posts."""
        for row, own in groupby(self.entries, lambda entry: entry.row):
            entries = list(own)
            ids = list(dict.fromkeys(entry.id for entry in entries))
            for it in entries:
                yield f"{row}, post {ids.index(it.id) + 1}" if len(ids) > 1 else str(row), it


def choose(source: Import, kind: str, mapping: m.FileMapping) -> None:
    """Keep the admin's choices, unless the import has started since."""
    unstarted = Import.objects.filter(pk=source.pk, status__in=OPEN)
    unstarted.update(kind=kind, mapping=mapping.model_dump())
    source.refresh_from_db()


def still_fitting(source: Import, mapping: m.FileMapping) -> m.FileMapping:
    """A file that is read in another way may have other columns. Choices on the rest stay."""
    with (
        suppress(Refusal),  # which the preview then shows
        unpacked(source) as path,
        open_table(path, source.file_name, mapping.options()) as table,
    ):
        table.peek(SAMPLE_ROWS)
        columns = {name: use for name, use in mapping.columns.items() if name in table.columns}
        where = [it for it in mapping.where if m.Condition.parse(it).column in table.columns]
        return mapping.model_copy(update={"columns": columns, "where": where})
    return mapping


def guess_kind(source: Import) -> str:
    """A file with annotators and no texts holds labels."""
    with suppress(Refusal), unpacked(source) as path:
        with open_table(path, source.file_name, m.FileMapping().options()) as table:
            vocabulary = Vocabulary(load_codebook(source.project), {})
            as_posts = Columns(table, m.POSTS, {}, vocabulary)
            as_labels = Columns(table, m.LABELS, {}, vocabulary)
        has_annotators = as_labels.coders or as_labels.having(m.ANNOTATOR)
        if has_annotators and as_labels.having(m.ID) and not as_posts.having(m.TEXT):
            return m.LABELS
    return m.POSTS


def preview(source: Import) -> Preview:
    mapping, found = m.FileMapping(**source.mapping), Preview()
    try:
        with (
            unpacked(source) as path,
            open_table(path, source.file_name, mapping.options()) as table,
        ):
            found.description, found.sheets = table.description, list(table.sheets)
            found.notes, found.has_records = table.notes, table.has_records
            _read(found, table, source, load_codebook(source.project), mapping)
    except Refusal as refusal:
        found.refusal = str(refusal)
    return found


def _read(
    found: Preview, table: FileTable, source: Import, codebook: Codebook, mapping: m.FileMapping
) -> None:
    # A sample is drawn only at the end of the file, so the preview shows what it is drawn from.
    entries = Entries(table, source.kind, codebook, mapping.model_copy(update={"sample": 0}))
    columns, sample = entries.columns, entries.columns.sample
    note_model_columns(entries, source.file_name)
    found.all_columns = table.columns
    found.columns = _columns(columns)
    kept = (it for it in found.columns if it.use == m.KEEP and it.cells)
    found.dates = [it.name for it in kept if holds_dates(it.cells, it.name)]
    found.is_whole = len(table.peek(len(sample) + 1)) == len(sample) < SAMPLE_ROWS
    found.has_labels = any(map(is_answer, columns.values()))
    found.names_annotators, found.description = entries.has_annotators, table.description
    table.rows = iter(sample)
    found.entries = entries.first
    try:
        with closing(Stage(source)) as stage, suppress(FaultyFile):
            stage.fill(entries, lambda row: None)
            found.notes += copied_answers.warnings(stage)
    finally:
        found.faults = sorted(entries.faults.found)
        found.words = _words(entries.vocabulary, [*found.faults, *faults_of(source)])
    found.counts = list(filter(None, [entries.part.describe(), *left_out(entries)]))
    names = [name for _, name in columns.coders.values()]
    for column in columns.having(m.ANNOTATOR):
        names += (row.cells[column] for row in sample if column in row.cells)
    if len(set(names)) <= WORDS:
        found.annotators = {name: entries.vocabulary.mapped(m.ANNOTATOR, name) for name in names}
    if found.is_whole and not found.faults:
        entries.part.check()


def _columns(columns: Columns) -> list[Column]:
    """In a very wide file, those that have a use and the likeliest text are never cut off."""
    table, sample = columns.table, columns.sample
    wanted = {name for name in table.columns if columns[name] not in (m.KEEP, m.IGNORE)}
    wanted |= (
        {likeliest.text(table.columns, sample) or ""} if m.TEXT not in columns.values() else set()
    )
    shown = set(sorted(table.columns, key=lambda name: name not in wanted)[:COLUMNS])
    return [
        Column(
            name,
            columns[name],
            is_guess=name not in columns.given,
            cells=_first_cells(sample, name),
            is_spare=name in table.unused and columns[name] == m.IGNORE and name not in wanted,
        )
        for name in table.columns
        if name in shown
    ]


def _first_cells(rows: list[FileRow], column: str) -> list[str]:
    distinct = dict.fromkeys(row.cells[column] for row in rows if column in row.cells)
    return list(islice(distinct, 3))


def _words(vocabulary: Vocabulary, faults: list[Fault]) -> list[Word]:
    """The unknown words, and then those that are read as another. The rest need no thought."""
    unknown = [(fault.family, fault.word) for fault in faults if fault.family]
    words = []
    for family, spelling in dict.fromkeys([*unknown, *vocabulary.read_so_far]):
        meaning = vocabulary.read_so_far.get((family, spelling))
        if meaning is None:
            meaning = vocabulary.find(family, spelling)
        is_guess = fold(f"{family}:{spelling}") not in vocabulary.given
        bare = fold(spelling.strip('["]'))  # other tools write a choice as a list of one
        is_plain = meaning and bare in (fold(meaning), fold(name_of(meaning)))
        if not (is_guess and is_plain):
            choices = tuple(c for c in vocabulary.choices[family] if c != ANY_TOPIC)
            words.append(Word(family, spelling, meaning, choices, is_guess))
    return sorted(words[:WORDS], key=lambda word: (word.family, word.spelling))
