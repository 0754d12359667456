"""A file's rows as entries: a post, one annotator's answers on a post, or both."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from annotator.files import limits
from annotator.files.imports import mapping as m
from annotator.files.imports.faults import Faults
from annotator.files.imports.matching import circumstances, ids
from annotator.files.imports.matching.checking import check_columns
from annotator.files.imports.matching.circumstances import UNKNOWN, Circumstances
from annotator.files.imports.matching.columns import Columns, is_text_name
from annotator.files.imports.matching.part import Part
from annotator.files.imports.matching.targets import TargetCheck
from annotator.files.imports.matching.texts import Texts, is_json
from annotator.files.imports.matching.values import ADJUDICATOR, RowFault, UnknownValue, Vocabulary
from annotator.files.imports.reading.table import FileRow, FileTable
from annotator.files.imports.sources import prodigy
from annotator.files.imports.sources.markup import DELETED
from annotator.files.imports.sources.tools import PRODIGY, WRITE_ONLY_TICKS
from annotator.files.layout import NO_TAG, SAW
from ml.codebook import Codebook
from ml.columns.missing import is_nobody
from ml.questions import PRESENCE, STANCE, TAG, group_of, question_key

WITH_POINT = re.compile(r"\d+\.0")
SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")
EMPTY_TEXT = "the text is empty; fill it in, or leave out such rows"
FIRST_KEPT = 5
REPORT_EVERY = 5_000  # rows
PLAIN_USES = (m.ID, m.TEXT, m.SUBJECT, m.AUTHOR, m.PARENT)


@dataclass(slots=True)
class FileEntry:
    row: int
    id: str = ""
    text: str = ""
    split: str = ""
    subject: str = ""
    author: str = ""
    extra: dict[str, str] = field(default_factory=dict)
    annotator: str = ""  # empty where the answers are a posts file's own labels
    answers: dict[str, str] = field(default_factory=dict)
    adjudicated: bool = False
    circumstances: Circumstances = UNKNOWN
    excluded: bool = False
    seconds: float | None = None
    parent_id: str = ""
    text_in_file: str = ""  # before it was made readable
    answered_at: str = ""  # where a tool says which of two answers is the later


class Entries:
    """Reads a table against a scheme. Rows with a fault go to `faults`, the others are yielded."""

    def __init__(
        self, table: FileTable, kind: str, codebook: Codebook, mapping: m.FileMapping
    ) -> None:
        self.table, self.faults = table, Faults()
        self.vocabulary = Vocabulary(codebook, mapping.values)
        self.columns = Columns(table, kind, mapping.columns, self.vocabulary, mapping.annotator)
        self.present = set(self.columns.values())
        self.pairs = list(
            zip(self.columns.having(m.QUESTION), self.columns.having(m.VALUE), strict=False)
        )
        self.recorded = self.columns.having(m.RECORD)
        keys = {
            row.cells.get(it) for it in self.columns.having(m.ID) for row in self.columns.sample
        }
        self.no_parent = set(ids.NO_PARENT) - keys
        self.repeats: Counter[str] = Counter()
        self.text_column = next(iter(self.columns.having(m.TEXT)), None)
        self.skips_empty = mapping.skip_empty or bool(table.source and not table.tool)
        self.skipped = self.first_unnamed = 0
        self.first: list[FileEntry] = []  # for the preview
        self.on_progress: Callable[[int], None] = lambda row: None
        self.texts = Texts(table, self.columns.sample, self.text_column, mapping.verbatim)
        self.targets = TargetCheck(self.columns)
        self.part = Part(mapping, self.columns)
        if not table.tool:
            needed = {condition.column for condition in self.part.conditions}
            ignored = table.unused.intersection(self.columns.having(m.IGNORE)) - needed
            table.unread |= {column for column in ignored if not is_text_name(column)}

    @property
    def has_annotators(self) -> bool:
        return m.ANNOTATOR in self.present or bool(self.columns.coders)

    def __iter__(self) -> Iterator[FileEntry]:
        check_columns(self.columns)
        for row in self.part.select(self._usable_rows()):
            before = len(self.faults.found)
            entries = list(self._entries(row))
            if len(self.faults.found) == before:
                if any(STANCE in entry.answers for entry in entries):
                    self.targets.see(row)
                self.first += entries[: FIRST_KEPT - len(self.first)]
                yield from entries
        self.targets.check()

    def _usable_rows(self) -> Iterator[FileRow]:
        for count, row in enumerate(self.table.rows, 1):
            if not count % REPORT_EVERY:
                self.on_progress(row.number)
            text = row.cells.get(self.text_column, "") if self.text_column else None
            if row.fault:
                self.faults.add(row.number, "", row.fault)
            elif not self.part.admits(row):
                continue
            elif why := circumstances.why_left_out(self._record(row)):
                self.table.left_out["row", why] += 1
            elif text == "" and self.skips_empty:
                self.skipped += 1
            elif text in DELETED and not self.texts.verbatim:
                self.table.left_out["row", "whose text was deleted or removed"] += 1
            else:
                yield self._decided(row) if self.table.tool == PRODIGY else row

    def _record(self, row: FileRow) -> dict[str, str]:
        return {column: row.cells[column] for column in self.recorded if column in row.cells}

    def _decided(self, row: FileRow) -> FileRow:
        """Prodigy asks whether one label applies. Only a yes-or-no question takes its “no”."""
        if (label := row.cells.get(prodigy.LABEL)) is None:
            return row
        is_accepted = row.cells[prodigy.DECISION] == prodigy.ACCEPT
        cells = {name: cell for name, cell in row.cells.items() if name != prodigy.LABEL}
        key = self.vocabulary.yes_or_no_question(label)
        if key and self.columns[prodigy.LABEL] != m.IGNORE:
            self.columns[key] = key
            return row._replace(cells=cells | {key: PRESENCE[not is_accepted]})
        if is_accepted:
            return row
        self.table.left_out[prodigy.NOT_ACCEPTED] += 1
        return row._replace(cells=cells)

    def _entries(self, row: FileRow) -> Iterator[FileEntry]:
        """The post with the row's answers, and then those of each annotator who has a column."""
        coders, entry = self.columns.coders, FileEntry(row.number)
        entry.answered_at = row.cells.get(self.table.order_column, "")
        uses = {column: self.columns[column] for column in row.cells if column not in coders}
        self._read(entry, row, uses, self._finish)
        yield entry
        for column, (use, name) in coders.items():
            if column in row.cells:
                own = FileEntry(row.number, entry.id, entry.text, text_in_file=entry.text_in_file)
                own.annotator = " ".join(self.vocabulary.mapped(m.ANNOTATOR, name).split())
                self._read(own, row, {column: use}, self._check_names)
                yield own

    def _read(
        self,
        entry: FileEntry,
        row: FileRow,
        uses: dict[str, str],
        finish: Callable[[FileEntry], None],
    ) -> None:
        tags: set[str] = set()
        for column, use in uses.items():
            cell = row.cells[column]
            if use == m.TEXT:
                entry.text_in_file, entry.text = str(cell), self.texts.readable(cell, row)
                if is_json(cell, self.texts.verbatim):
                    self.faults.add(row.number, column, self.texts.not_a_text(column))
                continue
            if use in PLAIN_USES:
                if use not in (m.AUTHOR, m.PARENT) or not is_nobody(cell):
                    setattr(entry, use, str(cell))
                continue
            try:
                if use == m.TAGS:
                    tags.update(self._tags(column, cell))
                elif use != m.IGNORE:
                    self._take(entry, use, column, row)
            except RowFault as fault:
                self._report(row, column, fault)
        try:
            self._answer_tags(entry, tags - {""})
            finish(entry)
        except RowFault as fault:
            self._report(row, "", fault)

    def _report(self, row: FileRow, column: str, fault: RowFault) -> None:
        unknown = (fault.family, fault.word[:200]) if isinstance(fault, UnknownValue) else ()
        if m.QUESTION in unknown[:1]:  # found while its value was being read
            column = next(naming for naming, answering in self.pairs if answering == column)
        self.faults.add(row.number, column, str(fault), *unknown)

    def _take(self, entry: FileEntry, use: str, column: str, row: FileRow) -> None:
        cell, read = row.cells[column], self.vocabulary.read
        if use == m.KEEP:
            if column in self.table.label_columns:
                raise RowFault(
                    f"the label {cell[:80]} answers no question of this project; add the "
                    "question to the scheme, map the column, or leave it out"
                )
            entry.extra[column] = cell
        elif use == m.SPLIT:
            entry.split = read(use, cell)
        elif use == m.ANNOTATOR:
            entry.annotator = " ".join(self.vocabulary.mapped(use, cell).split())
        elif use == m.ROLE:
            entry.adjudicated = read(use, cell) == ADJUDICATOR
        elif use == m.EXCLUDED:
            entry.excluded = read(use, cell) == "yes"
        elif use == m.SUGGESTED:
            # An export says more exactly what was seen.
            if read(use, cell) == "yes" and SAW not in self._record(row):
                entry.circumstances = entry.circumstances._replace(suggested=True)
        elif use == m.RECORD:
            entry.circumstances = circumstances.with_cell(entry.circumstances, column, cell)
        elif use == m.SECONDS:
            entry.seconds = _seconds(cell)
        elif use == m.VALUE:
            naming = next(naming for naming, answering in self.pairs if answering == column)
            if naming not in row.cells:
                raise RowFault(f"there is a value, but “{naming}” is empty")
            if key := self.vocabulary.read_question(row.cells[naming], naming):
                self._answer(entry, key, cell)
        elif use != m.QUESTION:
            self._answer(entry, use, cell)

    def _answer(self, entry: FileEntry, key: str, word: str) -> None:
        value = self.vocabulary.read(group_of(key), word)
        if value and entry.answers.setdefault(key, value) != value:
            raise RowFault(f"{key} is both “{entry.answers[key]}” and “{value}”")

    def _tags(self, column: str, cell: str) -> Iterator[str]:
        for word in self.vocabulary.tag_words(cell):
            try:
                yield self.vocabulary.read(m.TAGS, word)
            except UnknownValue:
                # Published corpora hold slips of the pen. Our own layout and tools' exports do not.
                lenient = column in self.columns.by_values and not self.table.tool
                near = self.vocabulary.near_tag(word) if lenient else None
                if near is None:
                    raise
                self.table.note(f"“{word}” was read as the tag “{near}”.")
                yield self.vocabulary.read_so_far.setdefault((m.TAGS, word), near)

    def _answer_tags(self, entry: FileEntry, tags: set[str]) -> None:
        """These tools write a row only for work that was submitted: no tick there means none."""
        submitted = entry.annotator and self.table.tool in WRITE_ONLY_TICKS
        if not tags and not (submitted and m.TAGS in self.present):
            return
        known = self.vocabulary.tags
        if NO_TAG in tags and NO_TAG not in known and len(tags) > 1:
            raise RowFault(f"the tags are both “{NO_TAG}” and “{min(tags - {NO_TAG})}”")
        for tag in known:
            entry.answers.setdefault(question_key(TAG, tag), "yes" if tag in tags else "no")

    def _finish(self, entry: FileEntry) -> None:
        if m.TEXT in self.present:
            self._check_text(entry.text)
        if m.ID not in self.present:
            entry.id = self._id_from(entry.text_in_file)
        entry.id, entry.parent_id = ids.in_full(entry.id), ids.in_full(entry.parent_id)
        if not entry.id:
            raise RowFault("the id is empty")
        if ids.ROUNDED.fullmatch(entry.id):
            raise RowFault(
                f"a spreadsheet has rounded the id to {entry.id}; go back to the original file "
                "and format the column as text, or leave the column out"
            )
        if entry.parent_id in self.no_parent:
            entry.parent_id = ""
        if ids.ROUNDED.fullmatch(entry.parent_id):
            entry.parent_id = ""
            self.table.note("Parents’ ids that a spreadsheet has rounded were left out.")
        if WITH_POINT.fullmatch(entry.id):
            self.table.note("Some ids end in .0, as a number does. They were kept as they are.")
        elif WITH_POINT.fullmatch(entry.parent_id):  # pandas, in a column that has gaps
            entry.parent_id = entry.parent_id.removesuffix(".0")
        self._check_names(entry)

    def _check_names(self, entry: FileEntry) -> None:
        if entry.answers and not entry.annotator:
            entry.annotator = " ".join(self.columns.annotator.split())
        if entry.answers and not entry.annotator and m.ANNOTATOR in self.present:
            if self.columns.kind == m.LABELS or self.table.tool:
                raise RowFault("the annotator is empty")
            self.first_unnamed = self.first_unnamed or entry.row
            self.table.note(
                f"Row {self.first_unnamed} is the first whose annotator is empty. Such answers "
                "are the file’s own labels, and do not count towards agreement."
            )
        for use, name in ((m.ID, entry.id), (m.ANNOTATOR, entry.annotator)):
            if len(name) > limits.NAME_CHARACTERS:
                raise RowFault(
                    f"the {use} is past the limit of {limits.NAME_CHARACTERS} characters"
                )

    def _check_text(self, text: str) -> None:
        if not text:
            raise RowFault(EMPTY_TEXT)
        if len(text) > limits.POST_CHARACTERS:
            raise RowFault(
                f"the text has {len(text):,} characters; the limit is {limits.POST_CHARACTERS:,}"
            )
        if "\xa0" in text:
            self.table.note("Some texts hold no-break spaces, which were kept.")
        if text in SPREADSHEET_ERRORS:
            self.table.note(f"A spreadsheet has replaced some texts with its error {text}.")

    def _id_from(self, text: str) -> str:
        key = ids.made_up(text)
        if m.ANNOTATOR in self.present:  # a row for each annotator, all on one post
            return key
        self.repeats[key] += 1
        return ids.of_copy(key, self.repeats[key])


def _seconds(cell: str) -> float:
    try:
        seconds = float(cell.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise RowFault(f"“{cell[:80]}” is not a number of seconds")
    return seconds
