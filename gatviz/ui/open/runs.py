"""Opening a saved run or captured attention."""

from gatviz.messages import tr
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.ui import state, widgets
from gatviz.ui.open.uploads import kept_uploads


def run_uploader() -> None:
    for upload in kept_uploads(tr("A run or captured attention saved by gatviz"), "run file")[:1]:
        del state.workspace().drafts["run file"]
        with widgets.errors_shown():
            explore(saved_from_bytes(upload.getvalue(), upload.name))


def explore(saved: Saved, graph_key: str | None = None) -> None:
    model = state.workspace().add_model(saved, graph_key)
    state.select(model.graph_key, model)
    state.go_to("explore")
