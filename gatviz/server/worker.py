"""Training in another process, so that it never holds the lock of the one that serves pages."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gatviz.core.errors import GatvizError

READY = b"gatviz worker ready\n"  # whatever comes before it was printed while Python started
STEP_SECONDS = 0.2  # between reports of progress, and chances to stop


class Worker:
    """It ends when its pipe closes, so it never outlives the server."""

    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        self.is_ready = False

    def _wait_until_ready(self) -> None:
        while not self.is_ready:
            line = self.process.stdout.readline()
            if not line:
                raise EOFError
            self.is_ready = line.endswith(READY)

    def ask(self, action: str, *arguments: Any) -> Any:
        try:
            self._wait_until_ready()
            self.process.stdin.write(pickle.dumps((action, arguments)))
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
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
    worker = worker if worker.process.poll() is None else Worker()
    try:
        yield worker
    finally:
        with suppress(GatvizError):
            worker.ask("forget")
            _idle.append(worker)


def start_one() -> None:
    _idle.append(Worker())


class _Actions:
    def begin(self, graph: Any, recipe: Any) -> None:
        from gatviz.model.training.loop import Training

        self.training = Training(graph, recipe)
        self.epochs = iter(self.training)

    def advance(self, last_epoch: int) -> tuple[list[Any], bool]:
        """The new rows of the history, and whether they are the last."""
        rows, ends = [], time.monotonic() + STEP_SECONDS
        while len(self.training.history) < last_epoch and (row := next(self.epochs, None)):
            rows.append(row)
            if time.monotonic() > ends:
                return rows, False
        return rows, True

    def run_parts(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self.training.run()).items() if key != "graph"}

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
