"""How fast posts are encoded beside the transformers zero-shot pipeline, the memory that takes,
and how fast the fast model predicts.

python -m benchmarks.encoding DATA [--corpus NAME] [--posts N] [--fast-posts N] [--no-bfloat16]
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from annotator.core.batches import batches
from benchmarks.corpora import load_corpus
from benchmarks.quality.rivals import zero_shot_pipeline
from benchmarks.store import FileStore
from benchmarks.tables import Table
from ml.data import Example, ParsedPost
from ml.models.base import Context
from ml.models.entail.hypotheses import pairs_of
from ml.models.entail.model import EntailFast
from ml.models.entail.reader import Reader
from ml.models.registry import TAUGHT_ON
from ml.questions import STANCE, TOPIC
from ml.readers import EIGHT_BITS, Encoders
from ml.readers.inference import inference
from ml.readers.loading import load
from ml.runs.system import System
from ml.text.parses import Parse

ROUNDS = 4  # the contestants take turns, so that a busy moment does not fall on one alone
PREDICTED_AT_ONCE = 100  # as in a worker

Encode = Callable[[Sequence[ParsedPost]], object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpus", default="abortion", help="one with a stance")
    parser.add_argument("--posts", type=int, default=24)
    parser.add_argument("--fast-posts", type=int, default=10_000)
    parser.add_argument(
        "--no-bfloat16", action="store_true", help="imitate a processor without it; see the manual"
    )
    options = parser.parse_args()
    if options.no_bfloat16:
        lesser = dict(torch.cpu.get_capabilities(), avx512_bf16=False)
        torch.cpu.get_capabilities = lambda: lesser
    corpus = load_corpus(options.data, options.corpus)
    posts = random.Random(0).sample([it.post for it in corpus.examples], options.posts)
    context = corpus.context()
    if context.codebook.has_topics:
        print(_memory(context, posts))  # before the rivals add theirs
        print(_fast_model(context, corpus.examples, options.fast_posts))
    print(race(contestants(context), posts))


def contestants(context: Context) -> dict[str, Encode]:
    name = context.encoders.entailment
    pipeline = zero_shot_pipeline(name)
    sides = list(context.codebook.describe(STANCE).sentences.values())

    def library(batch_size: int) -> Encode:
        return lambda posts: pipeline(
            sorted((post.text for post in posts), key=len),
            sides,
            hypothesis_template="{}",
            batch_size=batch_size,
        )

    def ours(name: str, *groups: str) -> Encode:
        def encode(posts: Sequence[ParsedPost]) -> None:
            with tempfile.TemporaryDirectory() as folder:
                reader = Reader(Encoders(FileStore(Path(folder, "new")), entailment=name))
                reader.encode(
                    [it for post in posts for it in pairs_of(post, context.codebook, groups)]
                )

        return encode

    topics = {"Ours, the stance and the key topics": ours(name, STANCE, TOPIC)}
    return {
        "Zero-shot pipeline, the sides' sentences": library(1),
        "The same, in batches of eight": library(8),
        "Ours in floating point, the stance": ours(name.removesuffix(EIGHT_BITS), STANCE),
        "Ours, the stance": ours(name, STANCE),
    } | (topics if context.codebook.has_topics else {})


def race(contestants: dict[str, Encode], posts: Sequence[ParsedPost]) -> Table:
    """The first two are the pipelines."""
    seconds = {name: [0.0, 0.0] for name in contestants}
    for encode in contestants.values():
        encode([min(posts, key=lambda post: len(post.text))])
    # By length, as a worker's steps of several seconds give batches of like lengths.
    for turn in batches(sorted(posts, key=lambda post: len(post.text)), -(-len(posts) // ROUNDS)):
        for name, encode in contestants.items():
            wall, processor = time.perf_counter(), time.process_time()
            encode(turn)
            seconds[name][0] += time.perf_counter() - wall
            seconds[name][1] += time.process_time() - processor
    to_beat = min(processor for _, processor in list(seconds.values())[:2])
    words = sum(len(post.text.split()) for post in posts) / len(posts)
    return Table(
        f"Encoding {len(posts)} posts of {words:.0f} words, {torch.get_num_threads()} threads",
        ["", "Posts a second", "Processor seconds a post", "Times the faster pipeline"],
        [
            [name, f"{len(posts) / wall:.1f}", f"{own / len(posts):.3f}", f"{to_beat / own:.2f}"]
            for name, (wall, own) in seconds.items()
        ],
    )


def _memory(context: Context, posts: Sequence[ParsedPost]) -> Table:
    """With all that a bulk worker may hold: the parser, both encoders and the longest rows."""
    from ml.text.parsing import Parser

    parser = Parser("", Path.home() / ".cache" / "stanceloop")
    text = " ".join(post.text for post in posts)
    long_post = replace(posts[0], text=text, parse=next(parser.parse([text])))
    sentences = load(context.encoders.sentence)
    for _, batch in sentences.batches([text], max_tokens=256):
        sentences.model(**batch)
    inference(context.encoders.entailment).read(
        pairs_of(long_post, context.codebook, [STANCE, TOPIC])
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    return Table("Memory", ["", "GB"], [["Peak, with the parser and both encoders", f"{peak:.2f}"]])


def _fast_model(context: Context, examples: Sequence[Example], count: int) -> Table:
    """Its speed depends on how many posts it learnt from, and not on whose answers they had."""
    labelled = [it for it in examples if it.answered(TOPIC)]
    models = {group: [EntailFast(group, context)] for group in (STANCE, TOPIC)}
    models[STANCE][0].fit(examples[:TAUGHT_ON])
    models[TOPIC][0].fit(labelled)
    stored = [(it.post, it.post.parse.to_bytes()) for it in examples]
    system, answers = System(models), 0
    wall, processor = time.perf_counter(), time.process_time()
    for start in range(0, count, PREDICTED_AT_ONCE):
        # Each post is new text with a freshly read parse, so that no cache answers for it.
        batch = [
            replace(post, text=f"{post.text} {number}", parse=Parse.from_bytes(parse))
            for number in range(start, min(start + PREDICTED_AT_ONCE, count))
            for post, parse in [stored[number % len(stored)]]
        ]
        answers += sum(map(len, system.predict(batch)))
    times = (time.perf_counter() - wall, time.process_time() - processor)
    return Table(
        "The fast model, for the stance and the key topics",
        ["Posts", "Answers", "Seconds", "Processor seconds"],
        [[f"{count:,}", f"{answers:,}", *(f"{it:.1f}" for it in times)]],
    )


if __name__ == "__main__":
    main()
