"""The features of Anand et al. (2011) and of Hasan and Ng (2012, section 4.1)."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from ml.lexicon import Lexicon, Sentiment
from ml.parses import Parse, Token
from ml.topics import find_phrase, topic_name, topic_runs

LONG_WORD = 6
LONGEST_SEQUENCE = 8  # words; the sequences in a pasted list of nouns grow with its square
CONNECTIVES = {"if", "but", "however"}
NEGATIONS = {"no", "not", "never", "nothing", "none", "nobody", "neither", "nor", "hardly"}
REPORTING_VERBS = {
    *("agree", "argue", "assert", "assume", "believe", "claim", "conclude", "consider", "feel"),
    *("guess", "imply", "insist", "know", "maintain", "mean", "mention", "realize", "reckon"),
    *("say", "state", "suggest", "suppose", "tell", "think", "write"),
}
MARKS = re.compile(r"[^\w\s]+")
REPEATED_MARKS = re.compile(r"[!?]{2,}|([^\w\s])\1+")

Mention = tuple[str, range]  # a topic's name, and the tokens where it occurs


class Passage:
    """A post, or some of its sentences, with a method for each family of features."""

    def __init__(self, parse: Parse, lexicon: Lexicon, sentences: set[int] | None = None) -> None:
        self.parse = parse
        self.lexicon = lexicon
        self.tokens = {
            index: token
            for index, token in enumerate(parse.tokens)
            if not token.text.isspace() and (sentences is None or token.sentence in sentences)
        }
        self.words = {
            index: token.text.lower()
            for index, token in self.tokens.items()
            if not MARKS.fullmatch(token.text) or token.pos != "PUNCT"
        }

    @cached_property
    def sentiments(self) -> dict[int, Sentiment]:
        return {i: found for i in self.words if (found := self.lexicon.sentiment(self.tokens[i]))}

    @cached_property
    def relations(self) -> list[tuple[int, int, str]]:
        """Each dependency between two words: the dependent, its head and the relation."""
        return [
            (index, token.head, token.dep)
            for index, token in self.tokens.items()
            if token.head != index and index in self.words and token.head in self.words
        ]

    def unigrams(self) -> list[str]:
        return list(self.words.values())

    def ngrams(self) -> list[str]:
        words = self.unigrams()
        firsts = [f"first: {' '.join(words[:n])}" for n in (1, 2, 3) if n <= len(words)]
        return [f"{left} {right}" for left, right in pairwise(words)] + firsts

    def statistics(self) -> dict[str, float]:
        """The two lengths are logarithms, scaled to lie near the shares and the binary features."""
        length = max(len(self.words), 1)
        sentences = len({token.sentence for token in self.tokens.values()}) or 1
        pronouns = sum(token.pos == "PRON" for token in self.tokens.values())
        return {
            "post: length": math.log(length) / 5,
            "post: words a sentence": math.log1p(length / sentences) / 3,
            "post: long words": sum(len(word) > LONG_WORD for word in self.words.values()) / length,
            "post: pronouns": pronouns / length,
            "post: sentiment words": len(self.sentiments) / length,
        }

    def punctuation(self) -> list[str]:
        # The tokeniser splits "?!" and keeps "..." whole, so the marks are joined up again.
        marks = "".join(" " if i in self.words else t.text for i, t in self.tokens.items())
        return [f"repeated: {''.join(sorted(set(m[0])))}" for m in REPEATED_MARKS.finditer(marks)]

    def dependencies(self) -> Iterator[str]:
        for index, head, relation in self.relations:
            word, head_word, head_pos = self.words[index], self.words[head], self.tokens[head].pos
            yield f"<{word}, {head_word}, {relation}>"
            yield f"<{word}, {head_pos}, {relation}>"
            if head in self.sentiments:
                yield f"<{word}, {self.sentiments[head].polarity}, {relation}>"
            if index in self.sentiments:
                yield f"<{self.sentiments[index].polarity}, {head_word}, {relation}>"
                yield f"<{self.sentiments[index].polarity}, {head_pos}, {relation}>"

    def mentions(self) -> list[Mention]:
        tokens = self.parse.tokens
        return [(topic_name(tokens[run.start : run.stop]), run) for run in topic_runs(self.parse)]

    def topics(self, mentions: Iterable[Mention]) -> Iterator[str]:
        """Every sequence of adjectives and then nouns inside a topic."""
        tokens = self.parse.tokens
        for _, run in mentions:
            for last in run:
                if tokens[last].pos != "ADJ":
                    for first in range(max(run.start, last + 1 - LONGEST_SEQUENCE), last + 1):
                        yield f"topic: {topic_name(tokens[first : last + 1])}"

    def cues(self) -> Iterator[str]:
        for _, indexes in groupby(self.tokens, lambda index: self.tokens[index].sentence):
            sentence = list(indexes)
            for cue in self._sentence_types([self.tokens[index] for index in sentence]):
                yield from (f"Type-{cue}: {self.words[i]}" for i in sentence if i in self.words)

    def topic_opinions(self, mentions: Iterable[Mention]) -> Iterator[str]:
        """Tie each topic to the sentiment words one relation away (D) or two (IND)."""
        for name, run in mentions:
            for other, relation in (link for i in run for link in self._links.get(i, ())):
                if other in run:
                    continue
                if other in self.sentiments:
                    yield f"<{name}, {self._opinion(other)}, {relation}, D>"
                    continue
                for far, _ in self._links[other]:
                    if far in self.sentiments and far not in run:
                        yield f"<{name}, {self._opinion(far, other)}, {relation}, IND>"

    @cached_property
    def _links(self) -> dict[int, list[tuple[int, str]]]:
        links: dict[int, list[tuple[int, str]]] = {}
        for index, head, relation in self.relations:
            links.setdefault(index, []).append((head, relation))
            links.setdefault(head, []).append((index, relation))
        return links

    def _opinion(self, index: int, *through: int) -> str:
        sentiment = self.sentiments[index]
        for word in (index, *through):
            if any(self._negates(other) for other, _ in self._links[word] if other != index):
                sentiment = sentiment.flipped()
        return ", ".join(sentiment)

    def _negates(self, index: int) -> bool:
        return self.tokens[index].dep == "neg" or self.words[index] in NEGATIONS

    def _sentence_types(self, sentence: Sequence[Token]) -> list[int]:
        reporters = {
            token.text.lower()
            for token in sentence
            if token.dep == "nsubj" and self.parse.tokens[token.head].lemma in REPORTING_VERBS
        }
        ending = "".join(token.text for token in sentence[-4:]).rstrip("!\"'”’)")
        holds = (
            any(token.text.lower() in CONNECTIVES for token in sentence),
            ending.endswith("?"),
            "you" in reporters,
            "i" in reporters,
        )
        return [number for number, applies in enumerate(holds, 1) if applies]

    def features(self, system: str, mentions: Sequence[Mention] | None = None) -> dict[str, float]:
        """A system's features. Topic and topic-opinion features cover `mentions`, or all topics."""
        names = self.unigrams()
        if system == "unigram":
            return dict.fromkeys(names, 1.0)
        names += [*self.ngrams(), *self.punctuation(), *self.dependencies()]
        if system != "crdd":
            mentions = self.mentions() if mentions is None else mentions
            names += [*self.topics(mentions), *self.cues(), *self.topic_opinions(mentions)]
        return dict.fromkeys(names, 1.0) | self.statistics()


@dataclass(frozen=True)
class Features:
    """Features under 32-bit hashes of their names, which take a twentieth of the memory."""

    hashes: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, named: dict[str, float]) -> Self:
        return cls(
            np.fromiter(map(zlib.crc32, map(str.encode, named)), np.uint32, len(named)),
            np.fromiter(named.values(), np.float32, len(named)),
        )


def hashed_features(parse: Parse, lexicon: Lexicon, system: str) -> Features:
    """What the post classifier of `unigram`, `crdd` or `crdd-ext1` sees."""
    if (key := (lexicon, system)) not in parse.memo:
        parse.memo[key] = Features.of(Passage(parse, lexicon).features(system))
    return parse.memo[key]


def topic_features(
    parse: Parse, lexicon: Lexicon, name: str, phrases: Sequence[str], whole: bool = False
) -> dict[str, float]:
    """What the topic classifier sees: the topic's sentences, or the whole post if it has none."""
    mentions = [(name, run) for phrase in phrases for run in find_phrase(parse, phrase)]
    sentences = {parse.tokens[run.start].sentence for _, run in mentions if not whole}
    features = Passage(parse, lexicon, sentences or None).features("crdd-ext1", mentions)
    return features | {f"topic: {name}": 1.0}
