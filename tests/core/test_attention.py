"""What an Attention holds about its edges, in tables and in files."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gatviz.core.archive import pack, unpack
from gatviz.core.attention import Attention, stored_timeline
from gatviz.core.attention_file import attention_from
from gatviz.core.attention_layer import LayerAttention
from gatviz.core.errors import GatvizError
from gatviz.figures.export import coefficients_csv
from tests.by_hand import GATES, ORIGINS, SHARES, paper_attention, paper_layer


def opened(data):
    return attention_from(unpack(data, "file"))


def test_a_table_has_edges_and_relations_only_where_a_layer_knows_them():
    plain = paper_attention(paper_layer())
    assert list(plain.to_frame()) == ["layer", "head", "sender", "receiver", "alpha"]
    layers = paper_layer(), paper_layer(**ORIGINS), paper_layer(relation="=評価")
    attention = paper_attention(*layers)
    frame = attention.to_frame()
    assert frame.edge.fillna(99).tolist() == [99] * 7 + [4, 0, 3, 1, 2, -1, 5] + [99] * 7
    named = ["", "cites", "likes", "cites", "likes", "", "cites"]
    assert frame.relation.fillna("").tolist() == [""] * 7 + named + ["=評価"] * 7
    data = coefficients_csv(attention)
    assert data.startswith("\ufefflayer,head,sender,receiver,alpha,edge,relation\n".encode())
    written = pd.read_csv(io.BytesIO(data))
    assert written.edge.fillna(99).tolist() == frame.edge.fillna(99).tolist()
    assert written.relation.fillna("").tolist() == [""] * 7 + named + ["'=評価"] * 7


def test_part_of_a_layer_keeps_its_edges_columns_and_relations():
    ends = np.arange(3)
    origins = {"input_edges": np.array([2, 0, 1]), "relations": np.array([0, -1, 1])}
    layer = LayerAttention(3, ends, ends, np.ones((3, 1)), relation_names=("p", "q"), **origins)
    part = layer.among(np.array([2, 0]))
    assert part.input_edges.tolist() == [1, 2]
    assert part.relations.tolist() == [1, 0]


def test_a_timeline_of_steps_stores_its_edges_once():
    frames = {
        0: paper_attention(paper_layer(GATES, **ORIGINS)),
        1: paper_attention(paper_layer(SHARES, **ORIGINS)),
    }
    data = stored_timeline(frames, unit="step").to_bytes()
    origins = [key for key in unpack(data, "file").arrays if key.endswith(tuple(ORIGINS))]
    assert origins == ["attention/0/input_edges", "attention/0/relations"]
    back = opened(data)
    assert back.timeline.unit == "step"
    assert [back.at(step).layers[0].is_normalised for step in frames] == [False, True]
    for step, frame in frames.items():
        assert back.at(step).to_frame().equals(frame.to_frame())
    assert opened(stored_timeline(frames).to_bytes()).timeline.unit == "epoch"


def test_weights_that_do_not_sum_to_one_open_only_where_they_are_marked():
    archive = unpack(paper_attention(paper_layer(GATES)).to_bytes(), "file")
    del archive.manifest["layers"][0]["is_normalised"]
    with pytest.raises(GatvizError, match="the sum of α"):
        opened(pack(archive.manifest, archive.arrays))


@pytest.mark.parametrize(
    "damage",
    [
        {"alpha": np.full((7, 1), np.inf)},
        {"alpha": np.full((7, 1), -1.0)},
        {"input_edges": np.arange(6)},
        {"input_edges": np.full(7, -2)},
        {"input_edges": np.ones(7)},
        {"num_input_edges": 5},
        {"relations": np.full(7, 2)},
    ],
)
def test_a_damaged_layer_is_refused(damage):
    whole = paper_attention(paper_layer(**ORIGINS))
    damaged = Attention(whole.graph, (replace(whole.layers[0], **damage),))
    with pytest.raises(GatvizError, match="damaged"):
        opened(damaged.to_bytes())
