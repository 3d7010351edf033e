"""Keeps concurrent scripts out of each other's way."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .console import note


@contextmanager
def locked(path: Path, purpose: str) -> Iterator[None]:
    """Holds a lock that the system drops when its holders die, so it is never stale.

    Child processes inherit it: one that outlives a killed script still keeps the next script out.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        os.set_inheritable(file.fileno(), True)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"waiting for another process that is {purpose}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
