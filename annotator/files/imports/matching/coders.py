"""Whose the answers are: a column names the annotators, or each has a column or a sheet."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from annotator.files.imports.reading.table import SAMPLE_ROWS, FileRow, FileTable
from annotator.files.imports.reading.workbook import only_one_sheet
from annotator.files.layout import TAGS, bare, fixed_questions, fold
from ml.codebook import Codebook
from ml.columns.authors import author_columns
from ml.questions import STANCE, TAG, group_of, name_of, traits_of
from ml.refusal import Refusal

CODER = re.compile(r"annotator|coder|rater|worker|judge|label+er")
NUMBERED_CODER = re.compile(rf"({CODER.pattern}) ?(\d+|[a-z])")
# Such a column holds what the annotators' answers came to, or a model's, and nobody's own.
NOT_A_CODER = re.compile(
    r"\b(gold|major|final|consens|adjudic|agree|resolv|true|truth|pred|model|llm|gpt|auto|column )"
)
# Of a column that names the annotators, without its word breaks.
NAMING = re.compile(
    rf"(nameof)?({CODER.pattern}|[ck]odierer(in)?|codeur|codeerder|codificador|an+otat?[de](or|ur))"
    r"(id|name|initials|no|nr|number|code|email)?|(coded|annotated|label+ed|rated|judged)by"
)
# These may as well name a post's author or its group.
PERHAPS_NAMING = re.compile(
    r"(who|person|name|initials|ra|assistant|researchassistant|student|reviewer|evaluator|expert"
    r"|reader|assessor|contributor|volunteer|participant|prolificp)(id|name)?"
)
# What else makes a post come in several rows.
OTHER_REPEATS = re.compile(
    r"target|topic|claim|motion|proposition|entity|issue|aspect|candidate|question|round|wave"
    r"|date|time|split|version|confidence|certain|note|comment"
)
SHEET = "(sheet)"  # the column that is added for the sheets' names


def questions(codebook: Codebook) -> list[str]:
    """Those that fill a column each. A set's answers share one."""
    return [key for key in fixed_questions(codebook) if not traits_of(key).is_set]


def find(
    columns: Sequence[str], codebook: Codebook, fits: Callable[[str, str], bool], by_any_name: bool
) -> dict[str, tuple[str, str]]:
    """Each annotator's column, with its question and the annotator's name.

    Among posts, other columns may hold the same words, so only a name like `coder2` counts there.
    """
    keys = questions(codebook) + [TAGS] * codebook.asks(TAG)
    found = {}
    for column in columns:
        if NOT_A_CODER.search(fold(column)) or not (by_any_name or CODER.search(fold(column))):
            continue
        named = [(key, rest) for key in keys if (rest := _without(name_of(key) or key, column))]
        fitting = [
            (key, name)
            for key, name in named or [(key, column) for key in keys]
            if fits(column, group_of(key))
        ]
        if not fitting and by_any_name and NUMBERED_CODER.fullmatch(fold(column)):
            fitting = [(key, column) for key in keys]  # its unknown codes can then be mapped
        if len(fitting) == 1 or (fitting and fitting[0][0] == STANCE):
            found[column] = fitting[0]
    is_sure = len(found) > 1 or (by_any_name and any(CODER.search(fold(each)) for each in found))
    return found if is_sure else {}


def _without(question: str, column: str) -> str:
    """What is left of a column's name, if the question's stands at its start or its end."""
    name = r"[\s_]".join(map(re.escape, fold(question).split()))
    found = re.fullmatch(rf"{name}(?:[\W_]+|(?=\d))(.+?)\W*|(.+?)[\W_]+{name}\W*", column, re.I)
    return (found[1] or found[2]) if found else ""


def by_repeats(
    columns: Sequence[str], rows: Sequence[FileRow], post: str, answering: Sequence[str]
) -> str | None:
    """The column of a few names that tells apart the rows of one post, whatever it is called.

    Copies of a text repeat too. So the name must suggest a person, or the answers must differ.
    """
    posts = {row.cells.get(post) for row in rows}
    said = {tuple(map(row.cells.get, (post, *answering))) for row in rows}
    differ, are_many = len(said) > len(posts), len(posts) <= 0.75 * len(rows)
    fitting = []
    for column in columns if len(posts) < len(rows) else ():
        is_person = bool(PERHAPS_NAMING.fullmatch(bare(column)))
        is_other = OTHER_REPEATS.search(fold(column)) or NOT_A_CODER.search(fold(column))
        if is_other or not ((differ and are_many) or (is_person and (differ or are_many))):
            continue
        names = {row.cells.get(column) for row in rows}
        pairs = {(row.cells.get(post), row.cells.get(column)) for row in rows}
        # Many people write “Yes”, but each of a few annotators answers on many posts.
        most = len(rows) / (10 if author_columns([column]) else 2)
        if len(names - {None}) <= most and len(rows) - len(pairs) <= (len(rows) - len(posts)) / 20:
            fitting.append((not is_person, len(names), column))
    return min(fitting)[2] if fitting else None


def join_sheets(table: FileTable, post: str, answering: Collection[str], named: str | None) -> bool:
    """Go on with the other sheets that answer on the same posts, or that name their annotator."""
    open_sheet, table.open_sheet = table.open_sheet, None
    if open_sheet is None or NOT_A_CODER.search(fold(table.sheet)):
        return False

    def cells(sheet: FileTable, column: str) -> set[str]:
        return {row.cells[column] for row in sheet.peek(SAMPLE_ROWS) if column in row.cells}

    own, joined = cells(table, named or post), []
    for name in table.sheets:
        if name == table.sheet or NOT_A_CODER.search(fold(name)):
            continue
        with suppress(Refusal):  # an empty sheet
            other = open_sheet(name)
            if post in other.columns and any(cells(other, column) for column in answering):
                theirs = cells(other, named or post)
                if (theirs and not theirs & own) if named else theirs & own:
                    joined.append(name)
    if not joined:
        return False

    def rows(name: str, found: Iterator[FileRow]) -> Iterator[FileRow]:
        for row in found:
            yield row if named else row._replace(cells=row.cells | {SHEET: name})

    others = (row for name in joined for row in rows(name, open_sheet(name).rows))
    table.rows = chain(rows(table.sheet, table.rows), others)
    table.add_columns([named or SHEET])
    table.notes.remove(only_one_sheet(table))
    names = ", ".join(f"“{name}”" for name in (table.sheet, *joined))
    table.description = f"the sheets {names} of a workbook"
    table.note(
        f"The sheets {names} were read as one annotator’s each. Name a sheet to read it alone."
    )
    return True
