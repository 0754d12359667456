"""Encoder outputs in a SQLite file, so that a benchmark resumes where it stopped."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

DEFAULT_PATH = Path(".bench/outputs.sqlite3")


class FileStore:
    def __init__(self, path: Path = DEFAULT_PATH) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.connection = sqlite3.connect(path, timeout=60)
        self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute(
            "CREATE TABLE IF NOT EXISTS output (key TEXT PRIMARY KEY, vector BLOB NOT NULL)"
        )

    def get(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        rows = self.connection.execute(
            "SELECT key, vector FROM output WHERE key IN (SELECT value FROM json_each(?))",
            [json.dumps(list(keys))],
        )
        return {key: np.frombuffer(vector, np.float16) for key, vector in rows}

    def put(self, outputs: Mapping[str, np.ndarray]) -> None:
        rows = [(key, vector.astype(np.float16).tobytes()) for key, vector in outputs.items()]
        with self.connection:
            self.connection.executemany("INSERT OR REPLACE INTO output VALUES (?, ?)", rows)
