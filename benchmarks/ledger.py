"""Finished measurements, kept so that a long benchmark resumes where it stopped."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Ledger:
    """One JSON line for each measurement. With `again`, earlier runs' lines are not trusted."""

    def __init__(self, path: Path, again: bool = False) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        lines = path.read_text().splitlines() if path.exists() and not again else []
        self.known = {entry["key"]: entry["result"] for entry in map(json.loads, lines)}

    def remember(self, key: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        """The result under this key, from `measure(*arguments)` if there is none. It is JSON."""
        if key not in self.known:
            start = time.process_time()
            result = measure(*arguments)
            seconds = round(time.process_time() - start, 1)
            line = json.dumps({"key": key, "result": result, "processor_seconds": seconds})
            with self.path.open("a") as file:
                file.write(line + "\n")
            self.known[key] = json.loads(line)["result"]
            print(f"{key}: {seconds} s", file=sys.stderr, flush=True)
        return self.known[key]
