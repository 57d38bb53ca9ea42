"""Every visitor's workspace, and the owner's."""

import hashlib
import threading
import time
from contextlib import suppress
from functools import cached_property

from cachetools import TTLCache

from gatviz.core.errors import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.messages import Message
from gatviz.model.saved import Saved
from gatviz.server.store import OWNER, Store
from gatviz.server.summary import summarise
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import Workspace

IDLE_SECONDS = 12 * 3600
MAX_RECENT = 1000


class Workspaces:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.opening: Model | None = None  # the run that the app was started on, shown to all
        self._lock = threading.Lock()
        self._recent: TTLCache[str, Workspace] = TTLCache(MAX_RECENT, IDLE_SECONDS)

    def open_on(self, saved: Saved, file: bytes) -> None:
        key = f"file-{hashlib.sha256(file).hexdigest()[:8]}"
        name = saved.graph.catalogue_name or ""
        graph_key = name if name in CATALOGUE else key
        about = summarise(saved).describe()
        title = Message("From the file: {about}", about=about)
        if saved.name:
            title = Message("{name}: {about}", name=saved.name, about=about)
        self.opening = Model(key, graph_key, saved, title, name=saved.name)

    @cached_property
    def _owners(self) -> Workspace:
        return Workspace(self.store, OWNER, self.opening)

    def of_owner(self) -> Workspace:
        with self._lock:
            return self._owners

    def of(self, cookie: str) -> Workspace:
        visitor = hashlib.sha256(cookie.encode()).hexdigest()  # the index holds no cookie
        with self._lock:
            workspace = self._recent.get(visitor) or Workspace(self.store, visitor, self.opening)
            self._recent[visitor] = workspace
        if time.time() > workspace.expiry_put_off + IDLE_SECONDS:
            workspace.expiry_put_off = time.time()
            with suppress(GatvizError):  # a full disk must not stop anyone reading
                if workspace.items():
                    self.store.seen(visitor)
        return workspace

    def join_owner(self, cookie: str) -> bool:
        """Give the owner this browser's work. If that fails, the browser had better keep it."""
        visitor = self.of(cookie)
        try:
            self.of_owner().take_over(visitor)
        except GatvizError:
            return not visitor.items()
        return True
