"""Works out the study's estimates again from posts.csv, and prints them as JSON. It needs numpy."""

import argparse
import csv
import json
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ml.columns.dates import UnclearDates
from ml.columns.formulas import unguard
from ml.published import open_published
from ml.refusal import Refusal

HERE = Path(__file__).parent
USUAL = "shares"
TYPES = {"number": float, "integer": int}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def make_parser(operations: dict[str, Any]) -> argparse.ArgumentParser:
    """A flag for each operation, which its `arguments` follow, and one for each other option."""
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    one_of, options = parser.add_mutually_exclusive_group(), dict[str, Any]()
    for name, it in operations.items():
        options = {k: own for k, own in it["options"].items() if k not in it["arguments"]} | options
        if name != USUAL:
            words = " ".join(it["arguments"]).upper()
            one_of.add_argument(flag(name), nargs="*", metavar="…", help=words)
    for name, it in options.items():
        how: dict[str, Any] = {"type": TYPES.get(it["type"], str), "choices": it.get("enum")}
        if it["type"] == "array":
            how = {"nargs": "+", "action": "extend"}
        elif it["type"] == "boolean":
            how = {"action": "store_true"}
        parser.add_argument(flag(name), help=it.get("description", "").replace("%", "%%"), **how)
    parser.add_argument("--on-topic", metavar="NAME", help="Only the posts with this key topic.")
    parser.add_argument("--side", metavar="VALUE", help="Only the posts with this stance.")
    return parser


def make_request(name: str, operation: dict[str, Any], given: dict[str, Any]) -> SimpleNamespace:
    words, options, arguments = given.pop(name, []), operation["options"], operation["arguments"]
    if unknown := given.keys() - options.keys():
        raise Refusal(f"{flag(min(unknown))} is no option of {name}.")
    for key, it in given.items():  # one operation takes a list where another takes a value
        if isinstance(it, list) and options[key]["type"] != "array":
            given[key], *words = it + words
    for key in (it for it in arguments if words):
        given[key], words = (
            (words, []) if options[key]["type"] == "array" else (words[0], words[1:])
        )
    values = operation["defaults"] | given
    if words or options.keys() - values.keys():
        raise Refusal(f"Write {flag(name)} {' '.join(arguments).upper()}".strip() + ".")
    return SimpleNamespace(
        **{key: tuple(it) if isinstance(it, list) else it for key, it in values.items()}
    )


def document(name: str, asked: SimpleNamespace, found: Any) -> Any:
    """As Stanceloop's commands print it. A difference or a coefficient is under `value` too."""
    if name == "compare" and len(asked.groups) == 2:
        return asdict(found.pairs[0].effect) | found.pairs[0].document()
    if name in ("regress", "effect"):
        return {key: asdict(found.effects[key]) | it for key, it in found.document().items()}
    return found.document()


def main() -> None:
    about = json.loads((HERE / "study.json").read_text("utf-8"))
    operations = about["operations"]
    given = vars(make_parser(operations).parse_args())
    topic, side = given.pop("on_topic", ""), given.pop("side", "")
    name = next((it for it in operations if it in given), USUAL)
    asked = make_request(
        name, operations[name], given | {"topics": True} if name == USUAL else given
    )
    csv.field_size_limit(10**8)
    with (HERE / "posts.csv").open(encoding="utf-8", newline="") as file:
        rows = (map(unguard, row) for row in csv.reader(file))
        columns = {name: cells for name, *cells in zip(*rows, strict=True)}
    study = open_published(about, columns, getattr(asked, "dates", ""))
    found = getattr(replace(study, topic=topic, side=side), name)(asked)
    print(json.dumps(document(name, asked, found), indent=2))


if __name__ == "__main__":
    try:
        main()
    except UnclearDates as unclear:
        raise SystemExit(f"{unclear} Say which with --dates day, month or year.") from None
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from None
