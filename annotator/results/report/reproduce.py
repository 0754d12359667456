"""Works out the study's estimates again from posts.csv, and prints them as JSON. It needs numpy."""

import argparse
import csv
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ml.published import open_published
from ml.refusal import Refusal

HERE = Path(__file__).parent


def main() -> None:
    about = json.loads((HERE / "study.json").read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--by", metavar="COLUMN", help="shares in each group")
    parser.add_argument("--compare", nargs=5, metavar=("QUESTION", "VALUE", "COLUMN", "A", "B"))
    parser.add_argument("--regress", nargs="+", help="QUESTION VALUE COLUMN...")
    parser.add_argument("--unit", choices=["post", "author"])
    parser.add_argument("--weight", metavar="COLUMN")
    parser.add_argument("--population", choices=["kind", "corpus"])
    parser.set_defaults(**about["defaults"] | {"topics": True})
    asked: Any = parser.parse_args()
    csv.field_size_limit(10**8)
    with (HERE / "posts.csv").open(encoding="utf-8", newline="") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    study = open_published(about, columns)

    found: object
    if asked.compare:
        asked.question, asked.value, asked.by, *asked.groups = asked.compare
        found = asdict(study.compare(asked).pairs[0].effect)
    elif asked.regress:
        asked.question, asked.value, *asked.on = asked.regress
        found = {term: asdict(it) for term, it in study.regress(asked).effects.items()}
    else:
        found = study.shares(asked).document()
    print(json.dumps(found, indent=2))


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from None
