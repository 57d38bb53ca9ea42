"""Visitors' graphs and runs on disk: their files, and an index that several servers can share.

A file is whole before the index names it, so a crash leaves at most a file that nothing names.
"""

import json
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import psutil
from cachetools import LRUCache

from gatviz.core.archive import unpack, write_atomically
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_file import graph_from, pack_with_graph
from gatviz.messages import Message
from gatviz.messages.stored import from_json, to_json
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.server.owner import home_folder

OWNER = "owner"  # in the index; a visitor is there as a digest of their cookie
IDLE_DAYS = 180  # on a shared server only
CACHED_BYTES, TRAINED_BYTES = 200_000_000, 500_000_000
LEAST_CHARGE = 4_000_000  # an open run's measures and drawings, however small its file
_SCHEMA = """
CREATE TABLE IF NOT EXISTS visitors (
    owner TEXT PRIMARY KEY, graph INTEGER DEFAULT 0, run INTEGER DEFAULT 0, expires REAL
);
CREATE TABLE IF NOT EXISTS items (
    owner TEXT, kind TEXT, number INTEGER, file TEXT, size INTEGER DEFAULT 0, share TEXT UNIQUE,
    facts TEXT, PRIMARY KEY (owner, kind, number)
);
"""
_ONE = "WHERE owner = ? AND kind = ? AND number = ?"


@dataclass(frozen=True)
class Item:
    """A graph or a run, with what a list shows of it. A run has no file until it is trained."""

    owner: str
    kind: str
    number: int
    file: str | None
    size: int
    share: str | None
    facts: dict[str, Any]

    @property
    def place(self) -> tuple[str, str, int]:
        return self.owner, self.kind, self.number

    @property
    def private_key(self) -> str:
        """As a link names it. A run's is its own for good, even when it changes hands."""
        if self.kind == "graph":
            return graph_key(self.number)
        number = self.facts.get("first_number", self.number)
        mark = self.facts.get("mark", self.owner[:8])
        return f"{number}-{mark}"


def graph_key(number: int) -> str:
    return f"own-{number}"


def this_process() -> list[float]:
    return [os.getpid(), psutil.Process().create_time()]


def is_running(process: list[Any]) -> bool:
    with suppress(psutil.Error):
        return bool(abs(psutil.Process(process[0]).create_time() - process[1]) < 2)
    return False


def _item_from(row: tuple[Any, ...]) -> Item:
    owner, kind, number, file, size, share, facts = row
    return Item(owner, kind, number, file, size, share, from_json(json.loads(facts)))


@contextmanager
def _with_remedy(subject: str, remedy: str) -> Iterator[None]:
    try:
        with errors_about(subject):
            yield
    except GatvizError as error:
        raise GatvizError("{error} {remedy}", error=error.message, remedy=remedy) from error


def _saving() -> AbstractContextManager[None]:
    return _with_remedy(
        Message("The server could not save this"),
        Message("Whoever runs it should check that its folder can be written, and has room."),
    )


def _reading_index() -> AbstractContextManager[None]:
    return _with_remedy(
        Message("The server's list of runs cannot be read"),
        Message(
            "Whoever runs it can restore index.sqlite in its folder, or move it away to start a new"
            " list. The runs themselves are in files, and still open under Open."
        ),
    )


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home_folder()
        self.is_shared = False
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._cache: LRUCache[str, tuple[Any, int]] = LRUCache(
            CACHED_BYTES, lambda entry: min(entry[1] + LEAST_CHARGE, CACHED_BYTES // 2)
        )
        self._damaged: dict[str, int | None] = {}  # each such file's version when it failed
        self._file_of: WeakKeyDictionary[Any, Path] = WeakKeyDictionary()

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with _saving():
            (self.folder / "files").mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / "index.sqlite", 30)) as index, index:
                index.executescript(_SCHEMA)
                index.execute("BEGIN IMMEDIATE")
                yield index

    def _select(self, where: str, *values: Any) -> list[Item]:
        """It writes nothing, so the app can be read on a full disk."""
        path = self.folder / "index.sqlite"
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises where the folder is closed to us)
            return []
        with _reading_index(), closing(sqlite3.connect(path, 30)) as index:
            if not index.execute("SELECT 1 FROM sqlite_master WHERE name = 'items'").fetchone():
                return []
            rows = index.execute(f"SELECT * FROM items {where} ORDER BY number", values).fetchall()
            return list(map(_item_from, rows))

    def items(self, owner: str) -> list[Item]:
        return self._select("WHERE owner = ?", owner)

    def shared(self, token: str) -> Item | None:
        return next(iter(self._select("WHERE share = ?", token)), None)

    def add(self, owner: str, kind: str, facts: dict[str, Any], content: Any = None) -> Item:
        """A number is never given out twice."""
        file, size = (None, 0) if content is None else self._write(content)
        with self._changing() as index:
            index.execute(
                "INSERT OR IGNORE INTO visitors (owner, expires) VALUES (?, ?)",
                (owner, None if owner == OWNER else self._expiry()),
            )
            raised = f"UPDATE visitors SET {kind} = {kind} + 1 WHERE owner = ? RETURNING {kind}"
            ((number,),) = index.execute(raised, [owner]).fetchall()
            row = owner, kind, number, file, size, None
            index.execute(
                "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(to_json(facts)))
            )
        return Item(*row, facts)

    def update(self, item: Item, facts: dict[str, Any], content: Any = None) -> None:
        written = None if content is None else self._write(content)
        with self._changing() as index:
            patch = f"UPDATE items SET facts = json_patch(facts, ?) {_ONE}"
            index.execute(patch, (json.dumps(to_json(facts)), *item.place))
            if written:
                index.execute(
                    f"UPDATE items SET file = ?, size = ? {_ONE}", (*written, *item.place)
                )

    def share(self, item: Item, is_shared: bool) -> None:
        token = secrets.token_urlsafe(18) if is_shared else None
        with self._changing() as index:
            index.execute(f"UPDATE items SET share = ? {_ONE}", (token, *item.place))

    def delete(self, item: Item) -> None:
        with self._changing() as index:
            index.execute(f"DELETE FROM items {_ONE}", item.place)
            is_used = index.execute("SELECT 1 FROM items WHERE file = ?", [item.file]).fetchone()
            # Before the commit, which on a full disk needs the room.
            if item.file and not is_used:
                (self.folder / "files" / item.file).unlink(missing_ok=True)

    def hand_over(self, visitor: str) -> dict[str, Item]:
        """Make a visitor's work the owner's. Returns each item by its former private key.

        Its numbers follow the owner's own, and links to its runs keep their meaning.
        """
        moved = {}
        with self._changing() as index:
            index.execute("INSERT OR IGNORE INTO visitors (owner) VALUES (?)", [OWNER])
            counts = "SELECT graph, run FROM visitors WHERE owner = ?"
            graphs, runs = index.execute(counts, [OWNER]).fetchone()
            rows = index.execute("SELECT * FROM items WHERE owner = ?", [visitor]).fetchall()
            items = list(map(_item_from, rows))
            new_graph_keys = {
                item.private_key: graph_key(graphs + item.number)
                for item in items
                if item.kind == "graph"
            }
            for item in items:
                facts = dict(item.facts)
                if item.kind == "run":
                    facts.setdefault("first_number", item.number)
                    facts.setdefault("mark", visitor[:8])
                    facts["graph"] = new_graph_keys.get(facts["graph"], facts["graph"])
                number = item.number + (runs if item.kind == "run" else graphs)
                index.execute(
                    f"UPDATE items SET owner = ?, number = ?, facts = ? {_ONE}",
                    (OWNER, number, json.dumps(to_json(facts)), *item.place),
                )
                moved[item.private_key] = replace(item, owner=OWNER, number=number, facts=facts)
            index.execute(
                "UPDATE visitors SET graph = graph + ?, run = run + ? WHERE owner = ?",
                (*index.execute(counts, [visitor]).fetchone(), OWNER),
            )
        return moved

    def _write(self, content: "Graph | Saved") -> tuple[str, int]:
        """A class that trains one model has one file of it."""
        with self._writing, _saving():
            path = self._file_of.get(content)
            if path is None or not path.exists():
                if isinstance(content, Graph):
                    data, ending = pack_with_graph(content, {"kind": "graph"}, {}), "graph"
                else:
                    data, ending = content.to_bytes(), "gatviz"
                path = self.folder / "files" / f"{secrets.token_hex(16)}.{ending}"
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomically(path, data, Message("The server could not save this"))
                self._file_of[content] = path
            size = path.stat().st_size
        with self._lock:
            self._cache[path.name] = content, size
        return path.name, size

    def is_file_of(self, item: Item, content: "Graph | Saved") -> bool:
        path = self._file_of.get(content)
        return path is not None and path.name == item.file

    def load(self, item: Item) -> Any:
        file = str(item.file)
        with self._lock:
            if file in self._cache:
                return self._cache[file][0]
        name = Message("Run {number}", number=item.number)
        if item.kind == "graph":
            name = Message("Graph {number}", number=item.number)
        version = self._version_of(file)
        data = (
            b""  # a file that is gone counts as damaged; one that cannot be read just now does not
        )
        with errors_about("Cannot read {file}", file=name), suppress(FileNotFoundError):
            data = (self.folder / "files" / file).read_bytes()
        try:
            if item.kind == "graph":
                with errors_about("{name} is damaged", name=name):
                    content: Any = graph_from(unpack(data, name, ("graph",)))
            else:
                content = saved_from_bytes(data, name)
        except GatvizError as error:
            if error.__cause__ is None:  # it is sound, but too new or too large for this server
                raise
            self._damaged[file] = version
            remedy = Message("Delete it on the Train page, then train or open it again.")
            raise GatvizError("{error} {remedy}", error=error.message, remedy=remedy) from error
        with self._lock:
            return self._cache.setdefault(file, (content, len(data)))[0]

    def is_damaged(self, item: Item) -> bool:
        """Whether its file has failed to open, and has not been restored since."""
        file = str(item.file)
        return file in self._damaged and self._damaged[file] == self._version_of(file)

    def _version_of(self, file: str) -> int | None:
        with suppress(OSError):
            return (self.folder / "files" / file).stat().st_ctime_ns
        return None

    def _expiry(self) -> float | None:
        return time.time() + IDLE_DAYS * 86_400 if self.is_shared else None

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
            expired = (
                "DELETE FROM items WHERE owner IN (SELECT owner FROM visitors WHERE expires < ?)"
            )
            now = time.time() if self.is_shared else 0  # on one's own computer, nothing expires
            gone = {file for (file,) in index.execute(f"{expired} RETURNING file", [now])}
            named = {file for (file,) in index.execute("SELECT file FROM items")}
            for path in (self.folder / "files").iterdir():
                # Any other unnamed file stays: it may be all that is left after a lost index.
                if path.name in gone - named:
                    path.unlink(missing_ok=True)
            room = TRAINED_BYTES
            for path in sorted(self.folder.glob("trained/*.gatviz"), key=os.path.getmtime)[::-1]:
                if (room := room - path.stat().st_size) < 0:
                    path.unlink(missing_ok=True)
