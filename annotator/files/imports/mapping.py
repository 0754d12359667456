"""What an admin says about a file: which column is what, and what its values mean."""

import re
from typing import NamedTuple

from pydantic import Field

from annotator.core.requests import StrictRequest, Text, Texts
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
RECORD = "record"  # of each of an export's `RECORD_COLUMNS`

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


class FileMapping(StrictRequest):
    """Whatever is left out is guessed.

    `columns` gives a column's name its use: `{"Tweet": "text"}`. `values` gives a value its
    meaning, everywhere (`{"FAVOR": "support"}`) or in one kind of cell (`{"annotator:1": "Ann"}`).
    """

    columns: Texts = Field(default={}, examples=[{"Tweet": "text"}])
    values: Texts = Field(default={}, examples=[{"FAVOR": "support"}])
    encoding: Text = Field(default="", description="Such as windows-1250, if the guess is wrong.")
    separator: Text = Field(
        default="", description="One character or “tab”, if the guess is wrong."
    )
    sheet: Text = Field(default="", description="A workbook's sheet, if the guess is wrong.")
    no_header: bool = Field(default=False, description="The columns are “column 1” and so on.")
    annotator: Text = Field(default="", description="Whose labels they are, if no cell says so.")
    skip_empty: bool = Field(default=False, description="Leave out the rows that have no text.")
    header_row: int = Field(default=0, ge=0, description="Its number, if the guess is wrong.")
    verbatim: bool = Field(default=False, description="Keep &amp;, \\n and RT @name: in the texts.")
    where: list[Text] = Field(
        default=[],
        description="Only the rows that pass each of these, such as lang=en, lang!=en or text~tax.",
        examples=[["lang=en", "text~tax"]],
    )
    sample: int = Field(default=0, ge=0, description="Only so many rows, drawn at random.")
    seed: int = Field(default=0, description="Of the sample.")
    random: bool = Field(
        default=False,
        description="The posts that the file labels are a simple random sample of the project's.",
    )

    def model_post_init(self, context: object) -> None:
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
        RECORD: "An export’s record of the answer",
        KEEP: "Keep as it is",
        IGNORE: "Leave out",
    }
