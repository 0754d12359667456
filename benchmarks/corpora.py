"""The evaluation corpora as the models read them, with no database.

A folder holds `NAME.csv`, its scheme `NAME.toml` (or `FAMILY.toml` for `FAMILY-PART.csv`) and
perhaps `NAME.labels.csv`, all in the product's own formats.
"""

import csv
import hashlib
import os
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from annotator.corpus.split import text_group
from annotator.corpus.threads import Placement, ThreadPost, place_posts
from benchmarks.store import FileStore
from ml.codebook import Codebook
from ml.data import AskedTopic, Example, ParsedPost
from ml.models.base import Context
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, kind_of, name_of
from ml.readers import Encoders
from ml.readers.presets import BEST, pick_encoders
from ml.scheme_file import check_scheme
from ml.text.languages import ENGLISH
from ml.text.lexicon import load_lexicon
from ml.text.parses import LazyParse, Parse
from ml.text.topics import find_topics, key_topics

PARSES = Path(".bench/parses")
VARIABLES = (
    "STANCELOOP_SENTENCE_ENCODER",
    "STANCELOOP_ENTAILMENT_MODEL",
    "STANCELOOP_MPQA_LEXICON",
)
Row = Mapping[str, str]


@dataclass(frozen=True)
class Corpus:
    name: str
    codebook: Codebook
    examples: list[Example]  # in the file's order; a post's id is its position
    splits: list[str]  # each post's `split` cell, or ""
    replies: Mapping[tuple[str, str], int] = field(default_factory=dict)  # between authors

    def part(self, *splits: str) -> list[Example]:
        return [it for it, split in zip(self.examples, self.splits, strict=True) if split in splits]

    def context(self, seed: int = 0, preset: str = BEST) -> Context:
        """The product's defaults, unless the product's own variables name other models."""
        names = pick_encoders(preset, self.codebook.language)
        sentence, entailment, lexicon = map(os.environ.get, VARIABLES, (*astuple(names), ""))
        encoders = Encoders(FileStore(), sentence, entailment)
        return Context(self.codebook, load_lexicon(lexicon), encoders, seed, lambda: self.replies)


def variant() -> str:
    """What sets a measurement's key apart when the variables are not at their defaults."""
    return "".join(f" {os.environ[name]}" for name in VARIABLES if name in os.environ)


def load_corpus(folder: Path, name: str, parsed: bool = True) -> Corpus:
    """Without `parsed`, posts have no tokens and no key topics: the multilabel models need none."""
    path = folder / f"{name}.toml"
    path = path if path.exists() else folder / f"{name.partition('-')[0]}.toml"
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    codebook = check_scheme(table).codebook()
    rows = _rows(folder / f"{name}.csv")
    texts = [row["text"] for row in rows]
    parses = _parses(texts, codebook.language) if parsed else [Parse(())] * len(rows)
    topics = _key_topics(parses, table["topics"]) if codebook.has_topics else [[]] * len(rows)
    labels = _labels(folder / f"{name}.labels.csv")
    examples = [
        _example(number, row, parses[number], topics[number], codebook, labels.get(row["id"], {}))
        for number, row in enumerate(rows)
    ]
    corpus = Corpus(name, codebook, examples, [row.get("split", "") for row in rows])
    return _in_threads(corpus, rows) if "parent_id" in rows[0] else corpus


def with_parses(examples: Sequence[Example], language: str) -> list[Example]:
    """For a part of a corpus that was loaded unparsed. Only what a model reads is then parsed."""
    parses = _parses([it.post.text for it in examples], language)
    pairs = zip(examples, parses, strict=True)
    return [replace(it, post=replace(it.post, parse=parse)) for it, parse in pairs]


def _in_threads(corpus: Corpus, rows: Sequence[Row]) -> Corpus:
    posts = {row["id"]: it.post for row, it in zip(rows, corpus.examples, strict=True)}
    links = [
        ThreadPost(it.id, key, rows[it.id]["parent_id"], it.subject, Placement(it.group, "", False))
        for key, it in posts.items()
    ]
    examples, replies = list(corpus.examples), Counter[tuple[str, str]]()
    for link, placed in place_posts(links):
        post = replace(posts[link.key], group=placed.group, thread=placed.thread or "")
        if parent := posts.get(link.parent_key):
            post = replace(post, parent_text=parent.text)
            replies[post.author, parent.author] += 1
        examples[post.id] = replace(examples[post.id], post=post)
    return replace(corpus, examples=examples, replies=replies)


def _example(
    number: int,
    row: Row,
    parse: Parse,
    topics: list[str],
    codebook: Codebook,
    people: dict[str, Row],
) -> Example:
    imported = _imported(row, codebook)
    votes = Counter(answer for answers in people.values() for answer in answers.items())
    voters = Counter(key for answers in people.values() for key in answers)
    majority = {key: value for (key, value), count in votes.items() if 2 * count > voters[key]}
    names = dict.fromkeys([*topics, *(name_of(key) for key in voters if kind_of(key) == TOPIC)])
    post = ParsedPost(
        number,
        row["text"],
        text_group(row["text"]),
        parse,
        tuple(AskedTopic(name, (name,)) for name in names),
        row.get("subject", ""),
        row.get("author", ""),
    )
    return Example(post, imported | majority, tuple(people.values()) or (imported,))


def _imported(row: Row, codebook: Codebook) -> dict[str, str]:
    named = (*codebook.of_kind(TARGET), *codebook.of_kind(CHOICE))
    answers = {it.key: row[it.name] for it in named if row.get(it.name)}
    if row.get(STANCE):
        answers[STANCE] = row[STANCE]
    if row.get("tags"):
        listed = row["tags"].split("|")
        answers |= {it.key: "yes" if it.name in listed else "no" for it in codebook.of_kind(TAG)}
    return answers


def _labels(path: Path) -> Mapping[str, dict[str, Any]]:
    """Each annotator's answers, by post id."""
    labels: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in _rows(path) if path.exists() else []:
        labels[row["id"]].setdefault(row["annotator"], {})[row["question"]] = row["value"]
    return labels


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _key_topics(parses: Sequence[Parse], settings: Mapping[str, int]) -> list[list[str]]:
    counts = [{name: len(spans) for name, spans in find_topics(it).items()} for it in parses]
    frequencies = Counter(name for post in counts for name in post)
    top, min_posts = settings.get("top", 10), settings.get("min_posts", 10)
    return [key_topics(post, frequencies, len(parses), top, min_posts) for post in counts]


def _parses(texts: Sequence[str], language: str) -> list[Parse]:
    """As the product gives them to models: tagged, and with dependencies on request."""
    if language != ENGLISH:
        from ml.text.word_lists import WordListTagger

        return list(WordListTagger(language).tag(texts))
    tagged, parsed = (cache(partial(_stored_parses, texts, step)) for step in ("tag", "parse"))
    return [LazyParse(tagged, parsed, place) for place in range(len(texts))]


def _stored_parses(texts: Sequence[str], step: str) -> list[Parse]:
    path = PARSES / hashlib.sha256("\0".join(texts).encode()).hexdigest()
    path = path if step == "parse" else path.with_name(f"{path.name}-{step}")
    if not path.exists():
        from ml.text.parsing import Parser

        parser = Parser("", Path.home() / ".cache" / "stanceloop")
        lines = [parse.to_bytes().hex() for parse in getattr(parser, step)(texts)]
        PARSES.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text("\n".join(lines))
        unfinished.replace(path)
    return [Parse.from_bytes(bytes.fromhex(line)) for line in path.read_text().split()]
