import argparse
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmarks.ledger import Ledger
from benchmarks.tables import Table
from benchmarks.timing.features import Cells, features, openings
from benchmarks.timing.meters import Cost, watching
from benchmarks.timing.notebook import NOTEBOOK, notebook
from benchmarks.timing.server import DOORS, PAGE, stopped_server
from benchmarks.timing.study import MODEL, OPEN, PREDICTED, whole_study
from benchmarks.timing.tweets import tweets_file
from ml.readers.presets import PRESETS

SIZES = [1_000, 100_000, 1_000_000]
PLACES = SQLITE, POSTGRES, _ = ("SQLite", "PostgreSQL", NOTEBOOK)
STUDY = "study"


class Timing:
    """A ledger's keys read `PLACE/SIZE/FEATURE/DOOR`."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.folder = options, options.folder.absolute()
        self.ledger = Ledger(self.folder / "ledger.jsonl")

    def measure(self, place: str, size: int) -> None:
        file, name, team = tweets_file(self.folder, size), f"{place}/{size}", place == POSTGRES
        if place == NOTEBOOK:
            self._fill(name, notebook(file), None)
            return
        folder, models = self.folder / f"{place}-{size}", self.options.models
        if f"{name}/{STUDY}" not in self.ledger.known:
            shutil.rmtree(folder, ignore_errors=True)
            with stopped_server(folder, team) as server:
                self.ledger.remember(f"{name}/{STUDY}", whole_study, server, file, size, models)
        if self.options.only == STUDY:
            return
        with stopped_server(folder, team) as server:
            server.start_at_rest()
            self._fill(name, features(server, size), server.database)
        self._fill(name, openings(file, team), None)

    def _fill(self, name: str, cells: Cells, database: Path | str | None) -> None:
        for feature, door, measure in cells:
            key = f"{name}/{feature}/{door}"
            if key in self.ledger.known or not re.search(self.options.only, key):
                continue
            self.ledger.remember(key, _watched, measure, database)


def _watched(measure: Callable[[], Cost], database: Path | str | None) -> Cost:
    with watching(database, memory=False) as peaks:
        cost = measure()
    return cost | {"locked": peaks.longest_lock}


def tables(known: Mapping[str, Any], sizes: Sequence[int]) -> Iterator[Table]:
    costs: dict[str, dict[tuple[str, int, str], Cost]] = {}
    for key, result in known.items():
        place, size, *rest = key.split("/")
        if rest == [STUDY]:
            yield _study_table(f"{place}, {int(size):,} tweets", result)
            own = {it: result["times"][it] for it in (OPEN, MODEL, PREDICTED)}
            for feature, cost in ({"First start": result["start"]} | own).items():
                costs.setdefault(feature, {})[place, int(size), PAGE] = cost
        else:
            costs.setdefault(rest[0], {})[place, int(size), rest[1]] = result
    columns = {
        f"{place}, {size:,}": [(place, size, door) for door in DOORS]
        for place in (SQLITE, POSTGRES)
        for size in sizes
    }
    columns["Notebook, by size"] = [(NOTEBOOK, size, NOTEBOOK) for size in sizes]
    for measure in ("clock", "processor"):
        rows = [
            [feature, *(_cell([own.get(it) for it in keys], measure) for keys in columns.values())]
            for feature, own in costs.items()
        ]
        yield Table(f"Seconds of {measure} time: {'/'.join(DOORS)}", ["Feature", *columns], rows)


def _study_table(title: str, result: Mapping[str, Any]) -> Table:
    rows = [[name, *map(_seconds, cost.values())] for name, cost in result["times"].items()]
    peaks = f"{result['gigabytes']:.1f} GB at most"
    if locked := result["locked"]:
        peaks += f", locked for {max(locked.values()):.2f} s by {max(locked, key=locked.get)}"
    return Table(f"{title}: {peaks}", ["From the upload until", "Clock", "Processor"], rows)


def _cell(costs: Sequence[Cost | None], measure: str) -> str:
    return re.sub(
        "(^|/)–(/–)*$", "", "/".join(_seconds(it[measure]) if it else "–" for it in costs)
    )


def _seconds(seconds: float) -> str:
    return f"{seconds:.{0 if seconds >= 9.95 else 1 if seconds >= 0.095 else 2}f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-timing ARGS=")
    add, usual = parser.add_argument, Path(tempfile.gettempdir(), "stanceloop-timing")
    add("--folder", type=Path, default=usual, help="keeps the ledger and the data, to resume from")
    add("--sizes", type=int, nargs="+", default=SIZES)
    add("--places", nargs="*", choices=PLACES, default=PLACES, help="none prints the tables")
    add("--only", default="", help=f"`{STUDY}`, or a pattern for PLACE/SIZE/FEATURE/DOOR")
    add("--models", choices=PRESETS, default="", help="in place of the default preset")
    options = parser.parse_args()
    settings.configure()  # for Django's encoder of uploads
    timing = Timing(options)
    for size in options.sizes:
        for place in options.places:
            timing.measure(place, size)
    print(*tables(timing.ledger.known, options.sizes), sep="\n")


main()
