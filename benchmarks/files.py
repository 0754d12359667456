"""Time and memory of imports, exports and refusals, each as a command in a process of its own.

python -m benchmarks.files [--posts 100000] [--team] [--only sizes|formats|limits|dump|columns]
"""

import argparse
import base64
import json
import os
import random
import sqlite3
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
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

    def new_posts(self, count: int, seed: int = 0, stance: bool = False) -> Path:
        return write_posts(self.folder / f"posts-{seed}.csv", count, seed, stance)


def sizes(bench: Bench) -> Table:
    stored, exported, rows = [], [], []
    for count in (bench.posts // 10, bench.posts):
        slug = bench.project(f"size-{count}")
        stored.append(bench.store(slug, bench.new_posts(count)))
        exported.append(bench.run("export", slug, "posts", "--output", bench.folder / "out.csv"))
        rows.append([f"Store {count:,} posts", *stored[-1].cells()])
        rows.append([f"Export {count:,} posts", *exported[-1].cells()])
    for name, (small, large) in (("Storing", stored), ("Exporting", exported)):
        ratios = (large.seconds / small.seconds, large.processor / small.processor)
        rows.append([f"{name} ten times the rows", *(f"× {ratio:.1f}" for ratio in ratios), ""])
    fifth, hundredth = bench.posts // 5, bench.posts // 100
    bench.store(slug, bench.new_posts(fifth, seed=1))
    added = bench.store(slug, bench.new_posts(hundredth, seed=2))
    rows.append([f"Add {hundredth:,} posts to {bench.posts + fifth:,}", *added.cells()])
    return Table("Posts of 150 words as CSV", ("Command", *COSTS), rows)


def formats(bench: Bench) -> Table:
    first = bench.project("from-csv")
    costs = {"Store CSV": bench.store(first, bench.new_posts(bench.posts, stance=True))}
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


def columns(bench: Bench) -> Table:
    """On SQLite, another writer asks for the lock all the while, as an annotator's save does."""
    slug, rows = bench.project("columns"), []
    posts, cells = bench.folder / "short.csv", bench.folder / "cells.csv"
    posts.write_text("id,text\n" + "".join(f"{n},Post {n}\n" for n in range(bench.posts)))
    cells.write_text("id,ward\n" + "".join(f"{n},W{n % 9}\n" for n in range(bench.posts)))
    bench.store(slug, posts)
    commands = {"Add a column": ("import_posts", slug, cells), "Undo it": ("undo_import", slug)}
    for name, command in commands.items():
        with ThreadPoolExecutor() as pool:
            running = pool.submit(bench.run, *command, "--no-wait")
            waits = []
            for path in bench.folder.rglob("stanceloop.sqlite3"):
                while not running.done():
                    waits.append(_wait_to_write(path))
        rows.append([name, *running.result().cells(), f"{max(waits):.2f}" if waits else ""])
    return Table(f"A column for {bench.posts:,} posts", ("Command", *COSTS, "Longest wait"), rows)


def _wait_to_write(database: Path) -> float:
    time.sleep(0.02)
    with closing(sqlite3.connect(database, timeout=600, isolation_level=None)) as other:
        started = time.monotonic()
        other.execute("BEGIN IMMEDIATE")
        return time.monotonic() - started


def _workbook(folder: Path, cells: Iterable[tuple[int, int]]) -> Path:
    with xlsxwriter.Workbook(folder / "sheet.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, column in cells:
            sheet.write_string(row, column, "text")
    return folder / "sheet.xlsx"


PARTS: dict[str, Callable[[Bench], Table]] = {
    "sizes": sizes,
    "formats": formats,
    "limits": limits,
    "dump": dump,
    "columns": columns,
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
