"""Time and memory of file formats, packed dumps and refusals, each as a command.

python -m benchmarks.files [--posts 100000] [--team] [--only formats|limits|dump]
"""

import argparse
import base64
import json
import os
import random
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import xlsxwriter

from annotator.files.imports.reading.compressed import zstd
from benchmarks.posts import write_posts
from benchmarks.stack import MANAGE, Stack, running_stack
from benchmarks.tables import Table

SCHEME = 'title = "Files"\n[stance]\nfor = "Wants it."\nagainst = "Does not."\n[topics]\n'
COSTS = ("Seconds", "Processor seconds", "Peak MB")
PAST_ROWS = 1_000_001


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor: float
    megabytes: float
    last_words: str

    def cells(self) -> list[str]:
        return [f"{self.seconds:.1f}", f"{self.processor:.1f}", f"{self.megabytes:.0f}"]


class Bench:
    def __init__(self, stack: Stack, posts: int) -> None:
        self.stack, self.folder, self.posts = stack, stack.folder, posts
        (self.folder / "scheme.toml").write_text(SCHEME)

    def run(self, *arguments: object, refused: bool = False) -> Cost:
        """The whole command is measured, with Python's and Django's start."""
        with tempfile.TemporaryFile("w+") as log:
            started = time.monotonic()
            process = subprocess.Popen(
                [*MANAGE, *map(str, arguments)], env=self.stack.environment, stdout=log, stderr=log
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - started
            log.seek(0)
            printed = log.read()
        if bool(status) != refused or "Traceback" in printed:
            raise RuntimeError(f"{arguments} ended with the status {status}:\n{printed}")
        last_words = "".join(printed.splitlines()[-1:]).removeprefix("CommandError: ")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, last_words)

    def project(self, slug: str) -> str:
        self.stack.manage("create_project", slug, self.folder / "scheme.toml")
        return slug

    def store(self, slug: str, path: Path, refused: bool = False) -> Cost:
        return self.run("import_posts", slug, path, "--no-wait", refused=refused)


def formats(bench: Bench) -> Table:
    first = bench.project("from-csv")
    posts = write_posts(bench.folder / "posts.csv", bench.posts, stance=True)
    costs = {"Store CSV": bench.store(first, posts)}
    for name in ("csv", "jsonl", "xlsx"):
        path = bench.folder / f"out.{name}"
        costs[f"Export {name.upper()}"] = bench.run("export", first, "posts", "--output", path)
        if name != "csv":
            costs[f"Store {name.upper()}"] = bench.store(bench.project(f"from-{name}"), path)
    archive = bench.folder / "archive.zip"
    costs["Archive"] = bench.run("archive_project", first, archive)
    costs["Restore"] = bench.run("restore_project", "restored", archive, "--no-wait")
    rows = [[name, *cost.cells()] for name, cost in costs.items()]
    return Table(f"{bench.posts:,} posts, each with a stance", ("Command", *COSTS), rows)


def limits(bench: Bench) -> Table:
    slug, rows = bench.project("limits"), []
    for name, path in _past_limits(bench.folder):
        cost = bench.store(slug, path, refused=True)
        rows.append([name, *cost.cells(), cost.last_words.partition(". ")[0]])
        path.unlink()
    return Table("Refusals at the limits", ("Limit", *COSTS, "Message"), rows)


def _past_limits(folder: Path) -> Iterator[tuple[str, Path]]:
    def saved(name: str, start: str, part: str = "", times: int = 0, end: str = "") -> Path:
        """Written in pieces, since a child's peak memory starts from this process's."""
        with (folder / name).open("w") as file:
            file.write(start)
            file.writelines(part for _ in range(times))
            file.write(end)
        return folder / name

    megabyte = "word " * 200_000
    yield "File size", saved("large.csv", "text\n", megabyte, 501)
    yield "Unpacked size", _zipped(saved("large.csv", "text\n", megabyte, 501))
    yield "Unpacked size, Zstandard", _packed(folder / "bomb.zst", [megabyte] * 600)
    yield "Rows, CSV", saved("rows.csv", "text,stance\n", "A short post,for\n", PAST_ROWS)
    yield "Rows, JSON Lines", saved("rows.jsonl", "", '{"text": "A short post"}\n', PAST_ROWS)
    yield "Rows, JSON", saved("rows.json", "[", '{"text": "A post"},', PAST_ROWS, "{}]")
    yield "Rows, XLSX", _workbook(folder, ((row, 0) for row in range(PAST_ROWS + 1)))
    yield "Cells of a sheet", _workbook(folder, [(0, 0), (999_999, 4_000)])
    yield "Post length", saved("post.csv", "text\n", megabyte, 1)
    yield "Row length", saved("row.csv", "text\n", megabyte, 400)
    yield "Columns", saved("columns.csv", "text", ",more", 900_000, "\nHello\n")
    yield "Nesting", saved("deep.json", "", "[" * 1_000_000, 100)


def _zipped(path: Path) -> Path:
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as package:
        package.write(path, path.name, compresslevel=1)
    path.unlink()
    return path.with_suffix(".zip")


def _packed(path: Path, parts: Iterable[str]) -> Path:
    with zstd.open(path, "wt", level=1) as file:
        file.writelines(parts)
    return path


def dump(bench: Bench) -> Table:
    """Comments of random letters, which hardly pack, so that a large file is quickly made."""
    chance, rows = random.Random(0), []

    def comment(number: int) -> str:
        body = base64.b64encode(chance.randbytes(7_500)).decode()
        return json.dumps({"id": f"c{number}", "subreddit": "trams", "body": body}) + "\n"

    for count in (14_000, 140_000):
        path = _packed(bench.folder / "RC.zst", map(comment, range(count)))
        slug = bench.project(f"dump-{count}")
        cost = bench.run("import_posts", slug, path, "--sample", 1_000, "--no-wait")
        rows.append([f"{path.stat().st_size / 1e6:,.0f} MB, {count:,} rows", *cost.cells()])
    return Table("A sample of 1,000 from a packed dump", ("Dump", *COSTS), rows)


def _workbook(folder: Path, cells: Iterable[tuple[int, int]]) -> Path:
    with xlsxwriter.Workbook(folder / "sheet.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, column in cells:
            sheet.write_string(row, column, "text")
    return folder / "sheet.xlsx"


PARTS: dict[str, Callable[[Bench], Table]] = {
    "formats": formats,
    "limits": limits,
    "dump": dump,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time imports, exports and refusals.")
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--team", action="store_true", help="on PostgreSQL")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    for part in options.only or PARTS:
        with running_stack(team=options.team) as started:
            print(PARTS[part](Bench(started, options.posts)), flush=True)
