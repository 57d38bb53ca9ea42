"""Results as files for other programs."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.csv
from scipy import sparse
from tqdm import tqdm

from gatviz.analysis.measures import one_graph
from gatviz.analysis.report import head_report
from gatviz.core.archive import write_atomically
from gatviz.core.attention import attention_of
from gatviz.core.errors import GatvizError, errors_about, require_choice
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS, UNLABELLED
from gatviz.core.predictions import prediction_frame
from gatviz.core.task import task_of
from gatviz.drawing.network import draw
from gatviz.drawing.standalone import standalone_html
from gatviz.model.saved import Saved
from gatviz.readers.networks.xml_formats import FEATURES, MUTUAL

MAX_GRAPHML_VALUES = 20_000_000
IMAGE_FORMATS = ("svg", "png", "pdf")
# What a spreadsheet would run as a formula. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@\t\r]")
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export_file(
    source: Saved,
    path: str | PathLike[str],
    *,
    report: bool = False,
    predictions: bool = False,
    layer: int = 0,
    heads: Any = None,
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
    sizes = {"width": 1200 if width is None else width, "height": height, "font_size": font_size}
    if extension not in IMAGE_FORMATS and (width or height or font_size):
        raise GatvizError("width, height and font_size are for pictures: .svg, .png or .pdf.")
    shown = partial(one_graph, attention_of(source), graph, node)
    writers: dict[str, Callable[[], bytes | Iterator[bytes]]] = {
        "csv": lambda: _coefficient_chunks(source),
        "html": lambda: page_html(shown()[0], layer=layer, node=shown()[1]),
        "graphml": lambda: graphml(source),
        "pt": lambda: pyg_checkpoint(source),
        **dict.fromkeys(
            IMAGE_FORMATS, lambda: _image(shown()[0], extension, layer, heads, shown()[1], sizes)
        ),
    }
    if report and predictions:
        raise GatvizError("Choose report or predictions: a file holds one table.")
    if report or predictions:
        require_choice("extension for a table", extension, ["csv"])
        writers["csv"] = partial(report_csv if report else predictions_csv, source)
    require_choice("extension", extension, writers)
    write_atomically(path, writers[extension]())


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """CSV in which text that starts like a formula has an apostrophe in front."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].map(
            {text: _defused(str(text)) for text in table[column].dropna().unique()}
        )
    text = safe.rename(columns=_defused).to_csv(index=False, lineterminator="\r\n")
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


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
        attention.frames(_defused),
        total=len(layer_of_frame),
        unit="head",
        leave=False,
        disable=None,
        delay=1,
    )
    has_names = list(graph.names) != list(graph.bare_ids)
    names = pd.array([_defused(name) for name in graph.names], dtype="str")
    is_ascii = "".join([*graph.ids, *graph.names, *graph.graph_names]).isascii()
    options = pyarrow.csv.WriteOptions(include_header=False)
    for at, (frame, layer) in enumerate(zip(frames, layer_of_frame, strict=True)):
        if has_names:
            frame["sender_name"] = names[layer.senders]
            frame["receiver_name"] = names[layer.receivers]
        if at == 0:
            yield f"{','.join(frame)}\n".encode("utf-8" if is_ascii else "utf-8-sig")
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


def graphml(saved: Saved) -> bytes:
    """Directed edges with one attribute `alpha_L<layer>_H<head>` for each head."""
    import networkx as nx

    attention = saved.attention()
    graph, result, task = attention.graph, nx.DiGraph(), task_of(attention.graph)
    ids = [_ILLEGAL_IN_XML.sub(lambda found: repr(found[0])[1:-1], node) for node in graph.ids]
    features = sparse.csr_array(graph.features)
    has_target = graph.has_target
    is_predicted: Any = np.full(len(has_target), attention.predictions is not None)
    if attention.outputs is not None:
        is_predicted = np.isfinite(attention.outputs).all(axis=1)
    result.graph |= {} if graph.directed else {MUTUAL: True}
    for index, node in enumerate(ids):
        example = graph.example_of[index]
        texts = {"label": graph.names[index], "split": SPLITS[graph.split[example]]}
        if graph.predicts_graphs:
            texts["graph"] = graph.graph_names[example]
        if graph.smiles:
            texts["smiles"] = graph.smiles[example]
        if has_target[example]:
            texts["class" if graph.values is None else "target"] = task.say_truth(example)
        if is_predicted[example]:
            texts["predicted"] = attention.say_prediction(example, with_confidence=False)
        shares = [] if attention.readout is None else attention.readout.alpha[index].tolist()
        if graph.num_nodes * graph.num_features <= MAX_GRAPHML_VALUES:
            texts[FEATURES] = " ".join(f"{each:.9g}" for each in features[[index]].toarray()[0])
        if graph.positions is not None:
            result.add_node(node, **dict(zip("xy", graph.positions[index].tolist(), strict=True)))
        result.add_node(node, **{f"readout_H{head}": share for head, share in enumerate(shares)})
        result.add_node(
            node, **{key: _ILLEGAL_IN_XML.sub(" ", text) for key, text in texts.items()}
        )
    for index, layer in enumerate(attention.layers):
        keys = [f"alpha_L{index}_H{head}" for head in range(layer.heads)]
        for sender, receiver, alpha in zip(
            layer.senders, layer.receivers, layer.alpha.tolist(), strict=True
        ):
            result.add_edge(ids[sender], ids[receiver])
            known = result.edges[ids[sender], ids[receiver]]
            # A captured layer may repeat an edge; its coefficients add up.
            known.update({key: known.get(key, 0) + a for key, a in zip(keys, alpha, strict=True)})
    if graph.edge_weights is not None:
        for sender, receiver, weight in zip(
            graph.senders, graph.receivers, graph.edge_weights.tolist(), strict=True
        ):
            if np.isfinite(weight):
                result.add_edge(ids[sender], ids[receiver], weight=weight)
    buffer = io.BytesIO()
    nx.write_graphml(result, buffer, named_key_ids=True)
    return buffer.getvalue()


def pyg_checkpoint(saved: Saved) -> bytes:
    import torch

    from gatviz.interop.checkpoints.to_pyg import pyg_state_dict

    run = saved.require_run("This is captured attention, which has no weights to export.")
    buffer = io.BytesIO()
    torch.save(pyg_state_dict(run), buffer)
    return buffer.getvalue()


def _image(
    saved: Saved, extension: str, layer: int, heads: Any, node: object, sizes: dict[str, Any]
) -> bytes:
    figure = draw(saved, layer, heads, node, **sizes)
    try:
        import kaleido
    except ImportError:
        raise GatvizError(
            "Pictures need the images extra: run pip install '.[images]' in the gatviz folder. "
            "Or export .html, and save a picture from its Export menu."
        ) from None
    size = {
        "width": figure.layout.width,
        "height": round(figure.layout.height),
        "scale": 2 if extension == "png" else 1,
    }
    with errors_about("Cannot make the picture, which needs Chrome or Chromium"):
        # Kaleido would otherwise fetch MathJax from another host.
        return kaleido.calc_fig_sync(
            figure, {"format": extension, **size}, kopts={"mathjax": False}
        )


def graph_tables(graph: Graph) -> dict[str, bytes]:
    """A small graph as the two CSV files that `load_graph` reads back."""
    ids = np.array(graph.ids, dtype=object)
    once = (
        np.arange(len(graph.senders))
        if graph.directed
        else np.flatnonzero(graph.senders < graph.receivers)
    )
    edges = pd.DataFrame({"source": ids[graph.senders[once]], "target": ids[graph.receivers[once]]})
    edges["type"] = "directed" if graph.directed else "undirected"
    if graph.edge_weights is not None:
        edges["weight"] = [f"{weight:g}" for weight in graph.edge_weights[once]]
    nodes = pd.DataFrame({"id": ids})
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
    return {
        f"{graph.name}-edges.csv": spreadsheet_csv(edges),
        f"{graph.name}-nodes.csv": spreadsheet_csv(nodes),
    }
