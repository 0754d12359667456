"""A parsed post as plain data, so that it can be stored and read without spaCy."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, repeat
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter
from pydantic_core import from_json

from ml.text.languages import ENGLISH

# The part of speech of a word of which it is known only that it is no stop word.
CONTENT_WORD = "WORD"


class TaggedToken(NamedTuple):
    text: str
    start: int  # offset in the post, in code points
    lemma: str
    pos: str  # universal part of speech
    tag: str  # Penn Treebank tag
    dep: str  # empty in a parse without dependencies, where each token is its own head
    head: int  # index in the post's tokens
    sentence: int


# pydantic writes JSON five times as fast as the standard library, if it knows the types.
_STORED = TypeAdapter(tuple[tuple[str, int, str, str, str, str, int, int], ...])


def tokens_from(rows: Iterable[Sequence[Any]]) -> tuple[TaggedToken, ...]:
    """As `TaggedToken._make`, without a call of Python code for each token."""
    return tuple(map(tuple.__new__, repeat(TaggedToken), rows))


@dataclass(frozen=True)
class Parse:
    tokens: tuple[TaggedToken, ...]
    language: str = ENGLISH
    # Features of this parse, which every fold and system of a run would otherwise compute again.
    memo: dict[Any, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def sentences(self) -> list[range]:
        """The indexes of each sentence's tokens."""
        found, start = [], 0
        for _, tokens in groupby(token.sentence for token in self.tokens):
            found.append(range(start, start := start + len(list(tokens))))
        return found

    def with_dependencies(self) -> "Parse":
        """The parse that Hasan and Ng's features read."""
        return self

    def to_bytes(self) -> bytes:
        return zlib.compress(_STORED.dump_json(self.tokens), level=1)

    @classmethod
    def from_bytes(cls, data: bytes, language: str = ENGLISH) -> Self:
        return cls(tokens_from(from_json(zlib.decompress(data))), language)


Batch = Callable[[], Sequence[Parse]]


class LazyParse(Parse):
    """The parse at one place of a batch, which is tagged, or parsed, when it is first read."""

    def __init__(self, tagged: Batch, parsed: Batch, place: int, language: str = ENGLISH) -> None:
        self._tagged, self._parsed, self._place = tagged, parsed, place
        vars(self).update(language=language, memo={})  # the fields of `Parse` are frozen

    @cached_property
    def tokens(self) -> tuple[TaggedToken, ...]:
        return self._tagged()[self._place].tokens

    def with_dependencies(self) -> Parse:
        return self._parsed()[self._place]
