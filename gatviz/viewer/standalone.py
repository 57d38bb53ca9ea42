"""The viewer as one self-contained page, for a handout, a notebook or a browser."""

import html
import json
import sys
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from plotly.offline import get_plotlyjs

from gatviz.analysis.measures import most_telling_node, one_graph
from gatviz.analysis.verdicts import model_verdict
from gatviz.attention import Attention, HasAttention, attention_of
from gatviz.figures.overview import centre_for
from gatviz.viewer import drawing_data
from gatviz.viewer.script import asset, script

# A larger graph's page holds its overview and one node's neighbourhood, to stay openable.
MAX_COMPLETE_VALUES = 3_000_000
NOTEBOOK_HEIGHT = 680


def standalone_html(attention: Attention, layer: int = 0, node: object = None, **view: Any) -> str:
    graph, source = attention.graph, attention.layer(layer)
    source = attention.layers[0] if source.is_readout else source
    focus = most_telling_node(source) if node is None else graph.find(node)
    verdict, detail = attention.verdict_on(0) if graph.is_set else model_verdict(attention), None
    if not drawing_data.is_whole(attention):
        if sum(each.alpha.size for each in attention.layers) <= MAX_COMPLETE_VALUES:
            detail = drawing_data.complete_pack(attention)
        else:
            detail = drawing_data.focus_pack(attention, focus, 2, ("received", "given"), True)
            verdict += (
                " The graph is too large for one page: only the surroundings of"
                f" {graph.names[focus]} can be opened."
            )
    payload = {
        "overview": drawing_data.overview_pack(attention, True, centre_for(graph, focus)),
        "detail": detail,
        "view": {**view, "layer": int(layer), "node": graph.ids[focus]},
        "options": {"standalone": True, "height": 340, "leave": 12},
    }
    return Template(asset("standalone.html")).substitute(
        title=html.escape(
            ": ".join(filter(None, [graph.name, *graph.graph_names, attention.about]))
        ),
        verdict=html.escape(verdict),
        style=asset("viewer.css"),
        plotly=get_plotlyjs(),
        script=script(),
        payload=json.dumps(payload).replace("<", "\\u003c"),
    )


@dataclass(frozen=True, repr=False)
class _Inline:
    page: str

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
        return f'<iframe title="gatviz" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


def show(
    attention: Attention | HasAttention,
    layer: int = 0,
    node: object = None,
    *,
    graph: int | str | None = None,
) -> Path | None:
    """Open the linked viewer: inline in a notebook, else in a browser, returning its path."""
    page = standalone_html(one_graph(attention_of(attention), graph), layer, node)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        from IPython.display import display

        display(_Inline(page))
        return None
    path = Path(tempfile.mkdtemp(prefix="gatviz-")) / "attention.html"
    path.write_text(page, "utf-8")
    webbrowser.open(path.as_uri())
    return path
