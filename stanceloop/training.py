"""One run of our own models, in this process."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from annotator.corpus.threads import Placement
from annotator.files.imports.matching.entries import FileEntry
from ml.answers import Answers
from ml.data import AskedTopic, Example, ModelOutput, ParsedPost
from ml.models.base import CannotTrain, Context
from ml.models.registry import MOST_TAUGHT, systems
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import TOPIC, kind_of, name_of
from ml.readers import Encoders
from ml.readers.outputs import EncoderUnavailable
from ml.readers.presets import pick_encoders
from ml.refusal import Refusal
from ml.runs import pipeline
from ml.runs.model_selection import Chooser
from ml.runs.report import Report
from ml.runs.trials import Experiment
from ml.scheme_file import SchemeFile
from ml.text.batching import BATCH_CHARACTERS, BATCH_TEXTS, sized_batches
from ml.text.languages import ENGLISH
from ml.text.lexicon import load_lexicon
from ml.text.parses import LazyParse, Parse
from ml.text.topics import find_topics, key_topics


class MemoryStore:
    """Encoder outputs, which a second run in the same notebook need not compute again."""

    def __init__(self) -> None:
        self._outputs: dict[str, np.ndarray] = {}

    def get(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        return {key: self._outputs[key] for key in keys if key in self._outputs}

    def put(self, outputs: Mapping[str, np.ndarray]) -> None:
        self._outputs |= {key: vector.astype(np.float16) for key, vector in outputs.items()}


_STORE = MemoryStore()
KEPT_BATCHES = 100  # of parses, for the next run


def parse_posts(
    entries: Sequence[FileEntry], placements: Sequence[Placement], scheme: SchemeFile
) -> list[ParsedPost]:
    own, texts = [it.text for it in entries], {it.id: it.text for it in entries}
    parses = list(_parses(own, scheme.language))
    topics: list[list[str]] = [[] for _ in entries]
    if wanted := scheme.topics:
        found = map(find_topics, _parses(own, scheme.language))
        counts = [{name: len(spans) for name, spans in it.items()} for it in found]
        frequencies = Counter(name for post in counts for name in post)
        topics = [
            key_topics(it, frequencies, len(parses), wanted.top, wanted.min_posts) for it in counts
        ]
    return [
        ParsedPost(
            row,
            it.text,
            placement.group,
            parses[row],
            tuple(AskedTopic(name, (name,)) for name in topics[row]),
            it.subject,
            it.author,
            thread=placement.thread or "",
            parent_text=texts.get(it.parent_id, ""),
        )
        for row, (it, placement) in enumerate(zip(entries, placements, strict=True))
    ]


def train(
    posts: Posts,
    parsed: Sequence[ParsedPost],
    answers: Answers,
    context: Context,
    model: str,
    encode_all: bool,
) -> tuple[Report, dict[str, Predictions]]:
    """The run's report, and each question's predictions: out of fold on the training posts."""
    if model and model not in systems():
        raise Refusal(f"There is no model “{model}”. The models are: {', '.join(systems())}.")
    labels, in_order = answers.by_post(), np.argsort(posts.lots, kind="stable").tolist()
    parsed = [_with_answered_topics(post, *labels.get(post.id, ({}, ()))) for post in parsed]
    examples = [
        Example(post, *labels[post.id], post.id in answers.aimed_posts)
        for post in _batched([parsed[row] for row in in_order if row in labels])
    ]
    training = [it for it in examples if not posts.is_test[it.post.id]]
    test = [it for it in examples if posts.is_test[it.post.id]]
    others = [parsed[row] for row in in_order if row not in labels]
    taught = _batched(others[:MOST_TAUGHT])
    try:
        outcome = pipeline.run(
            Experiment(context, training, test, lambda: taught),
            Chooser(model, encode_all=encode_all),
        )
        # A slow model reads a random sample, and its student answers the rest.
        outcome.system.encode([it.post for it in test] + (others if encode_all else taught))
    except (CannotTrain, EncoderUnavailable) as missing:
        raise Refusal(str(missing)) from None
    held_out = {it.post.group: own for it, own in zip(training, outcome.out_of_fold, strict=True)}
    outputs: dict[str, dict[int, ModelOutput]] = {}
    for batch in map(
        _batched, sized_batches(parsed, BATCH_TEXTS, BATCH_CHARACTERS, lambda it: len(it.text))
    ):
        for post, prediction in zip(batch, outcome.system.predict(batch), strict=True):
            for key, output in prediction.items():
                outputs.setdefault(key, {})[post.id] = held_out.get(post.group, {}).get(key, output)
    return outcome.report, {key: _tabulate(own) for key, own in outputs.items()}


def build_context(scheme: SchemeFile, entries: Sequence[FileEntry]) -> Context:
    """The same settings apply as on a server."""
    names, setting = pick_encoders(scheme.preset, scheme.language), os.environ.get
    encoders = Encoders(
        _STORE,
        setting("STANCELOOP_SENTENCE_ENCODER") or names.sentence,
        setting("STANCELOOP_ENTAILMENT_MODEL") or names.entailment,
    )
    authors = {it.id: it.author for it in entries}
    replies = Counter(
        (it.author, authors[it.parent_id]) for it in entries if it.parent_id in authors
    )
    lexicon = load_lexicon(setting("STANCELOOP_MPQA_LEXICON", ""))
    return Context(scheme.codebook(), lexicon, encoders, count_replies=lambda: replies)


def _with_answered_topics(
    post: ParsedPost, consensus: Mapping[str, str], answers: Sequence[Mapping[str, str]]
) -> ParsedPost:
    names = [name_of(key) for own in (consensus, *answers) for key in own if kind_of(key) == TOPIC]
    topics = (*post.topics, *(AskedTopic(name, (name,)) for name in names))
    return replace(post, topics=tuple(dict.fromkeys(topics))) if names else post


def _tabulate(outputs: Mapping[int, ModelOutput]) -> Predictions:
    best = np.array([it.probabilities for it in outputs.values()])
    is_fast = np.array([it.is_fast for it in outputs.values()])
    fast = np.array([it.probabilities if it.fast is None else it.fast for it in outputs.values()])
    found = Predictions.of(np.array(list(outputs)), best)
    return replace(found, uniform=fast if is_fast.any() else best, is_fast=is_fast)


def _batched(posts: Sequence[ParsedPost]) -> list[ParsedPost]:
    """Copies whose parses are batched with each other, and go when they do."""
    parses = _parses([it.text for it in posts], posts[0].parse.language) if posts else ()
    return [replace(post, parse=parse) for post, parse in zip(posts, parses, strict=True)]


def _parses(texts: Sequence[str], language: str) -> Iterator[Parse]:
    """Nothing is tagged until a model reads a parse. Then its batch is."""
    pipeline = os.environ.get("STANCELOOP_SPACY_PIPELINE", "")
    for batch in map(tuple, sized_batches(texts, BATCH_TEXTS, BATCH_CHARACTERS)):
        tagged = cache(partial(_parse, batch, language, pipeline, "tag"))
        parsed = cache(partial(_parse, batch, language, pipeline, "parse"))
        for place in range(len(batch)):
            yield LazyParse(tagged, parsed if language == ENGLISH else tagged, place, language)


@lru_cache(KEPT_BATCHES)
def _parse(texts: tuple[str, ...], language: str, pipeline: str, step: str) -> list[Parse]:
    return list(getattr(_parser(language, pipeline), step)(texts))


@cache
def _parser(language: str, pipeline: str) -> object:
    from ml.text.parsing import Parser
    from ml.text.word_lists import WordListTagger

    folder = Path(os.environ.get("STANCELOOP_CACHE") or Path.home() / ".cache" / "stanceloop")
    return Parser(pipeline, folder) if language == ENGLISH else WordListTagger(language)
