"""Makes the archive, the database dump and the interface that every later release must honour.

    python -m tests.release.make_fixtures

It writes a folder named after `annotator.__version__`. Those of released versions stay.
"""

import lzma
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from annotator import __version__
from tests.release.interface import DOCS, INTERFACE, examples

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def run_apart(data, function, *arguments, database_url=""):
    """Call a function of `snapshots` in a process that has this data folder and database."""
    code = f"from tests.release import snapshots; snapshots.{function}(*{arguments!r})"
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
        "STANCELOOP_DATA": str(data),
        "DATABASE_URL": database_url,
        "REDIS_URL": "",
    }
    command = [sys.executable, "manage.py", "shell", "--no-imports", "--command", code]
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)


if __name__ == "__main__":
    folder = HERE / __version__
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as data:
        run_apart(data, "make", str(folder))
    command = [sys.executable, "-m", "tests.release.interface"]
    (folder / INTERFACE).write_bytes(lzma.compress(subprocess.check_output(command, cwd=ROOT)))
    (folder / "manual").mkdir(exist_ok=True)
    for page in DOCS.rglob("*.md"):
        if blocks := [f"```python\n{block}```\n" for block in examples(page)]:
            (folder / "manual" / page.name).write_text("\n".join(blocks), "utf-8")
    print(f"Wrote {folder}.")
