"""The columns of our own files of posts and labels, and how their names are compared."""

import re
import unicodedata
from collections.abc import Collection

from ml.codebook import Codebook
from ml.verdicts import Verdicts

ID, TEXT, SPLIT, SUBJECT, AUTHOR, TAGS = "id", "text", "split", "subject", "author", "tags"
PARENT = "parent_id"
ANNOTATOR, QUESTION, VALUE = "annotator", "question", "value"
SUGGESTED, ROLE, SECONDS, EXCLUDED = "suggested", "role", "seconds", "excluded"
STATUS, REVISION, PURPOSE, SAW, LATE = "status", "revision", "purpose", "saw", "late"
ROUND = "round"
# What an export of labels says of each answer.
RECORD_COLUMNS = (
    *(STATUS, REVISION, "position", PURPOSE, "reason", "chance", "overlap", "overlap_share"),
    *(ROUND, "version", SAW, "columns_shown", LATE, *Verdicts._fields),
)
RETIRED = "retired"  # a status: the question is no longer asked, or the value is gone
# The words of `SAW`, with their fields.
SEEN = {"suggestion": "suggested", "note": "advised", "answers": "saw_answers"}
NO_TAG = "none"  # in the column of tags


def record_columns(columns: Collection[str]) -> list[str]:
    """Those of `RECORD_COLUMNS` that a file has, if it is an export, whole or trimmed."""
    found = [it for it in RECORD_COLUMNS if it in columns]
    is_long = all(it in columns for it in (ANNOTATOR, QUESTION, VALUE, PURPOSE))
    return found if (is_long and len(found) > 1) or len(found) == len(RECORD_COLUMNS) else []


def fixed_questions(codebook: Codebook) -> list[str]:
    """The keys of the questions that the scheme names: all but the topics."""
    return [key for group in codebook.groups for key in codebook.questions(group)]


def clean(cell: str) -> str:
    """One spelling for what differs only by the system that saved it. No database stores a NUL."""
    if "\0" in cell:
        cell = cell.replace("\0", "")
    if "\r" in cell:
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", cell.strip())


def fold(name: str) -> str:
    """A name without what makes no difference: letter case, stray spaces and underscores."""
    return " ".join(clean(name).replace("_", " ").casefold().split())


def bare(name: str) -> str:
    """A column's name without its word breaks either, so that `tweetId` is `tweet_id`."""
    return re.sub(r"[ .-]", "", fold(name))
