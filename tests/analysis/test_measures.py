"""Each measure against values worked out on paper."""

from math import log, log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatviz
from gatviz.analysis import measures
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.spec import LayerSpec
from gatviz.model.probing.embeddings import principal_plane
from tests.support import attention_from_rows, close, random_run

# Node 0 hears 0, 1 and 2; node 1 hears 0 and 1; node 2 has no choice and is left out.
SKEWED = [[0.5, 0.25, 0.25], [0.0, 1.0, 0], [0, 0, 1]]
PLAIN = [[1 / 3, 1 / 3, 1 / 3], [0.5, 0.5, 0], [0, 0, 1]]


@pytest.fixture
def attention():
    return attention_from_rows(SKEWED, PLAIN, node_labels=[0, 1, 0])


def test_the_report_card(attention):
    report = gatviz.head_report(attention)
    close(report.unevenness, [(1 / 6 + 1 / 2) / 2, 0])
    close(report.entropy, [(1.5 * log(2) / log(3) + 0) / 2, 1])
    close(report.self_share, [(0.5 + 1) / 2, (1 / 3 + 1 / 2) / 2])
    close(report.self_share_uniform, (1 / 3 + 1 / 2) / 2)
    close(report.same_class_share, [(0.75 + 1) / 2, (2 / 3 + 1 / 2) / 2])
    assert report.verdict[0].startswith("favours senders of the same class: 88%")
    assert report.verdict[1].startswith("is uniform")


def test_head_distance(attention):
    def entropy(shares):
        return -sum(share * log2(share) for share in shares)

    at_0 = entropy([5 / 12, 7 / 24, 7 / 24]) - (1.5 + log2(3)) / 2
    at_1 = entropy([0.25, 0.75]) - 0.5
    apart = (sqrt(at_0) + sqrt(at_1)) / 2
    close(measures.head_distances(attention.layers[0]), [[0, apart], [apart, 0]])
    disjoint = attention_from_rows([[1, 0], [0, 1]], [[0, 1], [1, 0]])
    close(measures.head_distances(disjoint.layers[0])[0, 1], 1)


def test_class_to_class(attention):
    layer = attention.layers[0]
    close(
        measures.class_to_class(attention.graph.labels, 2, layer, layer.head(0)),
        [[0.75, 0.25], [0, 1]],
    )


def test_unlabelled_receivers_are_left_out_of_class_shares():
    report = gatviz.head_report(attention_from_rows(SKEWED, node_labels=[0, -1, -1]))
    close(report.same_class_share, [0.5])


def test_rank_agreement_counts_pairs_of_receivers():
    # Three receivers rank senders 0 and 1: two one way and one the other, so 1 pair of 3 agrees.
    rows = [[0.7, 0.3, 0], [0.6, 0.4, 0], [0.2, 0.8, 0]]
    close(measures.rank_agreement(attention_from_rows(rows).layers[0]), [1 / 3])


@given(st.integers(0, 999))
def test_gat_is_always_static_and_gatv2_is_not(seed):
    graph = gatviz.load_graph("noisy-communities", nodes=30, degree=20)
    static, dynamic = (
        measures.rank_agreement(
            random_run(graph, LayerSpec(kind, 4, 8), seed=seed).attention().layers[0]
        )
        for kind in ("gat", "gatv2")
    )
    assert (static == 1).all()
    assert (dynamic < 1).all()


def test_heads_are_paired_by_likeness_not_by_number():
    first, second = attention_from_rows(SKEWED, PLAIN), attention_from_rows(PLAIN, SKEWED)
    assert measures.match_heads(first.layers[0], second.layers[0]) == [(0, 1, 0), (1, 0, 0)]


def test_a_uniform_model_has_unevenness_0_and_entropy_1(awkward):
    report = gatviz.head_report(gatviz.train(awkward, attention="uniform", epochs=2))
    close(report.unevenness, 0)
    close(report.entropy, 1)
    close(report.change_if_uniform, 0)


def test_a_graph_of_isolated_nodes_has_nothing_to_measure():
    attention = attention_from_rows(np.eye(3))
    assert gatviz.head_report(attention).unevenness.isna().all()
    assert "no choice" in model_verdict(attention)


def test_on_two_clues_the_report_names_each_witness_and_its_effect(two_clues_run):
    report, frame = gatviz.head_report(two_clues_run), two_clues_run.attention().to_frame()
    for row in report.itertuples():
        own = frame[(frame["head"] == row.head) & frame.receiver.str.startswith("question")]
        share = own[own.sender.str.startswith(row.follows)].alpha.sum() / own.receiver.nunique()
        close(getattr(row, f"{row.follows.replace(' ', '_')}_share"), share)
        assert share > 0.9
        assert f"follows the {row.follows}" in row.verdict
        assert row.change_if_uniform < -0.1
    close(report.colour_witness_share_uniform, 1 / 7)


def test_on_cora_the_verdict_is_nearly_uniform(cora_run):
    assert model_verdict(cora_run.attention()).startswith("Attention is nearly uniform")


def test_the_embedding_plane_keeps_the_two_widest_directions():
    points = np.array([[3, 0, 0], [-3, 0, 0], [0, 0, 2], [0, 0, -2], [0, 1, 0], [0, -1, 0]])
    plane, kept = principal_plane(points + 10.0)
    close(np.abs(plane), np.abs(points[:, [0, 2]]))
    close(kept, 13 / 14)
