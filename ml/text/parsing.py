"""Tagging and parsing with spaCy. Only workers and commands import this."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np
import spacy
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ml.text.batching import sized_batches
from ml.text.languages import ENGLISH
from ml.text.parses import Parse, TaggedToken, tokens_from
from ml.text.pipelines import DEFAULT_PIPELINE, PipelineUnavailable, locate_pipeline
from ml.text.token_vectors import COMPONENT, TokenVectors, distinct_rows

# spaCy holds a batch's activations at once: about 17 KB for each token.
BATCH = 32  # posts
BATCH_TOKENS = 6000
# Posts whose words are embedded and looked up together: the more, the fewer distinct words each.
GROUP = 200
GROUP_CHARACTERS = 300_000
REMEMBERED_WORDS = 100_000
WORD_RULES = ["attribute_ruler", "lemmatizer"]
SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars)


class Parser:
    """`pipeline` is an installed package, a folder, or the name of one of spaCy's own pipelines,
    which is fetched into `cache`. Left empty, it means the small English one.
    """

    def __init__(self, pipeline: str, cache: Path, language: str = ENGLISH) -> None:
        self.language, name = language, pipeline or DEFAULT_PIPELINE
        unused = ["ner"] if language == ENGLISH else ["ner", "parser"]
        try:
            self.nlp = spacy.load(locate_pipeline(name, cache), exclude=unused)
        except Exception as error:  # rattler's errors share no narrower base
            raise PipelineUnavailable(
                f"The spaCy pipeline {name} could not be loaded: {error}"
            ) from error
        # English classes and lemmas follow by rule from a word and its tag. Remembering them
        # saves more time than leaving out the dependencies does.
        self._has_rules = language == ENGLISH and set(WORD_RULES) <= set(self.nlp.pipe_names)
        self._ruled_word = lru_cache(REMEMBERED_WORDS)(self._apply_rules)
        self._vectors = TokenVectors.of(self.nlp)
        if isinstance(self.nlp.tokenizer, Tokenizer):
            self.nlp.tokenizer.max_cache_size = REMEMBERED_WORDS
        if self._has_rules:
            # The lemmatizer looks for each new word in these, which it loads as long lists.
            index = self.nlp.get_pipe("lemmatizer").lookups.get_table("lemma_index", {})
            index.update({pos: frozenset(words) for pos, words in index.items()})

    def parse(self, texts: Iterable[str]) -> Iterator[Parse]:
        """With dependencies, and with the sentences that follow from them."""
        return (_plain(doc) for docs in self._groups(texts, []) for doc in docs)

    def tag(self, texts: Iterable[str]) -> Iterator[Parse]:
        """Word classes and lemmas alone. A sentence ends at its punctuation."""
        skipped = ["parser", *WORD_RULES] if self._has_rules else ["parser"]
        for docs in self._groups(texts, skipped):
            yield from self._tagged(docs)

    def _groups(self, texts: Iterable[str], skipped: list[str]) -> Iterator[list[Doc]]:
        for group in sized_batches(texts, GROUP, GROUP_CHARACTERS):
            docs = list(map(self.nlp.make_doc, group))
            if self._vectors:
                self._vectors.annotate(docs)
            done = [*skipped, COMPONENT] if self._vectors else skipped
            batches = sized_batches(docs, BATCH, BATCH_TOKENS)
            yield [it for b in batches for it in self.nlp.pipe(b, batch_size=BATCH, disable=done)]

    def _tagged(self, docs: list[Doc]) -> Iterator[Parse]:
        """From arrays, since spaCy's tokens take longer to read one by one than to tag."""
        names = ["ORTH", "NORM", "TAG"] if self._has_rules else ["ORTH", "LEMMA", "POS", "TAG"]
        distinct, numbers = distinct_rows(np.vstack([doc.to_array(names) for doc in docs]))
        look_up = self._ruled_word if self._has_rules else self._word
        words = np.array([look_up(*row) for row in distinct.tolist()], object).reshape(-1, 4)
        is_stop = np.array([text in SENTENCE_ENDS for text in words[:, 0]], bool)
        for doc, own in zip(docs, np.split(numbers, np.cumsum(list(map(len, docs)))), strict=False):
            texts, lemmas, classes, tags = words[own].T.tolist()
            starts, is_mark, is_first = doc.to_array(["IDX", "IS_PUNCT", "SENT_START"]).view(int).T
            sentences = _sentence_numbers(is_stop[own], is_mark > 0, is_first)
            columns = texts, starts.tolist(), lemmas, classes, tags, repeat(""), range(len(doc))
            yield Parse(tokens_from(zip(*columns, sentences, strict=False)), self.language)

    def _word(self, *hashes: int) -> tuple[str, ...]:
        text, lemma, pos, tag = (self.nlp.vocab.strings[it] for it in hashes)
        return text, lemma or text, pos, tag  # Chinese has no lemmas

    def _apply_rules(self, word: int, norm: int, tag: int) -> tuple[str, ...]:
        strings = self.nlp.vocab.strings
        doc = Doc(self.nlp.vocab, words=[strings[word]])
        doc[0].norm_, doc[0].tag = strings[norm], tag
        for name in WORD_RULES:
            doc = self.nlp.get_pipe(name)(doc)
        return doc[0].text, doc[0].lemma_, doc[0].pos_, strings[tag]


def _sentence_numbers(is_stop: np.ndarray, is_mark: np.ndarray, known: np.ndarray) -> list[int]:
    """The rule of spaCy's sentencizer: the first word after a full stop or the like starts one.

    `known` is 1 or -1 where the pipeline has said whether a token does, and 0 elsewhere.
    """
    places = np.flatnonzero(is_stop | ~is_mark)
    is_first = np.zeros(len(is_stop), bool)
    is_first[places[1:]] = is_stop[places[:-1]] & ~is_stop[places[1:]]
    is_first = np.where(known == 0, is_first, known > 0)
    is_first[:1] = False
    return np.cumsum(is_first).tolist()


def _plain(doc: Doc) -> Parse:
    return Parse(
        tuple(
            TaggedToken(t.text, t.idx, t.lemma_, t.pos_, t.tag_, t.dep_, t.head.i, number)
            for number, sentence in enumerate(doc.sents)
            for t in sentence
        )
    )
