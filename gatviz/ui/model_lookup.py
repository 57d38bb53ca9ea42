"""Which model a link or a picker means. One that cannot be shown is never replaced by another."""

from gatviz.core.errors import GatvizError
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.datasets.setups import DEFAULT_MODEL, Setup
from gatviz.messages import Message, tr
from gatviz.server import shared_training
from gatviz.server.run_facts import describe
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
    return titles | {
        key: workspace.title_of(item) for key, item in workspace.runs_on(graph_key).items()
    }


def graph_of_run(key: str | None) -> str | None:
    """A run that has joined the owner's work keeps its key, but its graph gets another."""
    runs = state.workspace().items("run") if key else []
    return next((item.facts["graph"] for item in runs if item.private_key == key), None)


def find(graph_key: str, key: str | None) -> Model | Setup | None:
    """A Setup is a model that has yet to be trained here; None, a graph that has no model."""
    workspace = state.workspace()
    if graph_key.startswith(SHARED):
        if shared := workspace.shared_model(graph_key):
            return shared
        raise GatvizError(WITHDRAWN)
    runs, opening, setup = workspace.runs_on(graph_key), workspace.opening, None
    if graph_key in CATALOGUE and (key is None or key == DEFAULT_MODEL or ":" in key):
        setup = Setup.read(graph_key, key or DEFAULT_MODEL)
        shared_training.check_settings(setup.recipe)
        key = setup.key
    key = key or next(iter(titles_on(graph_key)), None)
    if key and (item := runs.get(key)):
        try:
            return workspace.model(item)
        except GatvizError:
            if not setup:  # or else the catalogue can train it again
                raise
    if opening and opening.graph_key == graph_key and key == opening.key:
        return opening
    if setup and key == DEFAULT_MODEL and shared_training.is_quick(graph_key):
        (run,) = progress.wait_for([shared_training.quick_ticket(setup)], tr("Training the model"))
        return Model(
            DEFAULT_MODEL,
            graph_key,
            run,
            tr("Default: {about}", about=describe(run)["about"]),
            setup,
        )
    if setup or key is None:
        return setup
    for item in workspace.items("run"):
        if item.private_key == key and workspace.store.is_damaged(item):
            return workspace.model(item)  # which says what is wrong with it
    raise GatvizError(NOT_HERE)
