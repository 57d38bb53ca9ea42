"""Small trainings take turns.

Their torch calls last microseconds, and each hands Python's lock to another thread. Side by side,
they spend most of their time on those handovers.
"""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")

_line: deque[object] = deque()
_moved = threading.Condition()


def in_turns(steps: Iterable[T], seconds: float) -> Generator[T, None, None]:
    """`steps`, worked through by one thread at a time. Close it to give up the turn early."""
    me, remaining = object(), iter(steps)
    while True:
        with _moved:
            _line.append(me)
            _moved.wait_for(lambda: _line[0] is me)
        try:
            ends = time.monotonic() + seconds
            for step in remaining:
                yield step
                if time.monotonic() > ends:
                    break
            else:
                return
        finally:
            with _moved:
                _line.popleft()
                _moved.notify_all()
