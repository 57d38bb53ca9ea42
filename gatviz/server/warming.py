"""What a server does before anyone asks, in the order in which visitors come to need it."""

import gc
from contextlib import suppress
from importlib import import_module

from gatviz.core.errors import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.server import worker
from gatviz.server.shared_training import STORE, default_setup, is_quick, quick_ticket


def load_torch() -> None:
    worker.start_one()
    # Imports make many objects and almost no garbage: collecting them is wasted, now and later.
    gc.disable()
    try:
        import_module("gatviz.model.training.passes")
    finally:
        gc.freeze()
        gc.enable()


def train_ahead() -> None:
    """One at a time, so that whatever a visitor asks for goes ahead."""
    with suppress(GatvizError):  # a full queue has better things to do
        for name in filter(is_quick, CATALOGUE):
            quick_ticket(default_setup(name)).done.wait()
        STORE.tidy()
