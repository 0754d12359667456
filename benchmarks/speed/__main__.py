import argparse
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings

from benchmarks.speed import labelling, machine, pages
from benchmarks.speed.cast import BASE, PEOPLE, Contender
from benchmarks.speed.label_studio import LabelStudio, running_label_studio
from benchmarks.speed.ours import Stanceloop, running_stanceloop
from benchmarks.speed.potato import running_potato
from benchmarks.tables import Table

SETTLE = 10  # seconds before memory is read


def measure(
    ours: Stanceloop,
    servers: Sequence[Stanceloop],
    peer: LabelStudio | None,
    sizes: Sequence[int],
    started: ExitStack,
) -> Iterator[Table]:
    """With one size, it ends after the labelling step, the browser and the crowd.

    Potato and all of our `servers` take part only in the step and the crowd, at the first size.
    """
    small, large = sizes[0], sizes[-1]
    yield idle_memory(ours, peer)
    contenders: dict[int, list[Contender]] = {}
    storing = []
    for size in sizes:
        contenders[size] = []
        for server in servers if size == small else [ours]:
            posts = server.build(f"speed-{size}", size) * (size // BASE)
            contenders[size].append(server.contender(f"speed-{size}"))
        if peer:
            project, seconds = peer.store(posts)
            contenders[size] += peer.contenders(project)
            storing = [["Label Studio", f"{seconds:.1f}"]]
        if peer and size == small:
            potato = started.enter_context(running_potato(ours.stack.folder, posts))
            contenders[size].append(potato.contender())
    yield labelling.steps(contenders)
    yield pages.in_browser(ours, f"speed-{large}")
    if len(sizes) == 1:
        yield labelling.crowd(small, contenders[small])
        return
    yield labelling.during_run(ours, f"speed-{small}", small)
    ours.wait_until_idle(f"speed-{small}")
    yield labelling.crowd(small, contenders[small])
    # Last, because the workers go on to parse these posts.
    seconds = ours.store("stored", (post["text"] for post in posts))
    storing.insert(0, ["Stanceloop", f"{seconds:.1f}"])
    yield Table(f"Storing {large:,} posts", ["Tool", "Seconds"], storing)


def idle_memory(ours: Stanceloop, peer: LabelStudio | None) -> Table:
    """Each server has had someone sign in."""
    groups = {f"Stanceloop: {name}": each.pid for name, each in ours.stack.processes.items()}
    if peer:
        peer.session(PEOPLE[0])
        groups["Label Studio"] = peer.pid
    time.sleep(SETTLE)
    rows = []
    for name, group in groups.items():
        shared, own = machine.megabytes(group, "Pss"), machine.megabytes(group, "Rss")
        rows.append([name, str(len(own)), f"{sum(shared):.0f}", f"{max(own):.0f}"])
    return Table("Idle memory", ["Server", "Processes", "PSS, MB", "Largest RSS, MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-speed ARGS=")
    parser.add_argument(
        "--team", action="store_true", help="on PostgreSQL and Redis, by turns with SQLite"
    )
    parser.add_argument("--beside", type=Path, help="another checkout, to take turns with")
    parser.add_argument("--alone", action="store_true", help="without Label Studio and Potato")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[10_000, 100_000], help="one or two"
    )
    options = parser.parse_args()
    settings.configure()  # for Django's encoder of uploads
    with ExitStack() as started:
        start = started.enter_context
        servers = [ours := start(running_stanceloop(team=False))]
        if options.team:
            servers.append(ours := start(running_stanceloop(team=True)))
        if options.beside:
            servers.append(start(running_stanceloop(options.team, options.beside)))
        peer = None if options.alone else start(running_label_studio(ours.stack.folder))
        for table in measure(ours, servers, peer, options.sizes, started):
            print(table, flush=True)


main()
