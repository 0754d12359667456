"""Works out the study's estimates again from posts.csv, and prints them as JSON. It needs numpy."""

import argparse
import csv
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ml.estimates.differences import difference
from ml.estimates.estimator import Observations
from ml.estimates.regression import regress
from ml.estimates.shares import MIN_GROUP_SAMPLE, value_shares

HERE = Path(__file__).parent
Posts = list[dict[str, str]]


def numbers(posts: Posts, *columns: str) -> np.ndarray:
    cells = [[float(post[name] or "nan") for name in columns] for post in posts]
    return np.array(cells).reshape(len(posts), len(columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--by", metavar="COLUMN", help="shares in each group")
    parser.add_argument("--compare", nargs=5, metavar=("QUESTION", "VALUE", "COLUMN", "A", "B"))
    parser.add_argument("--regress", nargs="+", help="QUESTION VALUE COLUMN...")
    parser.add_argument("--unit", choices=["post", "author"], default="post")
    parser.add_argument("--weight", metavar="COLUMN")
    parser.add_argument("--population", choices=["kind", "corpus"], default="kind")
    options = parser.parse_args()
    questions = json.loads((HERE / "shares.json").read_text("utf-8"))
    csv.field_size_limit(10**8)
    with (HERE / "posts.csv").open(encoding="utf-8", newline="") as file:
        table = csv.DictReader(file)
        posts, header = list(table), table.fieldnames or []

    weights = np.ones(len(posts))
    if options.weight:
        weights *= numbers(posts, f"number: {options.weight}")[:, 0]
    if options.unit == "author":
        authors = numbers(posts, "cluster: author")[:, 0].astype(int)
        weights /= np.bincount(authors)[authors]

    def observed(key: str, kept: np.ndarray | bool = True) -> Observations:
        chances = numbers(posts, f"chance: {key}")[:, 0]
        return Observations(
            answers=numbers(posts, *(f"answer: {key}={it}" for it in questions[key])),
            predictions=numbers(posts, *(f"probability: {key}={it}" for it in questions[key])),
            chances=chances,
            weights=weights,
            texts=numbers(posts, "text number")[:, 0],
            clusters=numbers(posts, *(it for it in header if it.startswith("cluster: "))),
            is_finite=options.population == "corpus",
            prediction_chances=numbers(posts, f"chance of a probability: {key}")[:, 0],
        ).where(kept & (chances > 0))

    def groups(column: str) -> np.ndarray:
        return np.array([post[f"group: {column}"] for post in posts])

    def shares(kept: np.ndarray | bool = True) -> dict[str, dict]:
        return {
            key: {
                value: {"share": it.share, "low": it.low, "high": it.high}
                for value, it in zip(values, value_shares(observed(key, kept), least), strict=True)
            }
            for key, values in questions.items()
            for least in [1 if kept is True and not key.startswith("topic:") else MIN_GROUP_SAMPLE]
        }

    found: dict
    if options.compare:
        key, value, column, *names = options.compare
        first, second = (observed(key, groups(column) == name) for name in names)
        found = asdict(difference(first, second, list(questions[key]).index(value)))
    elif options.regress:
        key, value, *columns = options.regress
        kept = numbers(posts, f"chance: {key}")[:, 0] > 0
        numeric = {
            it: numbers(posts, f"number: {it}")[:, 0] for it in columns if f"number: {it}" in header
        }
        for name in columns:
            kept &= ~np.isnan(numeric[name]) if name in numeric else groups(name) != ""
        terms = {name: column[kept] for name, column in numeric.items()}
        for name in (it for it in columns if it not in numeric):
            levels = groups(name)[kept]
            terms |= {f"{name}={it}": 1.0 * (levels == it) for it in np.unique(levels)[1:]}
        effects = regress(observed(key, kept), list(questions[key]).index(value), terms)
        found = {term: asdict(effect) for term, effect in effects.items()}
    elif options.by:
        found = {it: shares(groups(options.by) == it) for it in np.unique(groups(options.by))}
    else:
        found = shares()
    print(json.dumps(found, indent=2))


if __name__ == "__main__":
    main()
