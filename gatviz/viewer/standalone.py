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

from gatviz.analysis.measures import most_telling_node
from gatviz.analysis.verdicts import model_verdict
from gatviz.training.run import Run
from gatviz.training.runfile import Saved, attention_of
from gatviz.viewer import packs
from gatviz.viewer.script import asset, script

# A larger graph's page holds its overview and one node's neighbourhood, to stay openable.
MAX_COMPLETE_VALUES = 3_000_000
NOTEBOOK_HEIGHT = 680


def standalone_html(saved: Saved, layer: int = 0, node: object = None, **view: Any) -> str:
    attention = attention_of(saved)
    graph, source = attention.graph, attention.layer(layer)
    focus = most_telling_node(source) if node is None else graph.find(node)
    verdict, detail = model_verdict(attention), "null"
    if not packs.is_whole(attention):
        if sum(each.alpha.size for each in attention.layers) <= MAX_COMPLETE_VALUES:
            detail = packs.complete_pack(saved)
        else:
            detail = packs.focus_pack(saved, focus, 2, "received", with_epochs=True)
            verdict += (
                " The graph is too large for one page: only the surroundings of"
                f" {graph.names[focus]} can be opened."
            )
    settings = {
        "view": {**view, "layer": int(layer), "node": graph.ids[focus]},
        "options": {"switchable": True, "height": "max(380px, 100vh - 235px)"},
    }
    payload = (
        f'{{"overview": {packs.overview_pack(saved, True)}, "detail": {detail},'
        f" {json.dumps(settings)[1:]}"
    )
    about = f": {saved.spec.describe()}, {saved.describe_score()}" if isinstance(saved, Run) else ""
    return Template(asset("standalone.html")).substitute(
        title=html.escape(graph.name + about),
        verdict=html.escape(verdict),
        style=asset("viewer.css"),
        script=script(),
        payload=payload.replace("<", "\\u003c"),
    )


@dataclass(frozen=True, repr=False)
class _Inline:
    page: str

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
        return f'<iframe title="gatviz" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


def show(attention: Saved, layer: int = 0, node: object = None) -> Path | None:
    """Open the linked viewer: inline in a notebook, else in a browser, returning the page's path.

    Given a Run instead of its Attention, the viewer also has the epoch slider.
    """
    page = standalone_html(attention, layer, node)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        from IPython.display import display

        display(_Inline(page))
        return None
    path = Path(tempfile.mkdtemp(prefix="gatviz-")) / "attention.html"
    path.write_text(page, "utf-8")
    webbrowser.open(path.as_uri())
    return path
