"""See what a Graph Attention Network attends to. docs/api.md is the reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatviz.errors import GatvizError as GatvizError

if TYPE_CHECKING:
    from gatviz.analysis.series import stability as stability
    from gatviz.analysis.series import timeline as timeline
    from gatviz.attention import Attention as Attention
    from gatviz.capturing.capture import capture as capture
    from gatviz.export import export_file as export_file
    from gatviz.figures.network import draw as draw
    from gatviz.graph import Graph as Graph
    from gatviz.interop.arrays import from_arrays as from_arrays
    from gatviz.interop.checkpoint import import_checkpoint as import_checkpoint
    from gatviz.loading import load_graph as load_graph
    from gatviz.report import head_report as head_report
    from gatviz.saved import load_attention as load_attention
    from gatviz.saved import load_run as load_run
    from gatviz.training.loop import train as train
    from gatviz.training.run import Run as Run
    from gatviz.viewer.standalone import show as show
    from gatviz.views import plot as plot

__version__ = "0.2.0"

# Loaded on first use, so that importing gatviz does not import torch.
_HOMES = {
    "Attention": "attention",
    "Graph": "graph",
    "Run": "training.run",
    "capture": "capturing.capture",
    "draw": "figures.network",
    "export_file": "export",
    "from_arrays": "interop.arrays",
    "head_report": "report",
    "import_checkpoint": "interop.checkpoint",
    "load_attention": "saved",
    "load_graph": "loading",
    "load_run": "saved",
    "plot": "views",
    "show": "viewer.standalone",
    "stability": "analysis.series",
    "timeline": "analysis.series",
    "train": "training.loop",
}
__all__ = sorted([*_HOMES, "GatvizError"])


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatviz' has no attribute {name!r}")
    return getattr(import_module(f"gatviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
