"""Read a file's words as the scheme's own: `FAVOR` is `support`, `Donald Trump` is a target."""

import difflib
import re
from collections.abc import Mapping

from annotator.files import limits
from annotator.files.imports.mapping import EXCLUDED, IGNORE, QUESTION, ROLE, SPLIT, SUGGESTED, TAGS
from annotator.files.imports.reading.records import as_cell, as_list
from annotator.files.layout import NO_TAG, fixed_questions, fold
from ml.codebook import Codebook
from ml.questions import (
    CHOICE,
    KINDS,
    PRESENCE,
    TAG,
    TARGET,
    TOPIC,
    name_of,
    question_key,
    topic_phrase,
)

ADJUDICATOR = "adjudicator"
ANY_TOPIC = question_key(TOPIC, "NAME")  # in a list of the questions that a cell may name
FIXED = {
    SPLIT: ("train", "dev", "test"),
    SUGGESTED: PRESENCE,
    EXCLUDED: PRESENCE,
    ROLE: ("annotator", ADJUDICATOR),
}
SYNONYMS = (
    {"for", "support", "supports", "favor", "favour", "in favor", "in favour", "pro"},
    {"against", "oppose", "opposes", "con", "anti"},
    {"none", "neutral", "neither"},
    {"yes", "y", "true", "1", "1.0"},
    {"no", "n", "false", "0", "0.0"},
    {"train", "training"},
    {"dev", "development", "val", "valid", "validation"},
    {"test", "testing"},
)
# How R, SQL and spreadsheets write an empty cell. In a label, never in a text or an id.
MISSING = ("na", "n/a", "#n/a", "nan", "null")
WHOLE_NUMBER = re.compile(r"-?\d+[.,]0")


class RowFault(Exception):
    """What is wrong with one row."""


class UnknownValue(RowFault):
    def __init__(self, family: str, word: str, choices: tuple[str, ...]) -> None:
        noun = {TAGS: "a tag", QUESTION: "a question"}.get(family, f"a value of {family}")
        super().__init__(f"“{word[:80]}” is not {noun} here (use {', '.join(choices)})")
        self.family, self.word = family, word


class Vocabulary:
    """The words that each family of cells may hold. A family is a group of questions or a use."""

    def __init__(self, codebook: Codebook, given: Mapping[str, str]) -> None:
        self.codebook, self.tags = codebook, codebook.names(TAG)
        self.given = {fold(word): meaning for word, meaning in given.items()}
        self.read_so_far: dict[tuple[str, str], str] = {}
        asked = fixed_questions(codebook)
        self.choices: dict[str, tuple[str, ...]] = {
            **FIXED,
            **{group: codebook.values(group) for group in (*KINDS, *codebook.groups)},
            TAGS: (*self.tags, NO_TAG),
            QUESTION: (*asked, *([ANY_TOPIC] if codebook.has_topics else [])),
        }
        self.keys = {fold(key): key for key in asked}

    def mapped(self, family: str, word: str) -> str:
        return (self.given and self.given.get(fold(f"{family}:{word}"))) or word

    def read(self, family: str, word: str) -> str:
        """The scheme's word for it; empty if it stands for no answer."""
        meaning = self.read_so_far.get((family, word))
        if meaning is None:
            meaning = self.find(family, word)
            if meaning is None:
                raise UnknownValue(family, word, self.choices[family])
            self.read_so_far[family, word] = meaning
        return meaning

    def find(self, family: str, word: str) -> str | None:
        if family != TAGS and (items := as_list(word)) is not None and len(items) < 2:
            return self.find(family, as_cell(items[0])) if items else ""
        choices = self.choices[family]
        if (own := self.given.get(fold(f"{family}:{word}"))) is not None:
            return _match(own, choices, blank=(IGNORE, ""))
        general = self.given.get(fold(word))
        meaning = None if general is None else _match(general, choices, blank=(IGNORE, ""))
        return _match(word, choices, blank=MISSING) if meaning is None else meaning

    def tag_words(self, cell: str) -> list[str]:
        items = as_list(cell)
        if items is not None:
            return [as_cell(item) for item in items] or [NO_TAG]
        whole = (TAGS, cell) in self.read_so_far or self.find(TAGS, cell) is not None
        words = [cell] if whole else re.split(r"\|" if "|" in cell else "[;,]", cell)
        return [word.strip() for word in words if word.strip()]

    def near_tag(self, word: str) -> str | None:
        """The one tag that this misspells. `certainty` is close to `uncertainty`, so the start
        must agree too."""
        near = {
            tag
            for tag in self.tags
            for part in fold(word).split("/")
            if part[:4] == fold(tag)[:4] and difflib.get_close_matches(part, [fold(tag)], 1, 0.8)
        }
        return near.pop() if len(near) == 1 else None

    def read_question(self, word: str, column: str) -> str:
        """The key of the question that a cell names; empty if its answers are left out."""
        key = self.read_so_far.get((QUESTION, word))
        if key is None:
            is_ignored = self.mapped(QUESTION, word) == IGNORE
            key = "" if is_ignored else self.question(word, fold(column) != QUESTION)
            self.read_so_far[QUESTION, word] = key
        return key

    def question(self, word: str, bare_topics: bool = False) -> str:
        """A question's key. Its name alone is enough, and may be for a topic."""
        word = self.mapped(QUESTION, word)
        kind, colon, name = (part.strip() for part in word.partition(":"))
        kind = kind.lower()
        if not colon or kind not in (*KINDS, CHOICE):
            kind, name = "", word
        kinds = [kind] if kind else [TARGET, CHOICE, TAG]
        for spelling in map(fold, [word, *(f"{each}:{name}" for each in kinds)]):
            if spelling in self.keys:
                return self.keys[spelling]
        if self.codebook.has_topics and name and (kind == TOPIC or (bare_topics and not kind)):
            if len(name) > limits.NAME_CHARACTERS:
                raise RowFault(f"a topic is past the limit of {limits.NAME_CHARACTERS} characters")
            return question_key(TOPIC, topic_phrase(name))
        raise UnknownValue(QUESTION, word, self.choices[QUESTION])

    def yes_or_no_question(self, name: str) -> str | None:
        key = self.column_question(self.mapped(TAGS, name), loosely=False)
        return key if key and {*map(fold, self.codebook.values(key))} == {*PRESENCE} else None

    def column_question(self, column: str, loosely: bool) -> str | None:
        """The question that a column is named after. Other tools call a target a topic too."""
        spellings = [column]
        if loosely and column.startswith(f"{TOPIC}:"):
            spellings.insert(0, name_of(column))
        for spelling in spellings:
            try:
                return self.question(spelling)
            except RowFault:
                continue
        return None


def _match(word: str, choices: tuple[str, ...], blank: tuple[str, ...]) -> str | None:
    if word in choices:
        return word
    folded = fold(word)
    alike = next((group for group in SYNONYMS if folded in group), ())
    found = [choice for choice in choices if fold(choice) == folded]
    if WHOLE_NUMBER.fullmatch(folded):  # pandas writes 3.0 in a column that has a gap
        found = found or [choice for choice in choices if choice == folded[:-2]]
    is_scale = len(choices) > 2 and "1" in choices  # its 1 is no "yes"
    found = found or [choice for choice in choices if fold(choice) in alike and not is_scale]
    if found:
        return found[0]
    return "" if folded in blank else None
