"""Which columns hold a post's id and its parent's, and the id of a post that has none."""

import hashlib
import re
from collections.abc import Mapping, Sequence

from annotator.files.imports.reading.table import ID_NAMES, FileRow
from annotator.files.layout import ID, bare

ROUNDED = re.compile(r"\d(([.,]\d+)?E\+|[.,]\d+E)\d{2,3}|\d{17,}\.0", re.IGNORECASE)
# R writes 100000 as 1e+05, because that is shorter. Below 15 digits it drops none.
SHORTENED = re.compile(r"\d(\.\d{1,4})?e\+(0[5-9]|1[0-4])")
# These may also name something else, such as a step in a workflow, so their cells must fit.
RARER_NAMES = (
    *("statusid", "idstr", "statusidstr", "tweetidstr", "msgid", "tootid", "reviewid"),
    *("responseid", "answerid", "articleid", "submissionid", "unitid"),
)
PARENT_NAME = re.compile(
    r"(parent|(in)?repl(y|ied|ies)to|referencedtweetsrepliedto)"
    r"(status|tweet|post|comment|message|msg)?(?P<id>id|idstr)?"
)
NO_PARENT = ("0", "0.0", "-1", "root")  # unless a post has that id


def made_up(text: str) -> str:
    """The same in every file, so that posts without ids are not doubled by a later import."""
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def of_copy(key: str, number: int) -> str:
    return key if number == 1 else f"{key}-{number}"


def in_full(key: str) -> str:
    if SHORTENED.fullmatch(key) and len(whole := f"{float(key):.0f}") > len(key):
        return whole
    return key


def id_column(names: Mapping[str, str], rows: Sequence[FileRow], text: str | None) -> str | None:
    """`names` has the columns with their short names. A database's own `_id` is the last resort."""
    usual = [bare(name) for name in ID_NAMES]
    order = [*usual, *RARER_NAMES]
    found = [column for column, name in names.items() if bare(name) in order]
    found.sort(key=lambda it: (names[it].startswith("_"), order.index(bare(names[it]))))
    if plain := [it for it in found if bare(names[it]) == ID and not names[it].startswith("_")]:
        return ID if ID in plain else plain[0]
    fitting = [column for column in found if _tells_apart(column, rows, text)]
    return next(iter(fitting or [it for it in found if bare(names[it]) in usual]), None)


def _tells_apart(column: str, rows: Sequence[FileRow], text: str | None) -> bool:
    """Beside `comment_id`, a `post_id` is that of the post which was commented on."""
    posts = [row.cells for row in rows if row.cells and (text is None or text in row.cells)]
    pairs = {(cells.get(column, ""), cells.get(text or "")) for cells in posts}
    keys = {key for key, _ in pairs}
    is_whole = all(key and not ROUNDED.fullmatch(in_full(key)) for key in keys)
    return is_whole and len(keys) == len(pairs)


def parent_column(columns: Sequence[str], rows: Sequence[FileRow], own: str) -> str | None:
    """A plain `parent` may say who has children, and a `reply_to` may name a person."""
    keys = {row.cells.get(own) for row in rows} - {None}
    for column in sorted(columns, key=lambda it: not bare(it).endswith("str")):
        if named := PARENT_NAME.fullmatch(bare(column)):
            cells = {row.cells.get(column) for row in rows}
            if named["id"] or (cells & keys and not cells <= {None, "0", "1", "2"}):
                return column
    return None
