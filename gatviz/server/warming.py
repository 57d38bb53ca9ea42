"""What a server does before anyone asks, in the order in which visitors come to need it."""

import gc
from contextlib import suppress
from importlib import import_module

from gatviz.core.errors import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import Setup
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


def _setups() -> list[Setup]:
    from gatviz.lessons import experiments

    setups = [default_setup("two-clues"), *experiments.opening_setups()]
    if CATALOGUE["cora"].is_at_hand():
        setups += [experiments.cora("gat"), experiments.cora("uniform")]
    setups += [default_setup(name) for name in CATALOGUE if is_quick(name)]
    setups += experiments.offline_setups()
    return list(dict.fromkeys(setups))


def train_ahead() -> None:
    """One at a time, so that whatever a visitor asks for goes ahead."""
    from gatviz.lessons import experiments

    with suppress(GatvizError):  # a full queue has better things to do
        for setup in _setups():
            ticket = quick_ticket(setup)
            ticket.done.wait()
            if ticket.result and setup.graph == "karate":
                experiments.top_edge_disagreements(ticket.result)  # slow, and remembered
        STORE.tidy()
