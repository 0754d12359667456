"""What every reader returns, and how a header is found among rows of cells."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice
from statistics import median_low
from typing import Any, NamedTuple

from annotator.files import limits
from annotator.files.layout import fold
from ml.refusal import Refusal

HEADER_WITHIN = 30
SAMPLE_ROWS = 2_000  # those that guesses and the preview go by

# Names that people give the two columns which every file needs, the likeliest first.
TEXT_NAMES = (
    *("text", "full text", "tweet text", "post text", "comment text", "tweet", "post"),
    *("utterance", "sentence", "body", "content", "message", "comment"),
)
ID_NAMES = (
    *("id", "post id", "instance id", "tweet id", "comment id", "message id", "text id"),
    *("sentence id", "utterance id", "utterance id no", "doc id", "document id", "item id"),
)
# Familiar names that are also what a cell may say a row is.
KINDS_OF_ROW = {"tweet", "post", "sentence", "body", "content", "message", "comment", "question"}

Cells = dict[str, str]


class EmptyFile(Refusal):
    pass


class FileRow(NamedTuple):
    number: int  # as a spreadsheet counts rows; in a JSON list, the item's place
    cells: Cells  # only those that hold something
    fault: str = ""
    record: dict[str, Any] | None = None  # as the file has it, in a format that can nest


@dataclass(frozen=True)
class Options:
    """What an admin can say about a file that was guessed wrongly. Empty means: guess."""

    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    no_header: bool = False
    columns: Collection[str] = ()  # names that mark the header row
    header_row: int = 0
    paths: Collection[str] = ()  # columns that were named, which may be nested fields
    is_part: bool = False  # only some rows will be kept, so the file may be larger


@dataclass
class FileTable:
    """Its collections may grow while the rows are read."""

    description: str
    columns: list[str]
    rows: Iterator[FileRow]
    tool: str = ""
    label_columns: set[str] = field(default_factory=set)  # known to hold a tool's labels
    marks_labels: bool = False  # whether `label_columns` is all of them
    sheets: Sequence[str] = ()
    sheet: str = ""  # the one that was read
    open_sheet: Callable[[str], "FileTable"] | None = None  # unless one sheet was asked for
    notes: list[str] = field(default_factory=list)

    # The rest is what a known source, or the format, says about its columns.
    source: str = ""  # the platform or the tool
    uses: Mapping[str, str] = field(default_factory=dict)
    short_names: dict[str, str] = field(default_factory=dict)  # without the source's prefix
    text_among: Sequence[str] = ()  # the wordiest of these holds the text
    unused: set[str] = field(default_factory=set)  # left out, unless they are given a use
    unread: set[str] = field(default_factory=set)  # not even needed in the rows that follow
    optional: set[str] = field(default_factory=set)  # labels that may answer no question
    order_column: str = ""  # tells the latest of someone's answers, which stands
    has_edits: bool = False  # an id that comes again with another text is the same post
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # by noun and reason

    has_records: bool = False  # which name their fields, so there is no header or separator

    def add_columns(self, names: Iterable[str]) -> None:
        self.columns.extend(name for name in names if name not in self.columns)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def peek(self, count: int) -> list[FileRow]:
        """The first rows, which stay to be read. Fewer if they are very long."""
        first, size = [], 0
        for row in islice(self.rows, count):
            first.append(row)
            size += sum(map(len, row.cells.values()))
            if size > limits.ROW_CHARACTERS:
                break
        self.rows = chain(first, self.rows)
        return first


def header_score(cells: Iterable[str], options: Options) -> int:
    """How many of the columns that a header would name are among these cells."""
    names = set(map(fold, cells))
    groups = (TEXT_NAMES, ID_NAMES, ["annotator"], ["question"], map(fold, options.columns))
    return sum(not names.isdisjoint(group) for group in groups)


def under_header(
    description: str, lines: Iterable[tuple[int, list[str]]], options: Options
) -> FileTable:
    """The table in rows of clean cells, without empty rows or a title above the header."""
    filled = (line for line in lines if any(line[1]))
    chosen = 0 if options.no_header else options.header_row
    first = list(islice(dropwhile(lambda line: line[0] < chosen, filled), HEADER_WITHIN))
    if chosen and (not first or first[0][0] != chosen):
        raise Refusal(f"Row {chosen} is empty, so it cannot be the header.")
    if not first:
        raise EmptyFile("The file is empty.")
    limits.check_columns(max(len(cells) for _, cells in first))
    if options.no_header:
        width = max(len(cells) for _, cells in first)
        first.insert(0, (0, _column_names([""] * width)))
    place = 0 if options.no_header or chosen else _header_place(first, options)
    number, header = first[place]
    table = FileTable(description, _column_names(header), iter(()))
    if place or chosen > 1:
        table.note(f"Row {number} is the header; what stands above it was left out.")
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            table.note(f"{count} columns are called “{name}”; the later ones were numbered.")
    table.rows = _rows(table, chain(first[place + 1 :], filled), header)
    return table


def _header_place(first: list[tuple[int, list[str]]], options: Options) -> int:
    """The first row with the most familiar names; without any, the first that is no title."""
    lines = [cells for _, cells in first]
    widths = [sum(map(bool, cells)) for cells in lines]
    # In a column of kinds, "comment" and "post" are values: they come again in other rows.
    counts = Counter(pair for cells in set(map(tuple, lines)) for pair in enumerate(cells))

    def is_title(place: int) -> bool:
        width, below = widths[place], widths[place + 1 :]
        is_narrow = width <= 2 and bool(below) and width < median_low(below)
        return 2 * width <= max(widths) or (is_narrow and bool(lines[place][0]))

    def score(place: int) -> int:
        """One familiar word is too little to discard rows that are as wide as its own."""
        names = [cell for at, cell in enumerate(lines[place]) if counts[at, cell] == 1]
        if (found := header_score(names, options)) != 1:
            return found
        follows_gap = place and first[place][0] > first[place - 1][0] + 1
        as_wide = sum(width >= widths[place] for width in widths[:place])
        if header_score((name for name in names if fold(name) not in KINDS_OF_ROW), options):
            return int(as_wide <= 2 or bool(follows_gap))
        return int(as_wide <= (2 if follows_gap else 0) and not is_title(place))

    scores = list(map(score, range(len(lines))))
    if not any(scores):
        return next(place for place in range(len(lines)) if not is_title(place))
    # A title such as "Comment" is familiar too, but it stands alone in its row.
    return max(range(len(lines)), key=lambda place: (scores[place], widths[place] > 1))


def _column_names(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = cell or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _rows(
    table: FileTable, lines: Iterable[tuple[int, list[str]]], header: list[str]
) -> Iterator[FileRow]:
    names = table.columns[:]
    named = max(place for place, name in enumerate(header, 1) if name)
    short = False
    for number, cells in lines:
        if cells == header and named > 1:  # files that were joined end to end
            continue
        fault = ""
        if any(cells[len(names) :]):
            fault = (
                f"it has {len(cells)} cells but the header has {len(names)}; "
                "a text that holds the separator needs double quotes around it"
            )
            if len(cells) == len(names) + 1 and cells[0] == str(number - 1):
                fault += ", and a column of row names needs a cell in the header"
        elif len(cells) < named and not short:
            short = True
            table.note(f"Row {number} is the first with fewer cells than the header.")
        yield FileRow(
            number, {n: cell for n, cell in zip(names, cells, strict=False) if cell}, fault
        )
