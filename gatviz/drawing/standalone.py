"""The viewer as one self-contained page, for a handout, a notebook or a browser."""

import hashlib
import html
import json
import sys
import time
import webbrowser
from pathlib import Path
from string import Template
from typing import Any

from gatviz.analysis.measures import most_telling_node, one_graph
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.attention import Attention, HasAttention, attention_of
from gatviz.core.errors import errors_about, require_range
from gatviz.drawing import drawing_data
from gatviz.drawing.notebook import framed, plotly_script
from gatviz.drawing.overview import centre_for
from gatviz.drawing.script import asset, script
from gatviz.messages import language, tr

# A larger graph's page holds its overview and one node's neighbourhood, to stay openable.
MAX_COMPLETE_VALUES = 3_000_000
NOTEBOOK_HEIGHT, KEPT_DAYS = 680, 7


def standalone_html(attention: Attention, layer: int = 0, node: object = None, **view: Any) -> str:
    graph = attention.graph
    require_range("The layer", layer, 0, len(attention.softmaxes) - 1)
    focus = most_telling_node(attention.edge_layer(layer)) if node is None else graph.find(node)
    verdict, detail = (
        attention.verdict_on(0) if graph.predicts_graphs else model_verdict(attention),
        None,
    )
    if not drawing_data.is_whole(attention):
        if sum(each.alpha.size for each in attention.layers) <= MAX_COMPLETE_VALUES:
            detail = drawing_data.complete_pack(attention)
        else:
            detail = drawing_data.focus_pack(attention, focus, 2, ("received", "given"), True)
            verdict += " " + tr(
                "The graph is too large for one page: only the surroundings of {name} can be"
                " opened.",
                name=graph.shown.nodes[focus],
            )
    payload = {
        "overview": drawing_data.overview_pack(attention, True, centre_for(graph, focus)),
        "detail": detail,
        "view": {**view, "layer": int(layer), "node": graph.ids[focus]},
        "options": {"standalone": True, "height": 340, "leave": 12},
    }
    return Template(asset("standalone.html")).substitute(
        title=html.escape(
            ": ".join(filter(None, [graph.shown.title, *graph.shown.graphs, attention.about]))
        ),
        language=language.get(),
        verdict=html.escape(verdict),
        style=asset("viewer.css"),
        plotly=plotly_script(),
        script=script(),
        payload=json.dumps(payload).replace("<", "\\u003c"),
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
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    # Spyder's console has a kernel, as a notebook does, but shows no HTML.
    if hasattr(shell, "kernel") and "spyder" not in repr(type(shell)).casefold():
        from IPython.display import display

        advice = (
            "<gatviz viewer; if this console shows no HTML, use gatviz.export_file(a, 'a.html')>"
        )
        display({"text/html": framed(page, NOTEBOOK_HEIGHT), "text/plain": advice}, raw=True)
        return None
    # A browser packaged as a snap can read neither the temporary folder nor a hidden one.
    folder = Path.home() / "gatviz-pages"
    path = folder / f"attention-{hashlib.sha256(page.encode()).hexdigest()[:12]}.html"
    with errors_about("Cannot write to {folder}", folder=folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        for old in folder.glob(f"attention-{'[0-9a-f]' * 12}.html"):
            if time.time() - old.stat().st_mtime > KEPT_DAYS * 86_400:
                old.unlink()
        path.write_text(page, "utf-8")
    webbrowser.open(path.as_uri())
    return path
