"""A whole Stanceloop as real processes on loopback, for tests and benchmarks."""

import os
import pwd
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:.0f} s for {what}.")
        time.sleep(0.2)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")), shutil.which(name)]
    if not any(found):
        raise FileNotFoundError(f"PostgreSQL is not installed: there is no {name}.")
    return str(next(filter(None, found)))


class Stack:
    """Processes by name: `serve`, or `web`, `beat`, `quick` and `bulk` (`bulk-2`, ... for more),
    and on a team's server `postgres` and `redis`. Each logs to `NAME.log` in the folder."""

    def __init__(
        self, folder: Path, team: bool, environment: Mapping[str, str], checkout: Path = CHECKOUT
    ) -> None:
        self.folder = folder
        self.program = [sys.executable, str(checkout.resolve() / "manage.py")]
        # Celery puts the working folder on the path, where our packages would hide another's.
        self.working_folder = None if checkout == CHECKOUT else checkout
        self.ports = {name: free_port() for name in ("web", "postgres", "redis")}
        self.url = f"http://127.0.0.1:{self.ports['web']}"
        self.database_url = f"postgres://postgres@127.0.0.1:{self.ports['postgres']}/postgres"
        self.environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
            "STANCELOOP_DATA": str(folder / "data"),
            "DATABASE_URL": self.database_url if team else "",
            "REDIS_URL": f"redis://127.0.0.1:{self.ports['redis']}/0" if team else "",
            **environment,
        }
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def manage(self, *arguments: object) -> str:
        """Run a command to its end, and return what it printed."""
        command = [*self.program, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.environment, cwd=self.working_folder, capture_output=True, text=True
        )
        if result.returncode:
            raise RuntimeError(f"{arguments[0]} failed: {result.stderr}")
        return result.stdout

    def start(self, name: str, *arguments: str) -> None:
        """Start a process and, if it is a server, wait until it listens."""
        options = self._postgres_user() if name == "postgres" else {}
        with self.log_path(name).open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [*self._command(name), *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        if name == "postgres":
            ready = [postgres_program("pg_isready"), "-q", "-d", self.database_url]
            self._wait(name, lambda: subprocess.run(ready).returncode == 0)
        elif name == "serve":
            self._wait(name, lambda: is_listening(self.ports["web"]) and "Ctrl-C" in self.log(name))
        elif name in self.ports:
            self._wait(name, lambda: is_listening(self.ports[name]))

    def stop(self, name: str, number: int = signal.SIGINT) -> None:
        """Signal a process's group, as Ctrl-C does, and wait for the process to end."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def process_ids(self, *names: str) -> list[int]:
        """The living processes in these processes' groups. It needs Linux."""
        groups = {str(self.processes[name].pid) for name in names}
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, group, *_ = path.read_text().rpartition(")")[2].split()
                found += [int(path.parent.name)] if group in groups and state != "Z" else []
        return found

    @contextmanager
    def failing_writes(self) -> Iterator[None]:
        """Meanwhile, Stanceloop's own processes can write to no file past its first 50 KB."""

        def limit(size: int) -> None:
            for pid in self.process_ids(*self.processes.keys() - {"postgres", "redis"}):
                with suppress(ProcessLookupError):
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        limit(50_000)
        try:
            yield
        finally:
            limit(resource.RLIM_INFINITY)

    def log_path(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def log(self, name: str) -> str:
        return self.log_path(name).read_text()

    def admin_password(self) -> str:
        """The password of `admin`, as the server last printed it."""
        printed = self.log("serve" if self.log_path("serve").exists() else "web")
        return str(re.findall(r"Password: (\S+)", printed)[-1])

    def _wait(self, name: str, is_ready: Callable[[], bool]) -> None:
        wait_for(lambda: self.processes[name].poll() is not None or is_ready(), name)
        if self.processes[name].poll() is not None:
            raise RuntimeError(f"{name} ended at once:\n{self.log(name)}")

    def _command(self, name: str) -> list[str]:
        port = str(self.ports.get(name, self.ports["web"]))
        if name == "postgres":
            where = ["-D", str(self._cluster()), "-h", "127.0.0.1", "-p", port, "-k", ""]
            return [postgres_program("postgres"), *where]
        return {
            "redis": ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
            "serve": [*self.program, "serve", "--port", port],
            "web": [*self.program, "web", "--bind", f"127.0.0.1:{port}"],
            "beat": [*self.program, "beat"],
        }.get(name, [*self.program, "worker", name.partition("-")[0]])

    def _cluster(self) -> Path:
        cluster = self.folder / "postgres"
        if not cluster.exists():
            user = self._postgres_user()
            cluster.mkdir()
            if user:
                shutil.chown(cluster, user["user"])
            options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
            command = [postgres_program("initdb"), *options, str(cluster)]
            subprocess.run(command, check=True, capture_output=True, cwd=self.folder, **user)
        return cluster

    @staticmethod
    def _postgres_user() -> dict[str, Any]:
        """PostgreSQL refuses to run as root."""
        return {"user": pwd.getpwnam("nobody").pw_uid} if os.geteuid() == 0 else {}


@contextmanager
def running_stack(
    *names: str,
    team: bool = False,
    environment: Mapping[str, str] | None = None,
    checkout: Path = CHECKOUT,
    folder: Path | None = None,
) -> Iterator[Stack]:
    """Start these processes after a team's PostgreSQL and Redis, and end them all. Without a
    folder, they get a temporary one.
    """
    with tempfile.TemporaryDirectory(prefix="stanceloop-") as temporary:
        (folder := folder or Path(temporary)).mkdir(exist_ok=True)
        folder.chmod(0o755)
        stack = Stack(folder, team, environment or {}, checkout)
        try:
            for name in [*(["postgres", "redis"] if team else []), *names]:
                stack.start(name)
            yield stack
        finally:
            for name in reversed(list(stack.processes)):
                stack.stop(name)
