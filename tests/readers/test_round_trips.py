"""Write a random graph with another library, and read the same graph back."""

import contextlib
import gzip
import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

import gatviz
from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.readers.support import IDS, PLAIN_IDS, arcs, graphs, written


def tables(graph):
    nodes = pd.DataFrame(graph.nodes(data="class"), columns=["id", "class"])
    return {"nodes": nodes, "edges": nx.to_pandas_edgelist(graph)}


def delimited(extension, **options):
    return lambda graph: {
        f"{name}.{extension}": written(lambda file, t=table: t.to_csv(file, index=False, **options))
        for name, table in tables(graph).items()
    }


def workbook(graph):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as book:
        for name, table in tables(graph).items():
            table.to_excel(book, sheet_name=name, index=False)
    return {"g.xlsx": buffer.getvalue()}


def matrix(graph):
    nodes = tables(graph)["nodes"].to_csv(index=False).encode()
    return {"m.csv": nx.to_pandas_adjacency(graph, dtype=int).to_csv().encode(), "n.csv": nodes}


def linqs(graph):
    content = "".join(f"{node}\t0\t1\t{label}\n" for node, label in graph.nodes(data="class"))
    cites = "".join(f"{cited}\t{citing}\n" for citing, cited in graph.edges)
    return {"g.content": content.encode(), "g.cites": cites.encode()}


def compressed_rows(graph):
    adjacency = nx.to_scipy_sparse_array(graph)
    parts = {f"adj_{p}": getattr(adjacency, p) for p in ("data", "indices", "indptr", "shape")}
    labels = [label for _, label in graph.nodes(data="class")]
    arrays = {"labels": labels, "node_names": list(graph), **parts}
    return {"g.npz": written(lambda file: np.savez(file, **arrays))}


def by_networkx(name, write):
    return lambda graph: {name: written(lambda file: write(graph, file))}


WRITERS = {
    "csv": delimited("csv"),
    "semicolons": delimited("CSV", sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "tsv": delimited("tsv", sep="\t"),
    "utf-16": delimited("txt", sep="\t", encoding="utf-16"),
    "xlsx": workbook,
    "matrix": matrix,
    "linqs": linqs,
    "npz": compressed_rows,
    "graphml": by_networkx("g.graphml", nx.write_graphml),
    "gexf": by_networkx("g.gexf", nx.write_gexf),
    "gml": by_networkx("g.gml", nx.write_gml),
    "gzip": lambda g: {"g.gml.gz": gzip.compress("\n".join(nx.generate_gml(g)).encode(), mtime=0)},
    "node-link": lambda g: {"g.json": json.dumps(nx.node_link_data(g)).encode()},
    "d3": lambda g: {"g.json": json.dumps(nx.node_link_data(g, edges="links")).encode()},
    "cytoscape": lambda g: {"g.cyjs": json.dumps(nx.cytoscape_data(g)).encode()},
}
STATE_THEIR_DIRECTION = ("graphml", "gexf", "gml", "gzip", "node-link", "d3", "cytoscape")


def matrix_market(graph):
    return {"g.mtx": written(lambda f: scipy.io.mmwrite(f, nx.to_scipy_sparse_array(graph)))}


@pytest.mark.parametrize("form", WRITERS)
@given(data=st.data())
def test_a_graph_comes_back(form, data):
    graph = data.draw(graphs(PLAIN_IDS if form == "linqs" else IDS))
    files = data.draw(st.permutations(list(WRITERS[form](graph).items())))
    directed = None if form in STATE_THEIR_DIRECTION else graph.is_directed()
    back = read_uploads(files, Choices(directed=directed)).graph.to_networkx()
    assert dict(back.nodes(data="class")) == dict(graph.nodes(data="class"))
    assert arcs(back) == arcs(graph)


@given(graphs())
def test_matrix_market_comes_back_numbered_from_one(graph):
    back = read_uploads(list(matrix_market(graph).items()), Choices()).graph.to_networkx()
    numbered = nx.relabel_nodes(graph, {node: str(at) for at, node in enumerate(graph, 1)})
    assert (list(back), arcs(back)) == (list(numbered), arcs(numbered))


@given(graphs())
def test_a_networkx_graph_comes_back(graph):
    back = gatviz.load_graph(graph).to_networkx()
    assert dict(back.nodes(data="class")) == dict(graph.nodes(data="class"))
    assert (back.is_directed(), arcs(back)) == (graph.is_directed(), arcs(graph))


def test_a_pyg_data_keeps_its_features_labels_and_masks():
    data = Data(
        x=torch.arange(8.0).view(4, 2),
        edge_index=torch.tensor([[0, 1, 3], [1, 2, 2]]),
        y=torch.tensor([10, 2, -1, 2]),
        train_mask=torch.tensor([True, True, False, False]),
        test_mask=torch.tensor([False, False, False, True]),
    )
    graph = gatviz.load_graph(data)
    assert arcs(graph.to_networkx()) == {("0", "1"), ("1", "2"), ("3", "2")}
    assert graph.features.tolist() == data.x.tolist()
    assert (graph.class_names, graph.labels.tolist()) == (("2", "10"), [1, 0, -1, 0])
    assert graph.split.tolist() == [1, 1, 0, 3]


@pytest.mark.parametrize("write", [*WRITERS.values(), matrix_market], ids=[*WRITERS, "mtx"])
@given(
    graph=graphs(PLAIN_IDS), places=st.tuples(st.floats(0, 1), st.floats(0, 1)), junk=st.binary()
)
def test_a_damaged_file_gives_a_sound_graph_or_one_line(write, graph, places, junk):
    *whole, (name, data) = write(graph).items()
    assert read_uploads([*whole, (name, data)], Choices()).graph.num_nodes == len(graph)
    start, end = sorted(int(place * len(data)) for place in places)
    for damaged in (data[:start], data[:start] + junk + data[end:]):
        try:
            back = read_uploads([*whole, (name, damaged)], Choices()).graph
        except gatviz.GatvizError as error:
            assert "\n" not in str(error)
            assert any(file.removesuffix(".gz") in str(error) for file in (name, *dict(whole)))
        else:
            assert back.features.shape[0] == len(back.labels) == len(set(back.ids))
            with contextlib.suppress(gatviz.GatvizError):
                assert np.isfinite(gatviz.train(back, epochs=1).probabilities).all()
