"""Check a whole file against the project before anything is stored.

What passes waits in a temporary database on disk, so memory stays steady and the rows of one
annotation come together wherever they stood in the file.
"""

import json
import marshal
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from annotator.core.batches import batches
from annotator.core.pages.wording import counted
from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.files.imports import mapping as m
from annotator.files.imports.matching.circumstances import Circumstances
from annotator.files.imports.matching.entries import Entries, FileEntry
from annotator.files.imports.matching.texts import RETWEET
from annotator.files.imports.storing.cells import NewCells
from annotator.files.imports.storing.known import OtherIds
from annotator.files.layout import fold
from annotator.labelling.models import Origin
from annotator.projects.models import IMPORTED
from ml.records import PILOT
from ml.sample import are_blanks_drawn

ROLES = {False: Origin.ANNOTATOR.value, True: Origin.ADJUDICATOR.value}
CIRCUMSTANCES = ", ".join(Circumstances._fields)


@dataclass(slots=True)
class StagedAnnotation:
    key: str
    annotator: str
    role: str
    circumstances: Circumstances
    seconds: float | None
    answers: dict[str, str]


class Stage:
    def __init__(self, source: Import) -> None:
        self.project = project = source.project
        self.other_ids = OtherIds(source)
        self.is_first = not Post.objects.visible(project).exists()
        self.database = sqlite3.connect("")  # deleted when it is closed, or its process dies
        self.database.executescript(
            "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF;"
            "CREATE TABLE posts (batch);"
            "CREATE TABLE cells (batch);"
            f"CREATE TABLE label (place, key, annotator, role, {CIRCUMSTANCES},"
            " answered_at, seconds, row, answers);"
        )
        # For each id in the file: its place, and a hash of its text.
        self.seen: dict[str, tuple[int, int]] = {}
        # A table does not say what a retweeted reply answers, but the reply's own row does.
        self.retweets: set[str] = set()
        self.parents: dict[int, str] = {}  # by a hash of the text; empty if its replies differ
        self.counts: Counter[str] = Counter()
        self.columns: dict[str, None] = {}
        names = [IMPORTED, *project.annotators.values_list("name", flat=True)]
        self.excluded: set[str] = set()
        self.names = {fold(name): name for name in names} | {name: name for name in names}

    def close(self) -> None:
        self.database.close()

    def fill(self, entries: Entries, report: Callable[[int], None]) -> None:
        entries.on_progress, columns = report, entries.columns
        keys = {row.cells.get(name) for name in columns.having(m.ID) for row in columns.sample}
        columns.has_known_ids = Post.objects.visible(self.project).filter(key__in=keys).exists()
        for batch in batches(entries):
            report(batch[-1].row)
            stored = self._stored_texts(entries, batch)
            posts, cells, labels = [], [], []
            for entry in batch:
                is_first = entry.id not in self.seen
                if entries.table.has_edits and self._is_edit(entry, stored):
                    entries.table.left_out["row", "with an edited text of an earlier post"] += 1
                    continue
                if cause := self._clash(entry, stored):
                    entries.faults.add(entry.row, "", cause)
                    continue
                if is_first and entry.id not in stored:
                    posts.append(self._post(entry))
                elif is_first and columns.kind == m.POSTS and any((new := _cells(entry))[1:]):
                    cells.append(new)
                if entry.answers:
                    labels.append(self._label(entry))
            self.database.execute("INSERT INTO posts VALUES (?)", [marshal.dumps(posts)])
            self.database.execute("INSERT INTO cells VALUES (?)", [marshal.dumps(cells)])
            marks = ", ".join("?" * (8 + len(Circumstances._fields)))
            self.database.executemany(f"INSERT INTO label VALUES ({marks})", labels)
        if self.counts["repeated"]:
            self._check_repeated_answers(entries)
        if count := len(self.other_ids.keys):
            entries.table.note(
                f"The project already has {counted(count, 'post')} of this file under other ids, "
                "which stay. To use this file’s ids, undo the earlier import first."
            )
        entries.faults.check()

    def _stored_texts(self, entries: Entries, batch: list[FileEntry]) -> dict[str, str]:
        """The project's texts for these ids. An id that the file made up yields to the text."""
        if self.is_first:
            return {}
        posts = Post.objects.visible(self.project)
        stored = dict(posts.filter(key__in={e.id for e in batch}).values_list("key", "text"))
        for entry in batch:  # it may have been imported verbatim, as release 1.0.0 always did
            if entry.text and stored.get(entry.id) == entry.text_in_file:
                entry.text = entry.text_in_file
        if entries.table.tool or m.ID not in entries.present:
            strange = [entry for entry in batch if entry.text not in ("", stored.get(entry.id))]
            draws = {split.draw(split.text_group(entry.text)) for entry in strange}
            keys = dict(posts.filter(draw__in=draws).order_by("-pk").values_list("text", "key"))
            for entry in strange:
                if entry.text in keys:
                    entry.id = keys[entry.text]
                    stored[entry.id] = entry.text
        else:
            self.other_ids.find(batch, stored)
        return stored

    def _is_edit(self, entry: FileEntry, stored: dict[str, str]) -> bool:
        if entry.answers or not entry.text:
            return False
        if entry.id in self.seen:
            return self.seen[entry.id][1] != hash(entry.text)
        return stored.get(entry.id, entry.text) != entry.text

    def _clash(self, entry: FileEntry, stored: dict[str, str]) -> str:
        if entry.id in self.seen:
            self.counts["repeated"] += 1
            if entry.text and self.seen[entry.id][1] != hash(entry.text):
                return f"an earlier row has the id “{entry.id}” too, with another text"
            return ""
        if not entry.text and entry.id not in stored:
            return f"the project has no post with the id “{entry.id}”"
        if entry.text and stored.get(entry.id, entry.text) != entry.text:
            return f"the project already has a post with the id “{entry.id}” and another text"
        self.counts["known" if entry.id in stored else "new"] += bool(entry.text)
        self.seen[entry.id] = (len(self.seen), hash(entry.text))
        return ""

    def _post(self, entry: FileEntry) -> tuple[str, ...]:
        self.columns.update(dict.fromkeys(entry.extra))
        columns = json.dumps(entry.extra, ensure_ascii=False) if entry.extra else "{}"
        if RETWEET.match(entry.text_in_file):
            self.retweets.add(entry.id)
        elif parent := entry.parent_id:
            is_same = self.parents.get(text := hash(entry.text), parent) == parent
            self.parents[text] = parent if is_same else ""
        return (
            entry.id,
            entry.text,
            entry.split,
            entry.subject,
            entry.author,
            entry.parent_id,
            columns,
        )

    def _label(self, entry: FileEntry) -> tuple[Any, ...]:
        name = entry.annotator or IMPORTED
        if name not in self.names:
            self.names[name] = self.names.setdefault(fold(name), name)
        name = self.names[name]
        if entry.excluded:
            self.excluded.add(name)
        role = IMPORTED if name == IMPORTED else ROLES[entry.adjudicated]
        place, answers = self.seen[entry.id][0], marshal.dumps(entry.answers)
        return (
            place,
            entry.id,
            name,
            role,
            *entry.circumstances,
            entry.answered_at,
            entry.seconds,
            entry.row,
            answers,
        )

    def _grouped(self) -> Iterator[tuple[tuple[Any, ...], Iterator[tuple[Any, ...]]]]:
        # What someone said on their own comes before what they said after a suggestion.
        rows = self.database.execute(
            "SELECT * FROM label ORDER BY place, revision, suggested, annotator, role, "
            f"{CIRCUMSTANCES}, answered_at, row"
        )
        return groupby(rows, key=lambda row: row[1:-4])

    def _check_repeated_answers(self, entries: Entries) -> None:
        for (key, name, *_), rows in self._grouped():
            first: dict[str, tuple[str, int]] = {}
            for *_, number, answers in rows:
                for question, value in marshal.loads(answers).items():
                    other, where = first.setdefault(question, (value, number))
                    if other != value and entries.table.order_column:
                        entries.table.note("Where someone corrected an answer, the latest stands.")
                    elif other != value:
                        cause = f"{name} answers {question} on the post “{key}” with “{value}”"
                        entries.faults.add(
                            number, "", f"{cause}, but with “{other}” in row {where}"
                        )

    def blanks(self, kind: str) -> list[str]:
        """The posts that the file lists without an answer, if it could be a sample of them."""
        answered = {key for (key,) in self.database.execute("SELECT DISTINCT key FROM label")}
        is_corpus = kind == m.POSTS or len(self.seen) >= Post.objects.visible(self.project).count()
        if answered and are_blanks_drawn(len(answered), len(self.seen), is_corpus):
            return [key for key in self.seen if key not in answered]
        return []

    def rounds(self) -> dict[str, int]:
        """Those that the file names, with each one's pilot posts.

        It does not give their order. So pilots come first, and last of those the one that trains.
        """
        found = self.database.execute(
            "SELECT round, COUNT(DISTINCT CASE purpose WHEN ? THEN key END) AS piloted FROM label "
            "WHERE round != '' GROUP BY round "
            "ORDER BY piloted = 0, MAX(is_of_last_pilot), LENGTH(round), round",
            [PILOT],
        )
        return dict(found)

    def posts(self) -> Iterator[tuple[str, ...]]:
        for (batch,) in self.database.execute("SELECT batch FROM posts ORDER BY rowid"):
            for key, text, *middle, parent, columns in marshal.loads(batch):
                if not parent and key in self.retweets:
                    parent = self.parents.get(hash(text), "")
                yield key, text, *middle, self.other_ids.keys.get(parent, parent), columns

    def new_cells(self) -> Iterator[NewCells]:
        """What the file says of the posts that the project already has."""
        for (batch,) in self.database.execute("SELECT batch FROM cells ORDER BY rowid"):
            for key, fields, columns in marshal.loads(batch):
                if parent := self.other_ids.keys.get(fields.get("parent_key")):
                    fields["parent_key"] = parent
                yield key, fields, columns

    def annotations(self) -> Iterator[StagedAnnotation]:
        for (key, name, role, *record), rows in self._grouped():
            annotation = StagedAnnotation(key, name, role, Circumstances(*record), None, {})
            for *_, seconds, _, answers in rows:
                annotation.seconds = annotation.seconds or seconds
                annotation.answers |= marshal.loads(answers)
            yield annotation


def _cells(entry: FileEntry) -> NewCells:
    fields = {"split": entry.split, "subject": entry.subject, "author": entry.author}
    fields = {
        name: cell for name, cell in (fields | {"parent_key": entry.parent_id}).items() if cell
    }
    return entry.id, fields, {name: str(cell) for name, cell in entry.extra.items()}
