"""Weights that do not sum to 1 are measured as shares, and called what they are."""

import numpy as np
import pandas as pd
import pytest

import gatviz
from gatviz.analysis import measures
from gatviz.analysis.attribution import attribute
from gatviz.analysis.verdicts import model_verdict
from gatviz.core.attention_layer import lift
from tests.by_hand import GATES, SHARES, paper_attention, paper_layer
from tests.support import close


def test_an_equal_share_is_each_heads_own_sum_over_the_degree():
    layer = paper_layer(GATES, SHARES)
    assert not layer.is_normalised
    close(layer.equal_share(0), [0.5] * 4 + [0.25] * 2 + [0])
    close(layer.equal_share(1), [0.25] * 4 + [0.5] * 2 + [1])
    close(layer.uniform, [0.375] * 6 + [0.5])
    close(lift(layer.head(0), layer.equal_share(0)), [0.4, 0.8, 1.2, 1.6, 1.5, 0.5, 1])


def test_the_report_is_that_of_the_shares_with_the_range_of_sums():
    gated = gatviz.head_report(paper_attention(paper_layer(GATES)))
    plain = gatviz.head_report(paper_attention(paper_layer(SHARES)))
    close(gated.unevenness, (0.2 + 0.25) / 2)
    close(gated.self_share, (0.1 + 0.25) / 2)
    measured = list(plain.drop(columns="verdict"))
    pd.testing.assert_frame_equal(gated[measured], plain[measured], atol=1e-6)
    close([gated.lowest_sum[0], gated.highest_sum[0]], [0, 2])
    assert gated.verdict[0] == f"{plain.verdict[0]}; its weights have a sum of 0 to 2"


def test_a_receiver_that_gives_nothing_prefers_no_sender():
    attention = paper_attention(paper_layer([0, 0, 0, 0, 3, 1, 0], [0] * 7))
    report = gatviz.head_report(attention)
    close(report.unevenness, [0.25 / 2, 0])
    assert np.isfinite(report.entropy).all()
    assert report.verdict[1] == "gives every sender a weight of 0"


def test_heads_with_the_same_shares_are_at_no_distance():
    both = paper_layer(GATES, SHARES)
    close(measures.head_distances(both), 0, 1e-3)
    close(measures.head_distances(paper_layer(SHARES), paper_layer(GATES)), 0, 1e-3)
    close(measures.distance_by_node(both, both.head(0), both.head(1)), 0, 1e-3)
    close(measures.disagreement(both), 0)
    close(measures.distances_to_uniform(both), measures.distances_to_uniform(paper_layer())[0])


def test_attribution_follows_shares_and_stops_at_a_weight_of_zero():
    attention = paper_attention(paper_layer(GATES))
    close(attribute(attention, 0).values, [0.5, 0.4, 0.1])
    assert len(attribute(attention, 2).values) == 0


def test_the_verdict_names_the_layers_and_their_sums():
    verdict = model_verdict(paper_attention(paper_layer(SHARES), paper_layer(GATES)))
    assert "In Layer 1, the weights do not sum to 1: a receiver's sum is 0 to 2." in verdict
    assert "sum" not in model_verdict(paper_attention(paper_layer(SHARES)))


def test_charts_keep_the_true_weights_and_colour_them_by_share():
    gated = paper_attention(paper_layer(GATES))
    plain = paper_attention(paper_layer(SHARES))
    bars = gatviz.plot(gated, "bars", node="a", head=0)
    close(bars.data[0].x, [0.8, 0.6, 0.4, 0.2])
    close(bars.layout.shapes[0].x0, 0.5)
    senders = gatviz.plot(gated, "senders", node="b").data[0]
    assert [list(row) for row in senders.text] == [["0.375", "0.250"], ["0.125", "0.250"]]
    close(senders.z, gatviz.plot(plain, "senders", node="b").data[0].z)
    close(gatviz.plot(gated, "senders", node="c").data[0].z, 0)
    assert gatviz.plot(gated, "classes").data[0].text == gatviz.plot(plain, "classes").data[0].text


def test_from_arrays_refuses_them():
    with pytest.raises(gatviz.GatvizError, match="sums to 2"):
        gatviz.from_arrays([0, 1], [0, 0], [1.0, 1.0])
