"""Short write transactions that follow each other with no gap."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.db import connection, transaction


@contextmanager
def write_transaction() -> Iterator[None]:
    """A transaction. SQLite's writers wait for each other by sleeping, up to 100 ms at a time, so
    these wait on a lock that wakes them at once. It adds speed only: SQLite's own lock still holds.
    """
    with ExitStack() as stack:
        # Inside a transaction, the holder of the lock might be waiting for this very one.
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            # Its folder, since closing any handle on the file itself would end SQLite's locks.
            folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
