"""Synthetic tweets, with Zipf words, authors, dates, replies and retweets."""

import csv
import random
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, product
from pathlib import Path

from benchmarks.posts import SUBJECTS, THINGS

SCHEME = {
    "title": "Tweets",
    "stance": {
        "for": "The author supports the congestion charge.",
        "against": "The author opposes the congestion charge.",
    },
}
COLUMNS = ("id", "text", "author", "parent_id", "created_at", "party", "likes")
# As in real tweets, a side has too many wordings for a few hundred labels to teach them all.
PRAISE = (
    "fair wise welcome sensible brilliant useful helpful reasonable smart justified necessary "
    "effective great clever sound wonderful excellent worthwhile right valuable"
)
BLAME = (
    "unfair foolish absurd harmful greedy useless cruel stupid pointless wrong awful unjust "
    "ridiculous wasteful terrible damaging silly shameful dreadful outrageous"
)
OPINION = re.compile(r"charge is (not )?(\w+)[.,!]")
COMMON = (
    "the to a I and of is in you it for that on this my with be not are we so just they have but "
    "at all what was if about will no can people like more our from your do out up now one get "
    "when how who time city why been than new day would think there know only still cars going "
    "need every work year here really want pay good back never money traffic see much should right"
)
SYLLABLES = "ba ker lin ton mar sel den rit ford al wick ham ley nor pen dal ros ter win cot"
INVENTED = ["".join(it) for n in (2, 3, 4) for it in product(SYLLABLES.split(), repeat=n)]
WORDS = [*COMMON.split(), *SUBJECTS, *THINGS, *INVENTED]
FOR_BY_PARTY = {"left": 0.7, "centre": 0.5, "right": 0.3}
RETWEETS, REPLIES = 0.15, 0.2
FIRST_ID, FIRST_DAY, YEAR = 1_870_000_000_000_000_000, datetime(2025, 1, 1), timedelta(days=365)


def _zipf(count: int, exponent: float) -> Sequence[float]:
    return list(accumulate((rank + 2.7) ** -exponent for rank in range(count)))


def tweets(count: int, seed: int = 0) -> Iterator[tuple[object, ...]]:
    """Rows of `COLUMNS`, oldest first."""
    chance, authors = random.Random(seed), range(count // 5)
    by_use, by_activity = _zipf(len(WORDS), 1.3), _zipf(len(authors), 0.8)
    originals: list[tuple[int, str, str]] = []
    for number in range(count):
        key, parent, kind = FIRST_ID + number * 7919, "", chance.random()
        [author] = chance.choices(authors, cum_weights=by_activity)
        party = list(FOR_BY_PARTY)[author % 3]
        words = chance.choices(WORDS, cum_weights=by_use, k=chance.randint(3, 24))
        is_for, is_denial = chance.random() < FOR_BY_PARTY[party], chance.random() < 0.3
        verdict = "not " * is_denial + chance.choice(
            (PRAISE if is_for != is_denial else BLAME).split()
        )
        opinion = f"the congestion charge is {verdict}{chance.choice('.,!')}"
        words.insert(chance.randrange(len(words)), opinion)
        words += [f"#{chance.choice(SUBJECTS)}"] * (chance.random() < 0.3)
        words += [f"https://example.org/{chance.getrandbits(32):x}"] * (chance.random() < 0.2)
        text = " ".join(words)
        if originals and kind < RETWEETS:
            _, name, said = originals[int(len(originals) * chance.random() ** 3)]
            text = f"RT @{name}: {said}"
        else:
            if originals and kind < RETWEETS + REPLIES:
                earlier, name, _ = chance.choice(originals[-500:])
                parent, text = str(earlier), f"@{name} {text}"
            originals.append((key, f"user{author}", text))
        posted = f"{FIRST_DAY + YEAR * (number / count):%Y-%m-%dT%H:%M:%S}Z"
        yield key, text, f"user{author}", parent, posted, party, int(chance.paretovariate(1.2)) - 1


def stance_of(text: str, reader: str) -> str:
    """A reader's answer. One in ten is wrong."""
    denial, verdict = OPINION.findall(text)[0]
    is_for = (verdict in PRAISE.split()) != bool(denial)
    return "for" if is_for != (random.Random(reader + text).random() < 0.1) else "against"


def tweets_file(folder: Path, count: int) -> Path:
    if not (path := folder / f"tweets-{count}.csv").exists():
        with (partial := path.with_suffix(".part")).open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(COLUMNS)
            writer.writerows(tweets(count))
        partial.rename(path)
    return path


def column_file(folder: Path, count: int, name: str) -> Path:
    """One more column for those tweets."""
    rows = (f"{FIRST_ID + number * 7919},W{number % 9}\n" for number in range(count))
    (path := folder / f"{name}.csv").write_text(f"id,{name}\n{''.join(rows)}")
    return path
