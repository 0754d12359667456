"""Give each column of a file its use: as the admin says, else by its name, else by its values."""

import re
from collections import Counter

from annotator.files.imports import mapping as m
from annotator.files.imports.matching import coders, ids, likeliest
from annotator.files.imports.matching.values import Vocabulary
from annotator.files.imports.reading.records import Nested
from annotator.files.imports.reading.table import (
    ID_NAMES,
    SAMPLE_ROWS,
    TEXT_NAMES,
    FileRow,
    FileTable,
)
from annotator.files.layout import NO_TAG, bare, fold, record_columns
from ml.columns.authors import author_columns
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC
from ml.refusal import Refusal

ANNOTATOR_NAMES = (
    "annotator",
    "annotator id",
    "coder",
    "coder id",
    "rater",
    "rater id",
    "worker id",
)
POST_NAMES = {
    m.TEXT: TEXT_NAMES,
    m.ID: ID_NAMES,
    m.SPLIT: ("split",),
    m.SUBJECT: ("subject",),
    m.AUTHOR: ("author",),
    m.PARENT: ("parent id",),
}
LABEL_NAMES = {
    m.ID: ID_NAMES,
    m.ANNOTATOR: (*ANNOTATOR_NAMES, "user", "user id"),
    m.QUESTION: ("question",),
    m.SUGGESTED: ("suggested",),
    m.ROLE: ("role",),
    m.SECONDS: ("seconds",),
    m.EXCLUDED: ("excluded",),
}
TOOL_NAMES = POST_NAMES | {m.ANNOTATOR: ("annotator",), m.SECONDS: ("seconds",)}
LONG_LAYOUT = {m.ANNOTATOR, m.QUESTION, m.VALUE}
ANSWER_NAMES = ("stance", "post stance", "label", "labels", "value", "answer")
NAMING_COLUMN = re.compile(r"(?:target|topic) ?(\d*)")


def is_answer(use: str) -> bool:
    return use not in (*m.SINGLE_USES, m.RECORD, m.KEEP, m.IGNORE)


def is_text_name(column: str) -> bool:
    return fold(column.rpartition(".")[2]) in TEXT_NAMES


class Columns(dict[str, str]):
    """Each column's use. In JSON a column may first appear far down, and is then looked at."""

    def __init__(
        self,
        table: FileTable,
        kind: str,
        given: dict[str, str],
        vocabulary: Vocabulary,
        annotator: str = "",
    ) -> None:
        """`annotator` is whose the answers are, where the file does not say."""
        self.annotator = annotator
        self.table, self.kind, self.vocabulary = table, kind, vocabulary
        self.sample: list[FileRow] = table.peek(SAMPLE_ROWS)
        self.by_values: set[str] = set()
        self.has_known_ids = False  # a file about posts that are there needs no texts
        self.coders: dict[str, tuple[str, str]] = {}  # each column's question and annotator
        if not self.sample:
            reasons = " or ".join(why for _, why in table.left_out)
            raise Refusal(
                f"The file has no rows of data{f', but those {reasons}' * bool(reasons)}."
            )
        self.names = TOOL_NAMES if table.tool else POST_NAMES if kind == m.POSTS else LABEL_NAMES
        if self.names is POST_NAMES and set(map(fold, table.columns)) >= LONG_LAYOUT:
            self.names = LABEL_NAMES | POST_NAMES
        self._follow({name: use for name, use in given.items() if name != coders.SHEET})
        self.update({it: m.RECORD for it in record_columns(table.columns) if it not in self})
        for column, use in table.uses.items():
            if column in self._free() and use not in self.values():
                self[column] = use
        for use, names in self.names.items():
            if use == m.ID:
                self._find_id()
            else:
                self._claim(use, names)
        self._find_text()
        if m.PARENT in self.names:
            self._find_parent()
        if table.tool:
            self._find_tool_answers()
        else:
            self._pair_up()
            self._find_answers()
            self._find_annotators()
        if m.AUTHOR in self.names and not author_columns(self.given):
            self._find_author()
        self.update({column: self[column] for column in table.columns})

    def having(self, use: str) -> list[str]:
        return [column for column in self.table.columns if self.get(column) == use]

    def __missing__(self, column: str) -> str:
        name, taken = fold(column).replace(" ", "_"), set(self.values())
        use = self._question(column)
        if column in self.table.unused:
            use = m.IGNORE
        elif use is None and column in self.table.optional:
            use = m.IGNORE
            self.table.note(f"“{column}” answers no question of this project, and was left out.")
        elif self.table.marks_labels and column not in self.table.label_columns:
            use = name if name in self.names.keys() - taken else None
        elif name == m.TAGS and self.vocabulary.codebook.asks(TAG):
            use = m.TAGS
        elif name in self.names.keys() - taken - {m.ID, m.TEXT}:
            use = name
        elif use == STANCE and STANCE in taken:
            use = None
        self[column] = use or (m.IGNORE if self.names is LABEL_NAMES else m.KEEP)
        return self[column]

    def _free(self) -> list[str]:
        return [column for column in self.table.columns if column not in self]

    def _name(self, column: str) -> str:
        return fold(self.table.short_names.get(column, column))

    def _question(self, column: str) -> str | None:
        name = self.table.short_names.get(column, column)
        return self.vocabulary.column_question(name, loosely=bool(self.table.tool))

    def _guessable(self) -> list[str]:
        return [column for column in self._free() if column not in self.table.unused]

    def named(self, name: str) -> str:
        """The column that someone means by this name."""
        columns = self.table.columns
        found = [name] if name in columns else [c for c in columns if fold(c) == fold(name)]
        if not found:
            nearest = likeliest.by_name(name, columns)
            raise Refusal(f"The file has no column “{name}”. {nearest}{self.listing()}")
        return found[0]

    def _follow(self, given: dict[str, str]) -> None:
        for name, use in given.items():
            column = self.named(name)
            question, _, annotator = use.partition(m.BY)
            if meant := self._use(use):
                self[column] = meant
            elif annotator.strip() and (meant := self._use(question)) and is_answer(meant):
                self[column] = f"{meant}{m.BY}{annotator.strip()}"
                self.coders[column] = (meant, annotator.strip())
            else:
                uses = ", ".join(m.uses(self.vocabulary.codebook))
                raise Refusal(f"A column cannot be “{use}” here. Use one of: {uses}.")
        self.given = set(self)

    def _use(self, word: str) -> str | None:
        uses = {fold(use): use for use in m.uses(self.vocabulary.codebook)}
        return uses.get(fold(word)) or self.vocabulary.column_question(word, loosely=False)

    def listing(self) -> str:
        shown = [f"“{column[:40]}”" for column in self.table.columns[:12]]
        more = len(self.table.columns) - len(shown)
        return f"Its columns are {', '.join(shown)}{f' and {more:,} more' * (more > 0)}."

    def _claim(self, use: str, names: tuple[str, ...]) -> None:
        columns = self._free() if use == m.TEXT else self._guessable()
        if use == m.TEXT:
            columns = [c for c in columns if c not in self.table.label_columns]
        # `_text` is a program's own, and yields to `text`.
        columns.sort(key=lambda column: column.startswith("_"))
        free = {bare(self._name(column)): column for column in reversed(columns)}
        found = (free[name] for name in map(bare, names) if name in free)
        column = next((c for c in found if use != m.TEXT or not self._is_nested(c)), None)
        # A target may be called "comment" or "body", but `text` and `id` are always ours.
        asked = column and fold(column) != use and self.vocabulary.column_question(column, False)
        if column and not asked and use not in self.values():
            self[column] = use

    def _find_id(self) -> None:
        names = {
            column: self.table.short_names.get(column, column)
            for column in self._guessable()
            if column not in self.table.label_columns
            and (fold(column) == m.ID or not self.vocabulary.column_question(column, False))
        }
        text = next(iter(self.having(m.TEXT) or filter(is_text_name, self.table.columns)), None)
        if m.ID not in self.values() and (column := ids.id_column(names, self.sample, text)):
            self[column] = m.ID

    def _find_parent(self) -> None:
        if m.PARENT not in self.values() and not self.table.source:
            free = [column for column in self._guessable() if not self._question(column)]
            for own in self.having(m.ID)[:1]:
                if column := ids.parent_column(free, self.sample, own):
                    self[column] = m.PARENT

    def _is_nested(self, column: str) -> bool:
        cells = [row.cells[column] for row in self.sample if column in row.cells]
        return bool(cells) and all(isinstance(cell, Nested) for cell in cells)

    def _find_text(self) -> None:
        """A labels file needs its texts only if it has no ids to find the posts by."""
        if m.TEXT in self.values() or (self.kind == m.LABELS and m.ID in self.values()):
            return
        self._claim(m.TEXT, TEXT_NAMES)
        nested = [c for c in self._free() if "." in c and is_text_name(c)]
        among = [c for c in self.table.text_among if c not in self] or nested
        if m.TEXT not in self.values() and (column := likeliest.text(among, self.sample)):
            self[column] = m.TEXT

    def _find_author(self) -> None:
        """In a labelling tool's file, a user is the annotator."""
        free = {
            self.table.short_names.get(column, column): column
            for column in self._guessable()
            if column not in self.table.label_columns and not self._is_nested(column)
        }
        for name in author_columns(free):
            if not (self.table.tool and fold(name) in LABEL_NAMES[m.ANNOTATOR]):
                self._claim(m.AUTHOR, (fold(name),))

    def _pair_up(self) -> None:
        """`question` goes with `value`, and `Target 2` with `Stance 2`."""
        codebook = self.vocabulary.codebook
        if m.QUESTION in self.values():
            self._claim(m.VALUE, (m.VALUE, *ANSWER_NAMES))
            return
        for column in self._guessable():
            is_question = self.vocabulary.column_question(column, loosely=False)
            named = None if is_question else NAMING_COLUMN.fullmatch(fold(column))
            words = self._words(column) if named else ()
            keys = [self.vocabulary.column_question(word, False) or "" for word in words]
            of_targets = any(key.startswith(TARGET) for key in keys)
            if named and (
                of_targets
                or (not codebook.asks(STANCE) and (codebook.has_topics or codebook.asks(TARGET)))
            ):
                answer = re.compile(rf"(?:{'|'.join(ANSWER_NAMES)}) ?{named[1]}")
                partner = next((c for c in self._guessable() if answer.fullmatch(fold(c))), None)
                if partner:
                    self[column], self[partner] = m.QUESTION, m.VALUE

    def _find_answers(self) -> None:
        """In our own layout other columns are never guessed at: they may give the answer away."""
        codebook = self.vocabulary.codebook
        for use in [STANCE] * codebook.asks(STANCE) + [m.TAGS] * codebook.asks(TAG):
            self._claim(use, (use,))
        foreign = any(fold(column) != m.TEXT for column in self.having(m.TEXT))
        has_tags = m.TAGS in self.values()
        for column in self._guessable():
            if self.vocabulary.column_question(column, loosely=False):
                continue
            says_answer = fold(column) in ANSWER_NAMES
            if says_answer and STANCE not in self.values() and self.fits(column, STANCE):
                self[column] = STANCE
            elif says_answer and (choice := self._only_fitting_choice(column)):
                self[column] = choice
            elif (says_answer or foreign) and not has_tags and self.fits(column, m.TAGS):
                self[column] = m.TAGS
                self.by_values.add(column)
            elif foreign and m.SPLIT not in self.values() and self.fits(column, m.SPLIT):
                self[column] = m.SPLIT

    def _find_annotators(self) -> None:
        """A file may name its annotators in a column, or have a column or a sheet for each."""
        answering = [column for column, use in self.items() if is_answer(use)]
        answering += [column for column in self._guessable() if self._question(column)]
        labelled = [row for row in self.sample if not row.cells.keys().isdisjoint(answering)]
        free = [column for column in self._guessable() if column not in answering]
        if m.ANNOTATOR not in self.values():
            found = coders.find(free, self.vocabulary.codebook, self.fits, self.kind == m.LABELS)
            if column := self._naming_column(free, labelled, answering, by_repeats=not found):
                self[column] = m.ANNOTATOR
            elif found:
                self.update({it: f"{key}{m.BY}{name}" for it, (key, name) in found.items()})
                self.coders |= found
        posts = self.having(m.TEXT) or self.having(m.ID)
        named = next(iter(self.having(m.ANNOTATOR)), None)
        may_join = posts and not (self.coders or self.annotator)
        if may_join and coders.join_sheets(self.table, posts[0], answering, named):
            self.sample = self.table.peek(SAMPLE_ROWS)
            self.table.uses = {**self.table.uses, named or coders.SHEET: m.ANNOTATOR}
            self[named or coders.SHEET] = m.ANNOTATOR
        if m.ANNOTATOR in self.values():
            self._drop_row_numbers()

    def _naming_column(
        self, free: list[str], labelled: list[FileRow], answering: list[str], by_repeats: bool
    ) -> str | None:
        filled = [it for it in free if any(it in row.cells for row in labelled)]
        if named := [it for it in filled if coders.NAMING.fullmatch(bare(it))]:
            return min(named, key=lambda it: fold(it) not in ANNOTATOR_NAMES)
        if not by_repeats or self.annotator or self.table.source or m.QUESTION in self.values():
            return None
        for post in (*self.having(m.ID), *self.having(m.TEXT)):
            if column := coders.by_repeats(filled, labelled, post, answering):
                self.table.note(
                    f"Posts come in several rows, which differ in “{column}”, so that was read as "
                    "the annotator. If it is something else, keep the column as it is."
                )
                return column
        return None

    def _drop_row_numbers(self) -> None:
        """An id that numbers the answers, and not the posts, would make a post of each answer."""
        own, texts = self.having(m.ID), self.having(m.TEXT)
        if not (own and texts) or own[0] in self.given:
            return
        who = self.having(m.ANNOTATOR)[0]
        rows = {tuple(row.cells.get(c) for c in (own[0], texts[0], who)) for row in self.sample}
        keys, posts = ({row[place] for row in rows} for place in (0, 1))
        if len(keys) == len(rows) and len(posts) <= 0.75 * len({row[1:] for row in rows}):
            self[own[0]] = m.IGNORE
            self.table.note(f"“{own[0]}” numbers the answers, so posts are told by their texts.")

    def _find_tool_answers(self) -> None:
        """A project in another tool names its questions freely, so their values must tell."""
        table = self.table
        if not table.marks_labels:
            table.label_columns |= self._differing()
        free = [c for c in self._guessable() if c in table.label_columns or not table.marks_labels]
        free.sort(key=lambda c: (c not in table.label_columns, STANCE not in fold(c)))
        for column in free:
            named = self._question(column)
            if named not in (None, STANCE) or column.startswith(f"{TOPIC}:"):
                continue
            if STANCE not in self.values() and self.fits(column, STANCE):
                self[column] = STANCE
            elif self.fits(column, m.TAGS):
                self[column] = m.TAGS
            elif column in table.label_columns and (choice := self._only_fitting_choice(column)):
                self[column] = choice
        if self.vocabulary.codebook.asks(STANCE):
            self._claim(STANCE, tuple(n for n in ANSWER_NAMES if n in map(self._name, free)))

    def _only_fitting_choice(self, column: str) -> str | None:
        """Between two choices with the same values, only a name can tell."""
        named = set(map(self._question, self.table.label_columns or self.table.columns))
        keys = {it.key for it in self.vocabulary.codebook.of_kind(CHOICE)}
        fitting = [key for key in keys - named - set(self.values()) if self.fits(column, key)]
        return fitting[0] if len(fitting) == 1 else None

    def _differing(self) -> set[str]:
        """What differs between two annotators' rows on one post cannot belong to the post."""
        first: dict[str | None, FileRow] = {}
        columns: set[str] = set()
        for row in self.sample:
            other = first.setdefault(row.cells.get(m.ID), row)
            columns.update(column for column, _ in row.cells.items() ^ other.cells.items())
        return columns.intersection(self._guessable())

    def _words(self, column: str) -> Counter[str]:
        return Counter(row.cells[column] for row in self.sample if column in row.cells)

    def fits(self, column: str, family: str) -> bool:
        """Most cells are words of this family. The others become faults, which name them."""
        fitting = unfitting = 0
        blank = {"", NO_TAG} if family == m.TAGS else {""}
        for cell, count in self._words(column).most_common(200):
            parts = self.vocabulary.tag_words(cell[:2000]) if family == m.TAGS else [cell[:200]]
            meanings = {self.vocabulary.find(family, part) for part in parts} - blank
            if meanings - {None}:
                fitting += count
            elif meanings:
                unfitting += count
        return fitting > unfitting
