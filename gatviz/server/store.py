"""Visitors' graphs and runs on disk: their files, and an index that several servers can share.

A file is whole before the index names it, so a crash leaves at most a file that nothing names.
"""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from gatviz.core.graph import Graph
from gatviz.messages import Message
from gatviz.model.saved import Saved
from gatviz.server.items import GraphFacts, GraphItem, Item, RunItem, item_from
from gatviz.server.owner import home_folder
from gatviz.server.run_facts import RunFacts
from gatviz.server.store_files import Content, StoreFiles, saving, with_remedy

OWNER = "owner"  # in the index; a visitor is there as a digest of their cookie
IDLE_DAYS = 180  # on a shared server only
SECONDS_PER_DAY = 86_400
TRAINED_BYTES = 500_000_000  # of default models
BUSY_SECONDS = 30  # to wait for another server's change to the index
# A visitor's `graph` and `run` are the last numbers that they were given.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS visitors (
    owner TEXT PRIMARY KEY, graph INTEGER DEFAULT 0, run INTEGER DEFAULT 0, expires REAL
);
CREATE TABLE IF NOT EXISTS items (
    owner TEXT, kind TEXT, number INTEGER, file TEXT, size INTEGER DEFAULT 0, share TEXT UNIQUE,
    facts TEXT, PRIMARY KEY (owner, kind, number)
);
"""
_AT_PLACE = "WHERE owner = ? AND kind = ? AND number = ?"

NewItem = TypeVar("NewItem", GraphItem, RunItem)


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home_folder()
        self.files = StoreFiles(self.folder / "files")
        self.is_shared = False  # whether other computers can reach this server
        self._index_path = self.folder / "index.sqlite"

    def _connect(self) -> closing[sqlite3.Connection]:
        index = sqlite3.connect(self._index_path, BUSY_SECONDS)
        index.row_factory = sqlite3.Row
        return closing(index)

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, during which no other thread or server changes the index."""
        with saving():
            self.files.make_folder()
            with self._connect() as index, index:
                index.executescript(_SCHEMA)
                index.execute("BEGIN IMMEDIATE")
                yield index

    def _find(self, where: str, value: str) -> list[Item]:
        """It writes nothing, so the app can be read on a full disk."""
        # Path.is_file raises where the folder is closed to us.
        if not os.path.isfile(self._index_path):  # noqa: PTH113
            return []
        with _reading_index(), self._connect() as index:
            if not index.execute("SELECT 1 FROM sqlite_master WHERE name = 'items'").fetchone():
                return []
            return _select(index, where, value)

    def items(self, owner: str) -> list[Item]:
        return self._find("WHERE owner = ?", owner)

    def shared(self, token: str) -> RunItem | None:
        found = self._find("WHERE share = ?", token)
        return next((item for item in found if isinstance(item, RunItem)), None)

    def add_graph(self, owner: str, graph: Graph) -> GraphItem:
        facts = GraphFacts(graph.name, graph.fingerprint)
        return self._add(GraphItem(owner=owner, number=0, facts=facts), graph)

    def add_run(self, owner: str, facts: RunFacts, saved: "Saved | None" = None) -> RunItem:
        return self._add(RunItem(owner=owner, number=0, facts=facts), saved)

    def _add(self, item: NewItem, content: Content | None) -> NewItem:
        """It gets its owner's next number. A number is never given out twice."""
        if content is not None:
            file, size = self.files.write(content)
            item = replace(item, file=file, size=size)
        expires = None if item.owner == OWNER else self._expiry()
        with self._changing() as index:
            index.execute(
                "INSERT OR IGNORE INTO visitors (owner, expires) VALUES (?, ?)",
                (item.owner, expires),
            )
            number = _last_number(index, item.owner, item.kind) + 1
            index.execute(
                f"UPDATE visitors SET {item.kind} = ? WHERE owner = ?", (number, item.owner)
            )
            item = replace(item, number=number)
            index.execute(
                "INSERT INTO items VALUES (?, ?, ?, ?, ?, NULL, ?)",
                (*item.place, item.file, item.size, json.dumps(item.facts.to_json())),
            )
        return item

    def update(self, item: Item, content: Content | None = None, **changed_facts: Any) -> None:
        """Its other facts stay as the index has them, which may be newer than `item`."""
        file_and_size = None if content is None else self.files.write(content)
        with self._changing() as index:
            for current in _select(index, _AT_PLACE, *item.place):
                facts = replace(current.facts, **changed_facts)
                index.execute(
                    f"UPDATE items SET facts = ? {_AT_PLACE}",
                    (json.dumps(facts.to_json()), *item.place),
                )
            if file_and_size:
                index.execute(
                    f"UPDATE items SET file = ?, size = ? {_AT_PLACE}",
                    (*file_and_size, *item.place),
                )

    def share(self, item: RunItem, is_shared: bool) -> None:
        token = secrets.token_urlsafe(18) if is_shared else None
        with self._changing() as index:
            index.execute(f"UPDATE items SET share = ? {_AT_PLACE}", (token, *item.place))

    def delete(self, item: Item) -> None:
        with self._changing() as index:
            index.execute(f"DELETE FROM items {_AT_PLACE}", item.place)
            is_used = index.execute("SELECT 1 FROM items WHERE file = ?", [item.file]).fetchone()
            # Before the commit, which on a full disk needs the room.
            if item.file and not is_used:
                self.files.remove(item.file)

    def hand_over(self, visitor: str) -> dict[str, RunItem]:
        """Make a visitor's work the owner's. Returns the runs, by their private keys.

        Its numbers follow the owner's own, and links to its runs keep their meaning.
        """
        with self._changing() as index:
            index.execute("INSERT OR IGNORE INTO visitors (owner) VALUES (?)", [OWNER])
            graphs_before = _last_number(index, OWNER, GraphItem.kind)
            runs_before = _last_number(index, OWNER, RunItem.kind)
            items = _select(index, "WHERE owner = ?", visitor)

            new_graph_keys = {}
            for graph in (item for item in items if isinstance(item, GraphItem)):
                moved_graph = replace(graph, owner=OWNER, number=graphs_before + graph.number)
                _move(index, graph, moved_graph)
                new_graph_keys[graph.private_key] = moved_graph.private_key

            moved_runs = {}
            for run in (item for item in items if isinstance(item, RunItem)):
                graph_key = new_graph_keys.get(run.facts.graph, run.facts.graph)
                facts = replace(run.facts, graph=graph_key, first_number=run.number)
                moved_run = replace(run, owner=OWNER, number=runs_before + run.number, facts=facts)
                _move(index, run, moved_run)
                moved_runs[run.private_key] = moved_run

            last_graph = graphs_before + _last_number(index, visitor, GraphItem.kind)
            last_run = runs_before + _last_number(index, visitor, RunItem.kind)
            index.execute(
                "UPDATE visitors SET graph = ?, run = ? WHERE owner = ?",
                (last_graph, last_run, OWNER),
            )
        return moved_runs

    def _expiry(self) -> float | None:
        return time.time() + IDLE_DAYS * SECONDS_PER_DAY if self.is_shared else None

    def seen(self, owner: str) -> None:
        """Put off a visitor's expiry. Work that was to be kept for good never gets one."""
        with self._changing() as index:
            index.execute(
                "UPDATE visitors SET expires = ? WHERE owner = ? AND expires IS NOT NULL",
                (self._expiry(), owner),
            )

    def tidy(self) -> None:
        """Drop what has expired, and the oldest of what can be trained again."""
        with self._changing() as index:
            if self.is_shared:  # on one's own computer, nothing expires
                self._drop_expired(index)
            self._drop_oldest_trained()

    def _drop_expired(self, index: sqlite3.Connection) -> None:
        expired = "SELECT owner FROM visitors WHERE expires < ?"
        deleted = index.execute(
            f"DELETE FROM items WHERE owner IN ({expired}) RETURNING file", [time.time()]
        )
        files = {file for (file,) in deleted}
        still_named = {file for (file,) in index.execute("SELECT file FROM items")}
        # Any other unnamed file stays: it may be all that is left after a lost index.
        for path in self.files.folder.iterdir():
            if path.name in files and path.name not in still_named:
                self.files.remove(path.name)

    def _drop_oldest_trained(self) -> None:
        paths = self.folder.glob("trained/*.gatviz")
        total = 0
        for path in sorted(paths, key=os.path.getmtime, reverse=True):
            total += path.stat().st_size
            if total > TRAINED_BYTES:
                path.unlink(missing_ok=True)


def _select(index: sqlite3.Connection, where: str, *values: str | int) -> list[Item]:
    rows = index.execute(f"SELECT * FROM items {where} ORDER BY number", values).fetchall()
    return [item_from(dict(row)) for row in rows]


def _last_number(index: sqlite3.Connection, owner: str, kind: str) -> int:
    (number,) = index.execute(f"SELECT {kind} FROM visitors WHERE owner = ?", [owner]).fetchone()
    return int(number)


def _move(index: sqlite3.Connection, old: Item, new: Item) -> None:
    index.execute(
        f"UPDATE items SET owner = ?, number = ?, facts = ? {_AT_PLACE}",
        (new.owner, new.number, json.dumps(new.facts.to_json()), *old.place),
    )


def _reading_index() -> AbstractContextManager[None]:
    return with_remedy(
        Message("The server's list of runs cannot be read"),
        Message(
            "Whoever runs it can restore index.sqlite in its folder, or move it away to start a new"
            " list. The runs themselves are in files, and still open under Open."
        ),
    )
