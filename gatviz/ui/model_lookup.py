"""Which model a link or a picker means. One that cannot be shown is never replaced by another."""

from contextlib import suppress

from gatviz.core.errors import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import DEFAULT_MODEL, Setup
from gatviz.messages import Message, tr
from gatviz.model.shipped import SHIPPED, shipped_run
from gatviz.server import shared_training
from gatviz.server.items import Trouble
from gatviz.server.summary import Architecture, summarise
from gatviz.server.viewed_model import Model
from gatviz.server.workspace import SHARED
from gatviz.ui import progress, state

NOT_HERE = Message(
    "This link names a private run, which is not yours on this server. If it is someone else's,"
    " ask them to make a link with Share."
)
WITHDRAWN = Message("This shared link has been withdrawn, or belongs to another server.")


def titles_on(graph_key: str) -> dict[str, str]:
    """The models that can be chosen, without opening any."""
    workspace = state.workspace()
    titles = {}
    if shared_training.is_quick(graph_key):
        titles[DEFAULT_MODEL] = tr("Default settings")
    if workspace.opening and workspace.opening.graph_key == graph_key:
        titles[workspace.opening.key] = workspace.opening.title
    return titles | {key: item.title for key, item in workspace.runs_on(graph_key).items()}


def graph_of_run(key: str | None) -> str | None:
    """A run that has joined the owner's work keeps its key, but its graph gets another."""
    if key is None:
        return None
    runs = state.workspace().runs()
    return next((item.facts.graph for item in runs if item.private_key == key), None)


def find(graph_key: str, key: str | None) -> Model | Setup | None:
    """A Setup is a model that has yet to be trained here; None, a graph that has no model."""
    if graph_key.startswith(SHARED):
        return _shared(graph_key)
    if graph_key in SHIPPED:
        return _shipped(graph_key, key)
    names_settings = key is None or key == DEFAULT_MODEL or ":" in key
    if graph_key in CATALOGUE and names_settings:
        return _by_settings(_read_setup(graph_key, key or DEFAULT_MODEL))
    key = key or next(iter(titles_on(graph_key)), None)
    if key is None:
        return None
    return _by_private_key(graph_key, key)


def _shipped(graph_key: str, key: str | None) -> Model:
    if key not in (None, DEFAULT_MODEL):
        raise GatvizError(NOT_HERE)
    run = shipped_run(graph_key)
    title = tr("Default: {about}", about=Architecture.of(run.spec).describe())
    return Model(DEFAULT_MODEL, graph_key, run, title)


def _shared(key: str) -> Model:
    model = state.workspace().shared_model(key)
    if model is None:
        raise GatvizError(WITHDRAWN)
    return model


def _read_setup(graph_key: str, key: str) -> Setup:
    try:
        return Setup.read(graph_key, key)
    except GatvizError as error:  # which speaks of keywords, to a programmer
        raise GatvizError(
            "The link has a setting that is unknown, or a value that is not allowed. Choose the"
            " settings on the Train page."
        ) from error


def _by_settings(setup: Setup) -> Model | Setup:
    shared_training.check_settings(setup.recipe)
    workspace = state.workspace()
    if item := workspace.runs_on(setup.graph).get(setup.key):
        with suppress(GatvizError):  # if its file is damaged, it can be trained again
            return workspace.model(item)
    if setup.key != DEFAULT_MODEL or not shared_training.is_quick(setup.graph):
        return setup
    (run,) = progress.wait_for([shared_training.quick_ticket(setup)], tr("Training the model"))
    title = tr("Default: {about}", about=summarise(run).describe())
    return Model(DEFAULT_MODEL, setup.graph, run, title, setup)


def _by_private_key(graph_key: str, key: str) -> Model:
    workspace = state.workspace()
    if item := workspace.runs_on(graph_key).get(key):
        return workspace.model(item)
    opening = workspace.opening
    if opening and opening.graph_key == graph_key and opening.key == key:
        return opening
    for item in workspace.runs():
        if item.private_key == key and item.trouble is Trouble.DAMAGED:
            return workspace.model(item)  # which says what is wrong with it
    raise GatvizError(NOT_HERE)
