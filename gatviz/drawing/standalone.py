"""The viewer as one self-contained page, for a handout, a notebook or a browser."""

import hashlib
import html
import json
import sys
import time
import webbrowser
from pathlib import Path
from string import Template
from typing import NamedTuple

from gatviz.analysis.measures import most_telling_node, one_graph
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.attention import Attention, HasAttention, attention_of
from gatviz.core.errors import errors_about, require_range
from gatviz.drawing import drawing_data
from gatviz.drawing.notebook import framed, inside_script, plotly_script
from gatviz.drawing.overview import centre_for
from gatviz.drawing.script import asset, script
from gatviz.messages import language, tr

# A larger graph's page holds its overview and one node's neighbourhood, to stay openable.
MAX_COMPLETE_VALUES = 3_000_000
VIEWER_OPTIONS = {"standalone": True, "height": 340, "leave": 12}
NOTEBOOK_HEIGHT = 680
PAGE_KEPT_SECONDS = 7 * 24 * 60 * 60
HASH_LENGTH = 12


class Handout(NamedTuple):
    """All that a page needs to show one attention with no server."""

    title: str
    verdict: str
    payload: dict[str, object]


def handout_of(
    attention: Attention, layer: int = 0, node: object = None, **view: object
) -> Handout:
    """`view` is where the viewer starts, in the terms of `View` in view.js."""
    graph = attention.graph
    require_range("The layer", layer, 0, len(attention.softmaxes) - 1)
    focus = most_telling_node(attention.edge_layer(layer)) if node is None else graph.find(node)
    verdict = attention.verdict_on(0) if graph.predicts_graphs else model_verdict(attention)
    if graph.predicts_graphs and graph.task == "number":
        verdict = f"{graph.shown.targets[0]} · {verdict}"
    if drawing_data.is_whole(attention):
        detail = None
    elif sum(each.alpha.size for each in attention.layers) <= MAX_COMPLETE_VALUES:
        detail = drawing_data.complete_pack(attention)
    else:
        detail = drawing_data.focus_pack(
            attention, focus, hops=2, directions=("received", "given"), with_epochs=True
        )
        verdict += " " + tr(
            "The graph is too large for one page: only the surroundings of {name} can be opened.",
            name=graph.shown.nodes[focus],
        )
    centre = centre_for(graph, focus)
    payload: dict[str, object] = {
        "overview": drawing_data.overview_pack(attention, with_epochs=True, centre=centre),
        "detail": detail,
        "view": {**view, "layer": int(layer), "node": graph.ids[focus]},
        "options": VIEWER_OPTIONS,
    }
    title_parts = [graph.shown.title, *graph.shown.graphs, attention.about]
    return Handout(": ".join(part for part in title_parts if part), verdict, payload)


def standalone_html(
    attention: Attention, layer: int = 0, node: object = None, **view: object
) -> str:
    title, verdict, payload = handout_of(attention, layer, node, **view)
    return Template(asset("standalone.html")).substitute(
        title=html.escape(title),
        language=language.get(),
        verdict=html.escape(verdict),
        style=asset("viewer.css"),
        plotly=plotly_script(),
        script=script(),
        payload=inside_script(json.dumps(payload)),
    )


def show(
    attention: Attention | HasAttention,
    layer: int = 0,
    node: object = None,
    *,
    graph: int | str | None = None,
) -> Path | None:
    """Open the linked viewer: inline in a notebook, or else in a browser, returning its path.

    Args:
        attention: An `Attention` or a `Run`.
        layer: The one that it opens on.
        node: The id or name of the node that it opens on.
        graph: Of a set, one graph's position or name.

    >>> gatviz.show(run, node="Officer").suffix
    '.html'
    """
    shown, node = one_graph(attention_of(attention), graph, node)
    page = standalone_html(shown, layer, node)
    if _is_in_notebook():
        _display(page)
        return None
    path = _write_for_browser(page)
    webbrowser.open(path.as_uri())
    return path


def _is_in_notebook() -> bool:
    if "IPython" not in sys.modules:
        return False
    shell = sys.modules["IPython"].get_ipython()
    # Spyder's console has a kernel, as a notebook does, but shows no HTML.
    return hasattr(shell, "kernel") and "spyder" not in repr(type(shell)).casefold()


def _display(page: str) -> None:
    from IPython.display import display

    advice = "<gatviz viewer; if this console shows no HTML, use gatviz.export_file(a, 'a.html')>"
    display({"text/html": framed(page, NOTEBOOK_HEIGHT), "text/plain": advice}, raw=True)


def _write_for_browser(page: str) -> Path:
    """Into a folder of such pages, which is cleared of the old ones."""
    # A browser packaged as a snap can read neither the temporary folder nor a hidden one.
    folder = Path.home() / "gatviz-pages"
    digest = hashlib.sha256(page.encode()).hexdigest()[:HASH_LENGTH]
    any_digest = "[0-9a-f]" * HASH_LENGTH
    path = folder / f"attention-{digest}.html"
    with errors_about("Cannot write to {folder}", folder=folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        for old in folder.glob(f"attention-{any_digest}.html"):
            if time.time() - old.stat().st_mtime > PAGE_KEPT_SECONDS:
                old.unlink()
        path.write_text(page, "utf-8")
    return path
