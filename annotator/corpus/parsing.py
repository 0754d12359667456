"""Tagging and parsing texts: once each, and only as far as somebody needs.

Key topics and most models need only tags. Dependencies are for Hasan and Ng's features.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from django.conf import settings

from annotator.corpus.models import StoredParse
from annotator.corpus.taggers import load_parser, load_tagger, pipeline_of
from annotator.projects.models import Project
from ml.text.batching import BATCH_CHARACTERS, BATCH_TEXTS, sized_batches
from ml.text.languages import ENGLISH
from ml.text.parses import LazyParse, Parse

WITH_DEPENDENCIES = ""  # as `StoredParse.parser`


def tag_texts(project: Project, texts: Sequence[str]) -> list[Parse]:
    """Only a text that was never tagged loads a tagger, but that is too slow for pages."""
    language, pipeline = project.language, pipeline_of(project)
    # Release 1.0.0 stored dependencies for every text, and such a parse has the tags too.
    parsers = [f"{language} {pipeline}", *([WITH_DEPENDENCIES] if language == ENGLISH else [])]
    return _parse_once(texts, parsers, lambda: load_tagger(language, pipeline).tag, language)


def parse_texts(texts: Sequence[str]) -> list[Parse]:
    """English texts with their dependencies."""
    return _parse_once(texts, [WITH_DEPENDENCIES], lambda: load_parser().parse, ENGLISH)


def lazy_parses(project: Project, texts: Sequence[str]) -> list[Parse]:
    """Parses that cost nothing until a model reads one. Then its whole batch is loaded."""
    parses: list[Parse] = []
    for batch in sized_batches(texts, BATCH_TEXTS, BATCH_CHARACTERS):
        tagged = cache(partial(tag_texts, project, batch))
        parsed = cache(partial(parse_texts, batch)) if project.language == ENGLISH else tagged
        parses += (LazyParse(tagged, parsed, n, project.language) for n in range(len(batch)))
    return parses


def parse_digest(text: str) -> str:
    return hashlib.sha256(f"{settings.SPACY_PIPELINE}\n{text}".encode()).hexdigest()


def _parse_once(
    texts: Sequence[str],
    parsers: list[str],
    load: Callable[[], Callable[[Iterable[str]], Iterator[Parse]]],
    language: str,
) -> list[Parse]:
    """Any of `parsers`' stored parses will do. The first is preferred, and makes those missing."""
    parses: dict[str, Parse] = {}
    for batch in sized_batches(dict.fromkeys(texts), BATCH_TEXTS, BATCH_CHARACTERS):
        missing = {parse_digest(text): text for text in batch}
        for parser in parsers:
            stored = StoredParse.objects.filter(digest__in=list(missing), parser=parser)
            for digest, content in stored.values_list("digest", "content"):
                parses[missing.pop(digest)] = Parse.from_bytes(bytes(content), language)
        if missing:
            parses.update(zip(missing.values(), load()(missing.values()), strict=True))
            StoredParse.objects.bulk_create(
                [
                    StoredParse(digest=digest, parser=parsers[0], content=parses[text].to_bytes())
                    # In one order, so that two workers with the same texts cannot deadlock.
                    for digest, text in sorted(missing.items())
                ],
                ignore_conflicts=True,
            )
    return [parses[text] for text in texts]
