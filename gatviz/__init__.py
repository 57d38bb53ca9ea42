"""See what a Graph Attention Network attends to. docs/api.md is the reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatviz.core.errors import GatvizError as GatvizError

if TYPE_CHECKING:
    from gatviz.analysis.listened import most_heard as most_heard
    from gatviz.analysis.report import head_report as head_report
    from gatviz.analysis.series import stability as stability
    from gatviz.analysis.series import timeline as timeline
    from gatviz.core.attention import Attention as Attention
    from gatviz.core.graph import Graph as Graph
    from gatviz.datasets.loading import load_graph as load_graph
    from gatviz.drawing.network import draw as draw
    from gatviz.drawing.standalone import show as show
    from gatviz.figures.export import export_file as export_file
    from gatviz.figures.views import plot as plot
    from gatviz.interop.arrays import from_arrays as from_arrays
    from gatviz.interop.capture.capture import capture as capture
    from gatviz.interop.checkpoints.importing import import_checkpoint as import_checkpoint
    from gatviz.model.probing.faithfulness import faithfulness as faithfulness
    from gatviz.model.probing.reliance import reliance as reliance
    from gatviz.model.saved import load_attention as load_attention
    from gatviz.model.saved import load_run as load_run
    from gatviz.model.training.loop import train as train
    from gatviz.model.training.run import Run as Run

__version__ = "0.2.0"

# Loaded on first use, so that importing gatviz does not import torch.
_HOMES = {
    "Attention": "core.attention",
    "Graph": "core.graph",
    "Run": "model.training.run",
    "capture": "interop.capture.capture",
    "draw": "drawing.network",
    "export_file": "figures.export",
    "faithfulness": "model.probing.faithfulness",
    "from_arrays": "interop.arrays",
    "head_report": "analysis.report",
    "import_checkpoint": "interop.checkpoints.importing",
    "load_attention": "model.saved",
    "load_graph": "datasets.loading",
    "load_run": "model.saved",
    "most_heard": "analysis.listened",
    "plot": "figures.views",
    "reliance": "model.probing.reliance",
    "show": "drawing.standalone",
    "stability": "analysis.series",
    "timeline": "analysis.series",
    "train": "model.training.loop",
}
__all__ = sorted([*_HOMES, "GatvizError"])


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatviz' has no attribute {name!r}")
    return getattr(import_module(f"gatviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
