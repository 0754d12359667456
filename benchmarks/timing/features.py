"""Each feature through each door of a project that `study.py` has built."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from benchmarks.timing.meters import Cost, stopwatch, timed
from benchmarks.timing.server import API, COMMAND, DOORS, PAGE, Server, stopped_server
from benchmarks.timing.study import OPEN, open_project, start
from benchmarks.timing.tweets import column_file
from ml.readers.presets import QUICK

Cells = Iterator[tuple[str, str, Callable[[], Cost]]]  # a feature, a door, and what times them


class Doors(NamedTuple):
    page: str  # with the parts that it fetches once it is shown
    command: str = ""
    api: str = ""


FOR = "question=stance&value=for"
VIEWS = {
    "Overview": Doors("./ answer/ agreement/drift/", "", "./"),
    "Agreement": Doors("agreement/ agreement/drift/", "agreement", "agreement/"),
    "Scores": Doors("scores/ results/plan/summary/", "", "runs/"),
    "Shares": Doors("results/", "shares", "shares/"),
    "Two-way table": Doors(
        "results/two-way/?column=created_at&lines=party",
        "shares --by created_at --by party",
        "shares/groups/?by=created_at&by=party",
    ),
    "Compare": Doors(
        "results/compare/?column=party&first=left&second=right",
        "compare stance for --by party left right",
        f"compare/?{FOR}&by=party&a=left&b=right",
    ),
    "Trend": Doors(
        "results/split/?column=created_at",
        "trend stance for --over created_at",
        f"trend/?{FOR}&by=created_at",
    ),
    "Regress": Doors(
        "results/regression/?on=party&on=likes",
        "regress stance for --on party likes",
        f"regress/?{FOR}&on=party&on=likes",
    ),
    "Effect": Doors(
        "results/effect/?column=likes",
        "effect likes --of stance for",
        f"effect/?{FOR}&column=likes",
    ),
    "Plan": Doors("results/plan/", "plan", "plan/"),
    "Search": Doors("posts/?q={new}", "", "posts/?search={new}"),
}
DOWNLOADS = {
    **{
        f"Export `{table}`": Doors(
            f"files/export/?table={table}",
            f"export {table} --output out.csv",
            f"exports/{table}.csv",
        )
        for table in ("labels", "predictions", "wide")
    },
    "Report": Doors("files/report/"),
    "Replication package": Doors(
        "results/paper/replication/", "replication --output out.zip", "replication.zip"
    ),
    "Archive": Doors("files/archive/", "archive_project out.zip"),
}


def openings(file: Path, team: bool) -> Cells:
    """Each on a new server. The study itself has timed the page."""

    def opening(door: str) -> Cost:
        with stopped_server(None, team) as server:
            start(server, QUICK)
            return open_project(server, door, file, stopwatch())[OPEN]

    for door in (COMMAND, API):
        yield OPEN, door, partial(opening, door)


def features(server: Server, size: int) -> Cells:
    yield "First visit to Results", PAGE, partial(_first_visit, server, "results/")
    yield "First two-way table", PAGE, partial(_first_visit, server, VIEWS["Two-way table"].page)
    yield "A step", PAGE, partial(timed, server.readers[1].step, 20)
    yield "A step", API, partial(timed, server.step_by_api, 20)
    for name, doors in (VIEWS | DOWNLOADS).items():
        for door, words in zip(DOORS, doors, strict=True):
            if words:
                yield name, door, partial(_after_label, server, door, words, name in VIEWS)
    for door in DOORS:
        yield "Freeze", door, partial(timed, partial(_freeze, server, door))
    for door in DOORS:
        yield "Add a column", door, partial(_add_column, server, door, size)
        yield "Undo that", door, partial(_undo, server, door)


def _use(server: Server, door: str, words: str) -> None:
    if door == COMMAND:
        here = f"{shlex.quote(str(server.stack.folder))}/out."
        server.command(*shlex.split(words.replace("out.", here)))
    else:
        for path in words.format(new=uuid4().hex[:8]).split():
            (server.page if door == PAGE else server.api)(path.removeprefix("./"))


def _first_visit(server: Server, path: str) -> Cost:
    server.stack.stop("web")
    server.stack.start("web", "--processes", "1")
    server.page("team/")
    return timed(partial(server.page, path))


def _after_label(server: Server, door: str, words: str, is_view: bool) -> Cost:
    """A view has been seen before, but a new label outdates what was kept of its figures."""
    if is_view and door != COMMAND:
        _use(server, door, words)
    server.readers[1].step()
    return timed(partial(_use, server, door, words))


def _freeze(server: Server, door: str) -> None:
    name = uuid4().hex
    if door == PAGE:
        server.page("results/frozen/", name=name)
    elif door == API:
        server.api("frozen/", {"name": name})
    else:
        server.command("freeze", name)


def _add_column(server: Server, door: str, size: int) -> Cost:
    file = column_file(server.stack.folder, size, "ward")
    server.wait_until_idle()
    return timed(partial(server.upload, door, file))


def _undo(server: Server, door: str) -> Cost:
    """Until its cells are erased."""
    server.wait_until_idle()
    number, so_far = server.last_import(), stopwatch()
    if door == PAGE:
        server.page(f"files/imports/{number}/undo/", sure="1")
    elif door == API:
        server.api(f"imports/{number}/undo/", {})
    else:
        server.command("undo_import", number, "--no-wait")
    server.wait_until_idle("erase_import")
    return so_far()
