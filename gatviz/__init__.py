"""See what a Graph Attention Network attends to. docs/api.md is the reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatviz.errors import GatvizError

if TYPE_CHECKING:
    from gatviz.analysis.report import head_report
    from gatviz.attention import Attention
    from gatviz.export import export_file
    from gatviz.figures.network import draw
    from gatviz.figures.views import plot
    from gatviz.graph import Graph
    from gatviz.interop.arrays import from_arrays
    from gatviz.interop.capture import capture
    from gatviz.interop.checkpoint import import_checkpoint
    from gatviz.loading import load_graph
    from gatviz.training.loop import train
    from gatviz.training.run import Run
    from gatviz.training.runfile import load_attention, load_run
    from gatviz.viewer.standalone import show

__version__ = "0.1.0"
__all__ = [
    "Attention",
    "GatvizError",
    "Graph",
    "Run",
    "capture",
    "draw",
    "export_file",
    "from_arrays",
    "head_report",
    "import_checkpoint",
    "load_attention",
    "load_graph",
    "load_run",
    "plot",
    "show",
    "train",
]

# Loaded on first use, so that importing gatviz does not import torch.
_HOMES = {
    "Attention": "attention",
    "Graph": "graph",
    "Run": "training.run",
    "capture": "interop.capture",
    "draw": "figures.network",
    "export_file": "export",
    "from_arrays": "interop.arrays",
    "head_report": "analysis.report",
    "import_checkpoint": "interop.checkpoint",
    "load_attention": "training.runfile",
    "load_graph": "loading",
    "load_run": "training.runfile",
    "plot": "figures.views",
    "show": "viewer.standalone",
    "train": "training.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatviz' has no attribute {name!r}")
    return getattr(import_module(f"gatviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
