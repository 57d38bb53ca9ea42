"""Small tables of twenty rows, and random graphs, for the readers' tests."""

import io
import itertools

import networkx as nx
import pandas as pd
from hypothesis import strategies as st

from gatviz.datasets.loading import read_uploads
from gatviz.readers.raw import Choices
from tests.support import HOSTILE_NAMES

SMILES = [f"{'C' * length}{group}" for length in range(2, 7) for group in ("O", "N", "Cl", "C#N")]
VALUES = [round(4 + at * 0.37 % 3, 2) for at in range(20)]
RING = "source,target\n" + "".join(f"n{at},n{(at + 1) % 20}\n" for at in range(20))


def cycle(*values):
    return list(itertools.islice(itertools.cycle(values), 20))


def table(**columns):
    return pd.DataFrame({"smiles": SMILES, **columns}).to_csv(index=False)


def read(text, name="m.csv", **choices):
    return read_uploads([(name, text.encode())], Choices(**choices)).graph


def with_nodes(**columns):
    nodes = pd.DataFrame({"id": [f"n{at}" for at in range(20)], **columns}).to_csv(index=False)
    return read_uploads([("e.csv", RING.encode()), ("n.csv", nodes.encode())], Choices())


def doubts(graph):
    return " ".join(note for note in graph.notes if note.is_doubt)


IDS = [
    *["007", "7", "NA", "nan", "null", "?", "#tag", "1e3", "1.0", "True", "東京", "Zoë", "a b"],
    *["a,b", "a;b", 'say "hi"', "it's", "x&y", *HOSTILE_NAMES[:4]],
]
PLAIN_IDS = [each for each in IDS if not set(each) & set(' ,;"')]


@st.composite
def graphs(draw, ids=IDS):
    nodes = draw(st.lists(st.sampled_from(ids), min_size=4, max_size=10, unique=True))
    graph = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    graph.add_nodes_from((node, {"class": "ab"[at % 2]}) for at, node in enumerate(nodes))
    ends = st.sampled_from(nodes)
    graph.add_edges_from(
        [nodes[:2], nodes[1:3], *draw(st.lists(st.tuples(ends, ends), max_size=20))]
    )
    return graph


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def arcs(graph):
    return {(u, v) for u, v in graph.to_directed().edges if u != v}
