"""Opening a saved run or captured attention."""

from gatviz.messages import tr
from gatviz.model.saved import Saved, saved_from_bytes
from gatviz.ui import state, widgets
from gatviz.ui.open.uploads import RUN_FILE, kept_uploads


def run_uploader() -> None:
    uploads = kept_uploads(tr("A run or captured attention saved by gatviz"), RUN_FILE)
    if uploads:
        del state.workspace().drafts[RUN_FILE]  # or else coming back here would open it again
        with widgets.errors_shown():
            explore(saved_from_bytes(uploads[0].getvalue(), uploads[0].name))


def explore(saved: Saved, graph_key: str | None = None) -> None:
    model = state.workspace().add_model(saved, graph_key)
    state.select(model.graph_key, model)
    state.go_to("explore")
