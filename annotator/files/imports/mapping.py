"""What an admin says about a file: which column is what, and what its values mean."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.files.imports.reading.table import Options
from annotator.files.layout import (
    ANNOTATOR,
    AUTHOR,
    EXCLUDED,
    ID,
    PARENT,
    QUESTION,
    ROLE,
    SECONDS,
    SPLIT,
    SUBJECT,
    SUGGESTED,
    TAGS,
    TEXT,
    VALUE,
    clean,
    fixed_questions,
)
from ml.codebook import Codebook
from ml.questions import TAG
from ml.refusal import Refusal

POSTS, LABELS = "posts", "labels"

KEEP, IGNORE = "keep", "ignore"

# The uses that only one column can have. Any question's key is a use too.
SINGLE_USES = (
    *(ID, TEXT, SPLIT, SUBJECT, AUTHOR, PARENT),
    *(ANNOTATOR, SUGGESTED, ROLE, SECONDS, EXCLUDED),
)
# The choices of a mapping that decide which columns a file has.
READING = ("encoding", "separator", "sheet", "no_header", "header_row")
# In a sheet with a column for each annotator, a use says whose it is: `stance by Ann`.
BY = " by "


OPERATORS = {"=": "is", "!=": "is not", "~": "contains"}


class Condition(NamedTuple):
    column: str
    operator: str
    value: str

    @classmethod
    def parse(cls, condition: str) -> "Condition":
        if not (found := re.fullmatch(r"(.+?)(!=|=|~)(.*)", condition, re.DOTALL)):
            raise Refusal(
                f"“{condition}” is no filter. Write one as lang=en, lang!=en or text~tax."
            )
        return cls(*map(clean, found.groups()))

    def __str__(self) -> str:
        return f"“{self.column}” {OPERATORS[self.operator]} “{self.value}”"


@dataclass(frozen=True)
class FileMapping:
    """Whatever is left out is guessed.

    `columns` gives a column's name its use: `{"Tweet": "text"}`. `values` gives a value its
    meaning, everywhere (`{"FAVOR": "support"}`) or in one kind of cell (`{"annotator:1": "Ann"}`).
    """

    columns: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    no_header: bool = False  # the columns are then called "column 1" and so on
    skip_empty: bool = False  # a row without a text is left out, and is no fault
    header_row: int = 0
    verbatim: bool = False  # entities, a written \n and “RT @name:” stay in the texts
    where: list[str] = field(default_factory=list)  # conditions such as `lang=en`
    sample: int = 0  # only so many posts, drawn at random
    seed: int = 0
    random: bool = False  # the posts that the file labels are a random sample of the project's

    def __post_init__(self) -> None:
        for condition in self.where:
            Condition.parse(condition)

    @property
    def is_part(self) -> bool:
        return bool(self.where or self.sample)

    def options(self) -> Options:
        separator = "\t" if self.separator.lower() in ("tab", r"\t") else self.separator
        # Only these few mark the header: a tool's or a blank column is named by the reader.
        marks = [name for name, use in self.columns.items() if use in (ID, TEXT)]
        paths = [*self.columns, *(Condition.parse(each).column for each in self.where)]
        reading = (self.encoding, separator, self.sheet, self.no_header)
        return Options(*reading, marks, self.header_row, paths, self.is_part)


def uses(codebook: Codebook) -> dict[str, str]:
    """What a column can be in this project, with the words that the preview shows for it."""
    return {
        TEXT: "The post’s text",
        ID: "The post’s id",
        **({TAGS: "Tags"} if codebook.asks(TAG) else {}),
        **{key: f"Answer: {key}" for key in fixed_questions(codebook)},
        QUESTION: "Names the question",
        VALUE: "Answers the named question",
        SPLIT: "Train, dev or test",
        SUBJECT: "Subject",
        AUTHOR: "Author",
        PARENT: "The parent’s id",
        ANNOTATOR: "Annotator",
        ROLE: "Annotator or adjudicator",
        SUGGESTED: "Saw a suggestion",
        SECONDS: "Seconds spent",
        EXCLUDED: "The annotator is excluded",
        KEEP: "Keep as it is",
        IGNORE: "Leave out",
    }
