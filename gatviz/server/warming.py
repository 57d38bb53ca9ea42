"""What a server does before anyone asks, in the order in which visitors come to need it."""

import gc
import sys
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from importlib import import_module

from gatviz.core.errors import GatvizError
from gatviz.server import worker

IMPORTING_TURN_SECONDS = 0.0005


@contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and almost no garbage: collecting them is wasted, now and later."""
    usual_turn = sys.getswitchinterval()
    # A page that is being served gives Python's lock up often, and must get it back at once.
    sys.setswitchinterval(IMPORTING_TURN_SECONDS)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        sys.setswitchinterval(usual_turn)


def load_torch() -> None:
    with importing():
        import_module("gatviz.model.training.passes")
    worker.start_one()  # afterwards, to leave a core to the browser


def train_ahead() -> None:
    """One at a time, so that whatever a visitor asks for goes ahead."""
    from gatviz.datasets.catalogue import CATALOGUE
    from gatviz.server.shared_training import STORE, default_setup, is_quick, quick_ticket

    with suppress(GatvizError):  # a full queue has better things to do
        for name in filter(is_quick, CATALOGUE):
            wait([quick_ticket(default_setup(name))])
        STORE.tidy()
