"""Synthetic posts for the speed benchmarks: seeded, distinct, and grammatical enough to parse.

python -m benchmarks.posts 100000 .bench/posts.csv [--stance]
"""

import argparse
import csv
import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

SUBJECTS = [
    "bus",
    "tram",
    "road",
    "bridge",
    "market",
    "school",
    "library",
    "harbour",
    "park",
    "clinic",
    "council",
    "station",
]
THINGS = [
    "lane",
    "fare",
    "budget",
    "permit",
    "tax",
    "plan",
    "route",
    "crossing",
    "levy",
    "timetable",
    "survey",
    "contract",
    "repair",
    "grant",
    "ticket",
    "curfew",
    "subsidy",
    "closure",
    "charge",
    "garden",
]
VERBS = {
    "for": ["improves", "protects", "helps", "supports", "revives", "changes", "affects", "shapes"],
    "against": [
        "harms",
        "threatens",
        "ruins",
        "burdens",
        "weakens",
        "changes",
        "affects",
        "shapes",
    ],
}
FRAMES = (
    "I think that the {} really {} the {} in our town.",
    "Everyone on my street knows how the {} {} the {}, whatever the mayor says.",
    "Last winter we saw that a new {} often {} the {} as well.",
    "My neighbour wrote that the {} “clearly” {} the {}, and she should know.",
    "Why does nobody admit that this {} {} our {}?",
    'They call it "progress", but the {} just {} the {} again.',
)
TOPICS = [f"{subject} {thing}" for thing in THINGS for subject in SUBJECTS]
# A few topics are common and most are rare, as in real debates.
TOPIC_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(TOPICS) + 1)))


def synthetic_posts(count: int, words: int = 150, seed: int = 0) -> Iterator[tuple[str, str, str]]:
    """Each post's id, text and stance. The verbs lean to the stance, so a model can learn it."""
    chance = random.Random(seed)
    for number in range(count):
        stance = chance.choice(list(VERBS))
        text = f"This is comment {seed}-{number}.".split()
        while len(text) < words:
            first, second = chance.choices(TOPICS, cum_weights=TOPIC_WEIGHTS, k=2)
            text += (
                chance.choice(FRAMES).format(first, chance.choice(VERBS[stance]), second).split()
            )
        yield f"s{seed}-{number}", " ".join(text[:words]).rstrip(".,?") + ".", stance


def write_posts(path: Path, count: int, seed: int = 0, stance: bool = False) -> Path:
    """A posts file with `id` and `text`, and with `stance` if asked."""
    width = 3 if stance else 2
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "text", "stance")[:width])
        writer.writerows(post[:width] for post in synthetic_posts(count, seed=seed))
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a file of synthetic 150-word posts.")
    parser.add_argument("count", type=int)
    parser.add_argument("path", type=Path)
    parser.add_argument("--stance", action="store_true")
    arguments = parser.parse_args()
    write_posts(arguments.path, arguments.count, stance=arguments.stance)
