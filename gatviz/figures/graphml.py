"""A graph with its attention as GraphML, for Gephi or Cytoscape."""

import io
import re
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gatviz.core.attention import Attention
from gatviz.core.graph_parts import SPLITS
from gatviz.core.task import Task, task_of
from gatviz.model.saved import Saved
from gatviz.readers.networks.xml_formats import FEATURES, MUTUAL

if TYPE_CHECKING:
    import networkx as nx

MAX_FEATURE_VALUES = 20_000_000  # with more, the features are left out
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(saved: Saved) -> bytes:
    """Directed edges with one attribute `alpha_L<layer>_H<head>` for each head."""
    import networkx as nx

    attention = saved.attention()
    network = nx.DiGraph()
    if not attention.graph.directed:
        network.graph[MUTUAL] = True
    # Ids must stay distinct, so an illegal character is written as its escape, not as a space.
    ids = [_ILLEGAL_IN_XML.sub(_escape, node) for node in attention.graph.ids]
    _add_nodes(network, attention, ids)
    _add_edges(network, attention, ids)
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer, named_key_ids=True)
    return buffer.getvalue()


def _escape(character: re.Match[str]) -> str:
    return character[0].encode("unicode_escape").decode()


def _add_nodes(network: "nx.DiGraph", attention: Attention, ids: list[str]) -> None:
    graph = attention.graph
    task = task_of(graph)
    features = sparse.csr_array(graph.features)
    keeps_features = graph.num_nodes * graph.num_features <= MAX_FEATURE_VALUES
    for index, node in enumerate(ids):
        network.add_node(node)
        attributes = network.nodes[node]
        if graph.positions is not None:
            attributes["x"], attributes["y"] = graph.positions[index].tolist()
        if attention.readout is not None:
            for head, alpha in enumerate(attention.readout.alpha[index].tolist()):
                attributes[f"readout_H{head}"] = alpha
        for key, text in _texts(attention, task, index).items():
            attributes[key] = _ILLEGAL_IN_XML.sub(" ", text)
        if keeps_features:
            (row,) = features[[index]].toarray()
            attributes[FEATURES] = " ".join(f"{value:.9g}" for value in row)


def _texts(attention: Attention, task: Task, node: int) -> dict[str, str]:
    graph = attention.graph
    example = graph.example_of[node]
    texts = {"label": graph.names[node], "split": SPLITS[graph.split[example]]}
    if graph.predicts_graphs:
        texts["graph"] = graph.graph_names[example]
    if graph.smiles:
        texts["smiles"] = graph.smiles[example]
    if graph.has_target[example]:
        texts["class" if graph.values is None else "target"] = task.say_truth(example)
    if _is_predicted(attention, example):
        texts["predicted"] = attention.say_prediction(example, with_confidence=False)
    return texts


def _is_predicted(attention: Attention, example: int) -> bool:
    if attention.outputs is None:
        return attention.predictions is not None
    return bool(np.isfinite(attention.outputs[example]).all())


def _add_edges(network: "nx.DiGraph", attention: Attention, ids: list[str]) -> None:
    for index, layer in enumerate(attention.layers):
        keys = [f"alpha_L{index}_H{head}" for head in range(layer.heads)]
        edges = zip(layer.senders, layer.receivers, layer.alpha.tolist(), strict=True)
        for sender, receiver, by_head in edges:
            network.add_edge(ids[sender], ids[receiver])
            attributes = network.edges[ids[sender], ids[receiver]]
            # A captured layer may repeat an edge; its coefficients add up.
            for key, alpha in zip(keys, by_head, strict=True):
                attributes[key] = attributes.get(key, 0) + alpha
    graph = attention.graph
    if graph.edge_weights is not None:
        weighted = zip(graph.senders, graph.receivers, graph.edge_weights.tolist(), strict=True)
        for sender, receiver, weight in weighted:
            if np.isfinite(weight):
                network.add_edge(ids[sender], ids[receiver], weight=weight)
