"""Results as files for other programs."""

import io
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow.csv
from scipy import sparse
from tqdm import tqdm

from gatviz.analysis.measures import one_graph
from gatviz.analysis.report import head_report
from gatviz.core.archive import write_atomically
from gatviz.core.attention import attention_of
from gatviz.core.attention_tables import frames_by_head
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS, UNLABELLED
from gatviz.core.predictions import prediction_frame
from gatviz.drawing.network import draw
from gatviz.drawing.standalone import standalone_html
from gatviz.figures.graphml import graphml
from gatviz.model.saved import Saved

IMAGE_FORMATS = ("svg", "png", "pdf")
FORMATS = ("csv", "html", "graphml", "pt", *IMAGE_FORMATS)
PICTURE_WIDTH = 1200
# What a spreadsheet would run as a formula. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@\t\r]")


def export_file(
    source: Saved,
    path: str | PathLike[str],
    *,
    report: bool = False,
    predictions: bool = False,
    layer: int = 0,
    heads: int | str | Iterable[int | str] | None = None,
    node: object = None,
    graph: int | str | None = None,
    width: int | None = None,
    height: int | None = None,
    font_size: float | None = None,
) -> None:
    """Write a file for another program.

    Args:
        source: An `Attention` or a `Run`.
        path: Its extension picks the format: .csv, .html, .graphml, .pt, .svg, .png or .pdf.
        report: As CSV, write the head report instead of the coefficients.
        predictions: As CSV, write every example's split and prediction instead.
        layer: The one that a picture shows, or that an HTML page opens on.
        heads: Those that a picture shows, as in `draw`.
        node: The focus of a picture or a page.
        graph: Of a set, the one that a picture or a page shows.
        width: A picture's, in pixels.
        height: A picture's, in pixels.
        font_size: A picture's, in pixels.

    >>> gatviz.export_file(run, "alpha.csv")
    >>> Path("alpha.csv").read_text().splitlines()[0]
    'layer,head,sender,receiver,alpha,sender_name,receiver_name'
    """
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in IMAGE_FORMATS and (width or height or font_size):
        raise GatvizError("width, height and font_size are for pictures: .svg, .png or .pdf.")
    attention = attention_of(source)
    if report and predictions:
        raise GatvizError("Choose report or predictions: a file holds one table.")
    if report or predictions:
        require_choice("extension for a table", extension, ["csv"])
    require_choice("extension", extension, FORMATS)

    content: bytes | Iterator[bytes]
    if report:
        content = report_csv(source)
    elif predictions:
        content = predictions_csv(source)
    elif extension == "csv":
        content = _coefficient_chunks(source)
    elif extension == "graphml":
        content = graphml(source)
    elif extension == "pt":
        content = pyg_checkpoint(source)
    elif extension == "html":
        shown, focus = one_graph(attention, graph, node)
        content = page_html(shown, layer=layer, node=focus)
    else:
        shown, focus = one_graph(attention, graph, node)
        width = PICTURE_WIDTH if width is None else width
        figure = draw(shown, layer, heads, focus, width=width, height=height, font_size=font_size)
        content = _picture(figure, extension)
    write_atomically(path, content)


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _encoding(text: str) -> str:
    """Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without."""
    return "utf-8" if text.isascii() else "utf-8-sig"


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """CSV in which text that starts like a formula has an apostrophe in front."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        distinct = table[column].dropna().unique()
        safe[column] = table[column].map({text: _defused(str(text)) for text in distinct})
    text = safe.rename(columns=_defused).to_csv(index=False, lineterminator="\r\n")
    return text.encode(_encoding(text))


def coefficients_csv(saved: Saved) -> bytes:
    return b"".join(_coefficient_chunks(saved))


def _coefficient_chunks(saved: Saved) -> Iterator[bytes]:
    """One head at a time, so that the table is never in memory."""
    attention = saved.attention()
    if not attention.layers:
        raise GatvizError("This model's only attention is its read-out: use readout_frame().")
    graph = attention.graph
    layer_of_frame = [layer for layer in attention.layers for _ in range(layer.heads)]
    frames = tqdm(
        frames_by_head(graph, attention.layers, _defused),
        total=len(layer_of_frame),
        unit="head",
        leave=False,
        disable=None,
        delay=1,
    )
    has_names = list(graph.names) != list(graph.bare_ids)
    names = pd.array([_defused(name) for name in graph.names], dtype="str")
    texts = [*graph.ids, *graph.names, *graph.graph_names]
    for layer in attention.layers:
        texts += [layer.relation, *layer.relation_names]
    encoding = _encoding("".join(texts))
    options = pyarrow.csv.WriteOptions(include_header=False)
    for at, (frame, layer) in enumerate(zip(frames, layer_of_frame, strict=True)):
        if has_names:
            frame["sender_name"] = names[layer.senders]
            frame["receiver_name"] = names[layer.receivers]
        if at == 0:
            yield f"{','.join(frame.columns)}\n".encode(encoding)
        buffer = io.BytesIO()
        pyarrow.csv.write_csv(pyarrow.table(frame), buffer, options)
        yield buffer.getvalue()


def predictions_csv(saved: Saved) -> bytes:
    return spreadsheet_csv(prediction_frame(saved.attention()))


def readout_csv(saved: Saved) -> bytes:
    return spreadsheet_csv(saved.attention().readout_frame())


def report_csv(saved: Saved) -> bytes:
    return spreadsheet_csv(head_report(saved))


def page_html(saved: Saved, **view: Any) -> bytes:
    return standalone_html(saved.attention(), **view).encode()


def pyg_checkpoint(saved: Saved) -> bytes:
    import torch

    from gatviz.interop.checkpoints.to_pyg import pyg_state_dict

    run = saved.require_run("This is captured attention, which has no weights to export.")
    buffer = io.BytesIO()
    torch.save(pyg_state_dict(run), buffer)
    return buffer.getvalue()


def _picture(figure: go.Figure, extension: str) -> bytes:
    try:
        import kaleido
    except ImportError:
        raise GatvizError(
            "Pictures need the images extra: run pip install '.[images]' in the gatviz folder. "
            "Or export .html, and save a picture from its Export menu."
        ) from None
    options = {
        "format": extension,
        "width": figure.layout.width,
        "height": round(figure.layout.height),
        "scale": 2 if extension == "png" else 1,
    }
    with errors_about("Cannot make the picture, which needs Chrome or Chromium"):
        # Kaleido would otherwise fetch MathJax from another host.
        return kaleido.calc_fig_sync(figure, options, kopts={"mathjax": False})


def graph_tables(graph: Graph) -> dict[str, bytes]:
    """A small graph as the two CSV files that `load_graph` reads back."""
    return {
        f"{graph.name}-edges.csv": spreadsheet_csv(_edge_table(graph)),
        f"{graph.name}-nodes.csv": spreadsheet_csv(_node_table(graph)),
    }


def _edge_table(graph: Graph) -> pd.DataFrame:
    ids = np.array(graph.ids, dtype=object)
    if graph.directed:
        rows = np.arange(len(graph.senders))
    else:  # each link once
        rows = np.flatnonzero(graph.senders < graph.receivers)
    edges = pd.DataFrame({"source": ids[graph.senders[rows]], "target": ids[graph.receivers[rows]]})
    edges["type"] = "directed" if graph.directed else "undirected"
    if graph.edge_weights is not None:
        edges["weight"] = [f"{weight:g}" for weight in graph.edge_weights[rows]]
    return edges


def _node_table(graph: Graph) -> pd.DataFrame:
    nodes = pd.DataFrame({"id": graph.ids})
    if graph.names != graph.ids:
        nodes["name"] = graph.names
    nodes["class"] = [
        "" if label == UNLABELLED else graph.class_names[label] for label in graph.labels
    ]
    nodes["split"] = [SPLITS[split] for split in graph.split]
    values = graph.features.toarray() if sparse.issparse(graph.features) else graph.features
    for name, column in zip(graph.feature_names, values.T, strict=False):
        nodes[name] = [f"{value:.4g}" for value in column]
    if graph.positions is not None:
        nodes[["x", "y"]] = graph.positions.round(3)
    return nodes
