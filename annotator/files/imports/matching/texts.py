"""A post's text as people read it: whole, and without what a collector put in."""

import json
import re
from collections.abc import Sequence

from annotator.files.imports.reading.records import Nested
from annotator.files.imports.reading.table import FileRow, FileTable
from annotator.files.imports.sources.markup import WRITTEN_BREAK, with_line_breaks, without_entities
from annotator.files.layout import clean

RETWEET = re.compile(r"(RT @\w{1,20}: +)+(?=\S)")
CUT_OFF = re.compile(r"(…|\.\.\.)( ?https?://\S+)?$")
SHORTEST_CUT = 20  # characters
# A backslash that is no written line break, or one in a path.
OTHER_BACKSLASH = re.compile(r"""\\[^nrt"']|\b[A-Za-z]:\\n[a-z]""")
# A written break where a line would end and another start, unlike the one in “type y\n to agree”.
LIKELY_BREAK = re.compile(
    r"\\r\\n|\\n ?\\n|[^\w\"'(]\\n\w|[.!?]\\n( |$)|\\n([#@]|https?:|[^\W\d_a-z])"
)


def is_json(cell: str, verbatim: bool = False) -> bool:
    """Whether a cell holds an object or a list, and so no text."""
    if isinstance(cell, Nested):
        return True
    if verbatim or not cell.startswith(('{"', '[{"')):
        return False
    try:
        return bool(json.loads(cell))
    except (ValueError, RecursionError):
        return False


class Texts:
    def __init__(
        self, table: FileTable, sample: Sequence[FileRow], column: str | None, verbatim: bool
    ) -> None:
        self.table, self.verbatim = table, verbatim
        # A program that writes line breaks as \n writes all of them so.
        texts = [row.cells.get(column or "", "") for row in sample]
        self.writes_breaks = not any("\n" in text for text in texts)
        written = [bool(LIKELY_BREAK.search(text)) for text in texts if "\\n" in text]
        self.is_habit = bool(table.source and not table.tool) or 2 * sum(written) > len(written)
        is_platforms_json = table.source and not table.tool and sample[0].record is not None
        self.writes_breaks &= not is_platforms_json

    def readable(self, text: str, row: FileRow) -> str:
        if self.verbatim:
            return str(text)
        plain = str(text)
        if ("…" in text or "..." in text) and (whole := _whole(plain, row)):
            plain = whole
            self.table.note("Texts that were cut off were taken whole from another column.")
        if "&" in plain and plain != (plain := without_entities(plain)):
            self.table.note("Entities such as &amp; were turned into their characters.")
        is_written = self.writes_breaks and "\\" in plain and WRITTEN_BREAK.search(plain)
        is_meant = is_written and (self.is_habit or LIKELY_BREAK.search(plain))
        if is_meant and not OTHER_BACKSLASH.search(plain):
            plain = with_line_breaks(plain)
            self.table.note("A written \\n was read as a line break.")
        if plain.startswith("RT @") and (mark := RETWEET.match(plain)):
            plain = plain[mark.end() :]
            self.table.note("“RT @name:” is cut from retweets, so each is a copy of its original.")
            if plain.endswith("…"):
                self.table.note("Some retweets are cut off, and the file lacks their whole text.")
        return plain if plain == text else clean(plain)

    def not_a_text(self, column: str) -> str:
        fields = [name for name in self.table.columns if name.startswith(f"{column}.")]
        advice = f"one of its fields, such as “{fields[0]}”" if fields else "another column"
        return f"it holds a JSON object or list, and no text; take {advice}"


def _whole(text: str, row: FileRow) -> str | None:
    """Another cell that begins as this text does, and goes on where it was cut off."""
    if not (cut := CUT_OFF.search(text)):
        return None
    start = _comparable(text[: cut.start()])
    if len(start) < SHORTEST_CUT:
        return None
    # The cut may have fallen inside a link or an entity.
    start, shown = start.rpartition(" ")[0], len(start)
    longer = [
        cell
        for cell in row.cells.values()
        if len(cell) > shown
        and (other := _comparable(cell)).startswith(start)
        and len(CUT_OFF.sub("", other).rstrip()) > shown
    ]
    return str(max(longer, key=len)) if start and longer else None


def _comparable(text: str) -> str:
    return " ".join(text[mark.end() :].split() if (mark := RETWEET.match(text)) else text.split())
