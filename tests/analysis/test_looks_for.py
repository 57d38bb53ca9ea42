"""Heads with a planted rule, and controls in which there is nothing to find."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

import gatviz
from gatviz.analysis import looks_for
from gatviz.core.attention import Attention, readout_layer
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.graph_building import build_graph
from gatviz.messages import speaking

NAMES = ("age", "height", "{wealth} <b>", "smokes")


def people(size=300, **details):
    rng = np.random.default_rng(1)
    edges = rng.integers(size, size=(4 * size, 2))
    features = np.column_stack([rng.normal(size=(size, 3)), rng.random(size) < 0.3])
    parts = {
        "features": features,
        "feature_names": NAMES,
        "edge_features": rng.normal(size=(len(edges), 2)),
        "edge_feature_names": ("years", "distance"),
        "labels": rng.integers(2, size=size),
        "class_names": ["red", "blue"],
        "split": np.zeros(size),
    }
    return build_graph("people", [str(node) for node in range(size)], edges, **parts | details)


def planted(graph, *scores):
    """A head for each array of scores on the looped edges."""
    layer = LayerAttention(graph.num_nodes, *graph.looped_edges, np.exp(np.column_stack(scores)))
    return Attention(graph, (replace(layer, alpha=layer.shares),))


def test_a_planted_rule_is_named_with_its_direction():
    graph = people()
    senders, receivers = graph.looped_edges
    age, height, wealth, smokes = graph.features[senders].T
    labels = graph.labels
    rules = {
        "senders with high 'age'": age,
        "senders with low '{wealth} <b>'": -0.01 * wealth,
        "senders without 'smokes'": -smokes,
        "senders with high 'height', senders with low 'age'": 2 * height - age,
        "edges with low 'distance'": -graph.looped_edge_features[:, 1],
        "senders of the class 'blue'": 1.0 * labels[senders],
        "senders of the same class": 1.0 * (labels[senders] == labels[receivers]),
        "all but the node itself": -1.0 * (senders == receivers),
    }
    report = gatviz.head_report(planted(graph, *rules.values()))
    assert report.looks_for.tolist() == list(rules)
    assert report.looks_for_r2.tolist() == pytest.approx([1] * len(rules), abs=1e-4)


def test_the_share_is_what_the_rule_accounts_for_and_little_is_not_said():
    graph = people(2000)
    age = graph.features[graph.looped_edges[0], 0]
    noise = np.random.default_rng(2).normal(size=len(age))
    report = gatviz.head_report(planted(graph, age + noise, age + 3 * noise, noise, 0 * age))
    assert report.looks_for.tolist() == ["senders with high 'age'", "", "", ""]
    assert report.looks_for_r2[0] == pytest.approx(0.5, abs=0.05)
    assert report.looks_for_r2[1:].isna().all()


@pytest.mark.parametrize(("size", "width"), [(300, 4), (30, 200), (100, 1500)])
def test_shuffled_features_are_never_named(size, width):
    """Few senders and many features: one fits by chance, on held-out receivers too."""
    rng = np.random.default_rng(3)
    features = rng.normal(size=(size, width))
    graph = people(size, features=features, feature_names=())
    attention = planted(graph, *features[graph.looped_edges[0], :4].T)
    for _ in range(5):
        shuffled = replace(graph, features=rng.permutation(graph.features))
        assert not gatviz.head_report(replace(attention, graph=shuffled)).looks_for.any()


def test_a_large_sparse_graph_is_sampled(monkeypatch):
    monkeypatch.setattr(looks_for, "MAX_EDGES", 4000)
    monkeypatch.setattr(looks_for, "MAX_SENDERS", 5)
    words = sparse.csr_array(np.random.default_rng(4).random((2000, 500)) < 0.05).astype(float)
    graph = people(2000, features=words, feature_names=())
    attention = planted(graph, words[:, [77]].toarray()[graph.looped_edges[0], 0])
    assert gatviz.head_report(attention).looks_for[0] == "senders with feature 77"
    edges, receivers = looks_for._sampled_edges(attention.layers[0], 4000)
    assert 3990 < len(np.unique(edges)) == len(edges) <= 4000
    assert np.bincount(receivers).max() == 5


def test_a_read_out_that_picks_an_element():
    graph = gatviz.load_graph("molecules")
    is_oxygen = graph.kinds == graph.kind_names.index("O")
    readout = readout_layer(graph, np.exp(2.0 * is_oxygen)[:, None])
    report = gatviz.head_report(Attention(graph, (), readout=readout))
    assert report.looks_for.tolist() == ["O atoms"]


def test_attention_without_features_is_described_by_the_users_groups():
    graph = people()
    layer = planted(graph, graph.features[graph.looped_edges[0], 3]).layers[0]
    bare = gatviz.from_arrays(layer.senders, layer.receivers, layer.alpha)
    assert gatviz.head_report(bare).looks_for[0] == ""
    groups = np.where(graph.features[:, 3], "smoker", "other")
    assert gatviz.head_report(bare, node_groups=groups).looks_for[0] == "smoker nodes"


def test_attention_without_features_takes_the_users():
    graph = people()
    layer = planted(graph, graph.features[graph.looped_edges[0], 0]).layers[0]
    bare = gatviz.from_arrays(layer.senders, layer.receivers, layer.alpha)
    table = pd.DataFrame(graph.features, columns=NAMES)

    def looked_for(features):
        return gatviz.head_report(bare, node_features=features).looks_for[0]

    assert looked_for(table) == "senders with high 'age'"
    assert looked_for(table.sample(frac=1, random_state=0)) == "senders with high 'age'"
    for unnamed in (torch.tensor(graph.features), sparse.csr_matrix(graph.features)):
        assert looked_for(unnamed) == "senders with high feature 0"
    for unusable in (table[:5], table.assign(town="Ely"), table.assign(age=np.nan), table.age):
        with pytest.raises(gatviz.GatvizError, match="node_features"):
            looked_for(unusable)


def test_a_feature_of_one_well_heard_node_is_no_rule():
    size = 200
    edges = [(sender % size, node) for node in range(size) for sender in (0, node + 1)]
    is_hub = np.arange(size) == 0
    words = np.random.default_rng(5).random((size, 300)) < 0.01
    graph = build_graph(
        "star",
        [str(node) for node in range(size)],
        edges,
        directed=True,
        features=words * 1.0,
        labels=np.zeros(size),
        class_names=["all"],
        split=np.zeros(size),
    )
    assert words[0].any()
    assert (
        gatviz.head_report(planted(graph, 3.0 * is_hub[graph.looped_edges[0]])).looks_for[0] == ""
    )


def test_a_users_column_is_not_translated():
    graph = people(feature_names=("Head", *NAMES[1:]))
    attention = planted(graph, graph.features[graph.looped_edges[0], 0])
    with speaking("ja", to_screen=True):
        assert "「Head」" in gatviz.head_report(attention).looks_for[0]


def test_on_two_clues_each_head_looks_for_its_witness(two_clues_run):
    for row in gatviz.head_report(two_clues_run.attention()).itertuples():
        assert row.looks_for.startswith(f"senders with 'is {row.follows}'")
