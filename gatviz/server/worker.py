"""Training in another process, so that it never holds the lock of the one that serves pages."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from gatviz.core.errors import GatvizError

if TYPE_CHECKING:
    from gatviz.core.graph import Graph
    from gatviz.core.recipe import Recipe
    from gatviz.model.training.stopping import HistoryRow

READY = b"gatviz worker ready\n"  # whatever comes before it was printed while Python started
STEP_SECONDS = 0.2  # between reports of progress, and chances to stop


class Worker:
    """It ends when its pipe closes, so it never outlives the server."""

    def __init__(self) -> None:
        search_path = os.pathsep.join(folder for folder in sys.path if folder)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": search_path},
        )
        assert self.process.stdin and self.process.stdout
        self._requests = self.process.stdin
        self._replies = self.process.stdout
        self.is_ready = False

    def _wait_until_ready(self) -> None:
        while not self.is_ready:
            line = self._replies.readline()
            if not line:
                raise EOFError
            self.is_ready = line.endswith(READY)

    def ask(self, action: str, *arguments: object) -> Any:
        """Call the method of `_Actions` that has this name, in the worker's process."""
        try:
            self._wait_until_ready()
            self._requests.write(pickle.dumps((action, arguments)))
            self._requests.flush()
            reply = pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.process.kill()
            self.process.wait()
            raise GatvizError("The training's process ended; memory may have run out.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply


_idle: list[Worker] = []


@contextmanager
def idle_worker() -> Iterator[Worker]:
    """There are never more workers than jobs have run at once."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    if worker.process.poll() is not None:  # it has died since its last job
        worker = Worker()
    try:
        yield worker
    finally:
        with suppress(GatvizError):
            worker.ask("forget")
            _idle.append(worker)


def start_one() -> None:
    _idle.append(Worker())


class _Actions:
    def begin(self, graph: "Graph", recipe: "Recipe") -> None:
        from gatviz.model.training.loop import Training

        self.training = Training(graph, recipe)
        self.epochs = iter(self.training)

    def advance(self, last_epoch: int) -> tuple[list["HistoryRow"], bool]:
        """The new rows of the history, and whether they are the last."""
        rows = []
        ends = time.monotonic() + STEP_SECONDS
        while len(self.training.history) < last_epoch:
            row = next(self.epochs, None)
            if row is None:
                break
            rows.append(row)
            if time.monotonic() > ends:
                return rows, False
        return rows, True

    def run_parts(self) -> dict[str, Any]:
        """All but the graph, which the server has."""
        parts = vars(self.training.run())
        return {name: part for name, part in parts.items() if name != "graph"}

    def forget(self) -> None:
        vars(self).clear()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Replies get the pipe to themselves: a compiled library prints past `sys.stdout`.
    sys.stdout.flush()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(OSError):
        replies.write(READY)
        replies.flush()
    import torch

    import gatviz.model.training.loop  # noqa: F401 (loaded now, while nobody waits)

    torch.set_num_threads(1)
    if hasattr(os, "nice"):
        os.nice(5)  # pages come first
    actions = _Actions()
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            action, arguments = pickle.load(sys.stdin.buffer)
            try:
                reply = getattr(actions, action)(*arguments)
            except Exception as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
