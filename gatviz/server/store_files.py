"""The files of the store's graphs and runs, and those of them that are open in memory."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from gatviz.core.archive import unpack, write_atomically
from gatviz.core.attention import Attention
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.graph import Graph
from gatviz.core.graph_file import graph_from, pack_with_graph
from gatviz.messages import Message
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.model.training.run import Run
from gatviz.server.items import GraphItem, Item, RunItem

CACHED_BYTES = 200_000_000
LEAST_CHARGE = 4_000_000  # an open run's measures and drawings, however small its file
_NOT_SAVED = Message("The server could not save this")

Content = Graph | Run | Attention
Loaded = TypeVar("Loaded", bound=Content)


class _Open(NamedTuple):
    content: Content
    file_size: int

    def charge(self) -> int:
        """Never so much that the cache would refuse it."""
        return min(self.file_size + LEAST_CHARGE, CACHED_BYTES // 2)


@contextmanager
def with_remedy(subject: str, remedy: str) -> Iterator[None]:
    try:
        with errors_about(subject):
            yield
    except GatvizError as error:
        raise GatvizError("{error} {remedy}", error=error.message, remedy=remedy) from error


def saving() -> AbstractContextManager[None]:
    remedy = Message("Whoever runs it should check that its folder can be written, and has room.")
    return with_remedy(_NOT_SAVED, remedy)


class StoreFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: LRUCache[str, _Open] = LRUCache(CACHED_BYTES, _Open.charge)
        self._open_lock = threading.Lock()
        self._writing_lock = threading.Lock()
        self._path_of: WeakKeyDictionary[Content, Path] = WeakKeyDictionary()
        self._damaged: dict[str, int | None] = {}  # each such file's version when it failed

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def write(self, content: Content) -> tuple[str, int]:
        """The file's name and size. A class that trains one model has one file of it."""
        with self._writing_lock, saving():
            path = self._path_of.get(content)
            if path is None or not path.exists():
                path = self._write_new(content)
                self._path_of[content] = path
            size = path.stat().st_size
        with self._open_lock:
            self._open[path.name] = _Open(content, size)
        return path.name, size

    def _write_new(self, content: Content) -> Path:
        path = self.folder / secrets.token_hex(16)
        if isinstance(content, Graph):
            path = path.with_suffix(".graph")
            data = pack_with_graph(content, {"kind": "graph"}, {})
        else:
            path = path.with_suffix(".gatviz")
            data = content.to_bytes()
        self.make_folder()
        write_atomically(path, data, _NOT_SAVED)
        return path

    def remove(self, file: str) -> None:
        (self.folder / file).unlink(missing_ok=True)

    def is_file_of(self, item: Item, content: Content) -> bool:
        path = self._path_of.get(content)
        return path is not None and path.name == item.file

    def graph(self, item: GraphItem) -> Graph:
        name = Message("Graph {number}", number=item.number)
        return self._load(str(item.file), name, _graph_from_bytes)

    def saved(self, item: RunItem) -> Saved:
        name = Message("Run {number}", number=item.number)
        return self._load(str(item.file), name, saved_from_bytes)

    def _load(self, file: str, name: str, parse: Callable[[bytes, str], Loaded]) -> Loaded:
        with self._open_lock:
            if file in self._open:
                return cast(Loaded, self._open[file].content)
        version = self._version_of(file)
        data = self._read(file, name)
        try:
            content = parse(data, name)
        except GatvizError as error:
            if error.__cause__ is None:  # it is sound, but too new or too large for this server
                raise
            self._damaged[file] = version
            remedy = Message("Delete it on the Train page, then train or open it again.")
            raise GatvizError("{error} {remedy}", error=error.message, remedy=remedy) from error
        with self._open_lock:
            first_opened = self._open.setdefault(file, _Open(content, len(data)))
        return cast(Loaded, first_opened.content)

    def _read(self, file: str, name: str) -> bytes:
        """A file that is gone counts as damaged; one that cannot be read just now does not."""
        with errors_about("Cannot read {file}", file=name):
            try:
                return (self.folder / file).read_bytes()
            except FileNotFoundError:
                return b""

    def is_damaged(self, item: Item) -> bool:
        """Whether its file has failed to open, and has not been restored since."""
        file = str(item.file)
        return file in self._damaged and self._damaged[file] == self._version_of(file)

    def _version_of(self, file: str) -> int | None:
        try:
            return (self.folder / file).stat().st_ctime_ns
        except OSError:
            return None


def _graph_from_bytes(data: bytes, name: str) -> Graph:
    with errors_about("{name} is damaged", name=name):
        return graph_from(unpack(data, name, ("graph",)))
