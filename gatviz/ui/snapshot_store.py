"""Snapshots are most of a run's size and seldom read, so the server keeps large ones on disk."""

import io
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from gatviz.training.run import Run, StoredWeights

MIN_STORED_BYTES = 2_000_000

# A database with no name is a private temporary file, which goes when the process does.
_database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
_database.execute("CREATE TABLE snapshots (weights BLOB)")
_lock = threading.Lock()
_unwanted: list[int] = []  # deleted later: a finaliser can run while its thread holds the lock


class _OnDisk(Mapping[int, StoredWeights]):
    def __init__(self, snapshots: Mapping[int, StoredWeights]) -> None:
        self._rows: dict[int, int] = {}
        weakref.finalize(self, _unwanted.extend, self._rows.values())
        with _lock:
            while _unwanted:
                _database.execute("DELETE FROM snapshots WHERE rowid = ?", [_unwanted.pop()])
            for epoch, weights in snapshots.items():
                np.savez(buffer := io.BytesIO(), allow_pickle=False, **weights)
                added = _database.execute("INSERT INTO snapshots VALUES (?)", [buffer.getbuffer()])
                self._rows[epoch] = added.lastrowid or 0

    def __getitem__(self, epoch: int) -> StoredWeights:
        with _lock:
            query = "SELECT weights FROM snapshots WHERE rowid = ?"
            (data,) = _database.execute(query, [self._rows[epoch]]).fetchone()
        return dict(np.load(io.BytesIO(data)))

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def with_snapshots_on_disk(run: Run) -> Run:
    """The same run, with large snapshots out of memory."""
    size = len(run.snapshots) * sum(array.nbytes for array in run.weights.values())
    try:
        return run if size < MIN_STORED_BYTES else replace(run, snapshots=_OnDisk(run.snapshots))
    except sqlite3.OperationalError:  # a full disk must not lose a training
        return run
