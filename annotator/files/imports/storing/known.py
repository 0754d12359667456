"""Find the posts of a file that the project already has under other ids."""

from collections import Counter, deque
from collections.abc import Sequence

from annotator.corpus.models import Import, Post
from annotator.files.imports import mapping as m
from annotator.files.imports.matching import ids
from annotator.files.imports.matching.entries import FileEntry


class OtherIds:
    """An earlier import made up their ids, or took them from another column of the same file.

    Equal texts alone prove nothing, since two people may write the same.
    """

    def __init__(self, source: Import) -> None:
        self.posts = Post.objects.visible(source.project)
        self.keys: dict[str, str] = {}  # the project's id for the file's
        self.copies: Counter[str] = Counter()
        done = source.project.imports.filter(status=Import.Status.READY, digest=source.digest)
        # Whether the file is the same, or the project has most of its texts.
        self.is_known: bool | None = done.exists() or None
        self.by_text: dict[int, deque[str]] = {}
        others = [it for it in done if _id_columns(it) != _id_columns(source)]
        rows = self.posts.filter(source__in=others).order_by("pk").values_list("key", "text")
        for key, text in rows.iterator() if others else ():
            self.by_text.setdefault(hash(text), deque()).append(key)
        self.taken: set[str] = set()
        self.met: set[str] = set()  # an id comes again in another annotator's row

    def find(self, batch: Sequence[FileEntry], stored: dict[str, str]) -> None:
        """Give the entries the project's ids, and add their texts to `stored`."""
        own = {it.id: it for it in batch if it.text and stored.get(it.id) == it.text}
        self.taken.update(own if self.by_text else ())
        strange = {it.id: it for it in batch if it.text and it.id not in own}
        new = [it for it in strange.values() if it.id not in self.keys and it.id not in self.met]
        self.met.update(it.id for it in new if self.is_known is not False)
        for entry in new if self.by_text else ():
            waiting = self.by_text.get(hash(entry.text)) or deque()
            while waiting and entry.id not in self.keys:
                if (key := waiting.popleft()) not in self.taken:
                    self.keys[entry.id] = key
        if not self.by_text:
            self._find_made_up(new)
        for entry in batch:
            if entry.id in self.keys:
                entry.id = self.keys[entry.id]
                stored.setdefault(entry.id, entry.text)

    def _find_made_up(self, entries: list[FileEntry]) -> None:
        made = {it.id: ids.made_up(it.text_in_file) for it in entries}
        there = set(self.posts.filter(key__in=made.values()).values_list("key", flat=True))
        if self.is_known is None and made:
            self.is_known = 2 * len(there) > len(set(made.values()))
        wanted = {}
        for own, key in made.items():
            if key in there:
                self.copies[key] += 1
                wanted[ids.of_copy(key, self.copies[key])] = own
        for key, columns in self.posts.filter(key__in=wanted).values_list("key", "columns"):
            if self.is_known or wanted[key] in columns.values():
                self.keys[wanted[key]] = key


def _id_columns(source: Import) -> set[str]:
    """What was said about the columns that could be the id."""
    columns = source.mapping.get("columns", {})
    return {name for name, use in columns.items() if m.ID in (use, name)}
